/* What a module's references can refer to. A module is closed if none of its imports and exports
 * can carry one. Its casts and its indirect calls then need no way to handle another module's
 * objects and functions. */
#include "analysis/steps.h"

/* `seen` keeps the time linear where many functions share a long signature. */
static bool signature_has_references(const plan *p, uint32_t type_index, bool *seen) {
    if (!seen[type_index] && wasm_has_references(&p->module->types[type_index]))
        return true;
    seen[type_index] = true;
    return false;
}

static bool carries_references(const plan *p, ingot_kind kind, uint32_t index, bool *seen) {
    const wasm_module *module = p->module;
    switch (kind) {
    case INGOT_KIND_FUNCTION:
        /* A reference to an import that is bound at run time may be another instance's. */
        return (module->functions[index].import && !p->functions[index].native &&
                p->functions[index].addressed) ||
               signature_has_references(p, module->functions[index].type, seen);
    case INGOT_KIND_TAG: return signature_has_references(p, module->tags[index].type, seen);
    case INGOT_KIND_GLOBAL: return ingot_type_is_ref(module->globals[index].type);
    default: return kind == INGOT_KIND_TABLE;
    }
}

static void list_targets(plan *p) {
    const wasm_module *module = p->module;
    VECTOR_EACH (function, p->slots) {
        if (!p->functions[*function].addressed)
            continue;
        for (uint32_t type = module->functions[*function].type; type != WASM_NO_INDEX;
             type = module->types[type].supertype) {
            type_plan *planned = &p->types[type];
            if (planned->target_count++ < MAX_KNOWN_TARGETS)
                planned->targets[planned->target_count - 1] = *function;
        }
    }
}

void plan_closure(plan *p) {
    const wasm_module *module = p->module;
    list_targets(p);
    bool *seen = ALLOCATE(bool, module->type_count);
    p->closed = true;
    for (uint32_t i = 0; i < module->import_count && p->closed; i++)
        p->closed = !carries_references(p, module->imports[i].kind, module->imports[i].index, seen);
    for (uint32_t i = 0; i < module->export_count && p->closed; i++)
        p->closed = !carries_references(p, module->exports[i].kind, module->exports[i].index, seen);
    free(seen);
}
