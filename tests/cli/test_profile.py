"""Profiles: their format, how they merge and go stale, and what the compiler makes of them."""

import struct

from harness import DriverTest

MASK = (1 << 64) - 1


def documented_hash(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 & MASK
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & MASK
    value = (value ^ value >> 27) * 0x94D049BB133111EB & MASK
    return value ^ value >> 31


def version_1(*functions):
    """A profile built from docs/profiles.md alone. Every release must go on reading these."""
    data = b"ingotprf" + struct.pack("<II", 1, len(functions))
    for name, shape, counts in functions:
        data += struct.pack("<QQI", documented_hash(name), documented_hash(shape), len(counts))
        data += struct.pack(f"<{len(counts)}Q", *counts)
    return data


def sum_of(n):
    """The profile of `sum`, for a multiple of five."""
    fifth = n // 5
    return version_1(
        (b"classify", b"txxxx", [n, fifth, fifth, 3 * fifth, fifth, fifth, 3 * fifth, 3 * fifth]),
        (b"sum", b"lcbxx", [1, n, n, 1, 1, 1]),
        (b"fail", b"x", [0, 0]),
    )


class Profiles(DriverTest):
    def ir(self, options):
        self.ok(f"compile counted.wasm -o out.ll {options}")
        return self.read("out.ll").decode()

    def test_a_run_writes_exact_counts_at_every_level(self):
        for level in "02s":
            out = self.ok(f"run -O{level} --profile-out p --invoke sum counted.wasm 50")
            self.assertEqual(out, "1130\n")
            self.assertEqual(self.read("p"), sum_of(50))

    def test_a_run_that_traps_still_writes_its_counts(self):
        self.refused("run --profile-out p --invoke fail counted.wasm", 134, "unreachable")
        self.assertTrue(self.read("p").endswith(struct.pack("<QQ", 1, 0)))

    def test_a_host_gets_the_same_bytes_from_the_runtime(self):
        self.ok("compile counted.wasm --profile-generate -o counted.o --header counted.h")
        host = """
            #include "counted.h"
            #include <ingot/profile.h>
            static bool sink(void *file, const void *bytes, size_t size) {
                return fwrite(bytes, 1, size, file) == size;
            }
            int main(void) {
                ingot_instance *instance;
                int32_t total;
                FILE *file = fopen("p", "wb");
                if (ingot_instance_new(&counted_module, NULL, &instance, NULL) ||
                    counted_sum(instance, 15, &total) || ingot_profile_write(instance, sink, file))
                    return 1;
                ingot_instance_free(instance);
                return fclose(file);
            }
        """
        self.run_host(host, "counted.o")
        self.assertEqual(self.read("p"), sum_of(15))

    def test_counts_become_weights_and_unused_code_is_cold(self):
        self.write("p", sum_of(50))
        self.assertNotIn("i32 31", self.ir("-O0"))
        weighted = self.ir("-O0 --profile-use p")
        self.assertIn('!"branch_weights", i32 31, i32 11, i32 11}', weighted)
        self.assertIn('!"branch_weights", i32 50, i32 2}', weighted)
        self.assertRegex(weighted, r"Attrs: cold.*\ndefine .*@counted\.fail\(")

    def test_profiles_merge_by_option_or_by_concatenation(self):
        self.write("a", sum_of(20))
        self.write("b", sum_of(30))
        self.write("both", sum_of(20) + sum_of(30))
        merged = self.ir("-O0 --profile-use a --profile-use b")
        self.assertIn('!"branch_weights", i32 31, i32 11, i32 11}', merged)
        self.assertEqual(merged, self.ir("-O0 --profile-use both"))

    def test_one_profile_serves_every_target(self):
        self.write("p", sum_of(50000))
        self.assertEqual(self.ok("run --profile-use p --invoke sum counted.wasm 5"), "113\n")
        self.ok("compile counted.wasm --profile-use p --target thumbv7em-none-eabihf -o m4.aot")

    def test_a_stale_profile_gives_a_warning_and_right_code(self):
        self.write("p", version_1((b"classify", b"ixx", [9, 9, 9, 9]), (b"sum", b"lcbxx", [7] * 6)))
        status, out, err = self.outcome("run --profile-use p --invoke sum counted.wasm 50")
        self.assertEqual((status, out), (0, "1130\n"))
        self.assertIn("out of date for 2 of 3 functions", err)

    def test_a_bad_profile_is_refused_by_name(self):
        whole = sum_of(5)
        cases = {
            b"": "not a profile",
            whole + b"trailing text, long enough": "not a profile",
            whole[:-1]: "cut short",
            whole[:8] + b"\2" + whole[9:]: "version 2",
            whole[:32] + b"\xff\xff\xff\xff" + whole[36:]: "cut short",
        }
        for contents, reason in cases.items():
            self.write("bad", contents)
            self.refused("compile counted.wasm --profile-use bad -o out.o", 1, "bad", reason)
        self.assertFalse(self.exists("out.o"))

    def test_an_image_needs_counters(self):
        self.ok("compile counted.wasm -o plain.aot")
        self.refused("run --profile-out p --invoke sum plain.aot 5", 1, "--profile-generate")
        self.refused("run --profile-out plain.aot --invoke sum plain.aot 5", 1, "module itself")

    def test_an_output_never_replaces_a_profile_in_use(self):
        self.write("p", sum_of(5))
        self.refused("compile counted.wasm --profile-use p -o o.o --header p", 1, "profile in use")
        self.assertEqual(self.read("p"), sum_of(5))
