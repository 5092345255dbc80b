"""-g as gdb sees it."""

import random
import re
import shutil
import struct
import subprocess
from pathlib import Path

from harness import CLANG, INGOT, DriverTest, sized

SOURCE = Path(__file__).parent / "modules" / "lines_guest.c"


class Debugging(DriverTest):
    def build_guest(self, *flags):
        shutil.copy(SOURCE, self.folder / "guest.c")
        self.tool(CLANG, "--target=wasm32-wasi", "--no-wasm-opt", *flags, "guest.c", "-o", "g.wasm")

    def gdb(self, *commands, program=("./g",)):
        script = [f"-ex={c}" for c in ["set breakpoint pending on", *commands]]
        return self.tool("gdb", "-q", "-nx", "-batch", *script, "--args", *program)

    def programs(self, options):
        """Commands that run g.wasm: linked, as a loaded image, and straight from the module."""
        self.ok(f"compile {options} --verify g.wasm --emit exe -o g")
        self.ok(f"compile {options} --verify g.wasm -o g.aot")
        run = [INGOT, "run", "--no-cache"]
        return [["./g"], [*run, "g.aot"], [*run, *options.split(), "g.wasm"]]

    def test_c_is_stepped_through_linked_or_loaded(self):
        self.build_source("stats_guest.c", "-O0", "-gdwarf-5")
        for program in self.programs("-g -O0"):
            steps = ["break stats_guest.c:12", "run", "step", "step", "backtrace"]
            out = self.gdb(*steps, program=program)
            self.assertRegex(
                out,
                r"#0  share \(\) at .*stats_guest\.c:5\n#1 .* mean \(\) at .*stats_guest\.c:12\n"
                r"#2 .* main \(\) at .*stats_guest\.c:17\n"
                r"(#.*\n)+#.* (ingot_wasi_main|guest_run)",
            )
            self.assertIn("return total / parts;", out)

    def test_calls_that_the_guests_compiler_inlined_are_frames(self):
        self.build_source("grid_guest.cpp", "-O2", "-gdwarf-4")
        for program in self.programs("-g")[:2]:
            out = self.gdb("break geometry::Grid::mean", "run", "backtrace", program=program)
            self.assertRegex(
                out,
                r"#\d  geometry::Grid::mean \(\) at .*grid_guest\.cpp:10\n"
                r"#\d  geometry::report<geometry::Grid> \(\) at .*grid_guest\.cpp:15\n"
                r"#\d .*main \(\) at .*grid_guest\.cpp:22\n",
            )

    def test_a_fault_in_an_image_stops_at_its_line_and_unloading_is_seen(self):
        self.build_source("stats_guest.c", "-O2", "-g")
        self.ok("compile -g g.wasm -o g.aot")
        steps = ["run", "backtrace", "break exit", "continue", "info line stats_guest.c:11"]
        script = [f"-ex={c}" for c in steps]
        command = ["gdb", "-q", "-nx", "-batch", *script, "--args", INGOT, "run", "g.aot", "a", "b"]
        seen = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertRegex(seen.stdout, r"SIGSEGV(.*\n)+#0 .*mean \(\) at .*stats_guest\.c:11\n")
        self.assertIn("No source file named stats_guest.c", seen.stderr)

    def test_perf_names_guest_functions(self):
        probe = ["perf", "record", "-e", "cpu-clock", "-o", "perf.data", "true"]
        if subprocess.run(probe, cwd=self.folder, capture_output=True).returncode:
            self.skipTest("this kernel does not let perf sample")
        self.ok("compile busy.wasm --emit exe -o busy")
        self.ok("compile busy.wasm -o busy.aot")
        for program in [["./busy"], [INGOT, "run", "--perf-map", "busy.aot"]]:
            self.tool(*probe[:-1], *program)
            report = self.tool("perf", "report", "--stdio", "--sort", "pid,symbol")
            pid = re.search(r"% +(\d+):", report)[1]
            Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
            self.assertRegex(report, r"% .* busy\.work::churn\(int\)")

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

    def test_damaged_dwarf_never_fails_a_compile(self):
        chance = random.Random(1)
        for version in "45":
            bare = ["-nostdlib", "-Wl,--no-entry,--export=mean,--allow-undefined"]
            self.build_source("stats_guest.c", "-O2", f"-gdwarf-{version}", *bare)
            wasm = self.read("g.wasm")
            start, end = wasm.index(b"\x0b.debug_info") + 12, wasm.index(b"\4name") - 4
            for _ in range(12):
                damaged = bytearray(wasm)
                for _ in range(3):
                    damaged[chance.randrange(start, end)] = chance.randrange(256)
                self.write("d.wasm", bytes(damaged))
                expected = self.outcome("compile d.wasm -o d.ll")[0]
                self.assertEqual(self.outcome("compile -g --verify d.wasm -o d.ll")[0], expected)

    def test_dwarf_that_would_take_quadratic_time_is_a_warning(self):
        """Thousands of functions name one long list of ranges."""
        count = 20000
        abbreviations = bytes([1, 0x11, 1, 0x10, 0x17, 0, 0, 2, 0x2E, 0, 0x55, 0x17, 0, 0, 0])
        entries = struct.pack("<HIBBI", 4, 0, 4, 1, 0) + struct.pack("<BI", 2, 0) * count + b"\0"
        header = bytes([1, 1, 1, 0xFB, 14, 1, 0]) + b"a.c\0\0\0\0\0"
        table = struct.pack("<HI", 4, len(header)) + header
        sections = {
            b".debug_abbrev": abbreviations,
            b".debug_info": struct.pack("<I", len(entries)) + entries,
            b".debug_line": struct.pack("<I", len(table)) + table,
            b".debug_str": b"\0",
            b".debug_ranges": struct.pack("<II", 2, 3) * count + bytes(8),
        }
        added = b"".join(b"\0" + sized(sized(name) + data) for name, data in sections.items())
        self.write("d.wasm", self.read("calc.wasm") + added)
        status, _, err = self.outcome("compile -g d.wasm -o d.o")
        self.assertEqual(status, 0)
        self.assertIn("repeats its parts too often", err)

    def test_every_format_takes_it(self):
        self.build_guest("-g")
        for target in ["x86_64-w64-mingw32", "arm64-apple-macos", "thumbv7em-none-eabihf"]:
            self.ok(f"compile -g --verify g.wasm --target {target} -o g.o")
            self.assertIn("guest.c", self.llvm("llvm-dwarfdump", "--debug-line", "g.o"))
