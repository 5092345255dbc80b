#!/usr/bin/env python3
"""Checks the tree, or the named files: lint.py BUILD_DIR [FILE...]

A C file is checked with the flags that the build gives it. One that the build does not compile
(a sample, a guest, another platform's layer) takes those of the first matching row of OTHER_FLAGS.
"""

import functools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Werror"]
WASM = (
    "--target=wasm32-wasi -Wno-deprecated -msimd128 -isystem/usr/include/stb -idirafter/usr/include"
)
CORTEX_M = "--target=thumbv7em-none-eabihf -isystem/usr/lib/picolibc/arm-none-eabi/include"
GUESTS = r"^(samples|tests)/.*guest|^tests/bench/programs/.*/"
OTHER_FLAGS = [
    (r"duktape", "-D_GNU_SOURCE"),  # its header needs setjmp.h, which wasi-libc lacks
    (GUESTS, WASM),
    (r"\.cpp$", "-std=c++17 -isystem/usr/lib/llvm-22/include"),
    (r"windows", "--target=x86_64-w64-mingw32"),
    (r"freestanding|firmware|bare_metal|newlib", f"{CORTEX_M} -DINGOT_FREESTANDING"),
    (r"", "-D_GNU_SOURCE"),
]
PROJECTS = r"samples/[^/]+|tests/(cross|wasi)/programs|tests/cross/stack"
# These include headers that only a benchmark run fetches or generates, so only format is checked.
NO_HEADERS = r"tests/bench/.*(sqlite|lz4|tree-sitter|_host|host_(block|ingot|wasm2c))\.c"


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


@functools.cache
def build_project(project: Path, build: Path, bare_metal: bool) -> list[dict[str, str]]:
    """Has the driver write a stand-alone project's headers, and returns its compile commands."""
    folder = build / "lint" / "-".join([*project.parts, "m4" if bare_metal else "host"])
    configure = ["cmake", "-GNinja", f"-S{project}", f"-B{folder}", f"-DCMAKE_PREFIX_PATH={build}"]
    configure += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    configure.append(f"-DMODULES={build / project.parent}")  # where a test project's guests are
    if bare_metal:
        configure.append(f"--toolchain={ROOT}/cmake/toolchains/cortex-m4f.cmake")
    if not passes(configure):
        return []
    headers = re.findall(r"\b\w+\.ingot/\w+\.h\b", (folder / "build.ninja").read_text())
    passes(["ninja", "-C", str(folder), *set(headers)])
    return list(json.loads((folder / "compile_commands.json").read_text()))


def project_flags(name: Path, build: Path, bare_metal: bool) -> list[str]:
    """The definitions and include folders of a file in a stand-alone project."""
    for project in name.parents:
        if re.fullmatch(PROJECTS, str(project)):
            for entry in build_project(project, build, bare_metal):
                if Path(entry["file"]) == ROOT / name:
                    return [
                        word for word in shlex.split(entry["command"]) if word[:2] in ("-D", "-I")
                    ]
    return []


def tidy_command(path: Path, build: Path, compiled: set[Path]) -> list[str]:
    command = ["clang-tidy-22", "--quiet", *(f"--extra-arg={flag}" for flag in WARNINGS), str(path)]
    name = path.relative_to(ROOT)
    if re.search(GUESTS, str(name)):
        # Its exports are declared nowhere, and the other two would report on the libraries in it.
        off = ["misc-use-internal-linkage", "clang-analyzer-*", "bugprone-exception-escape"]
        command.append("--checks=" + ",".join(f"-{check}" for check in off))
    if path in compiled:
        return [*command, "-p", str(build / "lint")]
    flags = next(flags for pattern, flags in OTHER_FLAGS if re.search(pattern, str(name)))
    folders = [ROOT / parent for parent in name.parents[:-1]]
    folders += [build / "include", ROOT / "toolchain"]
    options = [*flags.split(), *(f"-I{folder}" for folder in folders)]
    if flags != WASM:
        options += project_flags(name, build, bare_metal=CORTEX_M in flags)
    return [*command, "--", *options]


def commands(files: list[Path], build: Path) -> list[list[str]]:
    def having(*suffixes: str) -> list[str]:
        return [str(path) for path in files if path.suffix in suffixes]

    tools = [
        (["clang-format-22", "--dry-run", "--Werror"], having(".c", ".h", ".cpp")),
        (["shellcheck", "-x", "-P", "SCRIPTDIR"], [str(p) for p in files if is_shell_script(p)]),
        (["ruff", "check", "--quiet"], having(".py")),
        (["ruff", "format", "--check", "--quiet"], having(".py")),
        (
            ["mypy", "--strict"],
            [name for name in having(".py") if not re.search("/tests/(?!tools/)", name)],
        ),
    ]
    compiled = first_compile_commands(build)
    sources = [Path(name) for name in having(".c", ".cpp") if not re.search(NO_HEADERS, name)]
    sources.sort(key=os.path.getsize, reverse=True)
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
    files = sorted({Path(name).resolve() for name in sys.argv[2:]}) or tracked_files()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, commands(files, build)))
    print(f"lint: {len(files)} files, {results.count(False)} of {len(results)} checks failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
