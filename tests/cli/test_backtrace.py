"""Backtraces, from the driver and through the API. tests/cross has those of other targets."""

import random
import re
import shutil
import subprocess
from pathlib import Path

from harness import DriverTest, large_module, leb, sized

HOST = r"""
#include <ingot/backtrace.h>
#include <ingot/image.h>
#include "failing.h"

static void show(const ingot_module *module) {
    ingot_site sites[4];
    ingot_backtrace trace = {.sites = sites, .capacity = 4};
    ingot_instance *instance;
    ingot_value values[2] = {{.i32 = 1}, {.i32 = 0}};
    char whole[100], part[8];
    if (ingot_instance_new(module, NULL, &instance, NULL) != INGOT_OK)
        return;
    ingot_extern twins = ingot_export(instance, "twins");
    puts(ingot_status_text(ingot_record_backtraces(instance, &trace)));
    ingot_status status = ingot_call(twins, values, 2);
    for (ingot_place place = {0}; trace.status == status && ingot_next_place(sites, &place);)
        printf("%u %s %s %x\n", trace.count, sites[0].module, place.function, place.offset);
    size_t length = ingot_backtrace_format(&trace, whole, sizeof whole);
    printf("%d '%s'\n", ingot_backtrace_format(&trace, part, sizeof part) == length, part);

    trace.status = INGOT_OK;
    ingot_record_backtraces(instance, NULL);
    values[0].i32 = 0;
    printf("%d\n", ingot_call(twins, values, 2) != INGOT_OK && trace.status == INGOT_OK);
    ingot_instance_free(instance);
}

int main(void) {
    ingot_image image;
    show(&failing_module);
    if (ingot_image_load_file("failing.aot", &image, NULL) == INGOT_OK)
        show(ingot_image_module(&image));
    ingot_image_unload(&image);
    return 0;
}
"""


def functions(backtrace):
    return re.findall(r"^  #\d+ (.*?)(?: at .*)? \(\w+[+.]", backtrace, re.M)


class Backtraces(DriverTest):
    def trap(self, arguments):
        """The backtrace of a run."""
        status, _, err = self.outcome(f"run {arguments}")
        self.assertEqual(status, 134, err)
        return err.split("\n", 1)[1]

    def offset_of(self, code, skipped=0):
        return self.read("failing.wasm").index(code) + skipped

    def test_functions_are_named_by_run_and_by_programs(self):
        self.build_source("stats_guest.c", "-O0")
        self.ok("compile -O1 g.wasm --emit exe -o g")
        for words, first in [([], ["share", "mean", "main"]), (["a", "b"], ["mean", "main"])]:
            program = subprocess.run(["./g", *words], cwd=self.folder, capture_output=True)
            runs = [f"-O1 --bounds {b} g.wasm {' '.join(words)}" for b in ["guard", "check"]]
            for backtrace in [program.stderr.decode(), *map(self.trap, runs)]:
                self.assertEqual(functions(backtrace)[: len(first)], first)
                self.assertIn("_start", functions(backtrace))

    def test_g_gives_lines_and_both_kinds_of_inlined_frame(self):
        for version in "45":
            self.build_source("grid_guest.cpp", "-O2", f"-gdwarf-{version}")
            self.assertRegex(
                self.trap("-g --verify g.wasm"),
                r"^  #0 geometry::Grid::mean at .*\.cpp:10:25 \((g\.wasm:0x\w+), inlined\)\n"
                r"  #1 geometry::report<geometry::Grid> at .*\.cpp:15:17 \(\1, inlined\)\n"
                r"  #2 main at .*grid_guest\.cpp:22:25 ",
            )

    def test_rust_has_its_names_and_lines(self):
        shutil.copy(Path(__file__).parent / "modules" / "pick_guest.rs", self.folder)
        rustc = ["rustc", "--target=wasm32-unknown-unknown"]
        asked = shutil.which("rustc") and subprocess.run(
            [*rustc, "--print=target-libdir"], capture_output=True, text=True
        )
        if not asked or asked.returncode or not Path(asked.stdout.strip()).is_dir():
            self.skipTest("there is no rustc for wasm32-unknown-unknown")
        self.tool(*rustc, "--crate-type=cdylib", "-g", "-O", "pick_guest.rs", "-o", "g.wasm")
        self.assertIn("pick_guest::stats::nth", functions(self.trap("-O1 --invoke run g.wasm 7")))
        self.assertRegex(
            self.trap("-g --verify --invoke run g.wasm 7"),
            r"stats::pick at .*pick_guest\.rs:5:9 .*inlined\)\n.*stats::nth at .*\.rs:10:9 ",
        )

    def test_g_gives_the_very_instruction(self):
        cases = {
            "twins failing.wasm 0 1": self.offset_of(b"\x41\x3d\x20\x00\x6e", 4),
            "twins failing.wasm 1 0": self.offset_of(b"\x41\x3e\x20\x01\x6e", 4),
            "pair failing.wasm 65536": self.offset_of(b"\x28\x02\x44"),
            f"pair failing.wasm {65536 - 0x48}": self.offset_of(b"\x28\x02\x48"),
            "arms failing.wasm 1": self.offset_of(b"\x41\x39\x1a\x00", 3),
            "arms failing.wasm 0": self.offset_of(b"\x41\x3a\x1a\x00", 3),
        }
        for options in ["--bounds guard", "--bounds check", "-Os --bounds check", "-O0"]:
            for call, offset in cases.items():
                self.assertEqual(
                    self.trap(f"-g {options} --invoke {call}"),
                    f"  #0 {call.split()[0]} (failing.wasm:{offset:#x})\n",
                    options,
                )

    def test_failures_that_the_runtime_raises(self):
        self.assertEqual(
            functions(self.trap("--max-memory 1M --invoke hoard failing.wasm")), ["hoard"]
        )
        self.assertEqual(functions(self.trap("failing_thread.wasm")), ["worker"])
        self.assertEqual(functions(self.trap("--fuel 100 spin_at_start.wasm")), ["spin"])

    def test_recursion_is_folded_and_cut_short(self):
        self.assertRegex(
            self.trap("-O1 --invoke recurse calc.wasm 0"),
            r"^(  #\d recurse .*\n){2}  \.\.\. the same call 62 more times\n  \.\.\. and more\n$",
        )

    def test_an_exception_that_could_have_been_caught_needs_g(self):
        self.assertEqual(self.trap("--invoke uncaught failing.wasm"), "")
        backtrace = self.trap("-g --verify --invoke uncaught failing.wasm")
        self.assertEqual(functions(backtrace), ["toss", "uncaught"])

    def test_names_are_demangled_and_stay_text(self):
        for options in ["", "-g"]:
            hostile = self.trap(f"{options} --invoke hostile failing.wasm")
            self.assertEqual(functions(hostile), [r"a\x1b[2J\x0ab"])
            rust = self.trap(f"{options} --invoke rust failing.wasm")
            self.assertEqual(functions(rust), ["core::panicking::panic"])

    def test_a_name_that_would_demangle_without_end_is_cut(self):
        # Each tuple holds the one before it twice, by a reference to its position.
        digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name, last = "INvC1a1fTllE", len("INvC1a1f")
        for _ in range(60):
            back = f"B{digits[(last - 1) // 62]}{digits[(last - 1) % 62]}_"
            name, last = f"{name}T{back}{back}E", len(name)
        names = b"\1" + sized(b"\1" + leb(0) + sized(f"_R{name}E".encode()))
        wasm = large_module(1)
        self.write("m.wasm", wasm[: wasm.rindex(b"\4name") - 2] + b"\0" + sized(b"\4name" + names))
        self.ok("compile m.wasm -o m.o")
        self.assertRegex(self.read("m.o"), rb"\0a::f::<\(i32, i32\), [ -~]{400,500}\.\.\.\0")

    def test_strip_drops_names_and_a_build_with_them_resolves_its_sites(self):
        self.build_source("stats_guest.c", "-O0")
        self.ok("compile -O1 g.wasm -o named.aot")
        for name in ["g.aot", "g.o"]:
            self.ok(f"compile -O1 -g --strip g.wasm -o {name}")
            self.assertNotRegex(self.read(name), rb"share|mean|stats_guest")
        sites = self.trap("g.aot")
        self.assertRegex(sites, r"^(  #\d g\+0x\w+\n){5,}$")
        resolved = self.ok(["inspect", "named.aot", "--resolve", sites])
        self.assertEqual(resolved, self.trap("named.aot"))
        self.refused("inspect g.aot --resolve g+0x10", 1, "g.aot", "no names", "--strip")
        self.refused("inspect named.aot --resolve g+0xfffffff", 1, "no code at 0xfffffff")
        self.refused("inspect named.aot --resolve 0x10", 2, "such as app+0x1a4")

    def test_firmware_has_tables_only_if_it_asks_and_never_names(self):
        def flash(options):
            self.ok(f"compile --target thumbv7em-none-eabihf calc.wasm {options} -o calc.o")
            self.llvm("llvm-objcopy", "--strip-all", "calc.o", "flash.o")
            sizes = self.llvm("llvm-size", "calc.o").split("\n")[1].split()
            return int(sizes[0])

        plain = flash("")
        self.refused("inspect calc.o --resolve calc+0x0", 1, "--backtrace")
        self.assertIn(flash("--backtrace") - plain, range(1, 400))
        self.assertIn("#0 add ", self.ok("inspect calc.o --resolve calc+0x0"))
        self.assertNotIn(b"ingotmp", self.read("flash.o"))

    def test_damaged_maps_do_no_harm(self):
        self.ok("compile -g failing.wasm -o failing.o")
        whole, chance = self.read("failing.o"), random.Random(1)
        start = whole.index(b"\x7fingotmp")
        sites = " ".join(f"failing+{at:#x}" for at in range(0, 200, 4))
        for _ in range(20):
            damaged = bytearray(whole)
            for _ in range(30):
                damaged[start + 20 + chance.randrange(900)] = chance.randrange(256)
            self.write("damaged.o", bytes(damaged))
            status, out, _ = self.outcome(["inspect", "damaged.o", "--resolve", sites])
            self.assertIn(status, [0, 1])
            self.assertNotRegex(out, r"[\x00-\x09\x0b-\x1f]")

    def test_the_api_serves_linked_and_loaded_modules(self):
        self.ok("compile -g failing.wasm -o failing.o --header failing.h")
        self.ok("compile -g failing.wasm -o failing.aot")
        offset = self.offset_of(b"\x41\x3e\x20\x01\x6e", 4)
        each = f"ok\n1 failing twins {offset:x}\n1 '  #0 tw'\n1\n"
        self.assertEqual(self.run_host(HOST, "failing.o"), each * 2)
