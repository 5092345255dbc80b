"""ingot run: calls, WASI, limits, exit statuses and the cache."""

import os

from harness import DriverTest


class Invoke(DriverTest):
    def test_results(self):
        self.ok("compile calc.wasm -o calc.aot")
        for call, expected in [
            ("add 2 3", "5"),
            ("add -2147483648 -1", "2147483647"),
            ("add 4294967295 0", "-1"),
            ("add 0x10 010", "26"),
            ("divide -17 5", "-3\n-2"),
            ("divide 18446744073709551615 1", "-1\n0"),
            ("halve 0.2", "0.1"),
            ("halve 200", "100"),
            ("halve -inf", "-inf"),
            ("root 2", "1.4142135623730951"),
            ("floor -0.5", "-1"),
            ("floor 1e300", "1e+300"),
            ("double_lanes 0x200000001", "0x00000000000000000000000400000002"),
            ("same null", "null"),
        ]:
            name, *arguments = call.split()
            for file in ["calc.wasm", "calc.aot"]:
                with self.subTest(call, file=file):
                    out = self.ok(["run", "--invoke", name, file, *arguments])
                    self.assertEqual(out, expected + "\n")
        self.assertEqual(self.ok("run --invoke nothing calc.aot"), "")

    def test_wrong_calls(self):
        self.refused("run calc.wasm", 1, "'_start'", "--invoke can name add, divide")
        self.refused("run --invoke answer calc.wasm", 1, "no function 'answer'")
        self.refused("run --invoke add calc.wasm 1", 2, "(i32, i32) -> i32", "not 1")
        for word in ["4294967296", "-2147483649", "1.5", "''", "--1", "1,000"]:
            self.refused(f"run --invoke add calc.wasm 1 {word}", 2, "argument 2", "i32")
        self.refused("run --invoke halve calc.wasm 1e39", 2, "f32")
        self.refused("run --invoke work plugin.wasm 1", 1, "plugin.wasm", "env", "log")

    def test_traps(self):
        for bounds in ["guard", "check"]:
            for call, wording in [
                ("divide calc.wasm 1 0", "integer divide by zero"),
                ("load calc.wasm 65533", "out of bounds memory access"),
                ("recurse calc.wasm 0", "call stack exhausted"),
            ]:
                self.refused(f"run --bounds {bounds} --invoke {call}", 134, wording)


class Limits(DriverTest):
    def test_limits_end_a_loop_and_a_start_function(self):
        for guest in ["--invoke spin calc.wasm", "spin_at_start.wasm"]:
            self.refused(f"run --timeout 0.05 {guest}", 134, "interrupted")
            self.refused(f"run --fuel 1000 {guest}", 134, "out of fuel")

    def test_limits_leave_a_short_call_alone(self):
        self.assertEqual(self.ok("run --timeout 60 --fuel 99 --invoke add calc.wasm 1 2"), "3\n")

    def test_an_image_must_have_been_compiled_for_them(self):
        self.ok("compile calc.wasm -o plain.aot")
        self.refused("run --timeout 1 --invoke spin plain.aot", 1, "--interruptible")
        self.refused("run --fuel 1 --invoke spin plain.aot", 1, "compile it with --fuel")
        self.ok("compile calc.wasm -o limited.aot --interruptible --fuel")
        self.refused("run --timeout 0.05 --invoke spin limited.aot", 134, "interrupted")
        self.refused("run --fuel 1000 --invoke spin limited.aot", 134, "out of fuel")

    def test_max_memory(self):
        self.assertEqual(self.ok("run --max-memory 128KiB --invoke grow calc.wasm 1"), "1\n")
        self.assertEqual(self.ok("run --max-memory 128k --invoke grow calc.wasm 2"), "-1\n")
        self.refused("run --max-memory 1K --invoke nothing calc.wasm", 1, "memory")


class Wasi(DriverTest):
    def test_what_follows_the_file_is_the_guests(self):
        self.assertEqual(self.ok("run -O0 tool.wasm echo --help -- 'a b'"), "--help\n--\na b\n")

    def test_exit_statuses(self):
        self.assertEqual(self.outcome("run -O0 tool.wasm exit 7"), (7, "", ""))
        self.assertEqual(self.outcome("run exit_at_start.wasm"), (9, "", ""))
        self.refused("run -O0 tool.wasm", 134, "unreachable")

    def test_environment_is_only_what_is_given(self):
        self.environment["MINE"] = "host's"
        self.assertEqual(self.ok("run -O0 tool.wasm env"), "")
        out = self.ok("run -O0 --env A=1 --env=A=b=c --env MINE --env UNSET tool.wasm env")
        self.assertEqual(out, "A=b=c\nMINE=host's\n")

    def test_folders_are_only_those_given(self):
        self.write("note", "text")
        self.assertEqual(self.outcome("run -O0 tool.wasm copy note -")[0], 3)
        self.assertEqual(
            self.ok("run -O0 --read-only-dir .::/in tool.wasm copy /in/note -"), "text"
        )
        self.assertEqual(self.outcome("run -O0 --read-only-dir . tool.wasm copy note new")[0], 3)
        self.assertFalse(self.exists("new"))
        self.ok("run -O0 --dir . tool.wasm copy - new", stdin=b"piped")
        self.assertEqual(self.read("new"), b"piped")
        self.refused("run -O0 --dir absent tool.wasm echo", 1, "absent")

    def test_the_current_folder_is_the_root_unless_it_is_named(self):
        names = self.ok("run -O0 --dir . --dir ./ --dir .::. --dir .. tool.wasm folders")
        self.assertEqual(names.split(), ["/", "/", ".", ".."])


class Images(DriverTest):
    def test_only_the_name_makes_a_file_an_image(self):
        self.ok("compile calc.wasm --emit aot -o disguised.wasm")
        self.refused("run disguised.wasm", 1, "disguised.wasm", "ends in .aot")
        self.write("module.aot", self.read("calc.wasm"))
        self.refused("run module.aot", 1, "module.aot", "not an image")

    def test_damaged_and_foreign_images(self):
        self.ok("compile calc.wasm -o calc.aot")
        image = self.read("calc.aot")
        for contents, reason in [
            (image[:-1], "truncated"),
            (image[:20], "truncated"),
            (image[:99] + bytes([image[99] ^ 1]) + image[100:], "corrupt"),
            (image.replace(b"\r\n", b"\n"), "as text"),
            (image[:8] + b"\2" + image[9:], "version"),
            (b"", "not an image"),
        ]:
            self.write("bad.aot", contents)
            self.refused("run bad.aot", 1, "bad.aot", reason)
        self.ok("compile calc.wasm -o foreign.aot --target s390x")
        self.refused("run foreign.aot", 1, "is for s390x", "this is")
        self.refused("run absent.aot", 1, "absent.aot", "No such file")

    def test_a_missing_cpu_feature_is_an_error(self):
        if os.uname().machine != "x86_64":
            self.skipTest("the features are x86's")
        # No CPU has both AMD's XOP and AVX-512.
        self.ok("compile calc.wasm -o calc.aot --features +xop,+avx512f")
        self.refused("run --invoke nothing calc.aot", 1, "CPU")


class Cache(DriverTest):
    ADD = "--invoke add calc.wasm 2 3"

    def entries(self):
        """The images, without the units that they were linked from."""
        paths = self.cache.glob("ingot/*/*")
        return [path for path in paths if path.read_bytes().startswith(b"\x7fINGOT")]

    def test_a_second_run_compiles_nothing(self):
        self.ok(f"run {self.ADD}")
        self.environment["TMPDIR"] = "/absent"  # linking would fail
        self.assertEqual(self.ok(f"run {self.ADD}"), "5\n")
        self.refused(f"run --no-cache {self.ADD}", 1, "TMPDIR")
        self.assertEqual(self.entries()[0].parent.stat().st_mode & 0o777, 0o700)

    def test_each_option_and_module_has_its_own_entry(self):
        options = ["", "-O0", "-g", "--bounds check", "--fuel 99", "--timeout 9", "--cpu generic"]
        for option in options * 2:
            self.ok(f"run {option} {self.ADD}")
        self.assertEqual(len(self.entries()), len(options))
        self.write("calc.wasm", self.read("calc.wasm").replace(b"\x01\x6a\x0b", b"\x01\x6b\x0b"))
        self.assertEqual(self.ok(f"run {self.ADD}"), "-1\n")

    def test_a_damaged_entry_is_replaced(self):
        self.ok(f"run {self.ADD}")
        [entry] = self.entries()
        whole = entry.read_bytes()
        entry.write_bytes(whole[:99] + b"\xff" * 64 + whole[99 + 64 :])
        self.assertEqual(self.ok(f"run {self.ADD}"), "5\n")
        self.assertEqual(entry.read_bytes(), whole)

    def test_concurrent_runs_share_it(self):
        for process in [self.start(f"run {self.ADD}") for _ in range(6)]:
            self.assertEqual(process.communicate(), (b"5\n", b""))
        self.assertEqual(len(self.entries()), 1)

    def test_it_drops_the_oldest_entries_and_nothing_else(self):
        folder = self.cache / f"ingot/user-{os.geteuid()}"
        folder.mkdir(parents=True, mode=0o700)
        old, recent, other = folder / f"{1:064}", folder / f"{2:064}", folder / "mine.aot"
        for age, path in enumerate([other, old, recent]):
            path.touch()
            os.truncate(path, 600 << 20)
            os.utime(path, (age, age))
        self.ok(f"run {self.ADD}")
        self.assertEqual([p.exists() for p in (old, recent, other)], [False, True, True])

    def test_a_folder_that_others_can_write_is_not_used(self):
        self.ok(f"run {self.ADD}")
        [entry] = self.entries()
        self.ok(["compile", "plugin.wasm", "--emit=aot", "-o", entry])
        entry.parent.chmod(0o777)
        self.assertEqual(self.ok(f"run {self.ADD}"), "5\n")
        self.refused(["run", "--cache-dir", self.cache / "ingot", "calc.wasm"], 1, "only you")

    def test_it_runs_with_no_home(self):
        del self.environment["XDG_CACHE_HOME"]
        self.environment["HOME"] = ""
        self.assertEqual(self.ok(f"run {self.ADD}"), "5\n")
