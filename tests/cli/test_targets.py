"""Spellings of targets, wrong ones, and the objects that each target gets."""

import re

from harness import DriverTest

SPELLINGS = {
    "x86_64-linux-gnu": "x86_64-pc-linux-gnu x86_64-unknown-linux-gnu x86_64-redhat-linux amd64",
    "x86_64-linux-musl": "x86_64-unknown-linux-musl x86_64-alpine-linux-musl",
    "aarch64-linux-gnu": "aarch64 aarch64v8 aarch64-none-linux-gnu AArch64-poky-linux",
    "arm-linux-gnueabihf": "armv7-unknown-linux-gnueabihf thumbv7neon-linux-gnueabihf armv7",
    "riscv64-linux-gnu": "riscv64gc-unknown-linux-gnu riscv64",
    "i686-linux-gnu": "i386-pc-linux-gnu i686-unknown-linux-gnu i386",
    "s390x-linux-gnu": "s390x-ibm-linux",
    "powerpc64le-linux-gnu": "ppc64le-unknown-linux-gnu",
    "x86_64-w64-mingw32": "x86_64-pc-windows-gnu x86_64-w64-windows-gnu",
    "x86_64-pc-windows-msvc": "x86_64-pc-windows-msvc19.33.0",
    "arm64-apple-macos": "aarch64-apple-darwin arm64-apple-macosx14.0.0",
    "x86_64-apple-macos": "x86_64-apple-darwin23.1.0",
    "aarch64-linux-android": "aarch64-none-linux-android24",
    "thumbv6m-none-eabi": "arm-none-eabi armv6m-unknown-none-eabi thumbv6m",
    "thumbv7em-none-eabihf": "armv7em-none-eabihf thumbv7em-unknown-none-eabihf arm-none-eabihf",
    "thumbv7em-none-eabi": "armv7em-none-eabi thumbv7em",
    "thumbv8m.main-none-eabihf": "thumbv8m.main-unknown-none-eabihf",
    "riscv32-none-elf": "riscv32imac-unknown-none-elf riscv32-unknown-elf riscv32imc-esp-elf",
}

FORMATS = {
    "x86_64-linux": "elf64-x86-64",
    "aarch64-linux": "elf64-littleaarch64",
    "arm-linux": "elf32-littlearm",
    "thumb": "elf32-littlearm",
    "riscv64": "elf64-littleriscv",
    "riscv32": "elf32-littleriscv",
    "i686": "elf32-i386",
    "s390x": "elf64-s390",
    "powerpc64le": "elf64-powerpcle",
    "x86_64-w64": "COFF-x86-64",
    "x86_64-pc-windows": "COFF-x86-64",
    "arm64-apple": "Mach-O arm64",
    "x86_64-apple": "Mach-O 64-bit x86-64",
}


class Targets(DriverTest):
    def facts(self, options):
        return dict(re.findall(r"^(\w[\w ]*): +(\S.*)$", self.ok(f"targets {options}"), re.M))

    def listed(self):
        return re.findall(r"^  (\S+)", self.ok("targets"), re.M)

    def test_spellings(self):
        for name, others in SPELLINGS.items():
            for spelling in [name, *others.split()]:
                with self.subTest(spelling):
                    self.assertEqual(self.facts(spelling)["Target"], name)

    def test_cpu_and_abi_complete_a_triple(self):
        for options, name, floats in [
            ("arm-none-eabi --cpu cortex-m3", "thumbv7m-none-eabi", "soft"),
            ("arm-none-eabi --cpu cortex-m7 --target-abi hard", "thumbv7em-none-eabihf", "hard"),
            ("thumbv7em --target-abi eabihf", "thumbv7em-none-eabihf", "hard"),
            ("arm-none-eabihf --cpu cortex-m33", "thumbv8m.main-none-eabihf", "hard"),
            ("x86_64 --target-abi msvc", "x86_64-pc-windows-msvc", "hard"),
            ("riscv64-unknown-elf --cpu rv32imac_zicsr", "riscv32-none-elf", "soft"),
            ("riscv32imafc-unknown-none-elf", "riscv32-none-elf", "single"),
            ("riscv32imafc-unknown-none-elf --target-abi ilp32", "riscv32-none-elf", "soft"),
        ]:
            with self.subTest(options):
                facts = self.facts(options)
                self.assertEqual((facts["Target"], facts["Float ABI"]), (name, floats))

    def test_a_wrong_target_is_one_error_with_the_way_forward(self):
        for options, *phrases in [
            ("aarch46-linux-gnu", "the nearest is aarch64-linux-gnu"),
            ("x86_64-unknown-linux-gun", "the nearest is x86_64-linux-gnu"),
            ("arm-linux-gnueabi", "the nearest is arm-linux-gnueabihf"),
            ("aarch64-none-elf", "not a supported target", "aarch64-"),
            ("x86_64-linux-gnux32", "unknown target"),
            ("wasm32-wasi", "the machine that is to run", "`ingot targets`"),
            ("cortex-m4", "is a CPU", "--cpu"),
            ("thumbv7em --cpu cortexm4", "the nearest is cortex-m4"),
            ("x86_64 --cpu help", "no CPU 'help'"),
            ("x86_64 --features +avx3", "the nearest is +avx"),
            ("x86_64 --features +help", "no feature 'help'"),
            ("x86_64 --cpu pentium4", "64bit", "baseline CPU is x86-64"),
            ("x86_64 --features -sse2", "sse2"),
            ("i686 --cpu pentium3", "sse2"),
            ("aarch64 --features +reserve-x1", "cannot have the feature 'reserve-x1'"),
            ("thumbv6m --features +thumb2", "Thumb-2"),
            ("thumbv6m-none-eabihf", "needs an FPU", "cortex-m0"),
            ("thumbv7em-none-eabihf --cpu cortex-m0", "needs an FPU"),
            ("thumbv7em-none-eabihf --features -fpregs", "needs an FPU"),
            ("arm-none-eabi --cpu cortex-a9", "mclass"),
            ("arm-linux-gnueabihf --cpu cortex-m4", "aclass"),
            ("riscv32 --cpu sifive-u74", "32bit"),
            ("riscv32 --target-abi ilp32d", "+d"),
            ("riscv32 --target-abi lp64", "ilp32, ilp32f or ilp32d"),
            ("aarch64 --target-abi hard", "no ABI 'hard'"),
            ("s390x --cpu native", "this machine"),
            ("i686 --bounds guard", "--bounds check"),
            ("riscv64 --branch-protection bti", "no branch protection"),
            ("aarch64 --branch-protection bit", "bti or pac-ret"),
        ]:
            with self.subTest(options):
                self.refused(f"compile calc.wasm --target {options}", 2, *phrases)

    def test_one_target_lists_its_cpus_and_features(self):
        text = self.ok("targets thumbv7em-none-eabihf")
        self.assertIn(" cortex-m7", text)
        self.assertNotIn("cortex-a9", text)
        self.assertRegex(text, r"\n  \+dsp .*\n(.*\n)*   neon ")

    def test_every_target_has_objects_and_archives_of_its_format(self):
        for name in self.listed():
            with self.subTest(name):
                self.ok(f"compile calc.wasm --verify --target {name} -o calc.a")
                [expected] = [form for start, form in FORMATS.items() if name.startswith(start)]
                self.assertIn(f"Format: {expected}\n", self.llvm("llvm-readobj", "-h", "calc.a"))
                prefix = "_" if "apple" in name else ""
                symbols = self.llvm("llvm-nm", "--print-armap", "--defined-only", "-g", "calc.a")
                self.assertIn(f"\n{prefix}calc_module in module.o\n", symbols)
                self.assertIn(f" T {prefix}calc_add\n", symbols)

    def test_every_target_but_macos_has_images(self):
        for name in self.listed():
            with self.subTest(name):
                command = f"compile calc.wasm --verify --target {name} -o calc.aot"
                if "apple" in name:
                    self.refused(command, 1, "no images")
                else:
                    self.ok(command)
                    self.ok(f"compile tool.wasm --target {name} -o tool.aot -O1")
                    self.assertTrue(self.read("calc.aot").startswith(b"\x7fINGOT"))

    def test_arm_objects_state_their_cpu_and_float_abi(self):
        for options, cpu, in_float_registers, uses_fpu in [
            ("thumbv7em-none-eabihf --cpu cortex-m7", "cortex-m7", True, True),
            ("thumbv8m.main-none-eabihf", "cortex-m33", True, True),
            ("thumbv7em-none-eabi", "cortex-m4", False, False),
            ("thumbv7em-none-eabi --target-abi softfp", "cortex-m4", False, True),
        ]:
            with self.subTest(options):
                self.ok(f"compile calc.wasm --target {options}")
                attributes = self.llvm("llvm-readobj", "-A", "calc.o")
                self.assertIn(f"Value: {cpu}\n", attributes)
                self.assertEqual("AAPCS VFP" in attributes, in_float_registers)
                code = self.ok(f"compile calc.wasm --target {options} --emit asm -o -")
                self.assertEqual(".f32" in code, uses_fpu)

    def test_only_hosted_objects_have_the_stack_note(self):
        for name, noted in [("armv7", True), ("thumbv7em", False), ("riscv32", False)]:
            self.ok(f"compile calc.wasm --target {name}")
            self.assertEqual(".note.GNU-stack" in self.llvm("llvm-readelf", "-S", "calc.o"), noted)

    def test_branch_protection_is_noted_in_the_object(self):
        for options, note in [
            ("aarch64 --branch-protection standard", "BTI, PAC"),
            ("x86_64 --cf-protection full", "IBT, SHSTK"),
        ]:
            with self.subTest(options):
                self.ok(f"compile calc.wasm --target {options}")
                self.assertIn(note, self.llvm("llvm-readelf", "-n", "calc.o"))
