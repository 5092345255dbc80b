"""-g as gdb sees it."""

import shutil
from pathlib import Path

from harness import CLANG, DriverTest

SOURCE = Path(__file__).parent / "modules" / "lines_guest.c"


class Debugging(DriverTest):
    def build_guest(self, *flags):
        shutil.copy(SOURCE, self.folder / "guest.c")
        self.tool(CLANG, "--target=wasm32-wasi", "--no-wasm-opt", *flags, "guest.c", "-o", "g.wasm")

    def gdb(self, *commands):
        return self.tool("gdb", "-q", "-nx", "-batch", *[f"-ex={c}" for c in commands], "./g")

    def test_break_step_and_backtrace_by_source_line(self):
        for version in "45":
            self.build_guest(f"-gdwarf-{version}")
            self.ok("compile -g -O0 --verify g.wasm --emit exe -o g")
            out = self.gdb("break guest.c:12", "run", "step", "step", "backtrace")
            self.assertRegex(
                out, r"#0  share \(\) at .*guest\.c:5\n#1  .* main \(\) at .*guest\.c:12"
            )
            self.assertIn("ingot_wasi_main", out)

    def test_a_trap_has_its_line_even_when_inlined(self):
        self.build_guest("-g")
        for level in "02":
            self.ok(f"compile -g -O{level} --verify g.wasm --emit exe -o g")
            out = self.gdb("break ingot_rt_trap", "run", "backtrace")
            self.assertRegex(out, r"share \(\) at .*guest\.c:5\n#\d .* main \(\) at .*guest\.c:12")

    def test_without_dwarf_lines_are_offsets(self):
        self.ok("compile -g -O0 --verify counted.wasm -o out.ll")
        offset = self.read("counted.wasm").index(b"\x41\x05\x70") + 2  # of i32.rem_u
        self.assertIn(f"!DILocation(line: {offset},", self.read("out.ll").decode())

    def test_bad_dwarf_is_a_warning(self):
        self.build_guest("-g")
        wasm = self.read("g.wasm")
        start = wasm.index(b".debug_info") + len(".debug_info")
        self.write("g.wasm", wasm[:start] + b"\xee" * 12 + wasm[start + 12 :])
        status, out, err = self.outcome("run -g g.wasm a b c")
        self.assertEqual((status, out), (0, "13\n"))
        self.assertIn("warning: g.wasm: its DWARF cannot be read", err)

    def test_every_format_takes_it(self):
        self.build_guest("-g")
        for target in ["x86_64-w64-mingw32", "arm64-apple-macos", "thumbv7em-none-eabihf"]:
            self.ok(f"compile -g --verify g.wasm --target {target} -o g.o")
            self.assertIn("guest.c", self.llvm("llvm-dwarfdump", "--debug-line", "g.o"))
