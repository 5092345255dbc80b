"""Each kind of output, used as a user would use it."""

import os
import re
import shutil
import unittest

from harness import SANITIZED, DriverTest, large_module, large_result, sized, vector

ADD = """#include "calc.h"
int main(void) {
    ingot_instance *calc;
    int32_t sum = 0;
    if (ingot_instance_new(&calc_module, NULL, &calc, NULL) || calc_add(calc, 2, 3, &sum))
        return 1;
    printf("%d", sum);
    ingot_instance_free(calc);
}"""


class Outputs(DriverTest):
    def test_every_linkable_kind_links_and_runs(self):
        for output in ["calc.o", "libcalc.a", "calc.s"]:
            with self.subTest(output):
                self.ok(f"compile calc.wasm -o {output} --header calc.h --verify")
                self.assertEqual(self.run_host(ADD, output), "5")

    def test_ir_and_bitcode_compile_with_clang(self):
        for output in ["calc.ll", "calc.bc"]:
            with self.subTest(output):
                self.ok(f"compile calc.wasm -o {output} --header calc.h")
                self.llvm("clang", "-c", "-fPIC", "-Wno-override-module", output, "-o", "ir.o")
                self.assertEqual(self.run_host(ADD, "ir.o"), "5")

    def test_options_that_change_the_code_keep_its_result(self):
        for options in ["-O0 -g", "-O1", "-O3 --cpu native", "-Os --bounds=check", "--fuel"]:
            with self.subTest(options):
                self.ok(f"compile calc.wasm --header calc.h --verify {options}")
                self.assertEqual(self.run_host(ADD, "calc.o"), "5")

    def test_emit_overrides_the_extension_and_gives_the_default_name(self):
        self.assertIn("calc_module", self.ok("compile calc.wasm --emit llvm-ir -o -"))
        self.ok("compile calc.wasm --emit aot")
        self.ok("compile calc.wasm --emit=aot -o odd.o")
        self.assertEqual(self.read("odd.o"), self.read("calc.aot"))

    def test_wamrc_flags(self):
        self.ok("compile calc.wasm -o ours.o -O3 --bounds check --target arm64 --features +lse")
        self.ok(
            "compile --target=aarch64 --target-abi=gnu --cpu-features=+lse --opt-level=3 "
            "--bounds-checks=1 --format=object -o theirs calc.wasm"
        )
        self.assertEqual(self.read("theirs"), self.read("ours.o"))

    def test_names_come_from_the_file_or_the_option(self):
        for file, options, name in [
            ("my-lib.v2.wasm", [], "my_lib_v2"),
            ("7zip.wasm", [], "wasm_7zip"),
            ("ingot.wasm", [], "wasm_ingot"),
            ("x.wasm", ["--name", "other"], "other"),
        ]:
            self.write(file, self.read("calc.wasm"))
            self.ok(["compile", file, "-o", "out.o", *options])
            self.assertIn(f" {name}_add\n", self.llvm("llvm-nm", "-g", "out.o"))

    def test_an_unlinked_object_is_pointed_out(self):
        self.write("add.c", "int add(int a, int b) { return a + b; }")
        self.llvm("clang", "--target=wasm32", "-c", "add.c", "-o", "add.wasm")
        self.refused("compile add.wasm", 0, "warning: add.wasm", "wasm-ld")

    def test_standard_input(self):
        self.ok("compile calc.wasm -o file.o")
        self.ok("compile - --name calc -o pipe.o", stdin=self.read("calc.wasm"))
        self.assertEqual(self.read("pipe.o"), self.read("file.o"))

    def test_max_memory_bounds_growth(self):
        self.ok("compile calc.wasm -o calc.aot --max-memory 128K")
        self.assertEqual(self.ok("run --invoke grow calc.aot 1"), "1\n")
        self.assertEqual(self.ok("run --invoke grow calc.aot 2"), "-1\n")


class ManyUnits(DriverTest):
    def setUp(self):
        super().setUp()
        self.write("large.wasm", large_module(400))

    def test_units_merge_into_one_object(self):
        self.ok("compile large.wasm -O0 --header large.h")
        source = """#include "large.h"
        int main(void) {
            ingot_instance *large;
            int32_t first = 0, last = 0;
            if (ingot_instance_new(&large_module, NULL, &large, NULL) ||
                large_f0(large, 5, &first) || large_f399(large, 5, &last))
                return 1;
            printf("%d %d", first, last);
            ingot_instance_free(large);
        }"""
        expected = f"{large_result(0, 5)} {large_result(399, 5)}"
        self.assertEqual(self.run_host(source, "large.o"), expected)

    def test_output_is_the_same_for_any_job_count_and_cache(self):
        for extension in ["a", "aot"]:
            outputs = set()
            for options in ["-j1", "-j3 --cache-dir parts", "--cache-dir parts"]:
                self.ok(f"compile large.wasm -O0 -o out.{extension} {options}")
                outputs.add(self.read(f"out.{extension}"))
            self.assertEqual(len(outputs), 1)

    def test_jobserver_tokens_come_back(self):
        fifo = self.scratch / "jobs"
        os.mkfifo(fifo)
        pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        for auth in [f"fifo:{fifo}", f"{pipe},{pipe}"]:
            os.write(pipe, b"ab")
            self.environment["MAKEFLAGS"] = f"-j3 --jobserver-auth={auth}"
            self.ok("compile large.wasm -O0", pass_fds=[pipe])
            # A token that was taken comes back behind the other.
            taken = len(os.sched_getaffinity(0)) == 2
            self.assertIn(os.read(pipe, 9), [b"ba"] if taken else [b"ab", b"ba"])


@unittest.skipUnless(os.uname().machine == "x86_64", "the CPUs are x86's")
class Versions(DriverTest):
    # Prints the features of the version that the instance has, and what an export returns.
    HOST = """#include <ingot/abi/state.h>
    #include "calc.h"
    int main(int argc, char **argv) {
        const bool loaded = argc > 1;
        static ingot_image image;
        const ingot_module *module = loaded ? ingot_image_module(&image) : &calc_module;
        ingot_instance *calc;
        ingot_value value = {.f64 = 2.5};
        if ((loaded && ingot_image_load_file(argv[1], &image, NULL)) ||
            ingot_instance_new(module, NULL, &calc, NULL) ||
            (loaded ? ingot_call(ingot_export(calc, "floor"), &value, 1)
                    : calc_floor(calc, 2.5, &value.f64)))
            return 1;
        printf("%d %g", __builtin_popcountll(calc->descriptor->cpu_features), value.f64);
        ingot_instance_free(calc);
    }"""

    @unittest.skipIf(SANITIZED or not shutil.which("qemu-x86_64"), "needs qemu-x86_64")
    def test_each_cpu_runs_the_best_version_that_it_can(self):
        cpus = "--cpu x86-64,x86-64-v2,x86-64-v3 --verify"
        self.ok(f"compile calc.wasm {cpus} --header calc.h")
        self.ok(f"compile calc.wasm {cpus} -o calc.aot")
        host = "#include <ingot/image.h>\n" + self.HOST
        self.assertRegex(self.run_host(host, "-std=c11", "calc.o"), r"^\d+ 2$")
        for cpu, features in [("qemu64", 0), ("Nehalem", 7), ("Haswell", 15)]:
            for image in [[], ["calc.aot"]]:
                out = self.tool("qemu-x86_64", "-cpu", cpu, "./host", *image)
                self.assertEqual(out, f"{features} 2")

    def test_versions_share_their_data_and_imports(self):
        self.ok("compile tool.wasm -O1 --cpu x86-64,x86-64-v2 -o tool.aot")
        self.assertEqual(self.ok("run tool.aot echo same"), "same\n")
        segment = b"\0\x41\0\x0b" + sized(b"z" * 60000)
        self.write("data.wasm", b"\0asm\1\0\0\0\5\3\1\0\1\x0b" + sized(vector([segment])))
        self.ok("compile data.wasm --cpu x86-64,x86-64-v2")
        self.assertEqual(self.read("data.o").count(b"z" * 60000), 1)

    def test_lists_that_cannot_work(self):
        self.refused("compile calc.wasm --cpu x86-64-v3,x86-64", 2, "must add features")
        self.refused("compile calc.wasm --cpu x86-64,", 2, "no CPU ''")
        self.refused("compile calc.wasm --target thumbv7m --cpu cortex-m3,cortex-m4", 2, "one CPU")
        self.refused("compile calc.wasm --cpu x86-64,x86-64-v2 -o calc.s", 1, "one CPU")


class Programs(DriverTest):
    def test_program_runs(self):
        self.ok("compile tool.wasm -O0 --emit exe")
        self.assertEqual(self.tool("./tool", "echo", "a b", "ü"), "a b\nü\n")

    @unittest.skipIf(SANITIZED, "a sanitizer cannot be linked statically")
    def test_static_program_needs_no_loader(self):
        self.ok("compile tool.wasm -O0 --emit exe --static -o alone")
        self.assertEqual(self.tool("./alone", "echo", "x"), "x\n")
        self.assertFalse(re.search("INTERP", self.llvm("llvm-readelf", "-l", "alone")))

    def test_what_cannot_be_a_program(self):
        self.refused("compile calc.wasm --emit exe", 1, "calc.wasm", "_start")
        self.refused("compile tool.wasm --emit exe --target thumbv6m", 1, "no operating system")
        self.refused("compile tool.wasm --emit exe --target arm64-apple-macos", 1, "no runtime")
