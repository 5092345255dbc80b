#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_append(text *out, const void *bytes, size_t size) {
    VECTOR_RESERVE(*out, out->count + size + 1);
    if (size)
        memcpy(out->items + out->count, bytes, size);
    out->count += size;
    out->items[out->count] = '\0';
}

void text_printf(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted;
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory_handler();
    text_append(out, formatted, (size_t)length);
    free(formatted);
}

/* The Unicode standard, table 3-7. */
size_t utf8_sequence_length(const unsigned char *bytes, size_t size) {
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || size < length)
        return 0;
    unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static bool is_control(const unsigned char *sequence) {
    return sequence[0] < 0x20 || sequence[0] == 0x7F || (sequence[0] == 0xC2 && sequence[1] < 0xA0);
}

void text_append_printable(text *out, const void *bytes, size_t size) {
    const unsigned char *source = bytes;
    for (size_t at = 0; at < size;) {
        size_t length = utf8_sequence_length(source + at, size - at);
        if (length && !is_control(source + at) && source[at] != '\\') {
            text_append(out, source + at, length);
            at += length;
        } else {
            text_printf(out, "\\x%02x", source[at++]);
        }
    }
}

const char *text_string(const text *source) {
    return source->items ? source->items : "";
}

void text_free(text *source) {
    VECTOR_FREE(*source);
    *source = (text){0};
}
