"""A name or path stays text wherever it is written. test_header.py covers headers."""

import json
import re
import tarfile

from harness import CLANG, DriverTest, limited, module, section, sized, vector

NASTY = "\"'\\ */ ${x} ;,#\n.error escaped\r\nDA:9,9\n\x1b[31m\x9b grüße"
PRINTABLE = r"\A[^\x00-\x09\x0b-\x1f\x7f-\x9f]*\Z"


def named(body, name=NASTY + "\0after"):
    """A module that has this name, as do its function, export and custom section."""
    name = sized(name.encode())
    return module(
        section(1, vector([b"\x60\0\0"])),
        section(3, vector([b"\0"])),
        section(7, vector([name + b"\0\0", sized(b"_start") + b"\0\0"])),
        section(10, vector([sized(b"\0" + body + b"\x0b")])),
        section(0, sized(b"name") + section(0, name) + section(1, vector([b"\0" + name]))),
        section(0, name),
    )


class Names(DriverTest):
    def setUp(self):
        super().setUp()
        self.file = NASTY.replace("/", "") + ".wasm"
        self.write(self.file, named(b"\0"))

    def test_on_the_terminal(self):
        self.write("invalid.wasm", named(b"\x6a"))
        for command, status, shown in [
            (["inspect", "--all", self.file], 0, "[31m"),
            (["compile", "invalid.wasm"], 1, "function 0"),
            (["compile", "--time-report", "-o", "out.o", self.file], 0, "Slowest functions"),
            (["run", self.file], 134, "unreachable"),
            (["run", "--invoke", "absent", self.file], 1, "[31m"),
        ]:
            with self.subTest(command[:2]):
                found, out, err = self.outcome(command)
                self.assertEqual(found, status, err)
                self.assertIn(shown, out + err)
                self.assertRegex(out + err, PRINTABLE)
                self.assertNotRegex(out + err, r"(?m)^\.error")

    def test_a_mangled_name_cannot_keep_the_compiler_busy(self):
        endless = "_RMIC1aFGZZZZZZZZZ_EuEu"  # binds 2^53 lifetimes, in a part that is not shown
        for name, shown in [
            (endless, endless),
            ("_RNvCsFG1234_5crate1f", "crate::f"),
            ("_RNvC5crate7FGColor", "_RNvC5crate7FGColor"),
        ]:
            self.write("rust.wasm", named(b"\0", name))
            status, _, err = self.outcome("run rust.wasm", **limited(CPU=10))
            self.assertEqual(status, 134)
            self.assertIn(f" {shown}", err)

    def test_in_json(self):
        out = self.ok(["inspect", "--json", self.file])
        self.assertRegex(out, r"\A[ -~\n]*\Z")
        report = json.loads(out)
        lists = ["exports", "functions", "custom_sections"]
        for found in [report, *(next(x for x in report[k] if "#" in x["name"]) for k in lists)]:
            self.assertEqual(found["name"], NASTY + "\0after")

    def test_in_assembly_and_ir(self):
        for target in ["x86_64-linux-gnu", "aarch64-linux-gnu", "x86_64-w64-mingw32"]:
            for output in ["out.s", "out.ll"]:
                with self.subTest(target=target, output=output):
                    self.ok(["compile", "-g", "--target", target, "-o", output, self.file])
                    self.assertRegex(self.read(output).decode().replace("\t", " "), PRINTABLE)
                    self.tool(CLANG, f"--target={target}", "-c", output)

    def test_in_lcov(self):
        path = "".join(f"\\{byte:03o}" for byte in NASTY.encode())
        self.write(
            "guest.c",
            f'#line 1 "{path}.c"\nint f(int) __asm__("{path}");\n'
            '__attribute__((export_name("f"))) int f(int x) { return x; }\n',
        )
        flags = ["-g", "--no-wasm-opt", "-nostdlib", "-Wl,--no-entry"]
        self.tool(CLANG, "--target=wasm32", *flags, "guest.c", "-o", "g.wasm")
        self.ok("run --profile-out p --invoke f g.wasm 1")
        report = self.ok("coverage g.wasm p")
        self.assertRegex(report, PRINTABLE)
        keys = [re.match(r"\w+", line)[0] for line in report.split("\n")[:-1]]
        self.assertEqual(keys, ["SF", "FN", "FNDA", "DA", "end_of_record"])
        self.assertRegex(report, r"(?m)^FN:2,[^,]*grüße$")

    def test_in_a_package(self):
        """Its CMake and pkg-config files hold only the identifier that the file's name gives."""
        self.ok(["package", "-o", "dist", self.file])
        name = json.loads(self.read("dist/manifest.json"))["name"]
        self.assertRegex(name, r"(?a)\A\w+\Z")
        (path,) = self.folder.glob("dist/*.tar.gz")
        with tarfile.open(path) as archive:
            texts = [
                archive.extractfile(x).read()
                for x in archive
                if name in x.name[len(name) :] and x.name.endswith((".cmake", ".pc"))
            ]
        self.assertEqual(len(texts), 3)
        for text in texts:
            self.assertRegex(text, rb"\A[ -~\n]*\Z")
            self.assertNotIn(b"${x}", text)
        self.refused(["package", "--name", NASTY, "calc.wasm"], 2, "C identifier")
