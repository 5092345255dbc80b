#!/usr/bin/env python3
"""backtraces.py INGOT FILE COMMAND...: runs programs/backtrace.c, and has `ingot inspect` resolve
the sites that it prints against FILE."""

import re
import subprocess
import sys


def functions_at(ingot: str, file: str, site: str) -> list[str]:
    places = subprocess.check_output([ingot, "inspect", file, "--resolve", site], text=True)
    return re.findall(r"^  #\d+ (\S+)", places, re.M)


def main() -> None:
    ingot, file, *command = sys.argv[1:]
    lines = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).splitlines()
    assert lines, "the program printed nothing"
    for line in lines:
        expected, sites = line.split(":")
        found = " ".join(
            name
            for site in sites.split()
            for name in (functions_at(ingot, file, site) if "+" in site else [site])
        )
        assert re.fullmatch(expected, found), f"expected {expected}, found {found}"


if __name__ == "__main__":
    main()
