"""compare.py INGOT FILE... -- FIRMWARE...: no bound is under what the firmware measures, and a
stack of the size that docs/inspect.md gives is enough."""

import json
import subprocess
import sys
from pathlib import Path

HOST_STACK = 384
# The most that the allowances add up to, with the values of an image's wrapper.
ALLOWANCES = 512 + 768 + 64
# Those of a call with very many are taken to be pushed, even where the frame has room for them.
ARGUMENTS = 2 * 528


def main():
    divider = sys.argv.index("--")
    ingot, *files = sys.argv[1:divider]
    exports = []
    for file in files:
        stack = json.loads(subprocess.check_output([ingot, "inspect", "--json", file]))["stack"]
        called = [each for each in stack["exports"] if each["name"] != "_initialize"]
        exports += [(Path(file).name, each, stack["reserve"]) for each in called]
    sizes = [each.get("bytes", 16384) + reserve + HOST_STACK for _, each, reserve in exports]
    Path("sizes").write_text("".join(f"{size}\n" for size in sizes))

    lines = subprocess.check_output(sys.argv[divider + 1 :], text=True).splitlines()
    faults = 0
    for (file, export, _), line in zip(exports, lines, strict=True):
        measured, status = line.split(" ", 1)
        fine = status == ("out of bounds memory access" if export["name"] == "traps" else "ok")
        if "sort" in file:
            fine &= export.get("unbounded") == "recursion"
        else:
            slack = ALLOWANCES + (ARGUMENTS if export["name"] == "arguments" else 0)
            fine &= int(measured) <= export["bytes"] <= int(measured) + slack
        faults += not fine
        print("ok   " if fine else "FAULT", file, export["name"], export.get("bytes"), line)
    return faults


if __name__ == "__main__":
    sys.exit(main() != 0)
