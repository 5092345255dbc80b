"""What the SDK holds, beside what the other suites use."""

import re

from sdk import BUILD, CHECKOUT, INGOT, SDK, SdkTest, run


class Contents(SdkTest):
    def test_driver_needs_only_the_c_library(self):
        needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", INGOT))
        self.assertLessEqual(set(needed), {"libc", "libm", "ld"})

    def test_nothing_refers_to_the_checkout(self):
        self.assertEqual(run("grep", "-rlF", "-e", CHECKOUT, "-e", BUILD, SDK, status=1), "")
        self.assertEqual([p for p in SDK.rglob("*") if SDK not in p.resolve().parents], [])

    def test_man_page_has_every_command(self):
        page = (SDK / "share/man/man1/ingot.1").read_text()
        for words in ("INGOT COMPILE", "INGOT RUN", "INGOT PACKAGE", r"\-\-toolchain"):
            self.assertIn(words, page)

    def test_completion(self):
        script = """source "$1"; driver=$2; shift 2; COMP_WORDS=(ingot "$@") COMP_CWORD=$#
            _ingot "$driver"; echo "${COMPREPLY[*]}" """
        completion = SDK / "share/bash-completion/completions/ingot"
        for words, expected in [
            (["pa"], "package"),
            (["compile", "--hea"], "--header"),
            (["compile", "--target", "s39"], "s390x-linux-gnu"),
            (["compile", "--bounds", "=", "c"], "check"),
            (["run", "app"], ""),
        ]:
            with self.subTest(words):
                reply = run("bash", "-c", script, "-", completion, INGOT, *words)
                self.assertEqual(reply.strip(), expected)

    def test_debian_package(self):
        folder = self.folder()
        run("cpack", "-G", "DEB", "-B", folder, cwd=BUILD)
        (package,) = folder.glob("ingot_*.deb")
        self.assertRegex(run("dpkg-deb", "-f", package, "Depends"), r"^libc6 [^,]*$")
        run("dpkg-deb", "-x", package, folder / "root")
        self.assertIn("ingot", run(folder / "root/usr/bin/ingot", "--version"))
        self.assertTrue((folder / "root/usr/share/doc/ingot/NOTICE").exists())
