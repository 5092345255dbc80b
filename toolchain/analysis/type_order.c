/* Numbers the distinct types so that the subtypes of each follow it. */
#include "analysis/steps.h"

static int compare_shapes(const void *first, const void *second) {
    const wasm_type *a = *(const wasm_type *const *)first, *b = *(const wasm_type *const *)second;
    if (a->member_count != b->member_count)
        return a->member_count < b->member_count ? -1 : 1;
    if (a->param_count != b->param_count)
        return a->param_count < b->param_count ? -1 : 1;
    for (uint32_t i = 0; i < a->member_count; i++)
        if (a->members[i] != b->members[i])
            return a->members[i] < b->members[i] ? -1 : 1;
    return (a > b) - (a < b);
}

/* By shape: a linker lists types as it meets them, so any edit can reorder them, and code that has
 * their positions would then miss the cache. */
static void place_roots(plan *p) {
    const wasm_module *module = p->module;
    VECTOR(const wasm_type *) roots = {0};
    for (uint32_t i = 0; i < module->type_count; i++)
        if (module->types[i].canonical == i && module->types[i].supertype == WASM_NO_INDEX)
            VECTOR_PUSH(roots, &module->types[i]);
    if (roots.count)
        qsort((void *)roots.items, roots.count, sizeof(const wasm_type *), compare_shapes);
    uint32_t next = 0;
    VECTOR_EACH (root, roots) {
        type_plan *planned = &p->types[(*root)->canonical];
        planned->position = next;
        next += planned->family_size;
    }
    VECTOR_FREE(roots);
}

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
    place_roots(p);
    for (uint32_t i = 0; i < module->type_count; i++) {
        const wasm_type *type = &module->types[i];
        if (type->canonical != i)
            continue;
        type_plan *planned = &p->types[i];
        if (type->supertype != WASM_NO_INDEX) {
            planned->position = next_child[type->supertype];
            next_child[type->supertype] += planned->family_size;
        }
        next_child[i] = planned->position + 1;
        planned->order = (uint32_t)p->distinct_types.count++;
        p->distinct_types.items[planned->position] = i;
    }
    free(next_child);
}
