/* Custom sections. Their contents never make a module invalid: reading one stops at its first
 * fault, and keeps what came before. */
#include "wasm/reader.h"

enum { MODULE_NAME = 0, FUNCTION_NAMES = 1, GLOBAL_NAMES = 7 };

void read_custom_section(reader *r, wasm_cursor *cursor) {
    if (r->module->custom_section_count == WASM_MAX_CUSTOM_SECTIONS)
        cursor_fail(cursor, "too many custom sections: the limit is %d", WASM_MAX_CUSTOM_SECTIONS);
    wasm_custom_section *section = APPEND(r->module, custom_sections, custom_section_count);
    section->name = cursor_name(cursor);
    section->contents = cursor_take(cursor, cursor_left(cursor));
}

static void read_name_map(wasm_module *module, wasm_cursor *cursor, ingot_kind kind) {
    uint32_t count = cursor_count(cursor, 0, UINT32_MAX, "names");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index;
        cursor_index(cursor, wasm_count_of_kind(module, kind), wasm_kind_names[kind], &index);
        wasm_name name = cursor_name(cursor);
        if (!cursor_ok(cursor))
            return;
        if (kind == INGOT_KIND_FUNCTION)
            module->functions[index].name = name;
        else
            module->globals[index].name = name;
    }
}

static void read_names(wasm_module *module, wasm_cursor *cursor) {
    while (cursor_left(cursor) && cursor_ok(cursor)) {
        uint8_t id = cursor_byte(cursor);
        wasm_cursor part = cursor_enter(cursor);
        if (id == MODULE_NAME)
            module->name = cursor_name(&part);
        else if (id == FUNCTION_NAMES)
            read_name_map(module, &part, INGOT_KIND_FUNCTION);
        else if (id == GLOBAL_NAMES)
            read_name_map(module, &part, INGOT_KIND_GLOBAL);
    }
}

static void read_function_hints(wasm_module *module, wasm_cursor *cursor, wasm_function *function) {
    uint32_t count = cursor_count(cursor, 0, UINT32_MAX, "branch hints");
    wasm_branch_hint *hints = ARENA_NEW(&module->storage, wasm_branch_hint, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)function->entry_offset + cursor_u32(cursor);
        uint32_t size = cursor_u32(cursor);
        uint8_t likely = cursor_byte(cursor);
        if (size != 1 || likely > 1 || offset >= function->body.end ||
            (i && offset <= hints[i - 1].offset))
            cursor_fail(cursor, "malformed branch hint");
        if (!cursor_ok(cursor))
            return;
        hints[i] = (wasm_branch_hint){(uint32_t)offset, likely};
    }
    function->hints = hints;
    function->hint_count = count;
    module->features |= WASM_FEATURE_BIT(BRANCH_HINTS);
}

static void read_branch_hints(wasm_module *module, wasm_cursor *cursor) {
    uint32_t count = cursor_count(cursor, 0, UINT32_MAX, "functions");
    uint32_t index;
    while (count-- && cursor_index(cursor, module->function_count, "function", &index))
        read_function_hints(module, cursor, &module->functions[index]);
}

static void read_if_present(wasm_module *module, const char *name,
                            void (*read)(wasm_module *, wasm_cursor *)) {
    const wasm_custom_section *section = wasm_find_custom_section(module, name);
    if (!section)
        return;
    wasm_fault ignored = {0};
    wasm_cursor cursor = wasm_cursor_at(module, section->contents);
    cursor.fault = &ignored;
    read(module, &cursor);
}

void read_metadata(wasm_module *module) {
    read_if_present(module, "name", read_names);
    read_if_present(module, "metadata.code.branch_hint", read_branch_hints);
}
