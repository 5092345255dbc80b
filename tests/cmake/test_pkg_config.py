"""The SDK through pkg-config: by hand, from Make and from Meson."""

import re

from sdk import CALC_OUTPUT, INGOT, QEMU_AARCH64, SAMPLES, SDK, SdkTest, calc_wasm, pkg_config, run

HOST = SDK / "lib/pkgconfig"
AARCH64 = SDK / "lib/ingot/aarch64-linux-gnu/pkgconfig"


class PkgConfig(SdkTest):
    def link_calc(self, package):
        folder = self.folder()
        run(INGOT, "compile", calc_wasm(folder), "-o", "calc.o", "--header", "calc.h", cwd=folder)
        flags = pkg_config(package, path=HOST)
        run("cc", "-I.", SAMPLES / "calc/main.c", "calc.o", *flags, "-o", "app", cwd=folder)
        return folder / "app"

    def test_static(self):
        self.assertEqual(run(self.link_calc("ingot")), CALC_OUTPUT)

    def test_shared(self):
        app = self.link_calc("ingot-shared")
        self.assertRegex(run("readelf", "-d", app), r"\[libingot\.so\.\d+\.\d+\]")
        self.assertEqual(run(app, LD_LIBRARY_PATH=SDK / "lib"), CALC_OUTPUT)

    def test_shared_library_shows_only_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in (SDK / "include").rglob("*.h"))
        declared = set(re.findall(r"\w+", headers))
        symbols = run("nm", "-Dj", "--defined-only", SDK / "lib/libingot.so").split()
        self.assertIn("ingot_instance_free", symbols)
        self.assertEqual(
            [name for name in symbols if name not in declared and "_rt_" not in name],
            ["__jit_debug_descriptor", "__jit_debug_register_code"],  # gdb looks for these
        )

    def test_make(self):
        folder = self.sample("calc")
        run("make", cwd=folder, PKG_CONFIG_PATH=HOST)
        self.assertEqual(run(folder / "app"), CALC_OUTPUT)

    def test_make_for_aarch64(self):
        self.need_runtime("aarch64-linux-gnu")
        folder = self.sample("calc")
        run("make", "CC=aarch64-linux-gnu-gcc", cwd=folder, PKG_CONFIG_PATH=AARCH64)
        self.assertEqual(run(*QEMU_AARCH64, folder / "app"), CALC_OUTPUT)

    def test_make_for_cortex_m4_with_newlib(self):
        self.need_runtime("cortex-m4f")
        folder = self.sample("calc")
        compiler = "CC=arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard --specs=rdimon.specs"
        path = SDK / "lib/ingot/cortex-m4f/pkgconfig"
        run("make", compiler, "LDFLAGS=-Wl,--fatal-warnings", cwd=folder, PKG_CONFIG_PATH=path)
        self.assertIn("calc_add", run("arm-none-eabi-nm", folder / "app"))

    def test_meson(self):
        folder = self.sample("calc")
        (folder / "sdk").symlink_to(SDK)  # Meson 1.0 cannot read an accent from pkgconf 1.8
        run("meson", "setup", "build", f"--pkg-config-path={folder}/sdk/lib/pkgconfig", cwd=folder)
        run("meson", "compile", "-C", "build", cwd=folder)
        self.assertEqual(run(folder / "build/app"), CALC_OUTPUT)
