"""Compile time: large programs beside Wasmer, rebuilds, start-up, and growth with size."""

import argparse
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import shapes
from catalog import APPLICATIONS, GROUPS
from engines import all_engines
from measure import CommandError, Cost, measure
from report import print_table
from workspace import Workspace

PARTS = ["sqlite", "rebuild", "start-up", "growth", "esbuild", "yosys"]
SQLITE = next(program for program in APPLICATIONS if program.name == "sqlite")
SLOW_RUN = 5  # seconds; a run this long is not repeated

# A new function, which shifts the index of all that follow it, and a call to it. The edit adds no
# line, or it would also change every later function that uses __LINE__.
STEP = "SQLITE_API int sqlite3_step(sqlite3_stmt *pStmt){"
EDITED_STEP = (
    "__attribute__((noinline)) static int is_odd(const volatile char *p){ return *p == 123; } "
    + STEP
    + " if( pStmt && is_odd((char*)pStmt + 1) ) return SQLITE_MISUSE;"
)
# Linked before SQLite, it moves all of SQLite's data.
MORE_DATA = '__attribute__((used)) const char note[] = "thirty-two bytes of new data ...";\n'
IDLE = '__attribute__((export_name("idle"))) void idle(void) {}\n'


def add_options(parser: argparse.ArgumentParser) -> None:
    """Adds the option that picks parts."""
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=PARTS[:4],
        metavar="NAME",
        help="of the compile suite: %(choices)s (default: all but the last two, which take long)",
    )


@dataclass(frozen=True)
class Bench:
    """What every part needs. Each part prints its table, and returns whether outputs were right."""

    options: argparse.Namespace
    workspace: Workspace
    scratch: Path

    def best(self, step: Callable[[], Cost], times: int = 1) -> Cost:
        costs = [step()]
        while len(costs) < self.options.runs * times and costs[0].wall < SLOW_RUN:
            costs.append(step())
        return min(costs, key=lambda cost: cost.wall)

    def compile(self, wasm: Path, *flags: str | Path, output: str = "out.o") -> Cost:
        command = [self.options.ingot, "compile", wasm, "--name=guest", *flags]
        return measured(*command, "-o", self.scratch / output)

    def write(self, name: str, contents: bytes) -> Path:
        (self.scratch / name).write_bytes(contents)
        return self.scratch / name

    def phases(self, wasm: Path, *flags: str) -> dict[str, tuple[float, float]]:
        """Milliseconds and per cent for each row of --time-report."""
        command = [self.options.ingot, "compile", wasm, *flags, "--time-report", "-o", "/dev/null"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        rows = re.findall(r"([\d.]+) ms +([\d.]+)%  (.*)", report.split("\n\n")[0])
        return {name: (float(time), float(share)) for time, share, name in rows}

    def beside_peers(self, name: str, wasm: Path) -> bool:
        engines = {engine.name: engine for engine in all_engines(self.options.ingot)}
        rows = []
        for level, peer in [("-O2", engines["wasmer-llvm"]), ("-O0", engines["wasmer-cranelift"])]:
            ours = self.best(partial(self.compile, wasm, level, "--cpu=native", output="out.aot"))
            ratio, peer_rows = "", []
            if peer.installed():
                theirs = self.workspace.build(
                    f"{name}.{peer.name}",
                    [wasm, *peer.identity()],
                    partial(peer.compile, wasm),
                    again=self.options.retime,
                ).cost
                ratio, peer_rows = (
                    f"{ours.wall / theirs.wall:.2f}",
                    [[peer.name, *cells(theirs), ""]],
                )
            rows += [[f"ingot {level}", *cells(ours), ratio], *peer_rows]
        header = ["compiler", "wall (s)", "CPU (s)", "memory (MB)", "of the peer's wall"]
        print_table(f"Compiling {name}", header, rows)

        phases = self.phases(wasm)
        speed = wasm.stat().st_size / phases["read and validate"][0] / 1000
        rows = [
            ["reading and validating (MB/s)", f"{speed:.0f}"],
            ["serial share of -O2 (%)", f"{phases['of all these, serial'][1]:.1f}"],
        ]
        print_table(f"Phases of {name}", ["figure", "value"], rows)
        return True

    def edited_sqlites(self) -> dict[str, Path]:
        folder = self.workspace.npm_package(SQLITE.npm["sqlite"])
        source = Path(SQLITE.library[0].format(sqlite=folder)).read_text()
        if source.count(STEP) != 1:
            raise CommandError("sqlite3_step is not where the edit expects it")
        edited = self.write("sqlite3.c", source.replace(STEP, EDITED_STEP).encode())
        note = self.write("note.c", MORE_DATA.encode())
        libraries = {
            "nothing": SQLITE.library,
            "one function edited, and one added": [str(edited)],
            "all data moved": [str(note), *SQLITE.library],
        }
        return {
            change: replace(SQLITE, library=library).build_wasm(self.workspace)
            for change, library in libraries.items()
        }

    def rebuild(self) -> bool:
        modules = self.edited_sqlites()
        filled, cache = self.scratch / "filled", self.scratch / "cache"
        cold = self.compile(modules["nothing"], "--cache-dir", filled)
        entries = len(list(filled.glob("*/*")))
        rows = [["an empty cache", *cells(cold), f"{entries} of {entries}", ""]]

        def again(wasm: Path) -> Cost:
            shutil.rmtree(cache, ignore_errors=True)
            shutil.copytree(filled, cache)
            return self.compile(wasm, "--cache-dir", cache, output="warm.o")

        for change, wasm in modules.items():
            cost = self.best(partial(again, wasm))
            compiled = len(list(cache.glob("*/*"))) - entries
            if change != "nothing":  # for that, out.o is still the cold compile
                self.compile(wasm)
            same = (self.scratch / "warm.o").read_bytes() == (self.scratch / "out.o").read_bytes()
            rows.append([change, *cells(cost), f"{compiled} of {entries}", "yes" if same else "NO"])
        header = ["change", "wall (s)", "CPU (s)", "memory (MB)", "units compiled", "same as cold"]
        print_table("Rebuilding SQLite with the cache", header, rows)
        return all(row[-1] != "NO" for row in rows)

    def start_up(self) -> bool:
        trivial = self.write("trivial.wasm", shapes.module([b""]))
        idle = self.write("idle.c", IDLE.encode())
        sqlite = replace(SQLITE, library=[*SQLITE.library, str(idle)]).build_wasm(self.workspace)
        command = [self.options.ingot, "run", "--invoke=idle", "--cache-dir", self.scratch / "run"]
        steps = {
            "a trivial module to an object": partial(self.compile, trivial),
            "a trivial module to an image": partial(self.compile, trivial, output="out.aot"),
            "run an empty export of a cached SQLite": partial(measured, *command, sqlite),
        }
        rows = []
        for name, step in steps.items():
            step()
            rows.append([name, f"{self.best(step, times=10).wall * 1000:.1f}"])
        print_table("Start-up", ["step", "wall (ms)"], rows)
        return True

    def growth(self) -> bool:
        floor = self.best(partial(self.compile, self.write("shape.wasm", shapes.module([b""]))))
        rows = []
        for name, (make, size) in shapes.SHAPES.items():
            wasms = [self.write(f"shape{n}.wasm", make(n)) for n in (size, 10 * size)]
            for level in ["-O2", "-O0"]:
                small, large = (self.best(partial(self.compile, w, level, "-j1")) for w in wasms)
                time = (large.cpu - floor.cpu) / max(small.cpu - floor.cpu, 1e-3)
                seconds = [f"{cost.cpu:.2f}" for cost in (small, large)]
                memory = [f"{cost.memory / 1e6:.0f}" for cost in (small, large)]
                rows.append([f"{size:,} {name}, {level}", *seconds, f"{time:.1f}", *memory])
        header = ["module", "CPU (s)", "ten times", "ratio", "memory (MB)", "ten times"]
        print_table("Growth at ten times the size; the ratio leaves start-up out", header, rows)
        return True


def measured(*command: str | Path) -> Cost:
    return measure(command)[0]


def cells(cost: Cost) -> list[str]:
    return [f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.memory / 1e6:.0f}"]


def run(options: argparse.Namespace, workspace: Workspace) -> bool:
    """Runs the chosen parts."""
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, workspace, Path(scratch))
        programs = {
            "sqlite": lambda: SQLITE.build_wasm(workspace),
            "esbuild": lambda: GROUPS["large"][0].build(workspace).wasm,
            "yosys": lambda: (
                workspace.npm_package("@yowasp/yosys@0.55.944") / "gen/yosys.core.wasm"
            ),
        }
        others = {"rebuild": bench.rebuild, "start-up": bench.start_up, "growth": bench.growth}
        results = [
            others[part]() if part in others else bench.beside_peers(part, programs[part]())
            for part in options.parts
        ]
    return all(results)
