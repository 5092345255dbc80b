"""--check-guest-stack, on C guests in each layout that wasm-ld has."""

from pathlib import Path

from harness import DriverTest

SOURCE = Path(__file__).parent / "modules" / "overflow_guest.c"
SIZE = 8192
OVERFLOW = "trap: guest stack overflow"


class GuestStack(DriverTest):
    def build(self, *options):
        target = ["--target=wasm32", "--no-wasm-opt", "-nostdlib"]
        linking = f"-Wl,--no-entry,-z,stack-size={SIZE}"
        self.llvm("clang", *target, linking, *options, SOURCE, "-o", "guest.wasm")

    def check_every_export(self, option):
        self.ok(f"compile guest.wasm -o guest.aot {option}")
        for export in "array", "leaf_array", "red_zone":
            self.assertEqual(self.ok(f"run --invoke {export} guest.aot {SIZE - 64}"), "8\n")
            self.refused(f"run --invoke {export} guest.aot {SIZE + 16}", 134, OVERFLOW)
        self.assertEqual(self.ok("run --invoke recursion guest.aot 4800"), f"{51 * 8}\n")
        self.refused(f"run --invoke recursion guest.aot {SIZE}", 134, OVERFLOW)
        self.assertEqual(self.ok("run --invoke arithmetic guest.aot 1000000"), "2\n")

    def test_every_layout_with_names_and_without(self):
        for layout, option in [
            ("--stack-first", "--check-guest-stack"),
            ("--no-stack-first,--export=__stack_low", "--check-guest-stack"),
            ("--no-stack-first,--export=__data_end", "--check-guest-stack"),
            ("--no-stack-first", "--guest-stack-size 8K"),
        ]:
            for options in ["-O0"], ["-O2", "-Wl,--strip-all"]:
                with self.subTest(layout=layout, options=options):
                    self.build(f"-Wl,{layout}", *options)
                    self.check_every_export(option)

    def test_64_bit_addresses(self):
        self.build("--target=wasm64", "-O1", "-Wl,--stack-first,--strip-all")
        self.check_every_export("--check-guest-stack")

    def test_an_unknown_end_gives_a_warning_and_a_later_trap(self):
        self.build("-O2", "-Wl,--no-stack-first")
        self.assertEqual(self.ok(f"run --invoke array guest.wasm {SIZE + 4096}"), "8\n")
        status, _, err = self.outcome(
            f"run --check-guest-stack --invoke array guest.wasm {SIZE + 4160}"
        )
        self.assertEqual(status, 134)
        self.assertRegex(err, f"warning: guest.wasm .* --guest-stack-size.*\n.*{OVERFLOW}")
        self.refused("compile guest.wasm --guest-stack-size 1M", 1, "guest.wasm", "at most")

    def test_what_cannot_be_checked_is_refused(self):
        self.refused("compile counted.wasm --check-guest-stack", 1, "no __stack_pointer")
        self.build("-matomics", "-mbulk-memory", "-Wl,--shared-memory,--max-memory=131072")
        self.refused("compile guest.wasm --check-guest-stack", 1, "each thread's")
        self.assertFalse(self.exists("guest.o"))
