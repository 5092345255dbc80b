"""COVERAGE from the sources to genhtml's pages, and the other keywords that examine a module."""

from sdk import CORTEX_M4, SdkTest

GUEST = """__asm__(".section .custom_section.motto,\\"\\",@\\n.asciz \\"kept\\"");
int odd(int x) {
    return x & 1;
}
int count_odd(int limit) {
    volatile int found[limit];
    found[0] = 0;
    for (int i = 0; i < limit; i++)
        if (odd(i))
            found[0]++;
    return found[0];
}
"""
FIRMWARE = """#include "one.h"
#include <ingot/profile.h>
#include <stdio.h>
static bool save(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}
int main(void) {
    ingot_instance *guest;
    ingot_section motto;
    int32_t found;
    FILE *file = fopen(PROFILE, "ab");
    if (!file || ingot_instance_new(&one_module, NULL, &guest, NULL) ||
        one_count_odd(guest, 7, &found) || found != 3 ||
        one_count_odd(guest, 300, &found) != INGOT_TRAP_GUEST_STACK ||
        !ingot_module_find_section(&one_module, "motto", &motto) || motto.size != 5)
        return 1;
    return ingot_profile_write(guest, save, file) || fclose(file);
}
"""


class Coverage(SdkTest):
    def report(self, project, name):
        log = project.build("--target", f"{name}_coverage")
        self.assertTrue((project.build_dir / f"{name}.coverage/index.html").exists(), log)
        return (project.build_dir / f"{name}.info").read_text()

    def test_a_program_on_the_host(self):
        project = self.project(
            "add_wasm_aot(tool EXECUTABLE SOURCES guest.c main.c COVERAGE)\n"
            "enable_testing()\nadd_test(NAME runs COMMAND tool)\n"
            'set_property(TEST runs PROPERTY ENVIRONMENT "INGOT_PROFILE_OUT=${tool_PROFILE}")\n'
        )
        project.write("guest.c", GUEST)
        for limit in 7, 5:
            project.write("main.c", f"int count_odd(int); int main() {{ count_odd({limit}); }}")
            project.configure("-DCMAKE_BUILD_TYPE=Release")
            project.build()
            project.test()
            project.test()
            self.assertIn(f"FNDA:{2 * limit},odd\n", self.report(project, "tool"))

    def test_firmware(self):
        self.need_runtime("cortex-m4f")
        project = self.project(
            "add_wasm_aot(one SOURCES guest.c EXPORTS count_odd FREESTANDING COVERAGE\n"
            "  STACK_SIZE 1K CHECK_GUEST_STACK KEEP_SECTIONS motto STACK_USAGE)\n"
            "add_executable(firmware main.c)\n"
            "target_link_libraries(firmware PRIVATE one Ingot::libc_hooks)\n"
            'target_compile_definitions(firmware PRIVATE PROFILE="${one_PROFILE}")\n'
            "enable_testing()\nadd_test(NAME runs COMMAND firmware)\n"
        )
        project.write("guest.c", GUEST)
        project.write("main.c", FIRMWARE)
        project.configure("--toolchain", CORTEX_M4, "-DCMAKE_BUILD_TYPE=MinSizeRel")
        project.build()
        project.test()
        tracefile = self.report(project, "one")
        for row in "FNDA:7,odd", "FNDA:2,count_odd", "DA:9,7", "DA:10,3", "DA:11,1":
            self.assertIn(f"\n{row}\n", tracefile)
        self.assertIn(":one.count_odd\t", (project.build_dir / "one.ingot/one.su").read_text())
