"""A module's DWARF is untrusted: whatever it holds, the worst outcome is a message."""

import random
import re
import struct
from pathlib import Path

from harness import CLANG, SANITIZED, DriverTest, limited, section, sized

SOURCE = Path(__file__).parents[1] / "fuzz" / "seed_guest.c"


def unit(entries):
    """Of version 4, with the abbreviations at offset 0."""
    return struct.pack("<IHIB", 7 + len(entries), 4, 0, 4) + entries


class Dwarf(DriverTest):
    def build(self, *flags):
        plain = ["--no-wasm-opt", "-nostdlib", "-Wl,--no-entry", "-O2"]
        self.tool(CLANG, "--target=wasm32", *plain, *flags, SOURCE, "-o", "g.wasm")
        self.ok("run --profile-out p --invoke sum g.wasm 9")
        return self.read("g.wasm")

    def test_every_version_gives_the_same_files_and_lines(self):
        reports = set()
        for version in "2345":
            self.build(f"-gdwarf-{version}")
            reports.add(self.ok("coverage g.wasm p"))
        self.assertEqual(len(reports), 1)
        self.assertRegex(reports.pop(), r"SF:/.*/elsewhere/sum\.c\nFN:1,sum\n")

    def test_damage_in_any_section(self):
        chance = random.Random(1)
        refusals = 0
        for version in "45":
            whole = self.build(f"-gdwarf-{version}")
            for name in re.finditer(rb"\.debug_[a-z_]+", whole):
                for place in [0, 4, 8, *chance.sample(range(32), 3)]:
                    wasm = bytearray(whole)
                    wasm[name.end() + place] = chance.choice([0, 0x7F, 0xFF])
                    self.write("bad.wasm", wasm)
                    _, _, err = self.outcome("coverage bad.wasm p")
                    self.assertRegex(err, r"\A(ingot: bad\.wasm: .*\n)?\Z", (name[0], place))
                    refusals += "DWARF cannot be read" in err
        self.assertGreater(refusals, 10)

    def test_depth_and_repetition_cost_no_more_than_their_size(self):
        code = self.build()
        root, namespace, inlined = b"\1\x11\1\0\0", b"\2\x39\1\0\0", b"\2\x1d\1\0\0"
        many_flags = b"\2\x34\0" + b"\x3f\x19" * 100_000 + b"\0\0"
        caps = {} if SANITIZED else limited(CPU=5, DATA=256 << 20, STACK=256 << 10)
        for abbreviation, reason in [
            (namespace, "no line tables"),
            (inlined, "nest too deeply"),
            (many_flags, "repeats its parts"),
        ]:
            abbreviations = section(0, sized(b".debug_abbrev") + root + abbreviation)
            entries = section(0, sized(b".debug_info") + unit(b"\1" + b"\2" * 500_000))
            self.write("bad.wasm", code + abbreviations + entries)
            self.refused("coverage bad.wasm p", 1, reason, **caps)
