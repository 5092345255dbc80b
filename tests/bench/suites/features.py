"""The features that came after WebAssembly 1.0, beside each peer that can run them, and V8.

A program exports `run(rounds)`, which returns a checksum. Its time is that of a long run less that
of a short one, so neither start-up nor V8's warming up is counted.
"""

import argparse
import shutil
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from engines import Engine, Wasm2c, all_engines
from guests import PROGRAMS
from measure import Command, CommandError, Cost, measure
from report import print_table
from workspace import Workspace

SOURCES = PROGRAMS / "features"
ASSEMBLER = PROGRAMS.parents[1] / "tools/assemble.mjs"
OURS = "ingot"
LONG_RUN = 0.4  # seconds, at least
SHORT_RUN = 8  # a long run has this many times the rounds of a short one


@dataclass(frozen=True)
class Benchmark:
    """A program of SOURCES, and what the peers that need to be told of its features are told."""

    title: str
    source: str
    rounds: int  # for the checksum; a long run is a multiple of it
    wamr: tuple[str, ...] = ()
    wasm2c: tuple[str, ...] = ()


BENCHMARKS = [
    Benchmark("tree allocation", "trees", 112, wamr=("--enable-gc",)),
    Benchmark("virtual dispatch with casts", "dispatch", 40_000, wamr=("--enable-gc",)),
    Benchmark("throw and catch", "throw", 80_000, wasm2c=("--enable-exceptions",)),
    Benchmark("calls inside try", "try", 320, wasm2c=("--enable-exceptions",)),
    Benchmark(
        "tail-call interpreter",
        "interpreter",
        40_000,
        wamr=("--enable-tail-call",),
        wasm2c=("--enable-tail-call",),
    ),
    Benchmark("memory64", "memory64", 4_096, wasm2c=("--enable-memory64",)),
    Benchmark("contended atomics", "atomics", 16_000, wamr=("--enable-multi-thread",)),
]

# How each runner calls an export. The words go before the module.
INVOKES = {
    "ingot": ["--invoke", "run"],
    "wamr": ["-f", "run"],
    "wasmer-llvm": ["--invoke", "run"],
    "wasmer-cranelift": ["--invoke", "run"],
}


class InvokingWasm2c(Wasm2c):
    """wasm2c, with a host that calls `run`."""

    HOST = SOURCES / "wasm2c_host.c"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Adds the choice of programs."""
    parser.add_argument(
        "--feature",
        action="append",
        choices=[benchmark.source for benchmark in BENCHMARKS],
        help="features: run only this program (may be repeated)",
    )


def configure(engine: Engine, benchmark: Benchmark) -> Engine | None:
    """The engine as it runs this program, or None if it is not one of the suite's."""
    if isinstance(engine, Wasm2c):
        compiler = [*engine.compiler, *benchmark.wasm2c]
        return InvokingWasm2c(engine.name, compiler, engine.runner, engine.output)
    if engine.name not in INVOKES:
        return None
    tool, *words = engine.compiler
    module = engine.runner.index("{output}")
    return replace(
        engine,
        compiler=[tool, *(benchmark.wamr if engine.name == "wamr" else ()), *words],
        runner=[*engine.runner[:module], *INVOKES[engine.name], *engine.runner[module:]],
    )


def assemble(text: Path, folder: Path) -> Cost:
    """Makes guest.wasm."""
    return measure(["node", ASSEMBLER, text, folder / "guest.wasm"])[0]


def build_commands(
    benchmark: Benchmark, options: argparse.Namespace, workspace: Workspace
) -> dict[str, Command | None]:
    """The command for each engine that is installed, or None if it refuses the program."""
    text = SOURCES / f"{benchmark.source}.wat"
    wasm = workspace.build(benchmark.source, [text], partial(assemble, text)).folder / "guest.wasm"
    commands: dict[str, Command | None] = {}
    for engine in (configure(each, benchmark) for each in all_engines(options.ingot)):
        if engine is None or not engine.installed():
            continue
        name, make = f"{benchmark.source}.{engine.name}", partial(engine.compile, wasm)
        try:
            build = workspace.build(name, [wasm, *engine.identity()], make)
            commands[engine.name] = engine.command(build.folder)
        except CommandError:
            if engine.name == OURS:
                raise
            commands[engine.name] = None
    if shutil.which("node"):
        commands["v8"] = ["node", SOURCES / "node_host.mjs", wasm]
        commands["v8-turbofan"] = ["node", "--no-liftoff", SOURCES / "node_host.mjs", wasm]
    return commands


def time_run(command: Command, rounds: int) -> tuple[float, int]:
    """Seconds on the clock, and the checksum."""
    cost, output = measure([*command, str(rounds)])
    try:
        # WAMR prints "0x2a:i32".
        return cost.wall, int(output.split(b":")[0], 0) % 2**32
    except ValueError as error:
        raise CommandError(f"{command[0]} printed {output[:200]!r}") from error


def calibrate(command: Command, rounds: int) -> tuple[int, int]:
    """The checksum for these rounds, and how many make a long run: engines differ a hundredfold."""
    start_up, _ = time_run(command, 1)
    seconds, checksum = time_run(command, rounds)
    while seconds - start_up < LONG_RUN and rounds < 2**29:
        rounds *= 4 if seconds - start_up < LONG_RUN / 4 else 2
        seconds, _ = time_run(command, rounds)
    return checksum, rounds


def time_engines(
    benchmark: Benchmark, commands: dict[str, Command | None], runs: int
) -> dict[str, tuple[float, int]]:
    """The seconds for a round, and the checksum, under each engine that gets to the end."""
    ready: dict[str, tuple[Command, int, int]] = {}
    for name, command in commands.items():
        try:
            if command and runs:
                ready[name] = (command, *calibrate(command, benchmark.rounds))
        except CommandError as error:
            if name == OURS:
                raise
            print(f"{name} cannot run {benchmark.source}: {error}".strip(), file=sys.stderr)

    long: dict[str, list[float]] = {name: [] for name in ready}
    short: dict[str, list[float]] = {name: [] for name in ready}
    for _ in range(runs):
        for name, (command, _, rounds) in ready.items():
            long[name].append(time_run(command, rounds)[0])
            short[name].append(time_run(command, rounds // SHORT_RUN)[0])
    return {
        name: ((min(long[name]) - min(short[name])) / (rounds - rounds // SHORT_RUN), checksum)
        for name, (_, checksum, rounds) in ready.items()
    }


def run(options: argparse.Namespace, workspace: Workspace) -> bool:
    """Prints the table. Ingot's checksum must be one that a peer has too, if any peer ran."""
    rows, engines, all_right = [], [], True
    for benchmark in BENCHMARKS:
        if options.feature and benchmark.source not in options.feature:
            continue
        commands = build_commands(benchmark, options, workspace)
        engines = [name for name in commands if name != OURS]
        results = time_engines(benchmark, commands, options.runs)
        if not results:
            continue
        seconds, checksum = results.pop(OURS)
        cells = {
            name: f"{theirs / seconds:.2f}" if their_checksum == checksum else "differs"
            for name, (theirs, their_checksum) in results.items()
        }
        all_right &= not cells or set(cells.values()) != {"differs"}
        rows.append(
            [benchmark.title, f"{seconds * 1e9:,.0f} ns", *(cells.get(n, "-") for n in engines)]
        )
    title = "Features: Ingot's time for a round, and multiples of it"
    print_table(title, ["", OURS, *engines], rows)
    return all_right
