"""File calls through WASI, against the same C built natively."""

import argparse
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from engines import all_engines
from guests import CProgram
from measure import Command, CommandError, measure
from report import print_table
from workspace import Workspace

NATIVE = "native"
FOLDER = "a/b"

# How each engine is given that folder. The words go before the module.
GRANTS = {
    "ingot": ["--dir=.::/"],
    "wamr": ["--map-dir=/::."],
    "wasmer-llvm": ["--volume=a:/a"],
}


def build_commands(options: argparse.Namespace, workspace: Workspace) -> dict[str, Command]:
    """The native program, and the module under each engine that is installed."""
    guest = CProgram("file_io", "file_io.c").build(workspace)
    commands: dict[str, Command] = {NATIVE: guest.reference}
    for engine in all_engines(options.ingot):
        if engine.name in GRANTS and engine.installed():
            make = partial(engine.compile, guest.wasm)
            build = workspace.build(
                f"file_io.{engine.name}", [guest.wasm, *engine.identity()], make
            )
            words, module = list(engine.command(build.folder)), engine.runner.index("{output}")
            commands[engine.name] = [*words[:module], *GRANTS[engine.name], *words[module:]]
    return commands


def time_calls(command: Command) -> list[list[str]]:
    """The program's rows: name, nanoseconds and checksum."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(FOLDER).mkdir(parents=True)
        return [line.split("\t") for line in measure([*command, FOLDER])[1].decode().splitlines()]


def run(options: argparse.Namespace, workspace: Workspace) -> bool:
    """Prints the table. A peer's failure is shown, but only Ingot's fails the suite."""
    commands = build_commands(options, workspace)
    expected = [(call, checksum) for call, _, checksum in time_calls(commands[NATIVE])]
    times: dict[tuple[str, str], list[float]] = {}
    for _ in range(options.runs):
        for engine, command in list(commands.items()):
            try:
                rows = time_calls(command)
            except CommandError as error:
                print(error, file=sys.stderr)
                rows = []
            if [(call, checksum) for call, _, checksum in rows] != expected:
                print(f"file_io failed under {engine}", file=sys.stderr)
                del commands[engine]
            for call, nanoseconds, _ in rows:
                times.setdefault((engine, call), []).append(float(nanoseconds))

    engines = [engine for engine in commands if engine != NATIVE]
    table = [
        [call, f"{min(times[NATIVE, call]):.0f} ns"]
        + [f"{min(times[engine, call]) / min(times[NATIVE, call]):.2f}" for engine in engines]
        for call, _ in expected
        if options.runs
    ]
    print_table("File calls as a multiple of native", ["", NATIVE, *engines], table)
    return "ingot" in engines
