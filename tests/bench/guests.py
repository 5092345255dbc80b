"""How a benchmark program becomes a wasm module and, from the same source, a native reference."""

import platform
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from measure import Command, Cost, run
from workspace import Workspace, tool_identity

PROGRAMS = Path(__file__).resolve().parent / "programs"
CLANG = "clang-22"
NATIVE_FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
WASM_FLAGS = ["-O3", "--target=wasm32-wasi", "--no-wasm-opt"]


@dataclass(frozen=True)
class Guest:
    """A built program. Every engine must print what the reference command prints."""

    wasm: Path
    reference: Command
    arguments: Sequence[str] = ()
    stdin: Path | None = None


@dataclass(frozen=True)
class Program(ABC):
    """A benchmark program, by the name that tables and options use."""

    name: str

    @abstractmethod
    def build(self, workspace: Workspace) -> Guest:
        """Builds both forms, or finds them in the cache."""


@dataclass(frozen=True)
class CProgram(Program):
    """A main of ours in C or C++, and a third party's sources.

    In `library` and `flags`, {key} stands for the folder of the npm package of that key.
    """

    main: str
    library: Sequence[str] = ()
    flags: Sequence[str] = ()
    wasm_flags: Sequence[str] = ()
    npm: Mapping[str, str] = field(default_factory=dict)

    def build(self, workspace: Workspace) -> Guest:
        return Guest(self.build_wasm(workspace), [self._link(workspace, "native", NATIVE_FLAGS)])

    def build_wasm(self, workspace: Workspace) -> Path:
        """Builds only the module."""
        return self._link(workspace, "wasm", [*WASM_FLAGS, *self.wasm_flags])

    def _link(self, workspace: Workspace, form: str, target_flags: list[str]) -> Path:
        folders = {key: workspace.npm_package(package) for key, package in self.npm.items()}
        main = PROGRAMS / self.main
        driver = "clang++-22" if main.suffix == ".cpp" else CLANG
        flags = [*target_flags, *self.flags]
        # The key holds the flags before paths are filled in, so that checkouts share a cache.
        key = [tool_identity(driver), *flags, *self.npm.values()]
        command = [driver, "-w", *(flag.format(programs=PROGRAMS, **folders) for flag in flags)]

        def compile_library(source: Path) -> Path:
            def make(folder: Path) -> Cost:
                return run([*command, "-c", source, "-o", folder / "library.o"])

            name = f"{self.name}.{source.stem}.{form}"
            return workspace.build(name, [*key, source], make).folder / "library.o"

        objects = [compile_library(Path(source.format(**folders))) for source in self.library]

        def link(folder: Path) -> Cost:
            return run([*command, f"-I{PROGRAMS}", main, *objects, "-lm", "-o", folder / form])

        inputs: list[str | Path] = [*key, main, PROGRAMS / "bench.h", *objects]
        return workspace.build(f"{self.name}.{form}", inputs, link).folder / form


@dataclass(frozen=True)
class RustProgram(Program):
    """One Rust file. Needs rustc with the wasm32-unknown-unknown target."""

    main: str

    def build(self, workspace: Workspace) -> Guest:
        main = PROGRAMS / self.main

        def rustc(form: str, *flags: str) -> Path:
            command = ["rustc", "--edition=2021", "-Copt-level=3", "-Cpanic=abort", *flags]
            inputs: list[str | Path] = [tool_identity("rustc"), *command]
            inputs += [main, main.with_name("bench.rs")]

            def make(folder: Path) -> Cost:
                return run([*command, main, "-o", folder / form])

            return workspace.build(f"{self.name}.{form}", inputs, make).folder / form

        wasm_flags = ["--target=wasm32-unknown-unknown", "--crate-type=cdylib", "-Cstrip=debuginfo"]
        return Guest(rustc("wasm", *wasm_flags), [rustc("native", "-Ctarget-cpu=native")])


@dataclass(frozen=True)
class GoProgram(Program):
    """One Go file. Needs Go 1.21 or later."""

    main: str

    def build(self, workspace: Workspace) -> Guest:
        main = PROGRAMS / self.main

        def go(form: str, **env: str) -> Path:
            def make(folder: Path) -> Cost:
                return run(["go", "build", "-o", folder / form, main], env=env)

            inputs: list[str | Path] = [tool_identity("go"), main]
            return workspace.build(f"{self.name}.{form}", inputs, make).folder / form

        # As wasm, Go has one thread; natively its collector would spread over all cores.
        native = ["env", "GOMAXPROCS=1", str(go("native"))]
        return Guest(go("wasm", GOOS="wasip1", GOARCH="wasm"), native)


@dataclass(frozen=True)
class Esbuild(Program):
    """esbuild as its makers publish it for WASI and for this machine: a very large Go module."""

    version: str

    def build(self, workspace: Workspace) -> Guest:
        wasm = workspace.npm_package(f"@esbuild/wasi-preview1@{self.version}") / "esbuild.wasm"
        cpu = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
        native = workspace.npm_package(f"@esbuild/linux-{cpu}@{self.version}") / "bin/esbuild"
        source = workspace.root / "esbuild-input.ts"
        source.write_text(
            "".join(
                f"export function scale{i}(values: number[], factor = {i}): number[] {{\n"
                f"  return values.filter(value => value > {i} * 2).map(value => value * factor);\n"
                "}\n"
                for i in range(5000)
            )
        )
        arguments = ["--minify", "--loader=ts"]
        return Guest(wasm, [native, *arguments], arguments, source)
