/* What the reader makes of a module's sections, and of files that are not modules. */
#include "builder.h"
#include "wasm/instruction.h"

#include <string.h>

#define ONE_TYPE "01{01 60 00 00}"
#define ONE_FUNCTION ONE_TYPE "03{01 00}"

static void names_other_formats(void **state) {
    (void)state;
#define CASE(bytes, words)              \
    {                                   \
        bytes, sizeof(bytes) - 1, words \
    }
    static const struct {
        const char *bytes;
        size_t size;
        const char *words;
    } cases[] = {
        CASE("", "empty"),
        CASE("(module)", "wat2wasm"),
        CASE("\xef\xbb\xbf\r\n;; a comment", "wat2wasm"),
        CASE("\0asm\x0d\0\1\0", "component"),
        CASE("\177ELF\2\1", "ELF"),
        CASE("\x64\x86\3\0", "COFF"),
        CASE("\xcf\xfa\xed\xfe", "Mach-O"),
        CASE("!<arch>\n", "archive"),
        CASE("BC\xc0\xde", "bitcode"),
        CASE("\x1f\x8b\x08", "gzip"),
        CASE("\0as", "cut short"),
        CASE("\0asm\2\0\0\0", "unknown binary version"),
        CASE("hello", "not a WebAssembly module"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        wasm_module module;
        diagnostic error = {0};
        assert_false(wasm_read(cases[i].bytes, cases[i].size, &module, &error));
        if (!strstr(error.message, cases[i].words))
            fail_msg("\"%s\" lacks \"%s\"", error.message, cases[i].words);
    }
}

static void puts_imports_first(void **state) {
    (void)state;
    const wasm_module *module =
        accepted(ONE_TYPE "02{03 'env' 'g' 03 7e 01  'env' 'f' 00 00  'env' 'm' 02 07 01 02}"
                          "03{02 00 00} 07{01 'run' 00 02} 0a{02 {00 0b} {00 0b}}");
    assert_int_equal(module->function_count, 3);
    assert_int_equal(module->imported[INGOT_KIND_FUNCTION], 1);
    assert_true(wasm_name_is(module->functions[0].import->name, "f"));
    assert_null(module->functions[1].import);
    assert_false(module->functions[1].referenced);
    assert_true(module->functions[2].referenced);
    assert_int_equal(wasm_find_export(module, "run")->index, 2);
    assert_true(module->globals[0].is_mutable);
    assert_true(module->memories[0].shared);
    assert_int_equal(module->memories[0].limits.address, INGOT_I64);
    assert_int_equal(module->features, WASM_FEATURE_BIT(MVP) | WASM_FEATURE_BIT(THREADS) |
                                           WASM_FEATURE_BIT(MEMORY64));
}

static void makes_types_canonical(void **state) {
    (void)state;
    /* Two equal lists; a list of the first that is not recursive; two equal pairs of types. */
    const wasm_module *module =
        accepted("01{05 5f 01 63 00 00  5f 01 63 01 00  5f 01 63 01 00"
                 "  4e 02 5e 63 04 00 60 00 00  4e 02 5e 63 06 00 60 00 00}");
    const uint32_t canonical[] = {0, 0, 2, 3, 4, 3, 4};
    assert_int_equal(module->type_count, COUNT_OF(canonical));
    for (size_t i = 0; i < COUNT_OF(canonical); i++)
        assert_int_equal(module->types[i].canonical, canonical[i]);
    assert_int_equal(module->types[2].members[0], wasm_reference_to(module, 0) | INGOT_NULLABLE);
    assert_int_equal(ingot_type_code(module->types[5].members[0]), INGOT_FUNC);
}

static void orders_subtypes(void **state) {
    (void)state;
    const wasm_module *module = accepted("01{03 50 00 5f 00  50 01 00 5f 01 7f 00  5f 00}");
    /* Each is a subtype of those after it, and of none before. */
    const ingot_type chain[] = {INGOT_NONE,
                                wasm_reference_to(module, 1),
                                wasm_reference_to(module, 0),
                                INGOT_STRUCT,
                                INGOT_EQ,
                                INGOT_ANY,
                                INGOT_ANY | INGOT_NULLABLE};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        for (size_t j = 0; j < COUNT_OF(chain); j++)
            assert_int_equal(wasm_is_subtype(module, chain[i], chain[j]), i <= j);
        assert_false(wasm_is_subtype(module, chain[i], INGOT_FUNCREF));
    }
    assert_false(wasm_is_subtype(module, wasm_reference_to(module, 2), chain[2]));
    refused("01{02 5f 00  50 01 00 5f 00}", "final super type 0");
    refused("01{02 50 00 5e 7f 01  50 01 00 5e 7f 00}", "does not match");
}

static void keeps_locals_in_runs(void **state) {
    (void)state;
    const wasm_module *module = accepted(
        "01{01 60 01 7d 00} 03{01 00} 0a{01 {03 02 7f 00 7c #900000 7e  20 #900002 50 1a 0b}}");
    const wasm_function *function = &module->functions[0];
    const ingot_type types[] = {INGOT_F32, INGOT_I32, INGOT_I32, INGOT_I64};
    assert_int_equal(function->local_count, 900003);
    for (uint32_t i = 0; i < COUNT_OF(types); i++)
        assert_int_equal(wasm_local_type(module, function, i), types[i]);
}

static void reads_segments(void **state) {
    (void)state;
    const wasm_module *module =
        accepted(ONE_FUNCTION "05{01 00 01} 09{01 05 70 02 d2 00 0b d0 70 0b} 0a{01 {00 0b}}"
                              "0b{01 00 41 01 41 02 6a 0b 'abc'}");
    assert_int_equal(module->elements[0].mode, WASM_PASSIVE);
    assert_int_equal(module->elements[0].items[0].function, 0);
    assert_int_equal(module->elements[0].items[1].function, WASM_NO_INDEX);
    assert_true(module->functions[0].referenced);
    assert_memory_equal(module->bytes + module->data[0].contents.start, "abc", 3);
    assert_true(wasm_features_have(module->features, WASM_FEATURE_EXTENDED_CONST));
}

static void decodes_immediates(void **state) {
    (void)state;
    const wasm_module *module =
        accepted(ONE_FUNCTION "05{02 00 01 00 01} 00{'metadata.code.branch_hint' 01 00 01 0b 01 01}"
                              "0a{01 {00 02 40 41 7f 28 42 01 #70000 0d 00"
                              "  42 80 80 80 80 80 80 80 80 80 7f a7 0e 02 01 00 01 0b 0b}}");
    wasm_instruction code[9];
    wasm_cursor cursor = wasm_cursor_at(module, module->functions[0].body);
    for (size_t i = 0; i < COUNT_OF(code); i++)
        assert_true(wasm_decode(&cursor, &code[i]));
    assert_false(wasm_decode(&cursor, &code[0]));
    assert_int_equal(code[1].bits, UINT32_MAX);
    assert_int_equal(code[2].access.memory, 1);
    assert_int_equal(code[2].access.offset, 70000);
    assert_true(wasm_find_branch_hint(&module->functions[0], code[3].offset)->likely);
    assert_null(wasm_find_branch_hint(&module->functions[0], code[2].offset));
    assert_int_equal(code[4].bits, (uint64_t)1 << 63);
    uint32_t label;
    assert_true(wasm_next_label(&code[6].list, &label) && label == 1);
    assert_true(wasm_next_label(&code[6].list, &label) && label == 0);
    assert_false(wasm_next_label(&code[6].list, &label));
}

static void places_faults(void **state) {
    (void)state;
    refused(
        ONE_FUNCTION "0a{01 {00 42 00 45 0b}} 00{'name' 01{01 00 'ma\x1bin'}}",
        "offset 0x19 in function 0 (ma\\x1bin): type mismatch: i32.eqz needs i32 but found i64");
    refused(ONE_FUNCTION "0a 20 01", "the file is cut short");
    refused("03{00}" ONE_TYPE, "a type section follows the function section");
    refused("05{01 00 00} 07{02 'm' 02 00 'm' 02 00}", "duplicate export name \"m\"");
    refused("05{01 00 80 80 80 80 80 80 80 80 80 02}", "integer too large");
    refused("00{'\xc0\x80'}", "UTF-8");
}

static void survives_a_bad_name_section(void **state) {
    (void)state;
    const wasm_module *module =
        accepted(ONE_FUNCTION "0a{01 {00 0b}} 00{'name' 01{02 00 'first' 09 'ghost'}}");
    assert_true(wasm_name_is(module->functions[0].name, "first"));
}

static void refuses_what_is_past_a_limit(void **state) {
    (void)state;
    for (const char *id = "1234567"; *id; id++) {
        char source[] = "0?{#4294967295}";
        source[1] = *id;
        refused(source, "cannot fit");
    }
    refused("01{01 4e #4294967295}", "cannot fit");
    refused(ONE_FUNCTION "0a{01 {02 #4294967295 7f #2 7f 0b}}", "too many locals");
    accepted("01{01 60 #1000 1000*[7f] 00}");
    refused("01{01 60 #1001 1001*[7f] 00}", "too many parameters: the limit is 1000");
    accepted(ONE_FUNCTION "0a{01 {00 1000000*[02 40] 1000001*[0b]}}");
    refused(ONE_FUNCTION "0a{01 {00 1000001*[02 40] 1000002*[0b]}}", "nested too deeply");
    refused(ONE_FUNCTION "0a{01 {00 1000001*[41 00] 00 0b}}", "too many values on the stack");
}

/* Each would outlast the test's time limit if it cost the product of its two large figures. */
static void takes_linear_time(void **state) {
    (void)state;
    accepted(ONE_TYPE "03{#300000 300000*[00]} 0a{#300000 300000*[{01 #1000000 7f 0b}]}");
    accepted("01{#300000 300000*[60 01 7f 00]}");
    accepted("01{02 60 00 00 5e 7f 00} 03{01 00} 0a{01 {00 00 1000000*[fb 08 01 #10000 1a] 0b}}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_other_formats),
        cmocka_unit_test(puts_imports_first),
        cmocka_unit_test(makes_types_canonical),
        cmocka_unit_test(orders_subtypes),
        cmocka_unit_test(keeps_locals_in_runs),
        cmocka_unit_test(reads_segments),
        cmocka_unit_test(decodes_immediates),
        cmocka_unit_test(places_faults),
        cmocka_unit_test(survives_a_bad_name_section),
        cmocka_unit_test(refuses_what_is_past_a_limit),
        cmocka_unit_test(takes_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, builder_teardown);
}
