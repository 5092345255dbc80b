/* Reads a module's sections in order. Each is validated as it is read, against those before it. */
#include "wasm/reader.h"
#include "wasm/validator.h"

#include <string.h>

typedef struct section_kind {
    uint8_t id;
    const char *name;
    void (*read)(reader *r, wasm_cursor *cursor);
} section_kind;

/* In the order that a module must have them, but for the first, which can stand anywhere. */
static const section_kind section_kinds[] = {
    {0, "custom", read_custom_section},   {1, "type", read_type_section},
    {2, "import", read_import_section},   {3, "function", read_function_section},
    {4, "table", read_table_section},     {5, "memory", read_memory_section},
    {13, "tag", read_tag_section},        {6, "global", read_global_section},
    {7, "export", read_export_section},   {8, "start", read_start_section},
    {9, "element", read_element_section}, {12, "data count", read_data_count_section},
    {10, "code", read_code_section},      {11, "data", read_data_section},
};

void *reader_make_room(arena *storage, void *items, size_t count, size_t size) {
    /* The capacity is the least power of two that holds `count`. */
    if (count & (count - 1))
        return items;
    void *grown = arena_allocate(storage, count ? 2 * count : 1, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

void note_type(wasm_module *module, ingot_type type) {
    uint32_t code = ingot_type_code(type);
    if (code == INGOT_V128)
        module->features |= WASM_FEATURE_BIT(SIMD);
    if (!ingot_type_is_ref(type))
        return;
    module->features |= WASM_FEATURE_BIT(REFERENCE_TYPES);
    if (wasm_top_type(type) == INGOT_EXN)
        module->features |= WASM_FEATURE_BIT(EXCEPTIONS);
    else if (code != INGOT_FUNC && code != INGOT_EXTERN)
        module->features |= WASM_FEATURE_BIT(GC);
    else if ((type & INGOT_DEFINED) || !(type & INGOT_NULLABLE))
        module->features |= WASM_FEATURE_BIT(TYPED_REFERENCES);
}

wasm_range read_constant(reader *r, wasm_cursor *cursor, ingot_type type) {
    uint32_t start = wasm_cursor_offset(cursor);
    if (cursor_ok(cursor))
        validate_constant(r->validator, cursor, type);
    return (wasm_range){start, wasm_cursor_offset(cursor)};
}

uint32_t read_referenced_function(reader *r, wasm_cursor *cursor) {
    uint32_t index;
    if (cursor_index(cursor, r->module->function_count, "function", &index))
        r->module->functions[index].referenced = true;
    return index;
}

static const section_kind *read_section_kind(wasm_cursor *cursor) {
    for (size_t i = 0; i < COUNT_OF(section_kinds); i++)
        if (cursor_accept(cursor, section_kinds[i].id))
            return &section_kinds[i];
    cursor_fail(cursor, "malformed section id %u", cursor_peek(cursor));
    return NULL;
}

static void read_sections(reader *r, wasm_cursor *cursor) {
    const section_kind *custom = &section_kinds[0];
    const section_kind *previous = custom;
    while (cursor_left(cursor) && cursor_ok(cursor)) {
        const section_kind *kind = read_section_kind(cursor);
        if (!kind)
            return;
        if (kind != custom && kind <= previous) {
            cursor_fail(cursor,
                        "unexpected content after last section: a %s section follows the %s "
                        "section",
                        kind->name, previous->name);
            return;
        }
        wasm_cursor contents = cursor_enter(cursor);
        kind->read(r, &contents);
        cursor_finish(&contents);
        if (kind != custom)
            previous = kind;
    }
}

static void check_lengths(const reader *r, wasm_cursor *cursor) {
    const wasm_module *module = r->module;
    if (r->body_count != module->function_count - module->imported[INGOT_KIND_FUNCTION])
        cursor_fail(cursor, "function and code section have inconsistent lengths");
    if (module->has_data_count && r->declared_data_count != module->data_count)
        cursor_fail(cursor, "data count and data section have inconsistent lengths");
}

bool wasm_read_sections(const void *bytes, size_t size, wasm_module *module, diagnostic *error) {
    *module = (wasm_module){0};
    if (!check_preamble(bytes, size, error))
        return false;
    if (size > WASM_MAX_MODULE_SIZE)
        return fail(error, "the module is too large: the limit is %d bytes", WASM_MAX_MODULE_SIZE);
    *module = (wasm_module){.bytes = bytes,
                            .size = (uint32_t)size,
                            .features = WASM_FEATURE_BIT(MVP),
                            .start = WASM_NO_INDEX};

    wasm_fault fault = {0};
    wasm_cursor cursor = wasm_cursor_at(module, (wasm_range){PREAMBLE_SIZE, module->size});
    cursor.fault = &fault;
    validator constants = {.module = module};
    reader r = {.module = module, .validator = &constants, .function = WASM_NO_INDEX};
    read_sections(&r, &cursor);
    check_lengths(&r, &cursor);
    module->features |= constants.features;
    validator_free(&constants);
    if (fault.happened) {
        wasm_report(module, &fault, r.function, error);
        wasm_module_free(module);
        return false;
    }
    read_metadata(module);
    return true;
}

bool wasm_read(const void *bytes, size_t size, wasm_module *module, diagnostic *error) {
    if (wasm_read_sections(bytes, size, module, error) &&
        wasm_validate_functions(module, 0, module->function_count, &module->features, error))
        return true;
    wasm_module_free(module);
    return false;
}
