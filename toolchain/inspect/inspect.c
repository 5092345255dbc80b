/* Makes the report from what a file's reader found. */
#include "inspect/inspect.h"

#include "inspect/stack.h"
#include "inspect/subject.h"

#include <inttypes.h>
#include <string.h>

/* Names in a module are valid UTF-8, but those in a native file need not be. */
static json_t *json_name(wasm_name name) {
    json_t *exact = json_stringn(name.size ? name.bytes : "", name.size);
    if (exact)
        return exact;
    text printable = {0};
    text_append_printable(&printable, name.bytes, name.size);
    json_t *escaped = json_string(text_string(&printable));
    text_free(&printable);
    return escaped;
}

static json_t *json_taking(text *source) {
    json_t *string = json_string(text_string(source));
    text_free(source);
    return string;
}

static json_t *json_size(uint64_t size) {
    return size > INT64_MAX ? json_real((double)size) : json_integer((json_int_t)size);
}

static void describe_limits(text *out, wasm_limits limits) {
    text_printf(out, "%s%" PRIu64, limits.address == INGOT_I64 ? "i64 " : "", limits.minimum);
    if (limits.has_maximum)
        text_printf(out, " %" PRIu64, limits.maximum);
}

/* In the words of the text format, but for signatures. */
static json_t *entity_type(const wasm_module *module, ingot_kind kind, uint32_t index) {
    text out = {0};
    switch (kind) {
    case INGOT_KIND_FUNCTION:
        wasm_describe_signature(&out, wasm_function_signature(module, index));
        break;
    case INGOT_KIND_TABLE:
        describe_limits(&out, module->tables[index].limits);
        text_printf(&out, " ");
        wasm_describe_type(&out, module->tables[index].element);
        break;
    case INGOT_KIND_MEMORY:
        describe_limits(&out, module->memories[index].limits);
        text_printf(&out, "%s%s", module->memories[index].shared ? " shared" : "",
                    module->memories[index].page_shift ? "" : " (pagesize 1)");
        break;
    case INGOT_KIND_GLOBAL:
        wasm_describe_type(&out, module->globals[index].type |
                                     (module->globals[index].is_mutable ? INGOT_MUTABLE : 0));
        break;
    default:
        wasm_describe_signature(&out, wasm_type_signature(module, module->tags[index].type));
        break;
    }
    return json_taking(&out);
}

static json_t *defined_type(const wasm_module *module, uint32_t index) {
    const wasm_type *type = &module->types[index];
    text out = {0};
    if (type->form == INGOT_FUNC) {
        wasm_describe_signature(&out, wasm_type_signature(module, index));
    } else {
        text_printf(&out, "%s", type->form == INGOT_STRUCT ? "struct" : "array");
        for (uint32_t i = 0; i < type->member_count; i++) {
            text_printf(&out, " ");
            wasm_describe_type(&out, type->members[i]);
        }
    }
    if (type->supertype != WASM_NO_INDEX)
        text_printf(&out, ", a subtype of %" PRIu32, type->supertype);
    return json_taking(&out);
}

static json_t *new_list(json_t *report, const char *key) {
    json_object_set_new(report, key, json_array());
    return json_object_get(report, key);
}

static void add_interface(json_t *report, const wasm_module *module) {
    json_t *list = new_list(report, "imports");
    for (const wasm_import *it = module->imports; json_array_size(list) < module->import_count;
         it++)
        json_array_append_new(list,
                              json_pack("{so so ss so}", "module", json_name(it->module), "name",
                                        json_name(it->name), "kind", wasm_kind_names[it->kind],
                                        "type", entity_type(module, it->kind, it->index)));
    list = new_list(report, "exports");
    for (const wasm_export *it = module->exports; json_array_size(list) < module->export_count;
         it++)
        json_array_append_new(list, json_pack("{so ss so}", "name", json_name(it->name), "kind",
                                              wasm_kind_names[it->kind], "type",
                                              entity_type(module, it->kind, it->index)));
    list = new_list(report, "types");
    for (uint32_t i = 0; i < module->type_count; i++)
        json_array_append_new(list, defined_type(module, i));
}

static void add_features(json_t *report, const wasm_module *module) {
    json_t *list = new_list(report, "features");
    for (int i = WASM_FEATURE_MVP + 1; i < WASM_FEATURE_COUNT; i++)
        if (wasm_features_have(module->features, (wasm_feature)i))
            json_array_append_new(list, json_string(wasm_feature_names[i]));
}

static void add_sections(json_t *report, const wasm_module *module) {
    json_t *list = new_list(report, "custom_sections");
    for (uint32_t i = 0; i < module->custom_section_count; i++) {
        const wasm_custom_section *section = &module->custom_sections[i];
        json_array_append_new(list, json_pack("{so so}", "name", json_name(section->name), "size",
                                              json_size(wasm_range_size(section->contents))));
    }
}

static void add_versions(json_t *report, const subject *found) {
    json_t *versions =
        json_pack("{so sb}", "fingerprint", json_sprintf("%08x", found->descriptor.fingerprint),
                  "fits_this_runtime", found->understood);
    if (found->image_version)
        json_object_set_new(versions, "image_format", json_integer(found->image_version));
    json_object_set_new(report, "versions", versions);
}

static void add_target(json_t *report, const subject *found) {
    const ingot_descriptor *descriptor = &found->descriptor;
    wasm_name name = {found->machine_name, (uint32_t)strlen(found->machine_name)};
    json_t *facts = json_pack("{so}", "machine", json_name(name));
    json_object_set_new(report, "target", facts);
    if (!found->understood)
        return;
    json_t *features = new_list(facts, "cpu_features");
    const char *const *names = target_families[found->machine->family].checked;
    for (unsigned bit = 0; names[bit]; bit++)
        if (descriptor->cpu_features >> bit & 1)
            json_array_append_new(features, json_string(names[bit]));
    json_object_update_new(
        facts,
        json_pack("{ss ss ss sb sb}", "float_abi", float_abi_name(descriptor->float_abi), "bounds",
                  descriptor->flags & INGOT_USES_GUARD_PAGES ? "guard" : "check", "imports",
                  descriptor->flags & INGOT_BINDS_AT_RUN_TIME ? "runtime" : "link", "interruptible",
                  descriptor->flags & INGOT_INTERRUPTIBLE, "fuel",
                  descriptor->flags & INGOT_METERS_FUEL));
}

static uint64_t add_scaled(uint64_t total, uint64_t count, uint64_t unit) {
    uint64_t sum;
    if (__builtin_mul_overflow(count, unit, &sum) || __builtin_add_overflow(sum, total, &sum))
        return UINT64_MAX;
    return sum;
}

/* What an instance takes at its start. What it imports belongs to others. */
static void add_ram(json_t *report, const subject *found) {
    const wasm_module *module = &found->module;
    uint64_t memory = 0;
    for (uint32_t i = 0; i < module->memory_count; i++)
        if (!module->memories[i].import)
            memory = add_scaled(memory, module->memories[i].limits.minimum,
                                (uint64_t)1 << module->memories[i].page_shift);
    json_t *ram = json_pack("{so so}", "memory", json_size(memory), "table_elements",
                            json_size(found->table_elements));
    if (found->machine) {
        uint64_t total = add_scaled(memory, found->table_elements,
                                    target_families[found->machine->family].pointer_size);
        total = add_scaled(total, found->descriptor.instance_size, 1);
        json_object_set_new(ram, "state", json_size(found->descriptor.instance_size));
        json_object_set_new(ram, "total", json_size(total));
    }
    json_object_set_new(report, "ram", ram);
}

static json_t *json_bound(wasm_name export, const stack_bound *bound) {
    json_t *entry = json_pack("{so}", "name", json_name(export));
    json_object_update_new(
        entry, bound->verdict == STACK_BOUNDED
                   ? json_pack("{so so sb}", "bytes", json_size(bound->bytes), "compiled",
                               json_size(bound->compiled), "calls_imports", bound->calls_host)
                   : json_pack("{ss}", "unbounded",
                               bound->verdict == STACK_RECURSIVE ? "recursion" : "indirect call"));
    json_t *chain = new_list(entry, "chain");
    for (size_t i = 0; i < bound->chain_length; i++)
        json_array_append_new(chain, json_name(bound->chain[i]));
    if (bound->chain_is_cut)
        json_array_append_new(chain, json_string("..."));
    return entry;
}

static void add_stack(json_t *report, const subject *found) {
    const wasm_module *module = &found->module;
    json_t *stack = json_pack("{so}", "reserve", json_size(found->descriptor.stack_reserve));
    json_object_set_new(report, "stack", stack);
    json_t *list = new_list(stack, "exports");
    stack_bound *bounds = stack_bounds(&found->notes, module->export_count);
    for (uint32_t i = 0; i < module->export_count; i++)
        if (bounds[i].known)
            json_array_append_new(list, json_bound(module->exports[i].name, &bounds[i]));
    free(bounds);
}

static int largest_first(const void *left, const void *right) {
    const code_size *a = left;
    const code_size *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    /* Symbols have no index. */
    int order = memcmp(a->name.bytes, b->name.bytes,
                       a->name.size < b->name.size ? a->name.size : b->name.size);
    return order ? order : (a->name.size > b->name.size) - (a->name.size < b->name.size);
}

static void add_code(json_t *report, subject *found) {
    json_object_set_new(report, "code_size", json_size(found->code_size));
    if (found->functions.count)
        qsort(found->functions.items, found->functions.count, sizeof(code_size), largest_first);
    json_t *list = new_list(report, "functions");
    VECTOR_EACH (function, found->functions) {
        json_t *entry = json_pack("{so}", "size", json_size(function->size));
        if (function->index != WASM_NO_INDEX)
            json_object_set_new(entry, "index", json_integer(function->index));
        if (function->name.bytes)
            json_object_set_new(entry, "name", json_name(function->name));
        json_array_append_new(list, entry);
    }
}

static bool read_wasm(subject *found, byte_span file, diagnostic *error) {
    wasm_module *module = &found->module;
    if (!wasm_read(file.bytes, file.size, module, error))
        return false;
    found->format = "wasm";
    found->code_size = wasm_range_size(module->code);
    uint32_t first = module->imported[INGOT_KIND_FUNCTION];
    for (uint32_t i = first; i < module->function_count; i++) {
        const wasm_function *function = &module->functions[i];
        VECTOR_PUSH(found->functions,
                    (code_size){function->name, i, function->body.end - function->entry_offset});
    }
    for (uint32_t i = 0; i < module->export_count; i++) {
        const wasm_export *export = &module->exports[i];
        if (export->kind == INGOT_KIND_FUNCTION && export->index >= first &&
            !found->functions.items[export->index - first].name.bytes)
            found->functions.items[export->index - first].name = export->name;
    }
    for (uint32_t i = module->imported[INGOT_KIND_TABLE]; i < module->table_count; i++)
        found->table_elements =
            add_scaled(found->table_elements, module->tables[i].limits.minimum, 1);
    return true;
}

static json_t *make_report(subject *found, size_t file_size) {
    json_t *report = json_pack("{ss so}", "format", found->format, "size", json_size(file_size));
    if (found->module.name.size)
        json_object_set_new(report, "name", json_name(found->module.name));
    if (found->machine) {
        add_versions(report, found);
        add_target(report, found);
    } else {
        add_features(report, &found->module);
    }
    if (!found->machine || found->understood) {
        add_interface(report, &found->module);
        add_sections(report, &found->module);
        add_ram(report, found);
    }
    if (found->notes.count)
        add_stack(report, found);
    add_code(report, found);
    return report;
}

static void *json_allocate(size_t size) {
    return allocate(1, size);
}

json_t *inspect(const void *bytes, size_t size, diagnostic *error) {
    json_set_alloc_funcs(json_allocate, free);
    byte_span file = {bytes, size};
    subject found = {0};
    bool read = is_image(file)    ? read_image(&found, file, error)
                : is_object(file) ? read_object(&found, file, error)
                                  : read_wasm(&found, file, error);
    json_t *report = read ? make_report(&found, size) : NULL;
    wasm_module_free(&found.module);
    VECTOR_FREE(found.functions);
    VECTOR_FREE(found.notes);
    text_free(&found.note_bytes);
    return report;
}

void inspect_add_native(json_t *report, const json_t *native) {
    static const char *const keys[][2] = {{"target", "target"},
                                          {"ram", "ram"},
                                          {"stack", "stack"},
                                          {"code_size", "native_code_size"},
                                          {"functions", "native_functions"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(report, keys[i][1], json_object_get(native, keys[i][0]));
}
