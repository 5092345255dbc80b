"""Help, version and bad usage."""

import re

from harness import DriverTest


class Usage(DriverTest):
    def test_version(self):
        self.assertRegex(self.ok("--version"), r"^ingot \d+\.\d+\.\d+ \(LLVM 22\.")

    def test_each_command_has_help_with_examples(self):
        commands = re.findall(r"^  (\w+)  +\w", self.ok("--help"), re.M)
        self.assertLessEqual({"compile", "run", "targets"}, set(commands))
        for command in commands:
            text = self.ok([command, "--help"])
            self.assertIn(f"Examples:\n  ingot {command}", text)
            self.assertLessEqual(max(map(len, text.split("\n"))), 100)
            self.assertEqual(text, self.ok(["help", command]))

    def test_no_command_is_bad_usage(self):
        status, out, err = self.outcome([])
        self.assertEqual((status, out), (2, ""))
        self.assertIn("Usage: ingot", err)

    def test_bad_usage_names_the_cause_and_the_fix(self):
        for command, *phrases in [
            ("compil calc.wasm", "the nearest is compile"),
            ("calc.wasm", "compile or run"),
            ("compile", "no input"),
            ("run", "no module"),
            ("compile calc.wasm tool.wasm", "tool.wasm follows calc.wasm"),
            ("compile calc.wasm --haeder=x.h", "the nearest is --header"),
            ("compile calc.wasm -Z", "unknown option -Z"),
            ("compile calc.wasm -target aarch64", "-target; the nearest is --target"),
            ("compile -mcpu=cortex-m4 calc.wasm", "-mcpu; the nearest is --cpu"),
            ("compile calc.wasm --cpu cortex-m4", "add --target"),
            ("compile calc.wasm -o", "-o needs a value"),
            ("compile calc.wasm --fuel=9", "--fuel takes no value"),
            ("compile calc.wasm -O7", "0|1|2|3|s"),
            ("compile calc.wasm -j0", "from 1 to"),
            ("compile calc.wasm -j -1", "from 1 to"),
            ("compile calc.wasm --emit dll", "obj|archive|aot"),
            ("compile calc.wasm --bounds none", "guard|check"),
            ("compile calc.wasm --max-memory 1.5M", "such as"),
            ("compile calc.wasm --max-memory 99999999999G", "such as"),
            ("compile calc.wasm -o calc.so", "--emit"),
            ("compile calc.wasm -o ''", "cannot be empty"),
            ("compile calc.wasm --name 9lives", "C identifier"),
            ("compile calc.wasm --name ingot_rt", "clash"),
            ("compile calc.wasm -o calc.aot --imports link", "at run time"),
            ("compile calc.wasm --static", "--emit exe"),
            ("compile tool.wasm --emit exe --header tool.h", "no header"),
            ("inspect calc.wasm --resolve calc+0x10", "object, image or firmware"),
            ("run --timeout soon calc.wasm", "seconds"),
            ("run --timeout nan calc.wasm", "seconds"),
            ("run --env =x calc.wasm", "NAME=VALUE"),
            ("run --dir ::/data calc.wasm", "HOST::GUEST"),
            ("run --dir .:/data calc.wasm", "two colons"),
            ("run --check-guest-stack calc.aot", "compiled already"),
        ]:
            with self.subTest(command):
                self.refused(command, 2, *phrases)

    def test_a_word_like_no_other_gets_no_suggestion(self):
        for command, message in [
            ("build", "unknown command 'build'"),
            ("run --target=aarch64 calc.wasm", "unknown option --target"),
            ("compile -gZ calc.wasm", "unknown option -Z"),
        ]:
            self.assertEqual(self.outcome(command)[2].split("\n")[0], f"ingot: {message}")

    def test_an_option_after_the_module_is_pointed_out(self):
        self.refused("run calc.wasm --invoke add 2 3", 1, "put --invoke before the file")

    def test_user_text_stays_text_on_the_terminal(self):
        self.refused(["compile", "a\x1b[2J\nb.wasm"], 1, r"a\x1b[2J\x0ab.wasm")
        self.refused(["compile", "--target", "\x1b]0;x\x07", "calc.wasm"], 2, r"\x1b]0;x\x07")
        self.refused("run names.wasm", 1, r"\x1b[31mred", r"line\x0a")
