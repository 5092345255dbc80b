"""What the SDK's tests share. `sdk.py unpack` makes the tarball, unpacks it outside the checkout
and moves it to a path with a space and an accent; `sdk.py remove` deletes it."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILD = Path(os.environ["INGOT_BUILD_DIR"])
HOME = Path(tempfile.gettempdir(), "ingot-sdk-" + hashlib.sha256(bytes(BUILD)).hexdigest()[:12])
SDK = HOME / "moved SDK é"
INGOT = SDK / "bin/ingot"
SAMPLES = SDK / "share/ingot/samples"
AARCH64_GCC = HERE / "toolchains/aarch64-gcc.cmake"
CORTEX_M4 = SDK / "share/ingot/toolchains/cortex-m4f.cmake"
QEMU_AARCH64 = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
CALC_OUTPUT = "the guest logs 2\n2 + 3 = 5\n1 / 0: integer divide by zero\n"


def run(*command, status=0, cwd=None, **environment):
    """Returns all that the command printed, and fails unless it exits with `status`."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("CC", "CXX", "MAKEFLAGS")}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="surrogateescape",  # pkgconf puts a backslash before each byte of an accent
    )
    if result.returncode != status:
        raise AssertionError(f"{command} gave {result.returncode}, not {status}:\n{result.stdout}")
    return result.stdout


class Project:
    """A CMake project with a build folder inside it."""

    def __init__(self, folder):
        self.source = folder
        self.build_dir = folder / "build"

    def write(self, name, text):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, *options, generator="Ninja", prefix=SDK, status=0):
        return run(
            *("cmake", "-S", self.source, "-B", self.build_dir, "-G", generator),
            *(f"-DCMAKE_PREFIX_PATH={prefix}", "-Werror=dev", *options),
            status=status,
        )

    def build(self, *options):
        return run("cmake", "--build", self.build_dir, "-j2", *options)

    def test(self):
        return run("ctest", "--test-dir", self.build_dir, "--output-on-failure", "--no-tests=error")


class SdkTest(unittest.TestCase):
    def folder(self):
        """An empty folder with a space in its path."""
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a user ", dir=HOME)))

    def project(self, body, languages="C", find="find_package(Ingot REQUIRED)"):
        project = Project(self.folder())
        head = f"cmake_minimum_required(VERSION 3.24)\nproject(user {languages})\n{find}\n"
        project.write("CMakeLists.txt", head + body)
        return project

    def sample(self, name):
        return shutil.copytree(SAMPLES / name, self.folder() / name)

    def need_runtime(self, name):
        if not (SDK / "lib/ingot" / name).exists():
            self.skipTest(f"{name} is not among INGOT_TARGETS")

    def all_samples(self, bare_metal, **project_options):
        """One project of all the samples that suit a target, which then share one runtime."""
        unsuitable = "host" if bare_metal else "firmware"
        names = [path.name for path in SAMPLES.iterdir() if unsuitable not in path.name]
        body = "".join(f"add_subdirectory({name})\n" for name in sorted(names))
        project = self.project("enable_testing()\n" + body, **project_options)
        for name in names:
            shutil.copytree(SAMPLES / name, project.source / name)
        return project


def pkg_config(*packages, path):
    """The compiler's options, split as a shell would."""
    return shlex.split(run("pkg-config", "--cflags", "--libs", *packages, PKG_CONFIG_PATH=path))


def calc_wasm(folder):
    path = folder / "calc.wasm"
    flags = ["--target=wasm32", "-O2", "--no-wasm-opt", "-nostdlib", "-Wl,--no-entry"]
    run("clang-22", *flags, SAMPLES / "calc/guest.c", "-o", path)
    return path


def unpack():
    first = HOME / "first place"
    first.mkdir(parents=True)
    run("cpack", "-G", "TGZ", "-B", HOME / "packages", cwd=BUILD)
    run("tar", "-xf", *HOME.glob("packages/*.tar.gz"), "--strip-components=1", "-C", first)
    first.rename(SDK)


if __name__ == "__main__":
    shutil.rmtree(HOME, ignore_errors=True)
    if sys.argv[1] == "unpack":
        unpack()
