"""The forms of add_wasm_aot(), its dependencies and its errors."""

import os
import re
import shutil

from sdk import CALC_OUTPUT, INGOT, SAMPLES, SdkTest, calc_wasm, run


def printing(*modules):
    """C or C++ for show(), which prints what each module's export `get` returns."""
    lines = [f'#include "{name}.h"' for name in modules] + ["#include <stdio.h>"]
    lines.append("int show(void) { ingot_instance *guest; int32_t value;")
    for name in modules:
        lines.append(
            f"if (ingot_instance_new(&{name}_module, NULL, &guest, NULL) || "
            f"{name}_get(guest, &value)) {{ return 1; }}\n"
            'printf("%d;", (int)value); ingot_instance_free(guest);'
        )
    return "\n".join(lines) + "\nreturn 0; }\n"


MAIN = "int show(void);\nint main(void) { return show(); }\n"
APP = "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE one)\n"

LTO_GUEST = """__attribute__((import_module("env"), import_name("twice"))) int twice(int);
int sum(int n) { int total = 0; while (n--) total += twice(n); return total; }
int load(int *address) { return *address; }
int dive(int n) { return twice(dive(n + 1)); }
"""
LTO_HOST = """#include "one.h"
#include <stdio.h>
int32_t one_env_twice(ingot_instance *guest, int32_t value) { return 2 * value; }
int main(void) {
    ingot_instance *guest;
    int32_t sum, unused;
    if (ingot_instance_new(&one_module, NULL, &guest, NULL) || one_sum(guest, 10, &sum))
        return 1;
    printf("%d;%s;", sum, ingot_status_text(one_load(guest, 1 << 30, &unused)));
    printf("%s", ingot_status_text(one_dive(guest, 0, &unused)));
}
"""


class Function(SdkTest):
    def guest_project(self, arguments=""):
        project = self.project(
            "add_wasm_aot(one SOURCES guest.c EXPORTS get FREESTANDING\n"
            f'INCLUDE_DIRECTORIES "guest include" DEFINITIONS BASE=40 {arguments})\n{APP}'
        )
        project.write("guest include/step.h", "#define STEP 1\n")
        project.write("guest.c", '#include "step.h"\nint get(void) { return BASE + STEP; }\n')
        project.write("main.c", printing("one") + MAIN)
        return project

    def test_rebuilds_exactly_when_needed(self):
        for generator in ("Ninja", "Unix Makefiles"):
            with self.subTest(generator):
                project = self.guest_project()
                project.configure(generator=generator)
                project.build()
                self.assertEqual(run(project.build_dir / "app"), "41;")
                self.assertNotRegex(project.build(), "Compiling|Linking|Building")

                project.write("guest include/step.h", "#define STEP 2\n")
                project.build()
                self.assertEqual(run(project.build_dir / "app"), "42;")

    def test_a_changed_driver_rebuilds(self):
        project = self.guest_project()
        driver = project.write("driver", f'#!/bin/sh\nexec "{INGOT}" "$@"\n')
        driver.chmod(0o755)
        with (project.source / "CMakeLists.txt").open("a") as file:
            file.write(f'set_property(TARGET Ingot::ingot PROPERTY IMPORTED_LOCATION "{driver}")')
        project.configure()
        project.build()
        os.utime(driver)
        log = project.build()
        self.assertIn("to native code", log)
        self.assertNotIn("Compiling guest.c", log)

    def test_each_configuration_has_its_own_code(self):
        project = self.guest_project()
        project.configure(generator="Ninja Multi-Config")
        for config, flags in [("Debug", "-O0 -g"), ("Release", "-O2")]:
            log = project.build("--config", config, "-v")
            self.assertRegex(log, f'ingot" compile .*--name=one {flags} --target')
            self.assertEqual(run(project.build_dir / config / "app"), "41;")
            wasm = (project.build_dir / config / "one.wasm").read_bytes()
            self.assertEqual(b".debug_info" in wasm, config == "Debug")
        self.assertIn("no work to do", project.build("--config", "Debug"))

    def test_options_reach_the_driver_and_the_linker(self):
        project = self.guest_project(
            "PAGE_SIZE 1 STACK_SIZE 256 INITIAL_MEMORY 2K MAX_MEMORY 4K "
            "BOUNDS check IMPORTS runtime INTERRUPTIBLE FUEL OPTIMIZE s OPTIONS -j1"
        )
        project.write(
            "guest.c",
            "int get(void) { return (int)(__builtin_wasm_memory_grow(0, 2048) +\n"
            "10000 * __builtin_wasm_memory_grow(0, 1)); }",
        )
        project.configure()
        log = project.build("-v")
        self.assertEqual(run(project.build_dir / "app"), f"{2048 - 10000};")
        for option in ("-Os", "--bounds=check", "--imports=runtime", "--interruptible", "--fuel"):
            self.assertIn(f" {option} ", log)
        self.assertIn(f"--cache-dir={project.build_dir}/ingot-cache", log)

    def test_cxx_guest_and_host_with_modules_in_a_shared_library(self):
        project = self.project(
            """add_wasm_aot(one SOURCES one.cpp helper.c EXPORTS get)
            add_wasm(guest SOURCES two.c EXPORTS get FREESTANDING)
            add_custom_command(OUTPUT made.wasm DEPENDS guest "${guest_WASM}" VERBATIM
              COMMAND "${CMAKE_COMMAND}" -E copy "${guest_WASM}" made.wasm)
            add_wasm_aot(two WASM made.wasm)
            add_wasm_aot(lib-three NAME three WASM "$<TARGET_PROPERTY:guest,INGOT_WASM>")
            add_library(show SHARED show.cpp)
            target_link_libraries(show PRIVATE one two lib-three)
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE show)""",
            languages="C CXX",
        )
        project.write(  # the constructor runs only if the module is a reactor
            "one.cpp",
            '#include <vector>\nextern "C" int count(void);\nstd::vector<int> items(count());\n'
            'extern "C" int get() { return (int)items.size(); }',
        )
        project.write("helper.c", "int count(void) { int class = 7; return class; }")
        project.write("two.c", "int get(void) { return 2; }")
        project.write("show.cpp", printing("one", "two", "three"))
        project.write("main.cpp", MAIN)
        project.configure("-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--fatal-warnings,-z,text")
        project.build()
        self.assertEqual(run(project.build_dir / "app"), "7;2;2;")

    def test_runtime_from_source_in_a_strict_sanitized_project(self):
        project = self.guest_project()
        project.write(  # needs __multi3
            "guest.c",
            "volatile unsigned long long x = 1ULL << 34;\n"
            "int get(void) { return (int)((unsigned __int128)x * x >> 64); }",
        )
        flags = "-std=c99 -Wall -Wextra -Wpedantic -Werror -fsanitize=address,undefined"
        project.configure(f"-DCMAKE_C_FLAGS={flags}", "-DCMAKE_UNITY_BUILD=ON")
        project.build()
        self.assertEqual(run(project.build_dir / "app"), "16;")

    def test_link_time_optimization_inlines_imports_and_keeps_traps(self):
        project = self.project(
            f"add_wasm_aot(one SOURCES guest.c FREESTANDING EXPORTS sum load dive)\n{APP}"
        )
        project.write("guest.c", LTO_GUEST)
        project.write("main.c", LTO_HOST)
        for ipo, runtime_too in [("OFF", "OFF"), ("ON", "OFF"), ("ON", "ON")]:
            with self.subTest(ipo=ipo, runtime_too=runtime_too):
                project.configure(
                    *("-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld"),
                    *("-DCMAKE_BUILD_TYPE=Release", f"-DINGOT_BUILD_RUNTIME={runtime_too}"),
                    f"-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={ipo}",
                )
                project.build()
                app = project.build_dir / "app"
                self.assertEqual(run(app), "90;out of bounds memory access;call stack exhausted")
                calls = re.findall(r"call.*<one_env_twice>", run("objdump", "-d", app))
                self.assertEqual(bool(calls), ipo == "OFF")

    def test_a_changed_profile_rebuilds(self):
        project = self.guest_project("${PROFILE}")
        project.configure()
        project.build()
        profile = project.source / "one.profile"
        wasm = project.build_dir / "one.wasm"
        run(INGOT, "run", "--profile-out", profile, "--invoke", "get", wasm)
        project.configure("-DPROFILE=PROFILE;one.profile")
        self.assertIn(f"--profile-use={profile}", project.build("-v"))
        self.assertEqual(run(project.build_dir / "app"), "41;")
        os.utime(profile)
        self.assertIn("to native code", project.build())

    def test_results_install_and_export(self):
        project = self.project(
            """add_wasm_aot(calc WASM calc.wasm)
            add_wasm_aot(plugin MODULE SOURCES plugin.c EXPORTS get)
            add_wasm_aot(tool EXECUTABLE SOURCES tool.c)
            install(TARGETS calc tool EXPORT calc INCLUDES DESTINATION include)
            install(FILES "${plugin_IMAGE}" DESTINATION lib)
            install(EXPORT calc NAMESPACE user:: DESTINATION lib)"""
        )
        calc_wasm(project.source)
        project.write("plugin.c", "int get(void) { return 5; }")
        project.write(
            "tool.c", "#include <stdio.h>\nint main(int n, char **v) { puts(v[1]); return n; }"
        )
        project.configure()
        project.build()
        prefix = self.folder()
        run("cmake", "--install", project.build_dir, "--prefix", prefix)
        shutil.rmtree(project.build_dir)
        self.assertEqual(run(prefix / "bin/tool", "a word", "b", status=3), "a word\n")
        self.assertEqual(run(INGOT, "run", "--invoke", "get", prefix / "lib/plugin.aot"), "5\n")

        consumer = self.project(
            f'include("{prefix}/lib/calc.cmake")\nadd_executable(app "{SAMPLES}/calc/main.c")\n'
            "target_link_libraries(app PRIVATE user::calc)"
        )
        consumer.configure()
        consumer.build()
        self.assertEqual(run(consumer.build_dir / "app"), CALC_OUTPUT)

    def test_bad_arguments_stop_configuration(self):
        project = self.project("add_wasm_aot(one ${ARGUMENTS})")
        for arguments, message in [
            ("WASM a.wasm OPTIMISE 2", "unknown keyword OPTIMISE"),
            ("SOURCES a.c EXPORT get", "unknown keyword EXPORT"),
            ("WASM", "WASM needs a value"),
            ("a.wasm", "a.wasm needs a keyword before it"),
            ("SOURCES a.wasm", "give that to add_wasm_aot() as WASM"),
            ("FUEL", "needs WASM or SOURCES"),
            ("WASM a.wasm SOURCES a.c", "SOURCES is for building a module"),
            ("WASM a.wasm EXECUTABLE MODULE", "not both"),
            ("WASM a.wasm NAME 1st", "C identifier"),
            ("WASM a.wasm OPTIMIZE fast", "0, 1, 2, 3 or s"),
            ("SOURCES a.c STACK_SIZE 4kB", "STACK_SIZE is a size"),
            ("SOURCES a.c PAGE_SIZE 1", "needs FREESTANDING"),
        ]:
            with self.subTest(arguments):
                log = project.configure("-DARGUMENTS=" + arguments.replace(" ", ";"), status=1)
                self.assertIn(message, " ".join(log.split()))
