#!/usr/bin/env python3
"""Measures Ingot beside native code and the peers on PATH, and prints Markdown tables."""

import argparse
import importlib
import os
import pkgutil
import sys
from pathlib import Path

import suites
from measure import CommandError
from workspace import Workspace

BUILD = Path(__file__).resolve().parents[2] / "build"


def main() -> int:
    """Runs the chosen suites; the status is 1 if Ingot gave a wrong result or a step failed."""
    modules = {
        module.name: importlib.import_module(f"suites.{module.name}")
        for module in pkgutil.iter_modules(suites.__path__)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(modules)} (default: all)"
    )
    parser.add_argument("--ingot", type=Path, default=BUILD / "bin/ingot", help="the driver")
    parser.add_argument(
        "--work",
        type=Path,
        default=os.environ.get("INGOT_BENCH_WORK", BUILD / "bench"),
        help="where builds are cached (default: $INGOT_BENCH_WORK, or build/bench)",
    )
    parser.add_argument(
        "--runs", type=int, default=3, help="keep the best of this many (default: 3; 0 only builds)"
    )
    parser.add_argument("--retime", action="store_true", help="compile again what is cached")
    for module in modules.values():
        if hasattr(module, "add_options"):
            module.add_options(parser)
    options = parser.parse_args()
    options.ingot = options.ingot.resolve()
    for name in set(options.suites) - set(modules):
        parser.error(f"no suite is named {name}; choose from {', '.join(modules)}")

    workspace = Workspace(options.work)
    try:
        passed = [modules[name].run(options, workspace) for name in options.suites or modules]
    except CommandError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
