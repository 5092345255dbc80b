/* Questions about a module that has been read. */
#include "wasm/module.h"

#include <inttypes.h>
#include <string.h>

void wasm_module_free(wasm_module *module) {
    arena_free(&module->storage);
    *module = (wasm_module){0};
}

const char *const wasm_kind_names[] = {"function", "table", "memory", "global", "tag"};

uint32_t wasm_count_of_kind(const wasm_module *module, ingot_kind kind) {
    const uint32_t counts[] = {module->function_count, module->table_count, module->memory_count,
                               module->global_count, module->tag_count};
    return counts[kind];
}

bool wasm_name_is(wasm_name name, const char *string) {
    return name.bytes && name.size == strlen(string) && !memcmp(name.bytes, string, name.size);
}

const wasm_export *wasm_find_export(const wasm_module *module, const char *name) {
    for (uint32_t i = 0; i < module->export_count; i++)
        if (wasm_name_is(module->exports[i].name, name))
            return &module->exports[i];
    return NULL;
}

const wasm_custom_section *wasm_find_custom_section(const wasm_module *module, const char *name) {
    for (uint32_t i = 0; i < module->custom_section_count; i++)
        if (wasm_name_is(module->custom_sections[i].name, name))
            return &module->custom_sections[i];
    return NULL;
}

void wasm_describe_name(text *out, wasm_name name) {
    enum { LONGEST = 100 };
    text_append_printable(out, name.bytes, name.size < LONGEST ? name.size : LONGEST);
    text_printf(out, "%s", name.size > LONGEST ? "..." : "");
}

void wasm_describe_function(text *out, const wasm_module *module, uint32_t index) {
    text_printf(out, "function %" PRIu32, index);
    if (module->functions[index].name.size) {
        text_printf(out, " (");
        wasm_describe_name(out, module->functions[index].name);
        text_printf(out, ")");
    }
}

ingot_type wasm_local_type(const wasm_module *module, const wasm_function *function,
                           uint32_t index) {
    const wasm_type *type = &module->types[function->type];
    if (index < type->param_count)
        return type->members[index];
    uint32_t low = 0;
    for (uint32_t high = function->local_run_count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index < function->local_runs[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return function->local_runs[low].type;
}

static int compare_hints(const void *left, const void *right) {
    uint32_t a = ((const wasm_branch_hint *)left)->offset;
    uint32_t b = ((const wasm_branch_hint *)right)->offset;
    return (a > b) - (a < b);
}

const wasm_branch_hint *wasm_find_branch_hint(const wasm_function *function, uint32_t offset) {
    if (!function->hint_count)
        return NULL;
    wasm_branch_hint key = {.offset = offset};
    return bsearch(&key, function->hints, function->hint_count, sizeof key, compare_hints);
}
