"""`ingot package`, and the use of its archives with no SDK in sight."""

import hashlib
import json
import shutil
import tarfile

from sdk import (
    AARCH64_GCC,
    CALC_OUTPUT,
    CORTEX_M4,
    INGOT,
    QEMU_AARCH64,
    SAMPLES,
    SDK,
    SdkTest,
    calc_wasm,
    pkg_config,
    run,
)

TWO_MODULES = """#include "calc.h"
#include "other.h"
void calc_env_log(ingot_instance *guest, int32_t value) {}
void other_env_log(ingot_instance *guest, int32_t value) {}
int main(void) {
    ingot_instance *a, *b;
    int32_t sum;
    return ingot_instance_new(&calc_module, 0, &a, 0) || ingot_instance_new(&other_module, 0, &b, 0)
        || calc_add(a, 3, 4, &sum) || other_add(b, sum, 10, &sum) ? 1 : sum;
}"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Package(SdkTest):
    def setUp(self):
        self.wasm = calc_wasm(self.folder())

    def package(self, *options, wasm=None):
        folder = self.folder() / "new/dist"
        run(INGOT, "package", wasm or self.wasm, "-o", folder, *options)
        return folder

    def unpacked(self, *options, wasm=None):
        (archive,) = self.package(*options, wasm=wasm).glob("*.tar.gz")
        folder = self.folder()
        run("tar", "-xf", archive, "--strip-components=1", "-C", folder)
        return folder

    def consumer(self, prefix, *options, more_sources=""):
        project = self.project(
            f"add_executable(app main.c {more_sources})\n"
            "target_link_libraries(app PRIVATE calc::calc)\n"
            "enable_testing()\nadd_test(NAME app COMMAND app)",
            find="find_package(calc 1.2 REQUIRED)",
        )
        shutil.copy(SAMPLES / "calc/main.c", project.source)
        project.configure(*options, prefix=prefix)
        project.build()
        log = run("ctest", "--test-dir", project.build_dir, "-V")
        self.assertIn("1 / 0: integer divide by zero", log)

    def test_manifest_and_checksums(self):
        self.need_runtime("cortex-m4f")
        dist = self.package(
            *("--version", "1.4.0", "--fuel", "--target", "x86_64-linux-gnu", "--cpu", "x86-64-v3"),
            *("--target", "x86_64-linux-gnu", "--target", "thumbv7em-none-eabihf", "-Os"),
        )
        self.assertEqual(run("sha256sum", "-c", "SHA256SUMS", cwd=dist).count(": OK"), 4)
        archives = json.loads((dist / "manifest.json").read_text())["archives"]
        self.assertEqual(
            [(entry["file"], entry["cpu"], entry["fuel"]) for entry in archives],
            [
                ("calc-1.4.0-x86_64-linux-gnu-x86-64-v3.tar.gz", "x86-64-v3", True),
                ("calc-1.4.0-x86_64-linux-gnu.tar.gz", "x86-64", True),
                ("calc-1.4.0-thumbv7em-none-eabihf.tar.gz", "cortex-m4", True),
            ],
        )
        with tarfile.open(dist / archives[2]["file"]) as archive:
            hashes = {
                file.name.partition("/")[2]: hashlib.sha256(archive.extractfile(file).read())
                for file in archive
            }
        self.assertEqual({k: v.hexdigest() for k, v in hashes.items()}, archives[2]["files"])

    def test_cmake_consumer(self):
        self.consumer(self.unpacked("--version", "1.4.0"))

    def test_cmake_consumer_on_cortex_m4_with_its_own_toolchain(self):
        toolchain = ("--toolchain", CORTEX_M4)
        prefix = self.unpacked("--version=1.4", "--target=thumbv7em-none-eabihf", *toolchain)
        self.consumer(prefix, *toolchain, more_sources=f'"{SDK}/lib/cmake/Ingot/libc_hooks.c"')

    def test_pkg_config_consumer_on_aarch64(self):
        self.need_runtime("aarch64-linux-gnu")
        prefix = self.unpacked("--target", "aarch64-linux-gnu")
        flags = pkg_config("calc", path=prefix / "lib/pkgconfig")
        app = prefix / "app"
        run("aarch64-linux-gnu-gcc", SAMPLES / "calc/main.c", *flags, "-o", app)
        self.assertEqual(run(*QEMU_AARCH64, app), CALC_OUTPUT)

    def test_two_packages_share_one_runtime(self):
        prefixes = [self.unpacked(), self.unpacked("--name", "other")]
        project = self.project(
            "add_executable(app main.c)\ntarget_link_libraries(app calc::calc other::other)",
            find="find_package(calc REQUIRED)\nfind_package(other REQUIRED)",
        )
        main = project.write("main.c", TWO_MODULES)
        project.configure(prefix=";".join(map(str, prefixes)))
        project.build()
        run(project.build_dir / "app", status=17)

        path = ":".join(f"{prefix}/lib/pkgconfig" for prefix in prefixes)
        flags = pkg_config("calc", "other", path=path)
        run("cc", main, *flags, "-o", project.source / "app")
        run(project.source / "app", status=17)

    def test_image_and_programs(self):
        wasm = self.folder() / "tool.wasm"
        source = wasm.with_suffix(".c")
        source.write_text("int main(void) { return 9; }")
        run("clang-22", "--target=wasm32-wasi", source, "-o", wasm)
        run(INGOT, "run", self.unpacked("--emit=aot", wasm=wasm) / "tool.aot", status=9)
        run(self.unpacked("--emit=exe", "--static", wasm=wasm) / "bin/tool", status=9)
        cross = ("--emit=exe", "--target=aarch64-linux-gnu", "--toolchain", AARCH64_GCC)
        run(*QEMU_AARCH64, self.unpacked(*cross, wasm=wasm) / "bin/tool", status=9)

    def test_same_bytes_whatever_the_path_time_or_jobs(self):
        options = ["--target=x86_64-linux-gnu", "--target=thumbv7em-none-eabihf"]
        options += ["--toolchain", CORTEX_M4]
        first = self.package("-j1", "-g", *options)
        elsewhere = self.folder()
        run("cp", "-r", SDK, elsewhere / "sdk")
        shutil.copy(self.wasm, elsewhere)
        command = ["sdk/bin/ingot", "package", "calc.wasm", "-j4", "-g", *options]
        run(*command, cwd=elsewhere, TZ="Asia/Tokyo", TMPDIR=elsewhere, CFLAGS="-O0")
        self.assertEqual(contents(first), contents(elsewhere / "dist"))
        self.assertEqual({p.name for p in elsewhere.iterdir()}, {"sdk", "calc.wasm", "dist"})

    def test_a_failure_names_its_cause_and_keeps_the_last_release(self):
        dist = self.package()
        before = contents(dist)
        host = ["--fuel", "--target=x86_64-linux-gnu"]
        for options, status, message in [
            (["--target=thumbv8m.main-none-eabi"], 1, "add --toolchain FILE"),
            (["--cf-protection=full"], 1, "add --toolchain FILE"),
            (["--target=x86_64-linux-gnu"], 1, "two targets"),
            (["--target=aarch64-linux-gnu", "--toolchain=none.cmake"], 1, "none.cmake"),
            (["--target=aarch64-linux-gnu", "--toolchain", CORTEX_M4], 1, "builds for thumbv7em"),
            (["--target=arch64-linux-gnu"], 2, "aarch64"),
            (["--version", '1")'], 2, "numbers and dots"),
            (["--emit=exe"], 1, "_start"),
        ]:
            with self.subTest(options):
                log = run(INGOT, "package", self.wasm, "-o", dist, *host, *options, status=status)
                self.assertIn(message, log)
                self.assertEqual(contents(dist), before)
