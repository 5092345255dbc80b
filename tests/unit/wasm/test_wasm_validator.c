/* A valid and an invalid use of each family of instructions. */
#include "builder.h"

#include <stdio.h>

/* Types: 0 () -> (), 1 (i32) -> (), 2 a struct of (mut i8) and f32, 3 an array of (mut i32),
 * 4 (i32) -> (i32, i64). Memory 1 and table 1 have 64-bit addresses. Local 0 is a (ref 2). */
static const char *with_body(const char *body) {
    static char source[1024];
    snprintf(source, sizeof source,
             "01{05 60 00 00  60 01 7f 00  5f 02 78 01 7d 00  5e 7f 01  60 01 7f 02 7f 7e}"
             "02{01 'env' 'f' 00 04} 03{01 00} 04{02 70 00 01 6f 04 01} 05{02 00 01 04 01}"
             "0d{01 00 01} 06{01 7f 00 41 00 0b} 09{01 01 00 01 00} 0c{01}"
             "0a{01 {01 01 64 02 %s 0b}} 0b{01 01 'data'}",
             body);
    return source;
}

static const struct {
    const char *valid, *invalid, *words;
} cases[] = {
    {"41 00 04 7f 41 01 05 41 02 0b 1a", "41 00 04 7f 41 01 0b 1a",
     "end needs i32 but found nothing"},
    {"02 40 0c 01 0b", "02 40 0c 02 0b", "unknown label 2"},
    {"00 6a 1a", "00 42 00 6a 1a", "i32.add needs i32 but found i64"},
    {"41 00 1a", "41 00", "1 more on the stack"},
    {"41 00 02 04 42 00 0b 1a 1a", "41 00 02 02 0b", "needs (ref func)"},
    {"02 40 41 00 0e 01 00 01 0b", "02 7f 41 00 0e 01 00 01 0b 1a", "different numbers"},
    {"d0 70 d0 70 41 00 1c 01 70 1a", "d0 70 d0 70 41 00 1b 1a", "select needs"},
    {"41 00 10 00 50 6a 1a", "41 00 12 00", "passes 2 values where 0 are needed"},
    {"41 00 11 00 00", "42 00 11 00 01", "needs funcref but found externref"},
    {"41 00 d2 00 14 04 1a 1a", "d2 01 14 00", "undeclared function reference 1"},
    {"23 00 1a", "41 00 24 00", "immutable global"},
    {"fb 01 02 21 00 20 00 1a", "02 40 fb 01 02 21 00 0b 20 00 1a", "uninitialized local 0"},
    {"42 00 28 42 01 #4294967296 1a", "41 00 28 02 #4294967296 1a", "offset out of range"},
    {"41 00 2f 01 00 1a", "41 00 2f 02 00 1a", "larger than natural"},
    {"41 00 fe 10 02 00 1a", "41 00 fe 10 01 00 1a", "atomic alignment"},
    {"42 00 41 00 41 00 fc 0a 01 00", "42 00 41 00 42 00 fc 0a 01 00", "needs i32 but found i64"},
    {"41 00 41 00 41 00 fc 08 00 00", "fc 09 01", "unknown data segment 1"},
    {"d0 6f 42 01 fc 0f 01 50 1a", "42 00 41 00 41 00 fc 0c 00 01", "needs externref"},
    {"41 00 fd 11 fd 1b 03 1a", "41 00 fd 11 fd 1b 04 1a", "invalid lane index 4"},
    {"00 fd 0d 16*[1f] 1a", "00 fd 0d 15*[00] 20 1a", "invalid lane index 32"},
    {"4*[42 00] fc 13 7c 1a", "3*[42 00] fc 13 7c 1a", "i64.add128 needs i64 but found nothing"},
    {"02 7f 1f 40 01 00 00 00 41 00 08 00 0b 00 0b 1a", "1f 40 01 00 00 00 0b", "passes 1 values"},
    {"02 69 1f 40 01 03 00 0b 00 0b 0a", "1f 40 01 03 00 0b", "takes no exnref"},
    {"06 40 07 00 1a 19 09 00 0b", "06 40 09 00 0b", "invalid rethrow label"},
    {"06 40 18 00", "06 40 19 18 00", "but found delegate"},
    {"fb 01 02 fb 03 02 00 1a", "fb 01 02 fb 02 02 00 1a", "an unpacked field"},
    {"fb 01 02 41 00 fb 05 02 00", "00 fb 05 02 01", "immutable field"},
    {"41 00 41 01 fb 08 03 02 fb 0f 1a", "41 00 fb 08 03 02 1a", "found nothing"},
    {"41 00 41 00 fb 09 03 00 1a", "41 00 41 00 fb 0a 03 00 1a", "needs i32 but found (ref func)"},
    {"02 64 02 d0 6e fb 18 01 00 6e 02 00 0b 1a", "02 64 02 d0 6e fb 18 03 00 6e 02 00 0b 1a",
     "needs (ref 2) but found (ref null 2)"},
    {"d0 6f fb 1a fb 14 6c 1a", "d0 6f fb 14 6c 1a", "needs anyref but found externref"},
    {"fe 03 00", "fd #154", "illegal opcode fd 9a"},
    {"01", "02 40", "END opcode expected"},
    {"02 40 0b", "0b 01", "left over"},
};

static void accepts_and_refuses(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        accepted(with_body(cases[i].valid));
        refused(with_body(cases[i].invalid), cases[i].words);
    }
}

static void restricts_constants(void **state) {
    (void)state;
    accepted("06{02 7f 00 41 01 0b  7f 00 23 00 41 02 6c 0b}");
    refused("06{02 7f 01 41 01 0b  7f 00 23 00 0b}", "global 0 is mutable");
    refused("06{01 7f 00 23 00 0b}", "unknown global 0");
    refused("06{01 7f 00 41 01 41 02 6d 0b}", "but found i32.div_s");
}

static void notes_features_of_code(void **state) {
    (void)state;
    assert_false(wasm_features_have(accepted(with_body("01"))->features, WASM_FEATURE_TAIL_CALLS));
    assert_true(
        wasm_features_have(accepted(with_body("12 01"))->features, WASM_FEATURE_TAIL_CALLS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_and_refuses),
        cmocka_unit_test(restricts_constants),
        cmocka_unit_test(notes_features_of_code),
    };
    return cmocka_run_group_tests(tests, NULL, builder_teardown);
}
