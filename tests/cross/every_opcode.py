#!/usr/bin/env python3
"""every_opcode.py OPCODES.def OUT.wat: a module with a function for each opcode of fixed type.

These are the instructions that can make LLVM call a library function, or give up on a target.
"""

import re
import sys
from pathlib import Path

ROW = re.compile(r'^OP\(\w+, \w+, \w+, "(.+?)", (\w+), \((.+?)\), \((.+?)\)', re.MULTILINE)
IMMEDIATES = {
    "NONE": "",
    "ZERO": "",
    "ACCESS": "offset=16",
    "ACCESS_LANE": "offset=16 1",
    "LANE": "1",
}


def types(column: str) -> list[str]:
    return [] if column == "VOID" else column.replace("ADDRESS", "I32").lower().split(", ")


lines = ["(module", "(memory 1 1 shared)"]
for text, immediate, operands, results in ROW.findall(Path(sys.argv[1]).read_text()):
    if immediate in IMMEDIATES and "VARIES" not in operands + results:
        reads = " ".join(f"local.get {i}" for i in range(len(types(operands))))
        lines.append(
            f'(func (export "{text}") (param {" ".join(types(operands))})'
            f" (result {' '.join(types(results))}) {reads} {text} {IMMEDIATES[immediate]})"
        )
assert len(lines) > 400, "the table of opcodes has changed its form"
Path(sys.argv[2]).write_text("\n".join([*lines, ")\n"]))
