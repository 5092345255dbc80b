/* Builds the descriptor of ingot/abi/descriptor.h, and the other constant data of a module. */
#include "lower/blob.h"
#include "lower/boundary.h"
#include "lower/lower.h"
#include "lower/trail.h"

#include <ingot/version.h>
#include <llvm-c/blake3.h>
#include <string.h>

typedef struct writer {
    blob blob;
    const plan *plan;
    const wasm_module *module;
    const layout *layout;
} writer;

/* Adds a list, and records it in the descriptor, which is at position 0. */
#define ADD_LIST(w, record, items, count_field, count)                                     \
    add_list(w, (w)->layout->descriptor.items, (w)->layout->descriptor.count_field, count, \
             (w)->layout->record.record_size)
#define SET(w, record, at, member, value) \
    blob_set(&(w)->blob, at, (w)->layout->record.member, value)
#define LINK(w, record, at, member, position) \
    blob_link(&(w)->blob, at, (w)->layout->record.member, position)
#define REFER(w, record, at, member, referent) \
    blob_refer(&(w)->blob, at, (w)->layout->record.member, referent)

static const field word32 = {0, sizeof(uint32_t)};

static uint64_t add_list(writer *w, field items, field count_field, uint64_t count, uint32_t size) {
    uint64_t start = blob_reserve(&w->blob, count * size, size % 8 ? 4 : 8);
    blob_link(&w->blob, 0, items, start);
    blob_set(&w->blob, 0, count_field, count);
    return start;
}

static uint64_t add_words(writer *w, uint64_t count) {
    return blob_reserve(&w->blob, count * word32.size, word32.size);
}

static void set_word(writer *w, uint64_t words, uint64_t index, uint32_t value) {
    blob_set(&w->blob, words + index * word32.size, word32, value);
}

static uint64_t add_name(writer *w, wasm_name name) {
    uint64_t start = blob_append(&w->blob, name.bytes, name.size);
    blob_reserve(&w->blob, 1, 1);
    return start;
}

static void describe_shape(writer *w, uint32_t index) {
    const wasm_type *type = &w->module->types[index];
    const type_plan *planned = &w->plan->types[index];
    uint64_t at = blob_reserve(&w->blob, w->layout->shape.record_size, word32.size);
    uint32_t traced = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        traced += is_traced(type->members[i]);
        if (is_traced(type->members[i]) && type->form == INGOT_STRUCT)
            set_word(w, add_words(w, 1), 0, planned->field_offsets[i]);
    }
    SET(w, shape, at, size, planned->size);
    SET(w, shape, at, traced_count, traced);
}

static void describe_type(writer *w, uint64_t at, uint32_t index) {
    const plan *p = w->plan;
    const wasm_type *type = &w->module->types[index];
    uint64_t members = add_words(w, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        set_word(w, members, i, described_type(p, type->members[i]));
    if (type->form != INGOT_FUNC)
        describe_shape(w, index);
    LINK(w, type_info, at, descriptor, 0);
    LINK(w, type_info, at, members, members);
    if (p->types[index].invoked)
        REFER(w, type_info, at, invoke, invoke_function(w->blob.unit, index));
    SET(w, type_info, at, supertype,
        type->supertype == WASM_NO_INDEX ? INGOT_NO_INDEX : p->types[type->supertype].position);
    SET(w, type_info, at, group_start, p->types[type->group_start].order);
    SET(w, type_info, at, group_size, type->group_size);
    SET(w, type_info, at, member_count, type->member_count);
    SET(w, type_info, at, result_count,
        type->form == INGOT_FUNC ? type->member_count - type->param_count : 0);
    SET(w, type_info, at, form, type->form);
    SET(w, type_info, at, final, type->final);
    SET(w, type_info, at, has_refs, wasm_has_references(type));
}

static void describe_types(writer *w) {
    const plan *p = w->plan;
    uint64_t at = ADD_LIST(w, type_info, types, type_count, p->distinct_types.count);
    uint64_t order = add_words(w, p->distinct_types.count);
    LINK(w, descriptor, 0, type_order, order);
    VECTOR_EACH (index, p->distinct_types) {
        set_word(w, order, p->types[*index].order, p->types[*index].position);
        describe_type(w, at, *index);
        at += w->layout->type_info.record_size;
    }
}

static uint32_t listed_index(const plan *p, ingot_kind kind, uint32_t index) {
    return kind == INGOT_KIND_FUNCTION ? p->functions[index].slot
           : kind == INGOT_KIND_GLOBAL ? p->globals[index].slot
                                       : index;
}

static void describe_interface(writer *w) {
    const wasm_module *module = w->module;
    uint64_t imports = ADD_LIST(w, import_info, imports, import_count, module->import_count);
    uint64_t exports = ADD_LIST(w, export_info, exports, export_count, module->export_count);
    uint64_t module_name = 0;
    for (uint32_t i = 0; i < module->import_count; i++) {
        const wasm_import *import = &module->imports[i];
        uint64_t at = imports + (uint64_t)i * w->layout->import_info.record_size;
        if (i == 0 || import->module.size != import[-1].module.size ||
            memcmp(import->module.bytes, import[-1].module.bytes, import->module.size) != 0)
            module_name = add_name(w, import->module);
        LINK(w, import_info, at, module, module_name);
        SET(w, import_info, at, module_size, import->module.size);
        LINK(w, import_info, at, name, add_name(w, import->name));
        SET(w, import_info, at, name_size, import->name.size);
        SET(w, import_info, at, kind, import->kind);
        SET(w, import_info, at, index, listed_index(w->plan, import->kind, import->index));
    }
    for (uint32_t i = 0; i < module->export_count; i++) {
        const wasm_export *export = &module->exports[i];
        uint64_t at = exports + (uint64_t)i * w->layout->export_info.record_size;
        LINK(w, export_info, at, name, add_name(w, export->name));
        SET(w, export_info, at, name_size, export->name.size);
        SET(w, export_info, at, kind, export->kind);
        SET(w, export_info, at, index, listed_index(w->plan, export->kind, export->index));
    }
}

static void describe_functions(writer *w) {
    const plan *p = w->plan;
    uint64_t at = ADD_LIST(w, function_info, functions, function_count, p->slots.count);
    VECTOR_EACH (index, p->slots) {
        if (p->functions[*index].addressed)
            REFER(w, function_info, at, code, guest_function(w->blob.unit, *index));
        SET(w, function_info, at, type, p->types[w->module->functions[*index].type].position);
        SET(w, function_info, at, binding_state, p->functions[*index].binding_state);
        at += w->layout->function_info.record_size;
    }
}

static uint32_t limit_flags(const wasm_limits *limits, bool indirect) {
    return (indirect ? INGOT_INDIRECT : 0U) | (limits->has_maximum ? INGOT_HAS_MAXIMUM : 0U) |
           (limits->address == INGOT_I64 ? INGOT_ADDRESS_64 : 0U);
}

static uint64_t describe_tables(writer *w) {
    uint64_t start = ADD_LIST(w, table_info, tables, table_count, w->module->table_count);
    for (uint32_t i = 0; i < w->module->table_count; i++) {
        const wasm_table *table = &w->module->tables[i];
        const table_plan *planned = &w->plan->tables[i];
        uint64_t at = start + (uint64_t)i * w->layout->table_info.record_size;
        SET(w, table_info, at, minimum, table->limits.minimum);
        SET(w, table_info, at, maximum, table->limits.maximum);
        SET(w, table_info, at, state, planned->state);
        SET(w, table_info, at, flags,
            limit_flags(&table->limits, table->import) | (planned->constant ? INGOT_CONSTANT : 0U));
        SET(w, table_info, at, type, described_type(w->plan, table->element));
    }
    return start;
}

static uint64_t describe_memories(writer *w) {
    uint64_t start = ADD_LIST(w, memory_info, memories, memory_count, w->module->memory_count);
    for (uint32_t i = 0; i < w->module->memory_count; i++) {
        const wasm_memory *memory = &w->module->memories[i];
        const memory_plan *planned = &w->plan->memories[i];
        uint64_t at = start + (uint64_t)i * w->layout->memory_info.record_size;
        SET(w, memory_info, at, minimum, memory->limits.minimum);
        SET(w, memory_info, at, maximum, planned->maximum_pages);
        SET(w, memory_info, at, state, planned->state);
        SET(w, memory_info, at, flags,
            limit_flags(&memory->limits, planned->indirect) | (memory->shared ? INGOT_SHARED : 0U) |
                (planned->guarded ? INGOT_GUARDED : 0U) |
                (w->plan->options->max_memory && !memory->import ? INGOT_HAS_MAXIMUM : 0U));
        SET(w, memory_info, at, page_size_log2, memory->page_shift);
    }
    return start;
}

static void describe_globals(writer *w) {
    const plan *p = w->plan;
    uint32_t count = 0;
    for (uint32_t i = 0; i < w->module->global_count; i++)
        count += p->globals[i].slot != INGOT_NO_INDEX;
    uint64_t at = ADD_LIST(w, global_info, globals, global_count, count);
    for (uint32_t i = 0; i < w->module->global_count; i++) {
        const wasm_global *global = &w->module->globals[i];
        if (p->globals[i].slot == INGOT_NO_INDEX)
            continue;
        SET(w, global_info, at, state, p->globals[i].state);
        SET(w, global_info, at, flags, global->import ? INGOT_INDIRECT : 0);
        SET(w, global_info, at, type,
            described_type(p, global->type) | (global->is_mutable ? INGOT_MUTABLE : 0U));
        at += w->layout->global_info.record_size;
    }
}

static void describe_tags(writer *w) {
    uint64_t at = ADD_LIST(w, tag_info, tags, tag_count, w->module->tag_count);
    for (uint32_t i = 0; i < w->module->tag_count; i++, at += w->layout->tag_info.record_size) {
        SET(w, tag_info, at, state, w->plan->tag_states[i]);
        SET(w, tag_info, at, flags, w->module->tags[i].import ? INGOT_INDIRECT : 0);
        SET(w, tag_info, at, type, w->plan->types[w->module->tags[i].type].position);
    }
}

/* A segment that is not needed is listed as empty, which is how the guest sees a dropped one. */
static void describe_elements(writer *w) {
    const plan *p = w->plan;
    uint64_t at = ADD_LIST(w, element_info, elements, element_count, w->module->element_count);
    for (uint32_t i = 0; i < w->module->element_count;
         i++, at += w->layout->element_info.record_size) {
        const wasm_element *segment = &w->module->elements[i];
        if (!p->elements[i].needed)
            continue;
        SET(w, element_info, at, count, segment->item_count);
        SET(w, element_info, at, state, p->elements[i].state);
        if (p->elements[i].state)
            continue;
        uint64_t items = add_words(w, segment->item_count);
        LINK(w, element_info, at, functions, items);
        for (uint32_t j = 0; j < segment->item_count; j++) {
            uint32_t function = segment->items[j].function;
            set_word(w, items, j,
                     function == WASM_NO_INDEX ? INGOT_NO_INDEX : p->functions[function].slot);
        }
    }
}

static void describe_data(writer *w) {
    uint64_t at = ADD_LIST(w, data_info, data, data_count, w->module->data_count);
    for (uint32_t i = 0; i < w->module->data_count; i++, at += w->layout->data_info.record_size) {
        const wasm_data *segment = &w->module->data[i];
        const uint8_t *bytes = w->module->bytes + segment->contents.start;
        uint32_t size = wasm_range_size(segment->contents), address;
        SET(w, data_info, at, size, size);
        bool applied = is_applied_data(w->plan, segment, &address);
        if (applied) {
            SET(w, data_info, at, memory, segment->memory);
            SET(w, data_info, at, address, address);
        }
        /* A segment needs a symbol only if code or a later version refers to it. */
        if (w->plan->options->version > 0) {
            REFER(w, data_info, at, bytes, module_constant(w->blob.unit, "data", i));
        } else if (applied && !w->plan->target->better) {
            LINK(w, data_info, at, bytes, blob_append(&w->blob, bytes, size));
        } else {
            blob own = {.unit = w->blob.unit};
            blob_append(&own, bytes, size);
            REFER(w, data_info, at, bytes, blob_define(&own, "data", i, 2));
        }
    }
}

static bool is_kept(const compile_options *options, const wasm_custom_section *section) {
    for (size_t i = 0; i < options->kept_section_count; i++)
        if (wasm_name_is(section->name, options->kept_sections[i]))
            return true;
    return false;
}

static void describe_sections(writer *w) {
    const wasm_module *module = w->module;
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->custom_section_count; i++)
        count += is_kept(w->plan->options, &module->custom_sections[i]);
    uint64_t at = ADD_LIST(w, section_info, sections, section_count, count);
    for (uint32_t i = 0; i < module->custom_section_count; i++) {
        const wasm_custom_section *section = &module->custom_sections[i];
        if (!is_kept(w->plan->options, section))
            continue;
        uint32_t size = wasm_range_size(section->contents);
        LINK(w, section_info, at, name, add_name(w, section->name));
        SET(w, section_info, at, name_size, section->name.size);
        blob_reserve(&w->blob, 0, sizeof(uint64_t));
        LINK(w, section_info, at, bytes,
             blob_append(&w->blob, module->bytes + section->contents.start, size));
        SET(w, section_info, at, size, size);
        at += w->layout->section_info.record_size;
    }
}

static void describe_counters(writer *w) {
    const wasm_module *module = w->module;
    uint32_t first = module->imported[INGOT_KIND_FUNCTION];
    uint64_t at = ADD_LIST(w, counted_info, counted, counted_count, module->function_count - first);
    SET(w, descriptor, 0, counters_state, w->plan->counters_state);
    for (uint32_t i = first; i < module->function_count;
         i++, at += w->layout->counted_info.record_size) {
        SET(w, counted_info, at, identity, w->plan->counted[i].identity);
        SET(w, counted_info, at, shape, w->plan->counted[i].shape);
        SET(w, counted_info, at, counter_count, w->plan->counted[i].counter_count);
    }
}

static void describe_frame_tables(writer *w) {
    unit *u = w->blob.unit;
    uint32_t count = (uint32_t)lower_unit_count(w->plan);
    uint64_t at = add_words(w, count + 1);
    LINK(w, descriptor, 0, frame_tables, at);
    for (uint32_t i = 0; i < count; i++, at += word32.size) {
        text name = frame_table_symbol(w->plan, i);
        LLVMValueRef table = LLVMAddGlobal(u->module, LLVMArrayType2(u->i8, 0), name.items);
        text_free(&name);
        make_hidden(table);
        blob_refer(&w->blob, at, word32, table);
    }
}

/* Lets the runtime share the pages that the first run of active segments fills. */
static void hash_initial_data(writer *w) {
    const wasm_module *module = w->module;
    uint32_t i = 0, address;
    while (i < module->data_count && module->data[i].mode != WASM_ACTIVE)
        i++;
    if (!w->plan->context_offset || i == module->data_count ||
        !is_applied_data(w->plan, &module->data[i], &address))
        return;
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init(&hasher);
    for (; i < module->data_count && is_applied_data(w->plan, &module->data[i], &address); i++) {
        const wasm_data *segment = &module->data[i];
        uint32_t extent[] = {address, wasm_range_size(segment->contents)};
        if (segment->memory != 0)
            return;
        llvm_blake3_hasher_update(&hasher, extent, sizeof extent);
        llvm_blake3_hasher_update(&hasher, module->bytes + segment->contents.start, extent[1]);
    }
    uint64_t hash[2];
    llvm_blake3_hasher_finalize(&hasher, (uint8_t *)hash, sizeof hash);
    SET(w, descriptor, 0, data_hash_low, hash[0]);
    SET(w, descriptor, 0, data_hash_high, hash[1]);
}

static uint32_t main_memory(const wasm_module *module) {
    const wasm_export *named = wasm_find_export(module, "memory");
    if (named && named->kind == INGOT_KIND_MEMORY)
        return named->index;
    return module->memory_count ? 0 : INGOT_NO_INDEX;
}

static void describe_module(writer *w) {
    const plan *p = w->plan;
    const char *name = p->options->name;
    SET(w, descriptor, 0, magic, INGOT_DESCRIPTOR_MAGIC);
    SET(w, descriptor, 0, fingerprint, INGOT_FINGERPRINT);
    SET(w, descriptor, 0, cpu_features, p->target->cpu_features);
    SET(w, descriptor, 0, flags, p->flags);
    SET(w, descriptor, 0, float_abi, p->target->float_abi);
    SET(w, descriptor, 0, instance_size, p->instance_size);
    SET(w, descriptor, 0, context_offset, p->context_offset);
    SET(w, descriptor, 0, stack_reserve, p->stack_reserve);
    SET(w, descriptor, 0, main_memory, main_memory(w->module));
    SET(w, descriptor, 0, roots_state, p->roots_state);
    SET(w, descriptor, 0, root_count, p->root_count);
    SET(w, descriptor, 0, functions_state, p->functions_state);
    SET(w, descriptor, 0, dropped_state, p->dropped_state);
    SET(w, descriptor, 0, reset_state, p->reset_state);
    LINK(w, descriptor, 0, name, add_name(w, (wasm_name){name, (uint32_t)strlen(name)}));
    if (p->target->better)
        REFER(w, descriptor, 0, better,
              module_constant(w->blob.unit, "descriptor", p->options->version + 1));
    if (p->flags & INGOT_USES_GUARD_PAGES) {
        REFER(w, descriptor, 0, code_start, guest_code_bound(w->blob.unit, false));
        REFER(w, descriptor, 0, code_end, guest_code_bound(w->blob.unit, true));
    }
}

static void define_constant_table(unit *u, uint32_t index) {
    const plan *p = u->plan;
    const table_plan *table = &p->tables[index];
    blob entries = {.unit = u};
    for (uint32_t i = 0; i < table->extent; i++) {
        uint64_t at = blob_reserve(&entries, ENTRY_SIZE, 1);
        uint32_t function = table->contents[i];
        if (function == WASM_NO_INDEX)
            continue;
        VECTOR_PUSH(entries.fixups, (fixup){at + ENTRY_CODE, 0, guest_function(u, function)});
        blob_set(&entries, at + ENTRY_TYPE, word32,
                 p->types[p->module->functions[function].type].position + 1);
    }
    blob_define(&entries, "table", index, ENTRY_SIZE);
}

/* A program may hold a copy of a shared library's public data, and a descriptor cannot be copied.
 * So in an object the public symbol is a handle. */
static void publish(unit *u, LLVMValueRef descriptor) {
    text name = {0};
    text_printf(&name, "%s_module", u->plan->options->name);
    if (u->plan->options->image) {
        LLVMAddAlias2(u->module, u->i8, 0, descriptor, name.items);
    } else {
        LLVMValueRef fields[] = {descriptor, LLVMConstNull(u->pointer)};
        LLVMValueRef contents =
            LLVMConstStructInContext(u->context, fields, COUNT_OF(fields), false);
        LLVMValueRef handle = LLVMAddGlobal(u->module, LLVMTypeOf(contents), name.items);
        LLVMSetInitializer(handle, contents);
        LLVMSetGlobalConstant(handle, true);
    }
    text_free(&name);
}

void define_descriptor(unit *u) {
    const plan *p = u->plan;
    writer w = {{.unit = u}, p, p->module, &p->layout};
    blob_reserve(&w.blob, p->layout.descriptor.record_size, 1);
    describe_types(&w);
    uint64_t memories = describe_memories(&w), tables = describe_tables(&w);
    describe_functions(&w);
    describe_globals(&w);
    describe_tags(&w);
    describe_elements(&w);
    if (p->options->count)
        describe_counters(&w);
    /* The API reads them from the first version. */
    if (p->options->kept_section_count && p->options->version == 0)
        describe_sections(&w);
    if (p->flags & INGOT_TRACEABLE)
        describe_frame_tables(&w);
    describe_interface(&w);
    describe_module(&w);
    describe_data(&w);
    hash_initial_data(&w);
    REFER(&w, descriptor, 0, initialize, define_initializer(u, memories, tables));
    for (uint32_t i = 0; i < p->module->table_count; i++)
        if (p->tables[i].constant)
            define_constant_table(u, i);
    LLVMValueRef descriptor =
        blob_define(&w.blob, "descriptor", p->options->version, sizeof(uint64_t));
    if (p->options->version == 0)
        publish(u, descriptor);
}
