"""The ahead-of-time compilers under comparison. Each compiles for this machine's CPU."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from guests import CLANG, NATIVE_FLAGS, PROGRAMS
from measure import Command, Cost, run
from workspace import tool_identity


@dataclass(frozen=True)
class Engine:
    """A compiler and its runner. In their commands {wasm} is the input and {output} the result."""

    name: str
    compiler: Sequence[str]
    runner: Sequence[str]
    output: str

    def installed(self) -> bool:
        """Whether the compiler is on PATH."""
        return shutil.which(self.compiler[0]) is not None

    def identity(self) -> list[str | Path]:
        """Everything but the module that decides the output."""
        return [tool_identity(self.compiler[0]), *self.compiler[1:]]

    def _compiler_for(self, wasm: Path, folder: Path) -> list[str]:
        return [word.format(wasm=wasm, output=folder / self.output) for word in self.compiler]

    def compile(self, wasm: Path, folder: Path) -> Cost:
        """Compiles a module into the folder."""
        return run(self._compiler_for(wasm, folder))

    def command(self, folder: Path) -> Command:
        """Runs what compile() left in the folder; the guest's arguments may follow."""
        return [word.format(output=folder / self.output) for word in self.runner]


class ProfiledIngot(Engine):
    """Ingot with a profile of the program's training input. Only the last compile is timed."""

    def compile(self, wasm: Path, folder: Path) -> Cost:
        driver, counting, profile = self.compiler[0], folder / "counting.aot", folder / "profile"
        run([driver, "compile", wasm, "--profile-generate", "-o", counting])
        run([driver, "run", "--profile-out", profile, counting, "train"])
        return run([*self._compiler_for(wasm, folder), "--profile-use", profile])


class Wasm2c(Engine):
    """wasm2c, then clang with the flags that wasm2c needs to keep wasm's semantics."""

    HOST = PROGRAMS / "wasm2c_host.c"
    FLAGS = (*NATIVE_FLAGS, "-w", "-fno-optimize-sibling-calls", "-frounding-math")

    @staticmethod
    def _prefix() -> Path:
        return Path(shutil.which("wasm2c") or "").resolve().parent.parent

    def installed(self) -> bool:
        """Old versions, which lack this file, name their symbols in another way."""
        return (self._prefix() / "share/wabt/wasm2c/wasm-rt-mem-impl.c").exists()

    def identity(self) -> list[str | Path]:
        return [*super().identity(), *self.FLAGS]

    def compile(self, wasm: Path, folder: Path) -> Cost:
        prefix = self._prefix()
        runtime = prefix / "share/wabt/wasm2c"
        clang = [
            CLANG,
            *self.FLAGS,
            *(f"-iquote{p}" for p in [folder, runtime, prefix / "include"]),
        ]
        source, output = folder / "guest.c", folder / self.output
        cost = run([*self.compiler, wasm, "-o", source])
        cost = cost.then(run([*clang, "-c", source, "-o", output]))
        run([*clang, self.HOST, output, *runtime.glob("*.c"), "-lm", "-o", f"{output}.exe"])
        return cost


def all_engines(driver: Path) -> list[Engine]:
    """Ingot, whose names start with "ingot", and then its peers."""

    def ingot(name: str, *options: str, kind: type[Engine] = Engine) -> Engine:
        compiler = [str(driver), "compile", "{wasm}", "--cpu", "native", *options, "-o", "{output}"]
        return kind(name, compiler, [str(driver), "run", "{output}"], "guest.aot")

    def wamr(name: str, *options: str) -> Engine:
        compiler = ["wamrc", *options, "-o", "{output}", "{wasm}"]
        return Engine(name, compiler, ["iwasm", "{output}"], "guest.aot")

    def wasmer(backend: str) -> Engine:
        compiler = ["wasmer", "compile", f"--{backend}", "{wasm}", "-o", "{output}"]
        runner = ["wasmer", "run", f"--{backend}", "{output}", "--"]
        return Engine(f"wasmer-{backend}", compiler, runner, "guest.wasmu")

    return [
        ingot("ingot"),
        ingot("ingot-check", "--bounds", "check"),
        ingot("ingot-pgo", kind=ProfiledIngot),
        wamr("wamr"),
        wamr("wamr-segue", "--enable-segue"),
        wasmer("llvm"),
        wasmer("cranelift"),
        Wasm2c("wasm2c", ["wasm2c", "--module-name=guest"], ["{output}.exe"], "guest.o"),
    ]
