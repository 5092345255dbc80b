#include "builder.h"

#include <string.h>

static text bytes;
static wasm_module module;

static void append_leb(text *out, uint64_t value) {
    do {
        uint8_t byte = (uint8_t)((value & 0x7F) | (value >= 0x80 ? 0x80 : 0));
        text_append(out, &byte, 1);
        value >>= 7;
    } while (value);
}

/* Returns the position after the bracket that closes this part. */
static const char *assemble(text *out, const char *at) { // NOLINT(misc-no-recursion)
    while (*at && *at != '}' && *at != ']') {
        char *end;
        text inner = {0};
        unsigned long long number = strtoull(at + (*at == '#'), &end, 10);
        if (*at == ' ') {
            at++;
        } else if (*at == '#') {
            append_leb(out, number);
            at = end;
        } else if (*at == '\'') {
            size_t size = strcspn(at + 1, "'");
            append_leb(out, size);
            text_append(out, at + 1, size);
            at += size + 2;
        } else if (*at == '{') {
            at = assemble(&inner, at + 1);
            append_leb(out, inner.count);
            text_append(out, text_string(&inner), inner.count);
        } else if (*end == '*') {
            at = assemble(&inner, end + 2);
            while (number--)
                text_append(out, inner.items, inner.count);
        } else {
            uint8_t byte = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
            text_append(out, &byte, 1);
            at += 2;
        }
        text_free(&inner);
    }
    return at + 1;
}

int builder_teardown(void **state) {
    (void)state;
    wasm_module_free(&module);
    text_free(&bytes);
    bytes = (text){0};
    return 0;
}

static diagnostic read_source(const char *source) {
    builder_teardown(NULL);
    assemble(&bytes, "00 61 73 6d 01 00 00 00");
    assemble(&bytes, source);
    diagnostic error = {0};
    bool valid = wasm_read(bytes.items, bytes.count, &module, &error);
    assert_int_equal(valid, !error.message[0]);
    return error;
}

const wasm_module *accepted(const char *source) {
    diagnostic error = read_source(source);
    if (error.message[0])
        fail_msg("%s was refused: %s", source, error.message);
    return &module;
}

void refused(const char *source, const char *words) {
    diagnostic error = read_source(source);
    if (!strstr(error.message, words))
        fail_msg("%s should give \"%s\", not \"%s\"", source, words, error.message);
}
