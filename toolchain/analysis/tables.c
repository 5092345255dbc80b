/* Finds the tables that nothing can change or observe, other than by calling through them. Those
 * are compiled into read-only data. Then gives a slot to each function that a reference can name.
 */
#include "analysis/steps.h"

/* Constant tables may hold this many gaps in all, so that a short module cannot ask for much data.
 */
enum { MAX_GAPS = 1 << 16 };

bool is_plain_item(const wasm_module *module, const wasm_element_item *item) {
    if (item->function != WASM_NO_INDEX)
        return true;
    wasm_instruction first;
    return sole_instruction(module, item->expression, &first) && first.opcode == OP_REF_NULL;
}

/* An import that is another instance's function can have a subtype of its declared type, and a
 * tail call to it must leave the module. */
static bool can_be_constant(const plan *p, const wasm_element_item *item) {
    const wasm_module *module = p->module;
    if (item->function >= module->imported[INGOT_KIND_FUNCTION] ||
        p->functions[item->function].native)
        return is_plain_item(module, item);
    return module->types[module->functions[item->function].type].final &&
           !wasm_features_have(module->features, WASM_FEATURE_TAIL_CALLS);
}

static void measure_segment(plan *p, const wasm_element *segment, uint64_t *gaps_allowed) {
    table_plan *table = &p->tables[segment->table];
    uint64_t size = p->module->tables[segment->table].limits.minimum;
    uint64_t start = 0;
    table->constant &= plan_constant(p->module, segment->offset, &start) && start <= size &&
                       segment->item_count <= size - start;
    for (uint32_t i = 0; i < segment->item_count && table->constant; i++)
        table->constant = can_be_constant(p, &segment->items[i]);
    uint64_t gap = start > table->extent ? start - table->extent : 0;
    table->constant &= gap <= *gaps_allowed;
    if (!table->constant)
        return;
    *gaps_allowed -= gap;
    if (start + segment->item_count > table->extent)
        table->extent = (uint32_t)(start + segment->item_count);
}

static void find_constant_tables(plan *p) {
    const wasm_module *module = p->module;
    for (uint32_t i = 0; i < module->table_count; i++) {
        const wasm_table *table = &module->tables[i];
        p->tables[i].constant = !table->import && !p->tables[i].accessed &&
                                !is_traced(table->element) && !wasm_range_size(table->initializer);
    }
    for (uint32_t i = 0; i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_TABLE)
            p->tables[module->exports[i].index].constant = false;
    uint64_t gaps_allowed = MAX_GAPS;
    for (uint32_t i = 0; i < module->element_count; i++)
        if (module->elements[i].mode == WASM_ACTIVE)
            measure_segment(p, &module->elements[i], &gaps_allowed);

    for (uint32_t i = 0; i < module->table_count; i++) {
        table_plan *table = &p->tables[i];
        if (!table->constant)
            continue;
        table->contents = ARENA_NEW(&p->storage, uint32_t, table->extent);
        for (uint32_t j = 0; j < table->extent; j++)
            table->contents[j] = WASM_NO_INDEX;
    }
}

void want_slot(plan *p, uint32_t function) {
    p->functions[function].slot = 0;
    p->functions[function].addressed = true;
}

static void want_slots_in(plan *p, wasm_range expression) {
    wasm_cursor cursor = wasm_cursor_at(p->module, expression);
    for (wasm_instruction instruction; wasm_decode(&cursor, &instruction);)
        if (instruction.opcode == OP_REF_FUNC)
            want_slot(p, instruction.index);
}

static void plan_segment(plan *p, uint32_t index) {
    const wasm_element *segment = &p->module->elements[index];
    uint64_t start;
    if (segment->mode == WASM_ACTIVE && p->tables[segment->table].constant &&
        plan_constant(p->module, segment->offset, &start)) {
        for (uint32_t i = 0; i < segment->item_count; i++) {
            uint32_t function = segment->items[i].function;
            p->tables[segment->table].contents[start + i] = function;
            if (function != WASM_NO_INDEX)
                p->functions[function].addressed = true;
        }
    } else if (segment->mode != WASM_DECLARATIVE) {
        p->elements[index].needed = true;
        for (uint32_t i = 0; i < segment->item_count; i++) {
            if (segment->items[i].function != WASM_NO_INDEX)
                want_slot(p, segment->items[i].function);
            else
                want_slots_in(p, segment->items[i].expression);
        }
    }
}

void plan_tables(plan *p) {
    const wasm_module *module = p->module;
    find_constant_tables(p);
    for (uint32_t i = 0; i < module->element_count; i++)
        plan_segment(p, i);
    for (uint32_t i = 0; i < module->global_count; i++)
        want_slots_in(p, module->globals[i].initializer);
    for (uint32_t i = 0; i < module->table_count; i++)
        want_slots_in(p, module->tables[i].initializer);
    for (uint32_t i = 0; i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_FUNCTION)
            want_slot(p, module->exports[i].index);

    /* Until here, a slot of 0 only marks that one is wanted. */
    for (uint32_t i = 0; i < module->function_count; i++) {
        function_plan *function = &p->functions[i];
        if (function->slot == INGOT_NO_INDEX && !module->functions[i].import)
            continue;
        p->types[module->functions[i].type].invoked |= function->slot != INGOT_NO_INDEX;
        function->slot = (uint32_t)p->slots.count;
        VECTOR_PUSH(p->slots, i);
    }
}
