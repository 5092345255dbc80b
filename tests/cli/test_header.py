"""The generated header, in each of its three forms."""

import shutil

from harness import CLANG, INCLUDE, STRICT, DriverTest

FORMS = {"link": "-o out.o", "runtime": "-o out.o --imports runtime", "image": "-o out.aot"}

IMPORTS = """#include "plugin.h"
%(storage)s void %(prefix)slog(ingot_instance *caller, int32_t value) {
    (void)caller;
    printf("log %%d, ", value);
}
%(storage)s double %(prefix)sscale(ingot_instance *caller, double value, int64_t factor) {
    (void)caller;
    return value * (double)factor;
}
%(storage)s void %(prefix)ssplit(ingot_instance *caller, const ingot_v128 *lanes, int32_t *low,
                                 int64_t *high) {
    (void)caller;
    *low = lanes->bytes[0];
    *high = lanes->bytes[8];
}
static int work(const ingot_module *module, const ingot_options *options) {
    ingot_instance *plugin;
    double result = 0;
    if (ingot_instance_new(module, options, &plugin, NULL) || plugin_work(plugin, 4, &result))
        return 1;
    printf("%%g", result);
    ingot_instance_free(plugin);
    return 0;
}
"""
BIND = """
int main(void) {
    const ingot_import imports[] = {plugin_module_bind_env_log(my_log),
                                    plugin_module_bind_env_scale(my_scale),
                                    plugin_module_bind_env_split(my_split)};
    const ingot_options options = {.imports = imports, .import_count = 3};
"""
OWN_NAMES = {"storage": "static", "prefix": "my_"}
WORKED = "log 4, log 7, 80"

CALLS = """
static int call_each(const ingot_module *module, const ingot_options *options) {
    ingot_instance *calc;
    int64_t quotient, remainder;
    float half;
    const ingot_v128 lanes = {{1, 0, 0, 0, 200}};
    ingot_v128 doubled;
    ingot_ref ref;
    if (ingot_instance_new(module, options, &calc, NULL) || calc_nothing(calc) ||
        calc_divide(calc, -17, 5, &quotient, &remainder) || calc_halve(calc, 3, &half) ||
        calc_double_lanes(calc, &lanes, &doubled) ||
        calc_same(calc, ingot_host_ref_from_id(6), &ref))
        return 1;
    printf("%d %d %g %d %d %u ", (int)quotient, (int)remainder, half, doubled.bytes[0],
           doubled.bytes[5], ingot_host_ref_id(ref));
    printf("%s", ingot_status_text(calc_divide(calc, 1, 0, &quotient, &remainder)));
    ingot_instance_free(calc);
    return 0;
}
"""
CALLED = "-3 -2 1.5 2 1 6 integer divide by zero"


class Header(DriverTest):
    def test_is_clean_as_c99_and_cpp17_whatever_the_names(self):
        includes = ""
        for form, options in FORMS.items():
            for module in ["calc", "plugin", "names", "tool"]:
                name = f"{module}_{form}"
                self.ok(f"compile {module}.wasm -O0 {options} --name {name} --header {name}.h")
                self.assertRegex(self.read(f"{name}.h"), rb"\A[ -~\n]*\Z")
                includes += f'#include "{name}.h"\n' * 2
        self.write("all.c", includes)
        for compiler in filter(None, [CLANG, shutil.which("g++") and shutil.which("gcc")]):
            for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++17"]]:
                self.tool(compiler, *language, *STRICT, INCLUDE, "-fsyntax-only", "all.c")

    def test_wasi_imports_need_no_prototypes(self):
        self.ok("compile tool.wasm -O0 --header tool.h")
        self.assertNotIn(b"fd_write", self.read("tool.h"))

    def test_linked_exports_from_a_static_block(self):
        self.ok("compile calc.wasm --header calc.h --bounds check")
        main = """
        static char block[calc_module_block_size];
        int main(void) {
            const ingot_options options = {.block = block, .block_size = sizeof block};
            return call_each(&calc_module, &options);
        }"""
        self.assertEqual(self.run_host('#include "calc.h"' + CALLS + main, "calc.o"), CALLED)

    def test_image_exports_are_typed_and_checked_at_load(self):
        self.ok("compile calc.wasm -o calc.aot --header calc.h")
        self.ok("compile plugin.wasm -o other.aot")
        main = """
        int main(void) {
            ingot_image calc, other;
            ingot_error error;
            if (ingot_image_load_file("calc.aot", &calc, NULL) ||
                ingot_image_load_file("other.aot", &other, NULL) ||
                calc_module_check(ingot_image_module(&calc), &error) ||
                calc_module_check(ingot_image_module(&other), &error) != INGOT_UNLINKABLE ||
                !strstr(error.message, "add"))
                return 1;
            return call_each(ingot_image_module(&calc), NULL);
        }"""
        self.assertEqual(self.run_host('#include "calc.h"' + CALLS + main), CALLED)

    def test_awkward_names_survive_as_string_literals(self):
        self.ok("compile names.wasm -o names.aot --header names.h")
        source = """#include "names.h"
        int main(void) {
            ingot_image image;
            return ingot_image_load_file("names.aot", &image, NULL) ||
                   printf("%d", names_module_check(ingot_image_module(&image), NULL)) < 0;
        }"""
        self.assertEqual(self.run_host(source), "0")

    def test_linked_imports(self):
        self.ok("compile plugin.wasm --header plugin.h")
        source = IMPORTS % {"storage": "", "prefix": "plugin_env_"}
        source += "int main(void) { return work(&plugin_module, NULL); }"
        self.assertEqual(self.run_host(source, "plugin.o"), WORKED)

    def test_imports_bound_at_run_time(self):
        self.ok("compile plugin.wasm --header plugin.h --imports runtime")
        source = IMPORTS % OWN_NAMES + BIND + "return work(&plugin_module, &options); }"
        self.assertEqual(self.run_host(source, "plugin.o"), WORKED)

    def test_imports_of_an_image(self):
        self.ok("compile plugin.wasm --header plugin.h -o plugin.aot")
        rest = """ingot_image image;
            return ingot_image_load_file("plugin.aot", &image, NULL) ||
                   work(ingot_image_module(&image), &options);
        }"""
        self.assertEqual(self.run_host(IMPORTS % OWN_NAMES + BIND + rest), WORKED)
