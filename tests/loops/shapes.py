#!/usr/bin/env python3
"""Checks which loops of shapes_guest.c are vectorised: shapes.py INGOT SCALAR.wasm SIMD.wasm"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_name("shapes_guest.c").read_text()
LOOPS = re.findall(r"LOOP\(((?:wide|plain)_\w+)\)", SOURCE)
BITS = {"float": 32, "double": 64, "i8": 8, "i16": 16, "i32": 32, "i64": 64}


def widened_loops(ingot: str, wasm: str, *options: str) -> set[str]:
    """The functions that compute with vectors of over 128 bits and access memory unchecked."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shapes.ll")
        target = ["--target", "x86_64-linux-gnu", "--cpu", "x86-64-v3"]
        subprocess.run([ingot, "compile", wasm, *target, *options, "-o", output], check=True)
        listing = output.read_text()
    # A linker's passes could move a plain store past a guarded load that faults.
    assert "check" in options or not re.search(r"store <\d", listing)
    functions = re.findall(r"^define ([^\n]*)(.*?)^}", listing, re.S | re.M)
    return {
        name
        for heading, body in functions
        for name in LOOPS
        if re.search(rf"\.{name}\b", heading)
        for lanes, lane in re.findall(r"<(\d+) x (\w+)>", body)
        if int(lanes) * BITS.get(lane, 0) > 128
    }


def main() -> int:
    ingot, scalar, simd = sys.argv[1:]
    wide = {name for name in LOOPS if name.startswith("wide_")}
    failed = False
    for wasm, options, expected in [
        (scalar, [], wide),
        (scalar, ["--bounds", "check"], wide),
        (simd, [], wide),
        (scalar, ["-Os"], set()),
    ]:
        wrong = widened_loops(ingot, wasm, *options) ^ expected
        print(Path(wasm).name, *options, "wrong:", sorted(wrong))
        failed = failed or bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
