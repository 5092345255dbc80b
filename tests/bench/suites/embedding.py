"""What a host pays at the boundary: calls each way, new instances, and loading a compiled file."""

import argparse
import json
import shlex
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog import APPLICATIONS
from engines import Engine, all_engines
from guests import CLANG, PROGRAMS
from measure import Command, measure
from report import print_table
from workspace import Workspace

SOURCES = PROGRAMS / "embedding"
CALLS = {"call_guest": "host calls guest, traps caught", "call_host": "guest calls host"}
STEPS = {
    "instantiate_small": "create and free a small instance",
    "instantiate_large": "create and free an instance of SQLite",
    "load_large": "load SQLite from its compiled file",
}


def compiled(engine: Engine, wasm: Path, workspace: Workspace) -> Path:
    """The engine's file for a module, shared with the suite of programs."""
    name, inputs = f"{wasm.stem}.{engine.name}", [wasm, *engine.identity()]
    return workspace.build(name, inputs, partial(engine.compile, wasm)).folder / engine.output


def link_options(driver: Path, small: Path, folder: Path) -> dict[str, tuple[str, Command]]:
    """For each column, its engine and what its host is built from."""
    environment = {"PKG_CONFIG_PATH": str(driver.parent.parent / "lib/pkgconfig")}
    flags = measure(["pkg-config", "--cflags", "--libs", "ingot"], env=environment)[1]
    ingot: Command = [SOURCES / "ingot.c", *shlex.split(flags.decode())]
    measure([driver, "compile", small, "--name=guest", "-o", folder / "guest.o"])
    hosts: dict[str, tuple[str, Command]] = {
        "ingot, linked": ("ingot", ["-DLINKED", folder / "guest.o", *ingot]),
        "ingot, loaded": ("ingot", ingot),
    }
    if wamrc := shutil.which("wamrc"):
        prefix = Path(wamrc).parent.parent
        if (library := prefix / "lib/libiwasm.a").exists():
            includes = [f"-I{prefix}/include", f"-I{prefix}/include/wamr"]
            hosts["wamr"] = ("wamr", [*includes, SOURCES / "wamr.c", library, "-lm"])
    return hosts


def run(options: argparse.Namespace, workspace: Workspace) -> bool:
    """Prints the table. A host that gets a wrong result fails, which ends the run."""
    engines = {engine.name: engine for engine in all_engines(options.ingot)}
    sqlite = next(program for program in APPLICATIONS if program.name == "sqlite")
    large = workspace.publish(sqlite.build(workspace).wasm, "wasm/sqlite.wasm")
    times: dict[str, dict[str, float]] = {}
    with TemporaryDirectory() as name:
        folder = Path(name)
        small, host = folder / "embedding.wasm", folder / "host"
        wasm_flags = ["--target=wasm32", "-O2", "-nostdlib", "--no-wasm-opt", "-Wl,--no-entry"]
        measure([CLANG, *wasm_flags, SOURCES / "guest.c", "-o", small])
        for column, (engine, sources) in link_options(options.ingot, small, folder).items():
            measure([CLANG, "-O2", SOURCES / "main.c", *sources, "-o", host])
            files = [compiled(engines[engine], wasm, workspace) for wasm in (small, large)]
            runs = [json.loads(measure([host, *files])[1]) for _ in range(options.runs)]
            if runs:
                times[column] = {key: min(each[key] for each in runs) for key in runs[0]}
    if times:
        plain = min(column["plain"] for column in times.values())
        rows = [
            [title, *(f"{t[key]:.1f} ns ({t[key] / plain:.1f}x)" for t in times.values())]
            for key, title in CALLS.items()
        ] + [
            [title, *(f"{t[key] / 1000:.1f} us" for t in times.values())]
            for key, title in STEPS.items()
        ]
        title = f"Embedding, where a C call through a pointer takes {plain:.1f} ns"
        print_table(title, ["", *times], rows)
    return True
