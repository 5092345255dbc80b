#!/usr/bin/env python3
"""Checks that Go's jumps bypass its dispatch table: direct_jumps.py INGOT ASSEMBLER"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

LABELS = 2100  # more than the instructions after which a block is cut


def part(index: int, targets: list[int]) -> str:
    if index >= len(targets):
        return "end"
    return f"""end (local.set $x (i32.load offset={index} (local.get $x)))
        (if (local.get $x) (then (local.set $pc (i32.const {targets[index]})) (br $dispatch)))"""


def most_edges(targets: list[int]) -> int:
    """Into any phi, where each part jumps to its target."""
    ingot, assembler = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        text, wasm, listing = (Path(folder, f"jumps.{kind}") for kind in ["wat", "wasm", "ll"])
        text.write_text(f"""(module (memory 1)
            (func (export "f") (param $pc i32) (param $x i32) (result i32)
                loop $dispatch {"block " * LABELS}
                (br_table {" ".join(map(str, range(len(targets))))} (local.get $pc))
                {" ".join(part(i, targets) for i in range(LABELS))} end (local.get $x)))""")
        subprocess.run(["node", assembler, text, wasm], check=True)
        subprocess.run([ingot, "compile", wasm, "--verify", "-o", listing], check=True)
        return max(phi.count("[") for phi in re.findall(r"= phi .*", listing.read_text()))


if __name__ == "__main__":
    assert most_edges([index * 7 % 50 for index in range(50)]) <= 3
    # Only so many places become the heads of loops. The other jumps keep to the table.
    assert most_edges(list(range(300))) > 40
