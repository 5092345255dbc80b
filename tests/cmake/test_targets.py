"""What add_wasm_aot() derives from a toolchain, as the objects that it makes then state it."""

import shutil

from sdk import SDK, SdkTest, calc_wasm, run

ARM = "arm-none-eabi-gcc"
# The compiler, its flags, then what `llvm-readelf -h -A -n` must and must not say of the object.
ROWS = [
    ("gcc", "-fcf-protection", ["X86-64", "IBT"], []),
    ("clang-22", "-m32", ["Intel 80386"], ["IBT"]),
    ("aarch64-linux-gnu-gcc", "-mbranch-protection=standard", ["AArch64", "BTI", "PAC"], []),
    ("aarch64-linux-gnu-gcc", "-mcpu=cortex-a72+crc", ["AArch64"], ["BTI"]),
    ("clang-22", "--target=arm-linux-gnueabihf", ["Application", "AAPCS VFP"], ["NEONv"]),
    ("clang-22", "--target=s390x-linux-gnu", ["IBM S/390"], []),
    (
        "clang-22",
        "--target=riscv32-none-elf -march=rv32imfc -mabi=ilp32f",
        ["single-float"],
        ["_a2"],
    ),
    (ARM, "-mcpu=cortex-m0plus", ["cortex-m0plus", "v6S-M"], ["VFP"]),
    (ARM, "-mcpu=cortex-m4", ["cortex-m4", "v7E-M"], ["VFP"]),
    (ARM, "-mcpu=cortex-m4 -mfloat-abi=softfp", ["VFPv4-D16"], ["AAPCS VFP"]),
    (ARM, "-mcpu=cortex-m7 -mfloat-abi=hard", ["ARMv8-a FP-D16", "AAPCS VFP"], ["Single-Prec"]),
    (ARM, "-mcpu=cortex-m7 -mfpu=fpv5-sp-d16 -mfloat-abi=hard", ["Single-Precision"], []),
    (ARM, "-mcpu=cortex-m33 -mfloat-abi=hard", ["v8-M Mainline", "AAPCS VFP"], []),
]


class Targets(SdkTest):
    def cross_project(self, compiler, flags, before="", arguments=""):
        project = self.project(f"{before}\nadd_wasm_aot(calc WASM calc.wasm {arguments})")
        calc_wasm(project.source)
        system = "Generic" if "none" in compiler + flags else "Linux"
        project.write(
            "toolchain.cmake",
            f"set(CMAKE_SYSTEM_NAME {system})\nset(CMAKE_C_COMPILER {compiler})\n"
            f'set(CMAKE_C_FLAGS_INIT "{flags}")\nset(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)',
        )
        return project, ["--toolchain", project.source / "toolchain.cmake"]

    def describe_object(self, project):
        rules = (project.build_dir / "build.ninja").read_text()
        name = "calc.ingot/calc.obj" if "calc.obj" in rules else "calc.ingot/calc.o"
        rule = run("ninja", "-t", "commands", "-s", name, cwd=project.build_dir)
        run("sh", "-c", rule)  # alone, which spares building each target's runtime
        return run("llvm-readelf-22", "-h", "-A", "-n", project.build_dir / name)

    def test_derived_from_flags(self):
        for compiler, flags, present, absent in ROWS:
            with self.subTest(f"{compiler} {flags}"):
                project, options = self.cross_project(compiler, flags)
                project.configure(*options)
                text = self.describe_object(project)
                for words in present:
                    self.assertIn(words, text)
                for words in absent:
                    self.assertNotIn(words, text)

    def test_flags_added_after_find_package_reach_module_and_runtime(self):
        flags = '"$<$<COMPILE_LANGUAGE:C>:-mcpu=cortex-m4;-mfloat-abi=hard>"'
        project, options = self.cross_project(ARM, "", f"add_compile_options({flags})")
        project.configure(*options)
        self.assertIn("AAPCS VFP", self.describe_object(project))
        project.build("--target", "ingot_runtime")
        runtime = next(project.build_dir.rglob("libingot.a"))
        self.assertIn("AAPCS VFP", run("llvm-readelf-22", "-A", runtime))

    def test_never_falls_back_to_the_host(self):
        project, options = self.cross_project(ARM, "")
        self.assertIn("INGOT_TRIPLE", project.configure(*options, status=1))
        project.configure("-DINGOT_TRIPLE=thumbv7em-none-eabihf", "-DINGOT_CPU=cortex-m7")
        self.assertIn("cortex-m7", self.describe_object(project))

    def test_keyword_overrides_the_toolchain(self):
        project, options = self.cross_project(ARM, "-mcpu=cortex-m4", arguments="CPU cortex-m7")
        project.configure(*options)
        text = self.describe_object(project)
        self.assertIn("cortex-m7", text)
        self.assertNotIn("AAPCS VFP", text)

    def test_musl_is_told_from_the_gcc_that_it_wraps(self):
        if not shutil.which("musl-gcc"):
            self.skipTest("no musl-gcc")
        project, options = self.cross_project("musl-gcc", "")
        self.assertIn("--target=x86_64-linux-musl", project.configure(*options))

    def test_prebuilt_runtime_only_where_it_fits(self):
        for flags, prebuilt in [
            ("", True),
            ("-fcf-protection", False),
            ("-fsanitize=address", False),
        ]:
            with self.subTest(flags):
                project = self.project(
                    "add_executable(app main.c)\ntarget_link_libraries(app Ingot::runtime)"
                )
                project.write("main.c", "")
                project.configure(f"-DCMAKE_C_FLAGS={flags}")
                rules = (project.build_dir / "build.ninja").read_text()
                self.assertEqual(f"{SDK}/lib/ingot/" in rules, prebuilt)
                self.assertEqual("ingot-runtime/" in rules, not prebuilt)
