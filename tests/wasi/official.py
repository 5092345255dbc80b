#!/usr/bin/env python3
"""Runs the preview 1 tests of the official WASI test suite, from a checkout that has them built."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
TIMEOUT = 120  # seconds


def prepare(
    options: argparse.Namespace, wasm: Path, folder: Path, root: str, variables: list[str]
) -> tuple[list[str], dict[str, str]]:
    """The command that runs a module, and what it needs in its environment."""
    if not options.target:
        grants = [f"--env={variable}" for variable in variables] + [f"--dir={root}"] * bool(root)
        return [options.ingot, "run", "-O0", *grants, str(wasm)], {}
    program = str(folder / "test.exe")
    compiler = [options.ingot, "compile", "-O0", "--emit=exe", f"--target={options.target}"]
    subprocess.run([*compiler, wasm, "-o", program], check=True)
    return [*options.emulator, program], {"INGOT_DIRS": root, "INGOT_ENV": ";".join(variables)}


def run_test(options: argparse.Namespace, wasm: Path, folder: Path) -> str:
    """What went wrong, or nothing."""
    description = wasm.with_suffix(".json")
    test = json.loads(description.read_text()) if description.exists() else {}
    unknown = set(test) - {"args", "env", "root", "exit_code", "stdout"}
    if unknown:
        return f"its description has unknown keys: {sorted(unknown)}"
    if "root" in test:
        shutil.copytree(wasm.parent / test["root"], folder / "root")
    variables = [f"{name}={value}" for name, value in test.get("env", {}).items()]
    command, grants = prepare(options, wasm, folder, "root::/" * ("root" in test), variables)
    stdout, stderr = folder / "stdout", folder / "stderr"  # Wine's server would hold pipes open
    with stdout.open("wb") as out, stderr.open("wb") as errors:
        status = subprocess.run(
            [*command, *test.get("args", [])],
            cwd=folder,
            env=os.environ | grants,
            input=b"",
            stdout=out,
            stderr=errors,
            timeout=TIMEOUT,
            check=False,
        ).returncode
    if status != test.get("exit_code", 0):
        return f"status {status}\n{stderr.read_text(errors='replace')}"
    output = stdout.read_text(errors="replace")
    return "" if output == test.get("stdout", output) else f"output {output!r}"


def main() -> int:
    """Prints each failure and the count."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ingot", type=os.path.abspath, help="the driver")
    parser.add_argument("suite", nargs="?", help="the suite's folder; without it, skip")
    parser.add_argument("--target", help="build each test as an executable for this triple")
    parser.add_argument("--emulator", type=str.split, default=[], help="which runs it")
    options = parser.parse_args()
    if not options.suite:
        print("skipped: set INGOT_WASI_TESTS to the suite's folder")
        return SKIPPED
    tests = sorted(Path(options.suite).resolve().glob("tests/*/testsuite/wasm32-wasip1/*.wasm"))
    passed = 0
    for wasm in tests:
        with tempfile.TemporaryDirectory() as folder:
            problem = run_test(options, wasm, Path(folder))
        passed += not problem
        if problem:
            print(f"{wasm.stem}: {problem}", flush=True)
    print(f"{passed} of {len(tests)} pass")
    return 0 if tests and passed == len(tests) else 1


if __name__ == "__main__":
    sys.exit(main())
