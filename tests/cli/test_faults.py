"""When something fails, the driver says one thing and leaves what was there."""

import ctypes
import os
import signal
import stat
import time
import unittest

from harness import SANITIZED, DriverTest, large_module, limited


def obey_permissions():
    """Root writes anywhere unless it gives up a capability. For anyone else the call just fails."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


class Faults(DriverTest):
    def setUp(self):
        super().setUp()
        self.write("out.o", "before")

    def assert_untouched(self):
        self.assertEqual(self.read("out.o"), b"before")

    def test_bad_input_is_named_as_what_it_is(self):
        whole = self.read("calc.wasm")
        self.ok("compile calc.wasm")
        for contents, phrase in [
            (b"", "empty"),
            (b"(module)", "text"),
            (b"\0asm\x0d\0\1\0", "component"),
            (self.read("calc.o"), "ELF"),
            (whole[: len(whole) // 2], "offset"),
            (whole.replace(b"\x01\x6a\x0b", b"\x01\x7c\x0b"), "function 0"),
        ]:
            with self.subTest(phrase):
                self.write("bad.wasm", contents)
                self.refused("compile bad.wasm -o out.o", 1, "bad.wasm", phrase)
                self.refused("run bad.wasm", 1, "bad.wasm", phrase)
                self.assert_untouched()
        self.refused("compile absent.wasm", 1, "absent.wasm", "No such file")
        self.refused("compile . -o out.o", 1, "Is a directory")

    def test_input_past_the_limit_is_not_read(self):
        os.truncate(self.folder / "calc.wasm", 1 << 40)
        self.refused("compile calc.wasm", 1, "calc.wasm", "limit")

    def test_an_output_that_is_the_input(self):
        whole = self.read("calc.wasm")
        (self.folder / "link.o").symlink_to("calc.wasm")
        for options in ["--emit obj -o ./calc.wasm", "-o link.o", "--header calc.wasm"]:
            self.refused(f"compile calc.wasm {options}", 1, "is the input")
        with (self.folder / "calc.wasm").open() as source:
            with self.start("compile - --emit obj -o calc.wasm", stdin=source) as process:
                self.assertIn(b"is the input", process.communicate()[1])
        self.assertEqual(self.read("calc.wasm"), whole)
        self.refused("compile calc.wasm -o new.o --header ./new.o", 1, "both")

    def test_no_name_captures_the_c_library(self):
        self.refused("compile captures.wasm --name clock", 1, "clock_gettime", "--name")
        self.refused("compile captures.wasm --name pthread", 1, "pthread_mutex_lock")
        self.ok("compile captures.wasm --name pthread --imports runtime")
        self.ok("compile captures.wasm --name sched")

    def test_a_missing_folder(self):
        self.refused("compile calc.wasm -o absent/x.o", 1, "absent/x.o", "folder does not exist")
        self.refused("compile calc.wasm -o out.o --header absent/x.h", 1, "absent/x.h")
        self.refused("compile calc.wasm -o out.o --header .", 1, "Is a directory")
        self.assert_untouched()

    def test_a_read_only_folder(self):
        (self.folder / "locked").mkdir(mode=0o500)
        for command in ["compile calc.wasm -o locked/x.o", "package calc.wasm -o locked/x"]:
            self.refused(command, 1, "locked/x", "Permission denied", preexec_fn=obey_permissions)

    def test_a_full_disk(self):
        self.refused("compile calc.wasm -o out.o --header /dev/full", 1, "No space left")
        self.refused("compile calc.wasm -o out.o", 1, "out.o", **limited(FSIZE=99))
        self.refused("compile calc.wasm -o x.aot", 1, "TMPDIR", **limited(FSIZE=99))
        self.assert_untouched()
        with open("/dev/full", "wb") as full:
            self.refused("targets", 1, "standard output", stdout=full)
            self.refused("run --invoke add calc.wasm 1 2", 1, "standard output", stdout=full)

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.refused("compile calc.wasm --emit asm -o -", 1, "Broken pipe", stdout=writer)

    def test_a_link_and_a_device_stay_what_they_are(self):
        (self.folder / "link.o").symlink_to("out.o")
        self.ok("compile calc.wasm -o link.o --header /dev/null")
        self.assertTrue((self.folder / "link.o").is_symlink())
        self.assertTrue(self.read("out.o").startswith(b"\x7fELF"))
        self.assertTrue(stat.S_ISCHR(os.stat("/dev/null").st_mode))

    def signal_in_mid_write(self, number):
        """Nobody reads the header's pipe, so the driver waits there with the object staged."""
        os.mkfifo(self.folder / f"pipe{number}")
        with self.start(
            f"compile calc.wasm -o out.o --header pipe{number}",
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process:
            while process.poll() is None and not any(self.folder.glob(".ingot-*")):
                time.sleep(0.005)
            process.send_signal(number)
            err = process.communicate()[1]
        self.assert_untouched()
        return process.returncode, err

    def test_a_kill_in_mid_write(self):
        for number in [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]:
            self.assertEqual(self.signal_in_mid_write(number), (-number, b""))

    def test_a_crash_in_mid_write(self):
        status, err = self.signal_in_mid_write(signal.SIGABRT)
        self.assertEqual(status, 1)
        self.assertRegex(err, rb"\Aingot: internal error.*\n\Z")

    def test_a_fatal_error_in_llvm(self):
        # LLVM finds only while it emits code that these two extensions share their encodings.
        command = "compile calc.wasm -o out.o --target riscv32 --features +d,+zcmp"
        self.refused(command, 1, "LLVM cannot compile", "zcmp")
        self.assert_untouched()

    def test_a_missing_or_failing_linker(self):
        command = "compile exit_at_start.wasm --emit exe -o out.o"
        self.refused(f"{command} --cc ./absent", 1, "./absent", "No such file")
        self.write("failing", '#!/bin/sh\necho "$@" >&2\necho more >&2\nexit 1\n')
        (self.folder / "failing").chmod(0o700)
        self.refused(f"{command} --cc ./failing --sysroot /sys", 1, "failed", "--sysroot /sys")
        self.environment["PATH"] = str(self.scratch)
        self.refused(command, 1, "C compiler", "--cc")
        self.assert_untouched()

    def test_objects_and_images_need_no_other_program(self):
        self.environment["PATH"] = str(self.scratch)
        self.ok("compile calc.wasm -o calc.aot --target thumbv6m")

    @unittest.skipIf(SANITIZED, "a sanitizer needs far more memory than the limit")
    def test_memory_running_out(self):
        self.write("large.wasm", large_module(2, steps=100000))
        for megabytes in [100, 150, 176]:  # a thread of the compiler has 128 for its stack
            limit = limited(DATA=megabytes << 20)
            self.refused("compile large.wasm -j1 -o out.o", 1, "out of memory", **limit)
        self.assert_untouched()
