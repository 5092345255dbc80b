"""The cache of partitions, and what the driver says of its own time."""

import json
import os
import pty
import re
import signal
import time

from harness import DriverTest, large_module


class LargeModuleTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.write("large.wasm", large_module(400))

    def entries(self):
        return set(self.folder.glob("parts/*/[!.]*"))

    def generated(self, options=""):
        """Compiles with the cache, checks the result, and returns how many units were generated."""
        self.ok(f"compile large.wasm -O0 -o cold.aot {options}")
        self.ok(f"compile large.wasm -O0 -o warm.aot --cache-dir parts --time-trace t {options}")
        self.assertEqual(self.read("warm.aot"), self.read("cold.aot"))
        events = json.loads(self.read("t"))["traceEvents"]
        return sum(event["name"] == "generate code" for event in events)


class Cache(LargeModuleTest):
    def test_an_edit_that_shifts_every_index_compiles_little(self):
        self.assertGreater(self.generated(), 8)
        self.assertEqual(self.generated(), 0)
        self.write("large.wasm", large_module(400, first=1))
        self.assertIn(self.generated(), [2, 3])  # the first partitions, and the descriptor

    def test_so_does_one_among_small_recursive_functions_at_o2(self):
        self.write("large.wasm", large_module(400, steps=8, recursive=True))
        self.assertGreater(self.generated("-O2"), 3)
        self.write("large.wasm", large_module(400, steps=8, recursive=True, first=1))
        self.assertEqual(self.generated("-O2"), 2)

    def test_options_do_not_share_entries(self):
        units = self.generated()
        for options in ["--fuel", "--name other", "--target aarch64", "-O1"]:
            self.assertEqual(self.generated(options), units)

    def test_damaged_and_swapped_entries_are_not_used(self):
        self.generated()
        short, flipped, swapped, source, *_ = sorted(self.entries())
        short.write_bytes(short.read_bytes()[:9])
        flipped.write_bytes(flipped.read_bytes().replace(b"ELF", b"ELG"))
        swapped.write_bytes(source.read_bytes())
        self.assertEqual(self.generated(), 3)
        self.assertEqual(self.generated(), 0)

    def test_verify_finds_that_entries_match_a_fresh_compile(self):
        for _ in range(2):
            self.ok("compile tool.wasm --cache-dir parts --verify")

    def test_concurrent_and_killed_builds(self):
        command = "compile large.wasm -O0 --cache-dir parts -o {}.aot"
        builds = [self.start(command.format(i)) for i in range(3)]
        while not self.entries() and builds[0].poll() is None:
            time.sleep(0.002)
        builds[0].send_signal(signal.SIGTERM)
        self.assertEqual([build.communicate()[1] for build in builds], [b""] * 3)
        self.assertEqual(self.generated(), 0)
        self.assertEqual(self.read("1.aot"), self.read("cold.aot"))

    def test_a_cache_that_cannot_be_made(self):
        self.refused(
            "compile calc.wasm --cache-dir calc.wasm", 1, "cache folder", "Not a directory"
        )


class Time(LargeModuleTest):
    def test_report_names_phases_passes_and_functions(self):
        status, _, report = self.outcome("compile tool.wasm --time-report")
        self.assertEqual(status, 0)
        phases, passes, functions = report.split("\n\n")
        shares = re.findall(r"([\d.]+)%  (?!of all)", phases)
        self.assertAlmostEqual(sum(map(float, shares)), 100, delta=1)
        self.assertIn("%  generate code\n", phases)
        self.assertIn("Instruction Selection", passes)
        self.assertRegex(functions, r"%  (dlmalloc|main|__original_main)\n")

    def on_terminal(self, command, hold=0.0):
        """What a terminal shows. Holding the driver still makes its compile a long one."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.environment["TERM"] = "xterm"
        self.environment.pop("MAKELEVEL", None)
        with self.start(command, stderr=theirs) as process:
            while hold and not self.entries() and process.poll() is None:
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            time.sleep(hold)
            process.send_signal(signal.SIGCONT)
        os.write(theirs, b"end")
        os.close(theirs)
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(ours, 4096)
        return shown

    def test_a_long_compile_shows_progress_and_then_clears_it(self):
        shown = self.on_terminal("compile large.wasm -j1 --cache-dir parts", hold=1.05)
        self.assertRegex(shown, rb"\A(Compiling \[[= ]+\] +\d+%\r)+\x1b\[Kend\Z")
        self.assertIn(b"100%", shown)
