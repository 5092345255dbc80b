"""Whole programs under each engine: run time against native, and what compiling them costs."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from catalog import DEFAULT_GROUPS, EMPTY, GROUPS, TRAINABLE_GROUPS
from chart import bar_chart
from engines import Engine, ProfiledIngot, all_engines
from guests import Program
from measure import Command, CommandError, Cost, measure
from report import print_table
from workspace import Workspace

NATIVE = "native"
SLOW_RUN = 1.5  # seconds; noise hardly shows in a run this long, so it is not repeated


@dataclass
class Result:
    """One program under each engine. An engine that failed has no run time."""

    name: str
    failed: set[str] = field(default_factory=set)
    seconds: dict[str, float] = field(default_factory=dict)
    compiles: dict[str, Cost] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)

    def ratio(self, engine: str) -> float:
        """Run time as a multiple of native."""
        return self.seconds[engine] / self.seconds[NATIVE]


def add_options(parser: argparse.ArgumentParser) -> None:
    """Adds the options that pick programs and engines."""
    programs = [program.name for group in GROUPS.values() for program in group]
    parser.add_argument(
        "--programs",
        nargs="+",
        choices=[*GROUPS, *programs],
        default=DEFAULT_GROUPS,
        metavar="NAME",
        help=f"groups or programs, of: %(choices)s (default: {' '.join(DEFAULT_GROUPS)})",
    )
    parser.add_argument(
        "--engines",
        nargs="+",
        choices=[engine.name for engine in all_engines(Path())],
        metavar="NAME",
        help="of: %(choices)s (default: all that are installed)",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the geomeans as SVG")


def benchmark(
    program: Program, engines: Sequence[Engine], options: argparse.Namespace, workspace: Workspace
) -> Result:
    """Compiles a program, then runs the engines in turn so that noise falls on all alike."""
    guest = program.build(workspace)
    wasm = workspace.publish(guest.wasm, f"wasm/{program.name}.wasm")
    result = Result(program.name)
    commands: dict[str, Command] = {NATIVE: guest.reference}

    def drop(engine: str, reason: object) -> None:
        print(f"{program.name} failed under {engine}: {reason}", file=sys.stderr)
        result.failed.add(engine)
        commands.pop(engine, None)
        result.seconds.pop(engine, None)

    for engine in engines:
        name, inputs = f"{program.name}.{engine.name}", [wasm, *engine.identity()]
        try:
            make = partial(engine.compile, wasm)
            build = workspace.build(name, inputs, make, again=options.retime)
        except CommandError as error:
            drop(engine.name, error)
            continue
        result.compiles[engine.name] = build.cost
        result.sizes[engine.name] = (build.folder / engine.output).stat().st_size
        commands[engine.name] = [*engine.command(build.folder), *guest.arguments]

    expected = measure(guest.reference, stdin=guest.stdin)[1]
    for _ in range(options.runs):
        for name, command in list(commands.items()):
            if result.seconds.get(name, 0) > SLOW_RUN:
                continue
            try:
                cost, output = measure(command, stdin=guest.stdin)
            except CommandError as error:
                drop(name, error)
                continue
            result.seconds[name] = min(cost.cpu, result.seconds.get(name, cost.cpu))
            if output != expected:
                drop(name, "its output differs from the native program's")
    return result


def geomeans(results: Sequence[Result], engines: Sequence[str]) -> dict[str, float]:
    """Run time against native, for the engines that ran every program."""
    return {
        engine: geometric_mean(result.ratio(engine) for result in results)
        for engine in engines
        if all(engine in result.seconds for result in results)
    }


def print_run_times(group: str, results: Sequence[Result], engines: Sequence[str]) -> None:
    """Prints one group's table."""
    rows = [
        [result.name, f"{result.seconds[NATIVE]:.3f} s"]
        + [f"{result.ratio(name):.2f}" if name in result.seconds else "failed" for name in engines]
        for result in results
    ]
    means = geomeans(results, engines)
    rows.append(
        ["**geomean**", ""] + [f"**{means[e]:.2f}**" if e in means else "" for e in engines]
    )
    print_table(f"Run time as a multiple of native: {group}", ["", NATIVE, *engines], rows)


def print_compiles(results: Sequence[Result], engines: Sequence[str]) -> None:
    """Prints what compiling cost."""
    figures: dict[str, Callable[[Result, str], str]] = {
        "Compile time (s, wall)": lambda result, name: f"{result.compiles[name].wall:.2f}",
        "Compiler's peak memory (MB)": lambda result, name: str(result.compiles[name].memory >> 20),
        "Output size (KB)": lambda result, name: str(result.sizes[name] >> 10),
    }
    for title, figure in figures.items():
        rows = [
            [result.name] + [figure(result, e) if e in result.sizes else "-" for e in engines]
            for result in results
        ]
        print_table(title, ["", *engines], rows)


def run(options: argparse.Namespace, workspace: Workspace) -> bool:
    """Prints the tables. A peer's failure is shown, but only Ingot's fails the suite."""
    engines = [
        engine
        for engine in all_engines(options.ingot)
        if (engine.name in options.engines if options.engines else engine.installed())
    ]
    names = [engine.name for engine in engines]
    start_up = benchmark(EMPTY, engines, options, workspace).seconds
    everything: list[Result] = []
    panels = {}
    for group, programs in GROUPS.items():
        chosen = [p for p in programs if {group, p.name} & set(options.programs)]
        able = [e for e in engines if group in TRAINABLE_GROUPS or not isinstance(e, ProfiledIngot)]
        results = [benchmark(program, able, options, workspace) for program in chosen]
        everything += results
        if not results or not options.runs:
            continue
        for result in results:
            for name in result.seconds:
                result.seconds[name] -= start_up.get(name, 0)
        print_run_times(group, results, [engine.name for engine in able])
        panels[group] = geomeans(results, names)
    print_compiles(everything, names)
    if options.chart:
        options.chart.write_text(bar_chart(panels))
    return not any(name.startswith("ingot") for result in everything for name in result.failed)
