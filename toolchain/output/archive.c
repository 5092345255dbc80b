/* Writes a static library: an index, then the one object. Apple's linker wants the BSD form of the
 * index, and all others that of System V. No field holds a time or an owner. */
#include "analysis/names.h"
#include "output/link.h"
#include "support/endian.h"
#include "wasm/module.h"

#include <string.h>

enum { SIGNATURE_SIZE = 8, MEMBER_HEADER_SIZE = 60, BSD_NAME_SIZE = 12 };

typedef struct symbol_list {
    text names;               /* each ends with NUL */
    VECTOR(uint32_t) offsets; /* of each in `names` */
} symbol_list;

static void add_symbol(symbol_list *symbols, const char *prefix, const char *name,
                       const char *suffix) {
    VECTOR_PUSH(symbols->offsets, (uint32_t)symbols->names.count);
    text_printf(&symbols->names, "%s%s%s%c", prefix, name, suffix, '\0');
}

static symbol_list public_symbols(const wasm_module *module, const compile_options *options) {
    const char *prefix = options->target->format == FORMAT_MACHO ? "_" : "";
    symbol_list symbols = {0};
    arena scratch = {0};
    c_names names = c_names_assign(module, options->name, &scratch);
    add_symbol(&symbols, prefix, options->name, "_module");
    for (uint32_t i = 0; i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_FUNCTION)
            add_symbol(&symbols, prefix, names.exports[i], "");
    arena_free(&scratch);
    while (symbols.names.count % 8)
        text_append(&symbols.names, "", 1);
    return symbols;
}

static void begin_member(text *out, const char *name, size_t size) {
    text_printf(out, "%-16s%-12d%-6d%-6d%-8o%-10zu`\n", name, 0, 0, 0, 0644U, size);
}

static void write_system_v_index(const symbol_list *symbols, text *out) {
    size_t count = symbols->offsets.count;
    size_t size = 4 + 4 * count + symbols->names.count;
    begin_member(out, "/", size);
    integer_append(out, count, 4, true);
    for (size_t i = 0; i < count; i++)
        integer_append(out, SIGNATURE_SIZE + MEMBER_HEADER_SIZE + size, 4, true);
    text_append(out, symbols->names.items, symbols->names.count);
}

/* A BSD name follows the header. At this length the contents are aligned to 8, as ld64 wants. */
static void begin_bsd_member(text *out, const char *name, size_t size) {
    char padded[BSD_NAME_SIZE] = {0};
    memcpy(padded, name, strlen(name) + 1);
    begin_member(out, "#1/12", sizeof padded + size);
    text_append(out, padded, sizeof padded);
}

static void write_bsd_index(const symbol_list *symbols, text *out) {
    size_t count = symbols->offsets.count;
    size_t size = 4 + 8 * count + 4 + symbols->names.count;
    begin_bsd_member(out, "__.SYMDEF", size);
    integer_append(out, 8 * count, 4, false);
    for (size_t i = 0; i < count; i++) {
        integer_append(out, symbols->offsets.items[i], 4, false);
        integer_append(out, SIGNATURE_SIZE + MEMBER_HEADER_SIZE + BSD_NAME_SIZE + size, 4, false);
    }
    integer_append(out, symbols->names.count, 4, false);
    text_append(out, symbols->names.items, symbols->names.count);
}

void write_archive(const wasm_module *module, const compile_options *options, const text *object,
                   text *out) {
    symbol_list symbols = public_symbols(module, options);
    text_printf(out, "!<arch>\n");
    if (options->target->format == FORMAT_MACHO) {
        write_bsd_index(&symbols, out);
        begin_bsd_member(out, "module.o", object->count);
    } else {
        write_system_v_index(&symbols, out);
        begin_member(out, "module.o/", object->count);
    }
    text_append(out, object->items, object->count);
    text_append(out, "\n", object->count % 2);
    text_free(&symbols.names);
    VECTOR_FREE(symbols.offsets);
}
