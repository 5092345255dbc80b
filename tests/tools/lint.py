#!/usr/bin/env python3
"""Checks the tree, or the named files: lint.py BUILD_DIR [FILE...]

A C file is checked with the flags that the build gives it. One that the build does not compile
(a sample, a guest, another platform's layer) takes those of the first matching row of OTHER_FLAGS.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Werror"]
WASM = ["--target=wasm32-wasi", "-Wno-deprecated", "-msimd128", "-idirafter/usr/include"]
OTHER_FLAGS = [
    ("guest", WASM),
    (".cpp", ["-std=c++17", f"-I{ROOT}/toolchain", "-isystem/usr/lib/llvm-22/include"]),
    ("windows", ["--target=x86_64-w64-mingw32"]),
    ("", ["-D_GNU_SOURCE"]),
]


def tracked_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def is_shell_script(path: Path) -> bool:
    with path.open("rb") as file:
        first_line = file.readline(80).rstrip()
    return (
        path.suffix in (".sh", ".bash") or first_line.startswith(b"#!") and first_line[-2:] == b"sh"
    )


def first_compile_commands(build: Path) -> set[Path]:
    """Writes build/lint's database with one command a file, so that each is checked once."""
    entries = json.loads((build / "compile_commands.json").read_text())
    first = {Path(entry["file"]): entry for entry in reversed(entries)}
    (build / "lint").mkdir(exist_ok=True)
    (build / "lint/compile_commands.json").write_text(json.dumps(list(first.values())))
    return set(first)


def tidy_command(path: Path, build: Path, compiled: set[Path]) -> list[str]:
    command = ["clang-tidy-22", "--quiet", *(f"--extra-arg={flag}" for flag in WARNINGS), str(path)]
    if path in compiled:
        return [*command, "-p", str(build / "lint")]
    name = str(path.relative_to(ROOT))
    flags = next(flags for part, flags in OTHER_FLAGS if part in name)
    folders = [ROOT / "runtime/include", build / "runtime/include", ROOT / "runtime"]
    return [*command, "--", *flags, *(f"-I{folder}" for folder in folders)]


def commands(files: list[Path], build: Path) -> list[list[str]]:
    def having(*suffixes: str) -> list[str]:
        return [str(path) for path in files if path.suffix in suffixes]

    tools = [
        (["clang-format-22", "--dry-run", "--Werror"], having(".c", ".h", ".cpp")),
        (["shellcheck", "-x", "-P", "SCRIPTDIR"], [str(p) for p in files if is_shell_script(p)]),
        (["ruff", "check", "--quiet"], having(".py")),
        (["ruff", "format", "--check", "--quiet"], having(".py")),
        (["mypy", "--strict"], [name for name in having(".py") if "/tests/tools/" in name]),
    ]
    compiled = first_compile_commands(build)
    sources = sorted(map(Path, having(".c", ".cpp")), key=os.path.getsize, reverse=True)
    return [tool + names for tool, names in tools if names] + [
        tidy_command(path, build, compiled) for path in sources
    ]


def passes(command: list[str]) -> bool:
    result = subprocess.run(
        command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    files = [Path(name).resolve() for name in sys.argv[2:]] or tracked_files()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, commands(files, build)))
    print(f"lint: {len(files)} files, {results.count(False)} of {len(results)} checks failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
