"""The bound on the native stack, and --stack-usage. cross.stack measures it on a device."""

import json
import random
import re

from harness import DriverTest, large_module

M4 = "--target thumbv7em-none-eabihf"


class NativeStack(DriverTest):
    def bounds(self, arguments):
        report = json.loads(self.ok(f"inspect --json {arguments}"))
        return {each["name"]: each for each in report["stack"]["exports"]}

    def frames(self, name):
        rows = re.findall(r"^.+:\d+:\d+:(\S+)\t(\d+)\tstatic$", self.read(name).decode(), re.M)
        self.assertEqual(len(rows), self.read(name).count(b"\n"))
        return {symbol: int(size) for symbol, size in rows}

    def test_each_export_has_a_bound_or_a_cause(self):
        for options, name in [
            (M4, "m.o"),
            (f"{M4} -g", "m.aot"),
            ("--target s390x-linux-gnu", "m.a"),
            ("--target x86_64-linux-gnu --cpu x86-64,x86-64-v3", "m.aot"),
            ("--target x86_64-w64-mingw32", "m.o"),
            ("--target arm64-apple-macos", "m.o"),
        ]:
            with self.subTest(options=options, name=name):
                self.ok(f"compile chains.wasm -O0 -o {name} {options}")
                bounds = self.bounds(name)
                self.assertEqual(bounds["recurses"]["unbounded"], "recursion")
                self.assertEqual(bounds["recurses"]["chain"], ["chains.ping", "chains.pong"])
                called = [each["calls_imports"] for each in bounds.values() if "bytes" in each]
                self.assertEqual(called, [False, True, True])
                self.assertRegex(" ".join(bounds["chooses"]["chain"]), r"chooses \S+asks \S+ask")
                self.assertGreater(bounds["chooses"]["bytes"], bounds["asks"]["bytes"])

    def test_a_call_that_can_leave_the_module_has_no_bound(self):
        self.assertRegex(
            self.ok("inspect open_table.wasm"),
            r"unbounded  leaves: an indirect call in open_table\.leaves",
        )

    def test_a_module_is_compiled_for_the_options_given(self):
        self.ok(f"compile chains.wasm -o m.o -Os {M4}")
        self.assertEqual(self.bounds(f"chains.wasm -Os {M4}"), self.bounds("m.o"))
        self.refused("inspect m.o -Os", 2, "m.o", "compiled already")

    def test_a_large_module_is_compiled_only_on_request(self):
        self.write("large.wasm", large_module(500))
        self.assertIn("known once it is compiled", self.ok("inspect large.wasm"))

    def test_frames_are_those_of_the_code_and_add_up_to_the_bound(self):
        self.ok(f"compile tool.wasm -o m.o -Os {M4} --stack-usage m.su")
        pushed, function = {}, None
        for line in self.llvm("llvm-objdump", "-d", "--no-show-raw-insn", "m.o").splitlines():
            if label := re.match(r"\w+ <(.+)>:", line):
                function = label[1]
                pushed[function] = 0
            elif push := re.search(r"\t(v?)push(\.w)?\t\{(.*)\}", line):
                pushed[function] += (8 if push[1] else 4) * len(push[3].split(","))
            elif room := re.search(r"\tsubw?(\.w)?\tsp, (sp, )?#(\w+)|\[sp, #-(\w+)\]!", line):
                pushed[function] += int(room[3] or room[4], 0)
        self.assertEqual(self.frames("m.su"), pushed)

        self.ok(f"compile chains.wasm -o m.o -O0 {M4} --stack-usage m.su")
        frames, bound = self.frames("m.su"), self.bounds("m.o")["chooses"]
        (thunk,) = (symbol for symbol in frames if "..invoke" in symbol)
        chain = ["chains_chooses", thunk, *bound["chain"]]
        self.assertEqual(bound["compiled"], sum(frames[symbol] for symbol in chain))

    def test_stack_usage_has_source_lines_and_needs_machine_code(self):
        self.write("a.c", "\n\nint twice(int x) { return 2 * x; }")
        build = ["--target=wasm32", "-nostdlib", "-Wl,--no-entry,--export=twice"]
        self.llvm("clang", *build, "-g", "a.c", "-o", "a.wasm")
        self.assertRegex(self.ok("compile a.wasm -g --stack-usage -"), r"a\.c:3:0:a\.twice\t")
        self.refused("compile a.wasm -o a.bc --stack-usage a.su", 2, "machine code")
        self.refused("compile a.wasm --stack-usage a.wasm", 1, "is the input")

    def test_a_guests_file_name_cannot_misstate_a_frame(self):
        sizes = set()
        for file in ["a.c", "stack frame size (1)", "stack frame size (1) 'x'"]:
            self.write("a.c", f'#line 1 "{file}"\nint f(int (*g)(void)) {{ return g() + g(); }}')
            build = ["--target=wasm32", "-nostdlib", "-Wl,--no-entry,--export=f,--export-table"]
            self.llvm("clang", *build, "-g", "a.c", "-o", "a.wasm")
            usage = self.ok("compile a.wasm -O0 -g --stack-usage -")
            sizes.add(re.search(r"a\.f\t(\d+)", usage)[1])
        self.assertEqual(len(sizes), 1, sizes)

    def test_partitions_and_the_cache_keep_the_frames(self):
        self.write("large.wasm", large_module(160, recursive=True))
        for name in "cold", "warm":
            self.ok(f"compile large.wasm -O0 -o {name}.o --cache-dir kept --stack-usage {name}.su")
        self.assertGreater(len(list((self.folder / "kept").glob("*/*"))), 2)
        self.assertEqual(self.frames("warm.su"), self.frames("cold.su"))
        self.assertGreater(min(self.frames("warm.su").values()), 0)
        self.assertEqual(self.bounds("warm.o")["f159"]["chain"], ["large.f159"])

    def test_notes_reach_neither_a_program_nor_flash(self):
        self.ok("compile tool.wasm -O0 --emit exe -o tool --stack-usage tool.su")
        self.assertIn("tool.main", self.frames("tool.su"))
        self.assertNotIn(".ingot.notes", self.llvm("llvm-readelf", "-S", "tool"))
        self.ok(f"compile chains.wasm -o m.aot {M4} --stack-usage m.su")
        self.assertNotIn(b"chains.ping", self.read("m.aot"))
        self.assertIn("not recorded", self.ok("inspect m.aot"))

    def test_no_notes_crash_it(self):
        self.ok(f"compile chains.wasm -o m.o -O0 {M4}")
        contents = self.read("m.o")
        row = re.search(
            r"\.ingot\.notes +\w+ +\w+ (\w+) (\w+)", self.llvm("llvm-readelf", "-SW", "m.o")
        )
        start, size = int(row[1], 16), int(row[2], 16)
        choices = random.Random(1)
        statuses = set()
        for _ in range(60):
            damaged = bytearray(contents)
            for _ in range(3):
                damaged[start + choices.randrange(size)] = choices.choice([0, 1, 3, 0xFF])
            self.write("damaged.o", damaged)
            statuses.add(self.outcome("inspect damaged.o --all")[0])
        self.assertEqual(statuses, {0, 1})
