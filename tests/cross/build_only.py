#!/usr/bin/env python3
"""build_only.py INGOT LLVM_BIN MODULES: checks objects for the targets that are not run."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INGOT, LLVM, MODULES = map(Path, sys.argv[1:])
HARD_FLOAT = r"ABI_VFP_args\s+Description: AAPCS VFP"
SOFT_FLOAT = rf"(?s)\A(?!.*{HARD_FLOAT})"

# The driver's options, the prefix of C symbols, and what llvm-readobj must say of the object.
TARGETS = [
    ("arm64-apple-macos", "_", ["Format: Mach-O arm64", "Platform: macos"]),
    ("x86_64-apple-macos", "_", ["Format: Mach-O 64-bit x86-64", "Version: 10.13"]),
    ("x86_64-pc-windows-msvc", "", ["Format: COFF-x86-64"]),
    ("aarch64-linux-android", "", ["Format: elf64-littleaarch64", r"\.note\.GNU-stack"]),
    ("thumbv7em-none-eabihf --cpu cortex-m7", "", ["Value: cortex-m7", "ARM v7E-M", HARD_FLOAT]),
    ("thumbv8m.main-none-eabihf", "", ["Value: cortex-m33", "v8-M Mainline", HARD_FLOAT]),
    ("thumbv8m.main-none-eabi", "", ["v8-M Mainline", SOFT_FLOAT]),
    ("thumbv8m.base-none-eabi", "", ["v8-M Baseline", SOFT_FLOAT]),
    ("thumbv7m-none-eabi", "", ["Value: cortex-m3", SOFT_FLOAT]),
    ("thumbv7em-none-eabi", "", ["ARM v7E-M", SOFT_FLOAT]),
    ("aarch64-linux-musl", "", ["Format: elf64-littleaarch64"]),
]

# An object may need the runtime, its imports, and these from the C and compiler-support libraries.
ALLOWED = re.compile(
    r"ingot_\w+|boundary_host_\w+|mem(cpy|move|set)|(ceil|floor|trunc|nearbyint|rint|sqrt|fma)f?"
    r"|__aeabi_(?!unwind)\w+|__clzsi2|_*chkstk\w*|_fltused|__(start|stop)_ingot_text"
)


def output(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def symbols(path: Path, prefix: str, option: str) -> set[str]:
    names = output(LLVM / "llvm-nm", "--extern-only", "--just-symbol-name", option, path).split()
    return {name.removeprefix(prefix) for name in names}


def faults(options: str, prefix: str, facts: list[str], module: str, path: Path) -> list[str]:
    output(INGOT, "compile", MODULES / f"{module}.wasm", "--target", *options.split(), "-o", path)
    details = ["--macho-version-min"] if prefix else ["--arch-specific"]
    description = output(LLVM / "llvm-readobj", "--file-header", "--sections", *details, path)
    defined = symbols(path, prefix, "--defined-only")
    needed = symbols(path, prefix, "--undefined-only")
    wanted = {f"{module}_module", *(["boundary_mix"] if module == "boundary" else [])}
    return [
        *(f"lacks {fact}" for fact in facts if not re.search(fact, description)),
        *(f"does not define {name}" for name in wanted - defined),
        *(f"defines {name}" for name in defined if not re.match(rf"{module}|__(real|xmm)@", name)),
        *(f"needs {name}" for name in needed if not ALLOWED.fullmatch(name)),
    ]


with tempfile.TemporaryDirectory() as folder:
    found = [
        f"{target[0]}: {module}.o {fault}"
        for target in TARGETS
        for module in ["boundary", "every_opcode"]
        for fault in faults(*target, module, Path(folder) / "module.o")
    ]
sys.exit("\n".join(found) or 0)
