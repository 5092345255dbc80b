"""Runs the driver as a user would, in a folder of its own that holds the test modules."""

import os
import resource
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

INGOT = Path(os.environ["INGOT"])
CLANG = Path(os.environ["INGOT_CLANG"])
C_FLAGS = shlex.split(os.environ["INGOT_C_FLAGS"])
SANITIZED = any(flag.startswith("-fsanitize") for flag in C_FLAGS)
INCLUDE = f"-I{INGOT.parents[1] / 'include'}"
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]


def leb(number):
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + leb(rest) if rest else bytes([low])


def vector(items):
    return leb(len(items)) + b"".join(items)


def sized(payload):
    return leb(len(payload)) + payload


def section(key, payload):
    return bytes([key]) + sized(payload)


def module(*sections):
    return b"\0asm\1\0\0\0" + b"".join(sections)


def limited(**limits):
    """Options for a process with these limits, such as CPU=5."""

    def apply():
        for name, most in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    return {"preexec_fn": apply}


def large_module(functions, steps=40, first=0, recursive=False):
    """Exports f0, f1 ... of type (i32) -> i32, which `large_result` computes too.

    Those before `first` are left out, which shifts the indices of the rest."""

    def body(index):
        # x = x * 31 ^ x >> 7 ^ constant
        step = b"\x20\x00\x41\x1f\x6c\x20\x00\x41\x07\x76\x73\x41%c\x73\x21\x00"
        constants = [(index >> (i % 3 * 6) & 63) ^ (i & 63) for i in range(steps)]
        # if x == -1, call itself with 0
        again = b"\x20\x00\x41\x7f\x46\x04\x40\x41\x00\x10" + leb(index - first) + b"\x1a\x0b"
        start = b"\x00" + (again if recursive else b"")
        return sized(start + b"".join(step % c for c in constants) + b"\x20\x00\x0b")

    kept = range(first, functions)
    sections = {
        1: [b"\x60\x01\x7f\x01\x7f"],
        3: [b"\x00"] * len(kept),
        7: [sized(b"f%d" % i) + b"\x00" + leb(i - first) for i in kept],
        10: [body(i) for i in kept],
    }
    names = vector([leb(i - first) + sized(b"f%d" % i) for i in kept])
    known = [section(key, vector(items)) for key, items in sections.items()]
    return module(*known, section(0, sized(b"name") + section(1, names)))


def large_result(index, x, steps=40):
    for i in range(steps):
        x = (x * 31 ^ x >> 7 ^ (index >> (i % 3 * 6) & 63) ^ (i & 63)) & 0xFFFFFFFF
    return x - (x >> 31 << 32)


class DriverTest(unittest.TestCase):
    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder, self.scratch, self.cache = root / "wörk dir", root / "tmp", root / "cache"
        self.folder.mkdir()
        self.scratch.mkdir()
        for path in Path(os.environ["INGOT_MODULES"]).glob("*.wasm"):
            shutil.copy(path, self.folder)
        shutil.copy(os.environ["INGOT_TOOL"], self.folder / "tool.wasm")
        self.environment = {
            **os.environ,
            "TMPDIR": str(self.scratch),
            "XDG_CACHE_HOME": str(self.cache),
            "MAKEFLAGS": "",
        }

    def tearDown(self):
        self.assertEqual(list(self.folder.parent.rglob(".ingot-*")), [], "a temporary was left")

    def start(self, command, **options):
        words = shlex.split(command) if isinstance(command, str) else command
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": self.environment}
        return subprocess.Popen([INGOT, *words], cwd=self.folder, **{**defaults, **options})

    def outcome(self, command, stdin=b"", **options):
        with self.start(command, stdin=subprocess.PIPE, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        return process.returncode, (out or b"").decode(errors="replace"), err.decode()

    def ok(self, command, **options):
        """The output of a command that succeeds and has nothing to complain of."""
        status, out, err = self.outcome(command, **options)
        self.assertEqual((status, err), (0, ""), command)
        return out

    def refused(self, command, expected_status, *phrases, **options):
        """Checks that a command fails with one message that has all the phrases."""
        status, _, err = self.outcome(command, **options)
        self.assertEqual(status, expected_status, err)
        sequels = ("See `ingot", "  #", "  ...")  # a hint, or a backtrace
        lines = [line for line in err.split("\n")[:-1] if not line.startswith(sequels)]
        self.assertEqual(len(lines), 1, err)
        self.assertRegex(lines[0], r"^ingot: [^\x00-\x1f\x7f]+$")
        for phrase in phrases:
            self.assertIn(phrase, lines[0])

    def tool(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def build_source(self, name, *flags):
        """Compiles one of the C or C++ sources in modules/ to g.wasm."""
        shutil.copy(Path(__file__).parent / "modules" / name, self.folder)
        language = ["--driver-mode=g++", "-fno-exceptions"] if name.endswith(".cpp") else []
        self.tool(
            CLANG, *language, "--target=wasm32-wasi", "--no-wasm-opt", *flags, name, "-o", "g.wasm"
        )

    def llvm(self, name, *arguments):
        return self.tool(CLANG.with_name(name), *arguments)

    def run_host(self, source, *inputs):
        """Builds a C program against the runtime, and returns what it prints."""
        self.write("host.c", "#include <stdio.h>\n#include <string.h>\n" + source)
        self.tool(
            *[os.environ["INGOT_CC"], *C_FLAGS, "-std=c99", *STRICT, INCLUDE, "host.c", *inputs],
            *[os.environ["INGOT_RUNTIME"], "-pthread", "-lm", "-Wl,--fatal-warnings", "-o", "host"],
        )
        return self.tool("./host")

    def read(self, name):
        return (self.folder / name).read_bytes()

    def write(self, name, contents):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )

    def exists(self, name):
        return (self.folder / name).exists()
