/* Numbers the distinct types so that the subtypes of each follow it. */
#include "analysis/steps.h"

void plan_type_order(plan *p) {
    const wasm_module *module = p->module;
    /* A supertype is defined before its subtypes, so one pass each way is enough. */
    for (uint32_t i = module->type_count; i-- > 0;) {
        const wasm_type *type = &module->types[i];
        if (type->canonical != i)
            continue;
        p->types[i].family_size++;
        if (type->supertype != WASM_NO_INDEX)
            p->types[type->supertype].family_size += p->types[i].family_size;
    }

    VECTOR_RESERVE(p->distinct_types, module->type_count);
    uint32_t *next_child = ALLOCATE(uint32_t, module->type_count);
    uint32_t next_root = 0;
    for (uint32_t i = 0; i < module->type_count; i++) {
        const wasm_type *type = &module->types[i];
        if (type->canonical != i)
            continue;
        type_plan *planned = &p->types[i];
        uint32_t *next =
            type->supertype == WASM_NO_INDEX ? &next_root : &next_child[type->supertype];
        planned->position = *next;
        *next += planned->family_size;
        next_child[i] = planned->position + 1;
        planned->order = (uint32_t)p->distinct_types.count++;
        p->distinct_types.items[planned->position] = i;
    }
    free(next_child);
}
