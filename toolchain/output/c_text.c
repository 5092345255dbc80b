#include "output/c_text.h"

#include <string.h>

enum { LINE_WIDTH = 100, DEEPEST_INDENT = 60, SHALLOW_INDENT = 8 };

void c_text_literal(text *out, const char *bytes, size_t size) {
    text_append(out, "\"", 1);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < ' ' || byte > '~' || strchr("\"\\*?", byte))
            text_printf(out, "\\%03o", byte);
        else
            text_append(out, &byte, 1);
    }
    text_append(out, "\"", 1);
}

static size_t column(const text *out) {
    const char *newline = memrchr(out->items, '\n', out->count);
    return newline ? (size_t)(out->items + out->count - newline - 1) : out->count;
}

c_list c_list_open(text *out, const char *bracket) {
    text_printf(out, "%s", bracket);
    size_t indent = column(out);
    return (c_list){.out = out, .indent = indent > DEEPEST_INDENT ? SHALLOW_INDENT : indent};
}

text *c_list_next(c_list *list) {
    if (list->started && column(list->out) + strlen(", ) {") + list->item.count > LINE_WIDTH)
        text_printf(list->out, ",\n%*s", (int)list->indent, "");
    else if (list->started)
        text_printf(list->out, ", ");
    text_append(list->out, list->item.items, list->item.count);
    list->started = true;
    list->item.count = 0;
    return &list->item;
}

void c_list_close(c_list *list, const char *bracket) {
    text_free(c_list_next(list));
    text_printf(list->out, "%s", bracket);
}
