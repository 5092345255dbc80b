#!/usr/bin/env python3
"""Checks that Go's jumps bypass its dispatch table: direct_jumps.py INGOT ASSEMBLER"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

LABELS = 2100  # more than the instructions after which a block is cut
JUMPS = 50


def part(index: int) -> str:
    if index >= JUMPS:
        return "end"
    return f"""end (local.set $x (i32.load offset={index} (local.get $x)))
        (if (local.get $x) (then (local.set $pc (i32.const {index * 7 % JUMPS})) (br $dispatch)))"""


def main() -> None:
    ingot, assembler = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        text, wasm, listing = (Path(folder, f"jumps.{kind}") for kind in ["wat", "wasm", "ll"])
        text.write_text(f"""(module (memory 1)
            (func (export "f") (param $pc i32) (param $x i32) (result i32)
                loop $dispatch {"block " * LABELS}
                (br_table {" ".join(map(str, range(JUMPS)))} (local.get $pc))
                {" ".join(map(part, range(LABELS)))} end (local.get $x)))""")
        subprocess.run(["node", assembler, text, wasm], check=True)
        subprocess.run([ingot, "compile", wasm, "--verify", "-o", listing], check=True)
        edges = [phi.count("[") for phi in re.findall(r"= phi .*", listing.read_text())]
    assert edges and max(edges) <= 3, edges


if __name__ == "__main__":
    main()
