"""ingot inspect, on a module and on each thing that is compiled from it."""

import json
import random

from harness import DriverTest, sized

IMPORTS = [
    {"module": "env", "name": "log", "kind": "function", "type": "(i32, f64) -> i64"},
    {"module": "env", "name": "table", "kind": "table", "type": "2 externref"},
    {"module": "env", "name": "counter", "kind": "global", "type": "(mut i64)"},
]
EXPORTS = [
    {"name": "memory", "kind": "memory", "type": "3 5"},
    {"name": "own", "kind": "table", "type": "7 funcref"},
    {"name": "limit", "kind": "global", "type": "f32"},
    {"name": "oops", "kind": "tag", "type": "(i32) -> ()"},
    {"name": "small", "kind": "function", "type": "(v128) -> v128"},
    {"name": "large", "kind": "function", "type": "(i32) -> i64"},
]


class Inspect(DriverTest):
    def report(self, name):
        return json.loads(self.ok(f"inspect {name} --json"))

    def compiled(self, name, options=""):
        self.ok(f"compile inspected.wasm -o {name} --imports runtime {options}")
        return self.report(name)

    def test_module(self):
        report = self.report("inspected.wasm")
        self.assertEqual((report["imports"], report["exports"]), (IMPORTS, EXPORTS))
        self.assertEqual(report["features"], ["reference-types", "simd", "exceptions"])
        self.assertIn({"name": "notes", "size": 12}, report["custom_sections"])
        self.assertEqual((report["ram"]["memory"], report["ram"]["table_elements"]), (3 << 16, 7))
        self.ok("compile inspected.wasm -o m.o")
        native = self.report("m.o")
        self.assertEqual(report["ram"], native["ram"])
        self.assertEqual(report["native_functions"][0]["name"], "inspected.large")
        self.assertEqual([each["name"] for each in report["functions"]], ["large", "small"])
        self.assertEqual(report["functions"][1], {"size": 4, "index": 1, "name": "small"})

    def test_every_format_and_byte_order_has_the_same_interface(self):
        for target, machine, pointer_size, names in [
            ("x86_64-linux-gnu", "x86_64", 8, "m.o m.a m.aot"),
            ("s390x-linux-gnu", "s390x", 8, "m.o m.aot"),
            ("arm-linux-gnueabihf", "arm", 4, "m.o"),
            ("thumbv7em-none-eabihf", "cortex-m", 4, "m.o m.aot"),
            ("riscv32-none-elf", "riscv32", 4, "m.o"),
            ("x86_64-w64-mingw32", "x86_64", 8, "m.o m.a"),
            ("arm64-apple-macos", "aarch64", 8, "m.o m.a"),
        ]:
            for name in names.split():
                with self.subTest(target=target, name=name):
                    report = self.compiled(name, f"--target {target} -g --keep-section notes")
                    self.assertEqual(report["custom_sections"], [{"name": "notes", "size": 12}])
                    self.assertEqual((report["imports"], report["exports"]), (IMPORTS, EXPORTS))
                    self.assertEqual(report["target"]["machine"], machine)
                    ram = report["ram"]
                    self.assertEqual(ram["total"], ram["state"] + (3 << 16) + 7 * pointer_size)
                    sizes = {f["name"].lstrip("_"): f["size"] for f in report["functions"]}
                    self.assertGreater(sizes["inspected.large"], sizes["inspected.small"])

    def test_a_host_reads_the_sections_that_were_kept(self):
        sections = [(b"a", b"first"), (b"b", b""), (b"left out", b"never"), (b"a", b"second")]
        extra = b"".join(b"\0" + sized(sized(name) + contents) for name, contents in sections)
        self.write("m.wasm", self.read("counted.wasm") + extra)
        for name in "m.o", "m.aot":
            self.ok(f"compile m.wasm -o {name} --keep-section b --keep-section a")
            self.assertNotIn(b"never", self.read(name))
        host = r"""
            #include <ingot/image.h>
            extern const ingot_module m_module;
            static void list(const ingot_module *module) {
                ingot_section it;
                for (uint32_t i = 0; ingot_module_section(module, i, &it); i++)
                    printf("%s=%.*s+%d ", it.name, (int)it.size, (const char *)it.bytes,
                           (int)((uintptr_t)it.bytes % 8));
                if (ingot_module_find_section(module, "a", &it) &&
                    !ingot_module_find_section(module, "left out", &it))
                    printf("%d\n", (int)it.size);
            }
            int main(void) {
                ingot_image image;
                if (ingot_image_load_file("m.aot", &image, NULL))
                    return 1;
                list(&m_module);
                list(ingot_image_module(&image));
                ingot_image_unload(&image);
            }
        """
        self.assertEqual(self.run_host(host, "m.o"), 2 * "a=first+0 b=+0 a=second+0 5\n")
        self.refused("compile m.wasm --keep-section c", 1, "m.wasm", "no custom section 'c'")

    def test_options_are_recorded(self):
        options = "--target x86_64-linux-gnu --cpu x86-64-v2 --bounds check --fuel"
        report = self.compiled("m.aot", options)
        facts = report["target"]
        self.assertIn("sse4.2", facts["cpu_features"])
        self.assertNotIn("avx", facts["cpu_features"])
        self.assertEqual((facts["bounds"], facts["fuel"]), ("check", True))
        self.assertFalse(facts["interruptible"])
        self.assertIn(report["versions"]["fingerprint"], self.ok("--version"))

    def test_sizes_are_those_of_the_symbol_table(self):
        report = self.compiled("m.o", "--target aarch64-linux-gnu")
        rows = [line.split() for line in self.llvm("llvm-nm", "-S", "m.o").splitlines()]
        sizes = [int(row[1], 16) for row in rows if len(row) == 4 and row[2] in "tT"]
        self.assertEqual([f["size"] for f in report["functions"]], sorted(sizes, reverse=True))

    def test_names_stay_text(self):
        self.assertRegex(self.ok("inspect names.wasm --all"), r"\A[^\x00-\x09\x0b-\x1f]*\Z")
        self.ok("compile names.wasm -o names.aot")
        for name in "names.wasm", "names.aot":
            names = [each["name"] for each in self.report(name)["exports"]]
            self.assertLessEqual({"nul\x001", "\x1b[31mred", ""}, set(names))

    def test_long_names_are_cut_between_characters(self):
        name = "x" + "é" * 500
        names = sized(b"name") + b"\1" + sized(b"\1\0" + sized(name.encode()))
        code = b"\1\4\1\x60\0\0" + b"\3\2\1\0" + b"\x0a\4\1\2\0\x0b"
        self.write("long.wasm", b"\0asm\1\0\0\0" + code + b"\0" + sized(names))
        self.assertIn(f"  {name[:43]}...\n", self.ok("inspect long.wasm"))
        self.assertIn(f"  {name}\n", self.ok("inspect long.wasm --all"))

    def test_another_version_is_named(self):
        self.compiled("m.o", "--target x86_64-linux-gnu")
        contents = bytearray(self.read("m.o"))
        fingerprint = bytes.fromhex(self.report("m.o")["versions"]["fingerprint"])[::-1]
        self.write("old.o", contents.replace(b"ngot" + fingerprint, b"ngot\1\2\3\4"))
        self.assertRegex(self.ok("inspect old.o"), "04030201, which is another version's")

    def test_damage_is_refused(self):
        self.compiled("m.aot")
        self.write("cut.aot", self.read("m.aot")[:-70])
        self.refused("inspect cut.aot", 1, "cut.aot", "cut short")
        self.write("other.c", "int other;")
        self.llvm("clang", "-c", "other.c")
        self.refused("inspect other.o", 1, "other.o", "no module that Ingot compiled")

    def test_no_descriptor_crashes_it(self):
        self.compiled("m.o", "--target x86_64-linux-gnu")
        contents = self.read("m.o")
        fingerprint = bytes.fromhex(self.report("m.o")["versions"]["fingerprint"])[::-1]
        start = contents.index(b"ngot" + fingerprint)
        choices = random.Random(1)
        statuses = set()
        for _ in range(60):
            damaged = bytearray(contents)
            for _ in range(3):
                damaged[start + choices.randrange(8, 512)] = choices.choice([1, 0x7F, 0xFF])
            self.write("damaged.o", damaged)
            statuses.add(self.outcome("inspect damaged.o --all")[0])
        self.assertEqual(statuses, {0, 1})
