/* Runs the analyses, and lays out the instance's state. */
#include "analysis/steps.h"

#include <inttypes.h>

/* Offsets must stay positive in 32 bits, with room to spare. */
#define MAX_INSTANCE_SIZE (UINT64_C(1) << 30)

bool sole_instruction(const wasm_module *module, wasm_range expression, wasm_instruction *found) {
    wasm_cursor cursor = wasm_cursor_at(module, expression);
    wasm_instruction next;
    return wasm_decode(&cursor, found) && wasm_decode(&cursor, &next) && next.opcode == OP_END;
}

bool plan_constant(const wasm_module *module, wasm_range expression, uint64_t *value) {
    wasm_instruction first;
    if (!sole_instruction(module, expression, &first) ||
        (first.opcode != OP_I32_CONST && first.opcode != OP_I64_CONST))
        return false;
    *value = first.bits;
    return true;
}

uint32_t plan_size_of(const plan *p, ingot_type type) {
    switch (ingot_type_code(type)) {
    case INGOT_I8: return 1;
    case INGOT_I16: return 2;
    case INGOT_I32:
    case INGOT_F32: return 4;
    case INGOT_I64:
    case INGOT_F64: return 8;
    case INGOT_V128: return 16;
    default: return p->target->pointer_size;
    }
}

static uint64_t bytes_in(uint64_t pages, uint32_t page_shift) {
    return pages > UINT64_MAX >> page_shift ? UINT64_MAX : pages << page_shift;
}

static bool plan_memory(plan *p, uint32_t index, diagnostic *error) {
    const wasm_memory *memory = &p->module->memories[index];
    memory_plan *planned = &p->memories[index];
    uint64_t cap = p->options->max_memory;
    planned->maximum_pages = memory->limits.maximum;
    planned->minimum_size = bytes_in(memory->limits.minimum, memory->page_shift);
    if (cap && !memory->import) {
        if (cap < planned->minimum_size)
            return fail(error,
                        "memory %" PRIu32 " starts at %" PRIu64 " bytes, over the limit of %" PRIu64
                        "; raise --max-memory, or link the module with less initial memory",
                        index, planned->minimum_size, cap);
        if (cap >> memory->page_shift < planned->maximum_pages)
            planned->maximum_pages = cap >> memory->page_shift;
    }
    /* Growth may always fail, so a memory that starts smaller is denied its last 64 KiB. */
    uint64_t roomy_pages = ((UINT64_C(1) << 32) - MEMORY_HEADROOM) >> memory->page_shift;
    bool narrow = memory->limits.address == INGOT_I32;
    if (narrow && !memory->import && memory->limits.minimum <= roomy_pages &&
        planned->maximum_pages > roomy_pages)
        planned->maximum_pages = roomy_pages;
    planned->headroom = narrow && planned->maximum_pages <= roomy_pages;
    planned->maximum_size = bytes_in(planned->maximum_pages, memory->page_shift);
    planned->indirect = memory->import || memory->shared;
    planned->guarded =
        p->options->guard_pages && memory->limits.address == INGOT_I32 && memory->page_shift == 16;
    planned->moves =
        !planned->guarded && !memory->shared && planned->minimum_size != planned->maximum_size;
    if (planned->guarded)
        p->flags |= INGOT_USES_GUARD_PAGES;
    return true;
}

static bool is_literal(const wasm_module *module, wasm_range expression) {
    wasm_instruction first;
    return sole_instruction(module, expression, &first) && first.opcode != OP_GLOBAL_GET &&
           wasm_opcodes[first.opcode].family != WASM_FAMILY_GC;
}

static void plan_globals(plan *p) {
    const wasm_module *module = p->module;
    for (uint32_t i = 0; i < module->global_count; i++)
        p->globals[i].slot = module->globals[i].import ? 0 : INGOT_NO_INDEX;
    for (uint32_t i = 0; i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_GLOBAL)
            p->globals[module->exports[i].index].slot = 0;
    uint32_t listed = 0;
    for (uint32_t i = 0; i < module->global_count; i++) {
        const wasm_global *global = &module->globals[i];
        global_plan *planned = &p->globals[i];
        if (planned->slot != INGOT_NO_INDEX) {
            planned->slot = listed++;
            planned->assigned |= global->is_mutable;
        }
        planned->constant =
            !global->import && !planned->assigned && is_literal(module, global->initializer);
    }
}

/* The layout cannot overflow `end`, and plan_module refuses it if `end` is too large. */
static uint32_t place(uint64_t *end, uint64_t count, uint32_t size, uint32_t alignment) {
    uint64_t start = count ? align_up(*end, alignment) : *end;
    *end = start + count * size;
    return (uint32_t)start;
}

static uint32_t place_words(const plan *p, uint64_t *end, uint64_t count, uint32_t size) {
    return place(end, count, size, p->target->pointer_size);
}

static uint32_t place_entity(const plan *p, uint64_t *end, bool indirect, uint32_t size) {
    return place_words(p, end, 1, indirect ? p->target->pointer_size : size);
}

static void place_globals(plan *p, uint64_t *end, bool traced) {
    for (uint32_t i = p->module->imported[INGOT_KIND_GLOBAL]; i < p->module->global_count; i++) {
        ingot_type type = p->module->globals[i].type;
        global_plan *planned = &p->globals[i];
        if (is_traced(type) == traced && (!planned->constant || planned->slot != INGOT_NO_INDEX))
            planned->state = place(end, 1, plan_size_of(p, type), plan_size_of(p, type));
    }
}

static void place_elements(plan *p, uint64_t *end, bool traced) {
    for (uint32_t i = 0; i < p->module->element_count; i++) {
        const wasm_element *segment = &p->module->elements[i];
        if (!p->elements[i].needed || is_traced(segment->type) != traced)
            continue;
        for (uint32_t j = 0; j < segment->item_count && !p->elements[i].state; j++)
            if (!is_plain_item(p->module, &segment->items[j]))
                p->elements[i].state =
                    place_words(p, end, segment->item_count, p->target->pointer_size);
    }
}

/* What a reset of the instance keeps. */
static void place_lasting_state(plan *p, uint64_t *end) {
    const wasm_module *module = p->module;
    const layout *records = &p->layout;
    for (uint32_t i = 0; i < module->memory_count; i++)
        p->memories[i].state =
            place_entity(p, end, p->memories[i].indirect, records->memory.record_size);
    for (uint32_t i = 0; i < module->table_count; i++)
        if (!p->tables[i].constant)
            p->tables[i].state =
                place_entity(p, end, module->tables[i].import, records->table.record_size);
    for (uint32_t i = 0; i < module->imported[INGOT_KIND_GLOBAL]; i++)
        p->globals[i].state = place_entity(p, end, true, 0);
    for (uint32_t i = 0; i < module->tag_count; i++)
        p->tag_states[i] = place_entity(p, end, module->tags[i].import, records->tag.record_size);
    for (uint32_t i = 0; i < module->imported[INGOT_KIND_FUNCTION]; i++)
        if (!p->functions[i].native)
            p->functions[i].binding_state = place_words(p, end, 1, records->binding.record_size);
    p->functions_state = place_words(p, end, p->slots.count, records->function.record_size);
}

static void place_counters(plan *p, uint64_t *end) {
    *end = align_up(*end, sizeof(uint64_t));
    p->counters_state = (uint32_t)*end;
    for (uint32_t i = 0; i < p->module->function_count; i++)
        p->functions[i].counters_state =
            place(end, p->counted[i].counter_count, sizeof(uint64_t), sizeof(uint64_t));
}

static uint64_t lay_out_state(plan *p) {
    uint32_t word = p->target->pointer_size;
    uint64_t end = p->layout.instance.record_size;
    if (p->flags & INGOT_TRACEABLE)
        end += p->layout.trail.record_size;
    place_lasting_state(p, &end);
    p->reset_state = (uint32_t)end;
    place_globals(p, &end, false);

    end = align_up(end, word);
    p->roots_state = (uint32_t)end;
    place_globals(p, &end, true);
    place_elements(p, &end, true);
    p->root_count = (uint32_t)((end - p->roots_state) / word);

    place_elements(p, &end, false);
    p->bounce_state = place_words(p, &end, p->bounces, p->layout.function.record_size);
    p->transfer_state = place(&end, p->transfer_count, sizeof(ingot_value), sizeof(uint64_t));
    p->dropped_state =
        place(&end, (uint64_t)p->module->data_count + p->module->element_count, 1, 1);
    if (p->options->count)
        place_counters(p, &end);
    return end;
}

static void allocate_plans(plan *p) {
    const wasm_module *module = p->module;
    p->functions = ARENA_NEW(&p->storage, function_plan, module->function_count);
    p->types = ARENA_NEW(&p->storage, type_plan, module->type_count);
    p->memories = ARENA_NEW(&p->storage, memory_plan, module->memory_count);
    p->tables = ARENA_NEW(&p->storage, table_plan, module->table_count);
    p->globals = ARENA_NEW(&p->storage, global_plan, module->global_count);
    p->elements = ARENA_NEW(&p->storage, element_plan, module->element_count);
    p->tag_states = ARENA_NEW(&p->storage, uint32_t, module->tag_count);
}

static bool plan_guest_stack(plan *p, diagnostic *error) {
    if (!p->options->check_guest_stack)
        return true;
    if (!guest_stack_find(p->module, p->options->guest_stack_size, &p->guest_stack, error))
        return false;
    /* Lowering follows its value, which as a constant would be every other use of that number. */
    p->globals[p->guest_stack.pointer].assigned = true;
    return true;
}

static bool check_kept_sections(const plan *p, diagnostic *error) {
    for (size_t i = 0; i < p->options->kept_section_count; i++)
        if (!wasm_find_custom_section(p->module, p->options->kept_sections[i]))
            return fail(error,
                        "it has no custom section '%s' to keep; `ingot inspect` lists those that "
                        "it has",
                        p->options->kept_sections[i]);
    return true;
}

static bool make_plan(plan *p, diagnostic *error) {
    const wasm_module *module = p->module;
    allocate_plans(p);
    p->prefix = version_prefix(p->options->name, p->options->version, &p->storage);
    p->names = c_names_assign(module, p->options->name, &p->storage);
    if (!plan_imports(p, error) || !check_c_names(p, error) || !plan_guest_stack(p, error) ||
        !check_kept_sections(p, error))
        return false;
    for (uint32_t i = 0; i < module->memory_count; i++)
        if (!plan_memory(p, i, error))
            return false;
    plan_type_order(p);
    plan_objects(p);
    call_sites sites = scan_functions(p);
    plan_tables(p);
    plan_closure(p);
    plan_calls(p, sites);
    VECTOR_FREE(sites);
    plan_globals(p);
    plan_heat(p);
    plan_symbols(p);
    plan_partitions(p);
    /* Only now, so that the code is that of a build with names, which can resolve its sites. */
    if (p->options->strip)
        strip_symbols(p);

    uint64_t size = lay_out_state(p);
    if (size > MAX_INSTANCE_SIZE)
        return fail(error,
                    "an instance would need %" PRIu64 " bytes of state; the limit is %" PRIu64,
                    size, MAX_INSTANCE_SIZE);
    p->instance_size = (uint32_t)size;
    if (module->memory_count && p->memories[0].guarded && !p->memories[0].indirect)
        p->context_offset = (uint32_t)align_up(size, INGOT_INSTANCE_ALIGNMENT);
    return true;
}

/* Frames are known only to the back end, which for IR is another program's. */
static bool is_traceable(const compile_options *options) {
    return (options->target->hosted || options->backtraces) &&
           (options->form == FORM_OBJECT || options->form == FORM_ASSEMBLY);
}

bool plan_module(const wasm_module *module, const compile_options *options, plan *result,
                 diagnostic *error) {
    *result = (plan){
        .module = module,
        .options = options,
        .target = options->target,
        .layout = layout_for(options->target->pointer_size),
        .flags = (options->interruptible ? INGOT_INTERRUPTIBLE : 0U) |
                 (options->fuel ? INGOT_METERS_FUEL : 0U) |
                 (is_traceable(options) ? INGOT_TRACEABLE : 0U),
    };
    if (make_plan(result, error))
        return true;
    plan_free(result);
    return false;
}

void plan_free(plan *p) {
    VECTOR_EACH (part, p->partitions) {
        VECTOR_FREE(part->functions);
        VECTOR_FREE(part->copies);
    }
    VECTOR_FREE(p->partitions);
    VECTOR_FREE(p->callees);
    VECTOR_FREE(p->slots);
    VECTOR_FREE(p->distinct_types);
    arena_free(&p->storage);
    *p = (plan){0};
}
