"""Counts for small devices: the runtime's flash and RAM, code size, and executed instructions."""

import argparse
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from guests import CLANG
from measure import Command, measure
from measure import run as run_step
from report import print_table
from workspace import Workspace

ROOT = Path(__file__).resolve().parents[3]
SOURCES = ROOT / "tests/bench/devices"
GUESTS = ["crc", "sort", "biquad", "xxhash", "sprintf"]
ROUNDS = 4
SLOT = 0x200000  # where the firmware with a loader finds its image


@dataclass(frozen=True)
class Device:
    """A target. In `runner`, {program} and {rounds} stand for what is run."""

    name: str
    toolchain: str
    triple: str
    compiler: Sequence[str]
    link_to_run: Sequence[str]
    runner: Sequence[str]
    wasm2c_flags: Sequence[str]


CORTEX_M4F = Device(
    "Cortex-M4F",
    "cortex-m4f",
    "thumbv7em-none-eabihf",
    ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mfloat-abi=hard", "--specs=picolibc.specs"],
    [
        "--oslib=semihost",
        "--crt0=semihost",
        "-Wl,--defsym=__flash=0,--defsym=__flash_size=0x200000",
        "-Wl,--defsym=__ram_size=0x400000,--defsym=__stack_size=0x8000",
        "-Tpicolibc.ld",
    ],
    [
        *["qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-chardev", "stdio,id=out"],
        *["-semihosting-config", "enable=on,chardev=out", "-kernel", "{program}"],
        *["-append", "{rounds}"],
    ],
    ["-std=gnu99", "-include", str(SOURCES / "wasm2c_port.h")],
)
AARCH64 = Device(
    "AArch64",
    "aarch64-linux-gnu",
    "aarch64-linux-gnu",
    [CLANG, "--target=aarch64-linux-gnu"],
    ["-fuse-ld=lld", "-static"],
    ["qemu-aarch64", "{program}", "{rounds}"],
    [],
)


def wasm2c_runtime() -> Path | None:
    """The folder of wasm2c's runtime, unless wasm2c is missing or too old."""
    folder = Path(shutil.which("wasm2c") or "").resolve().parent.parent / "share/wabt/wasm2c"
    return folder if (folder / "wasm-rt-mem-impl.c").exists() else None


def flash_size(path: Path) -> int:
    """Code, constants and initial data."""
    text, data = measure(["llvm-size-22", path])[1].splitlines()[1].split()[:2]
    return int(text) + int(data)


@dataclass(frozen=True)
class Builder:
    """Builds for one device at one optimisation level, in a folder of its own."""

    ingot: Path
    device: Device
    level: str
    folder: Path

    def cc(self, *words: str | Path) -> None:
        """Runs the device's C compiler."""
        folders = [self.folder, ROOT / "runtime/include", self.folder / "runtime/include"]
        flags = ["-w", "-DNDEBUG", "-ffp-contract=off", "-ffunction-sections", "-fdata-sections"]
        includes = [*(f"-I{folder}" for folder in folders), "-idirafter/usr/include"]
        run_step([*self.device.compiler, self.level, *flags, *includes, *words])

    def build_runtime(self) -> None:
        """Builds libingot at this level."""
        toolchain = ROOT / f"cmake/toolchains/{self.device.toolchain}.cmake"
        kind = "MinSizeRel" if self.level == "-Os" else "Release"
        options = ["-GNinja", "--toolchain", toolchain, f"-DCMAKE_BUILD_TYPE={kind}"]
        run_step(["cmake", "-S", ROOT / "runtime", "-B", self.folder / "runtime", *options])
        run_step(["cmake", "--build", self.folder / "runtime"])

    def guest(self, name: str, form: str) -> tuple[Path, Command]:
        """Builds a guest; returns its object or image, and the rest of a program around it."""
        source, wasm = SOURCES / f"guests/{name}.c", self.folder / "guest.wasm"
        output = self.folder / ("guest.aot" if form == "image" else "guest.o")
        if form == "native":
            self.cc("-c", source, "-o", output)
            return output, [SOURCES / "host_native.c", output]
        linking = ["-nostartfiles", "-Wl,--no-entry,--export=run,--strip-all,-z,stack-size=8192"]
        target = ["--target=wasm32-wasi", "--no-wasm-opt", "-idirafter/usr/include"]
        run_step([CLANG, *target, self.level, *linking, source, "-o", wasm])
        if form.startswith("wasm2c"):
            return output, self._through_wasm2c(wasm, output, trimmed=form == "wasm2c")
        options = [self.level, "--target", self.device.triple, "--header", self.folder / "guest.h"]
        run_step([self.ingot, "compile", wasm, *options, "-o", output])
        guest: str | Path = f"-DSLOT={SLOT}" if form == "image" else output
        return output, [SOURCES / "host_ingot.c", guest, self.folder / "runtime/libingot.a"]

    def _through_wasm2c(self, wasm: Path, output: Path, *, trimmed: bool) -> Command:
        runtime = wasm2c_runtime() or Path()
        for header in (runtime.parents[2] / "include").glob("wasm-rt*.h"):
            shutil.copy(header, self.folder)
        if self.device is CORTEX_M4F:  # the runtime includes it even when it maps nothing
            (self.folder / "sys").mkdir(exist_ok=True)
            (self.folder / "sys/mman.h").touch()
        # wasm2c needs the last two flags to keep wasm's semantics.
        flags = [*self.device.wasm2c_flags, f"-I{runtime}"]
        flags += ["-fno-optimize-sibling-calls", "-frounding-math"]
        if trimmed:
            flags += ["-DTRIMMED"]
        else:  # its assertions need a console
            flags += ["-UNDEBUG", "--oslib=semihost"]
        run_step(["wasm2c", "--module-name=guest", wasm, "-o", self.folder / "guest.c"])
        self.cc(*flags, "-c", self.folder / "guest.c", "-o", output)
        return [*flags, SOURCES / "host_wasm2c.c", output, *runtime.glob("*.c")]

    def link(self, parts: Command, *flags: str) -> Path:
        """Links a program, and leaves its map beside it."""
        program = self.folder / "program"
        outputs = ["-o", program, f"-Wl,--gc-sections,-Map={program}.map"]
        self.cc(SOURCES / "main.c", *parts, "-lm", *flags, *outputs)
        return program

    def command(self, program: Path, rounds: int, *options: str | Path) -> Command:
        """Runs a program under the emulator, with these options."""
        emulator, *words = (w.format(program=program, rounds=rounds) for w in self.device.runner)
        return [emulator, *options, *words]

    def execute(self, program: Path, rounds: int, *extra: str) -> tuple[bytes, int]:
        """What the program prints, and how many instructions it takes."""
        log = self.folder / "trace"
        trace = ["-singlestep", "-d", "exec,nochain", "-D", log]
        printed = measure(self.command(program, rounds, *trace, *extra))[1]
        return printed, int(subprocess.check_output(["grep", "-c", "^Trace", log]))


def compare_code(builder: Builder, forms: Sequence[str]) -> bool:
    """Prints each guest's size and instructions; returns whether all forms agreed."""
    rows, agreed = [], True
    for name in GUESTS:
        sizes, counts, digests = [], [], set()
        for form in forms:
            output, parts = builder.guest(name, form)
            program = builder.link(parts, *builder.device.link_to_run)
            digest, count = builder.execute(program, ROUNDS)
            sizes.append(f"{flash_size(output):,}")
            counts.append(f"{count - builder.execute(program, 0)[1]:,}")
            digests.add(digest)
        agreed &= len(digests) == 1
        rows.append([name if len(digests) == 1 else f"{name} (results differ)", *sizes, *counts])
    header = [f"{figure}, {form}" for figure in ["bytes", "instructions"] for form in forms]
    print_table(f"{builder.device.name} at {builder.level}", ["guest", *header], rows)
    return agreed


def runtime_bytes(link_map: Path) -> int:
    """The flash that the linker gave to libingot, or to the runtime of wasm2c."""
    kept = link_map.read_text().partition("Linker script and memory map")[2]
    section = r"^ \.(?:text|rodata|data)\S*\s+0x\w+\s+(0x\w+) \S*(?:libingot\.a|wasm-rt)"
    return sum(int(size, 16) for size in re.findall(section, kept, re.MULTILINE))


def compare_firmware(builder: Builder, forms: Sequence[str]) -> bool:
    """Prints the sizes of firmware around the CRC guest; returns whether each form ran right."""
    rows, digests = [], set()
    for form in [*forms, *(["wasm2c, as it ships"] if "wasm2c" in forms else []), "image"]:
        output, parts = builder.guest("crc", form)
        flash = ["-device", f"loader,file={output},addr={SLOT},force-raw=on"]
        program = builder.link(parts, *builder.device.link_to_run)
        digests.add(builder.execute(program, 1, *(flash if form == "image" else []))[0])
        # The default linker script has too little RAM for a page of guest memory.
        board = ["-Wl,--defsym=__ram_size=0x40000", "-Tpicolibc.ld", "-save-temps=obj"]
        program = builder.link(parts, "-DROUNDS=1", *board)
        total = flash_size(program) + (output.stat().st_size if form == "image" else 0)
        rows.append([form, f"{runtime_bytes(Path(f'{program}.map')):,}", f"{total:,}"])
    print_table("Cortex-M4F firmware at -Os", ["guest as", "runtime bytes", "all bytes"], rows)

    parts = [SOURCES / "host_block.c", *builder.guest("crc", "ingot")[1][1:]]
    printed = measure(builder.command(builder.link(parts, *builder.device.link_to_run), 0))[1]
    print(f"RAM for an instance, beyond its memory: {int(printed, 16)} bytes\n")
    return len(digests) == 1


def run(options: argparse.Namespace, _workspace: Workspace) -> bool:
    """Prints the tables of each device."""
    forms = ["native", "ingot", *(["wasm2c"] if wasm2c_runtime() else [])]
    right = True
    for device, level in [(CORTEX_M4F, "-Os"), (CORTEX_M4F, "-O2"), (AARCH64, "-O2")]:
        with tempfile.TemporaryDirectory() as folder:
            builder = Builder(options.ingot, device, level, Path(folder))
            builder.build_runtime()
            if level == "-Os":
                right &= compare_firmware(builder, forms)
            right &= compare_code(builder, forms)
    return right
