/* Subtyping, and types as text. */
#include "wasm/module.h"

#include <inttypes.h>

uint32_t wasm_top_type(ingot_type reference) {
    switch (ingot_type_code(reference)) {
    case INGOT_FUNC:
    case INGOT_NOFUNC: return INGOT_FUNC;
    case INGOT_EXTERN:
    case INGOT_NOEXTERN: return INGOT_EXTERN;
    case INGOT_EXN:
    case INGOT_NOEXN: return INGOT_EXN;
    default: return INGOT_ANY;
    }
}

static bool is_bottom(uint32_t code) {
    return code == INGOT_NONE || code == INGOT_NOFUNC || code == INGOT_NOEXTERN ||
           code == INGOT_NOEXN;
}

static bool inherits(const wasm_module *module, uint32_t sub, uint32_t super) {
    while (module->types[sub].depth > module->types[super].depth)
        sub = module->types[sub].supertype;
    return sub == super;
}

bool wasm_is_subtype(const wasm_module *module, ingot_type sub, ingot_type super) {
    if (sub == super)
        return true;
    if (!ingot_type_is_ref(sub) || !ingot_type_is_ref(super) || (sub & ~super & INGOT_NULLABLE) ||
        wasm_top_type(sub) != wasm_top_type(super))
        return false;
    uint32_t sub_code = ingot_type_code(sub);
    uint32_t super_code = ingot_type_code(super);
    if (is_bottom(sub_code))
        return true;
    if (super & INGOT_DEFINED)
        return (sub & INGOT_DEFINED) &&
               inherits(module, ingot_type_index(sub), ingot_type_index(super));
    return sub_code == super_code || super_code == INGOT_ANY ||
           (super_code == INGOT_EQ && sub_code != INGOT_ANY);
}

static const char *code_text(uint32_t code) {
    switch (code) {
#define CODE_TEXT(name, value, spelling) \
    case (value): return (spelling);
        INGOT_NUMBER_TYPES(CODE_TEXT)
        INGOT_HEAP_TYPES(CODE_TEXT)
#undef CODE_TEXT
    default: return "bot";
    }
}

void wasm_describe_type(text *out, ingot_type type) {
    const char *code = code_text(ingot_type_code(type));
    const char *null = type & INGOT_NULLABLE ? "null " : "";
    if (type & INGOT_MUTABLE)
        text_printf(out, "(mut ");
    if (!ingot_type_is_ref(type))
        text_printf(out, "%s", code);
    else if (type & INGOT_DEFINED)
        text_printf(out, "(ref %s%" PRIu32 ")", null, ingot_type_index(type));
    else if ((type & INGOT_NULLABLE) && !is_bottom(ingot_type_code(type)))
        text_printf(out, "%sref", code);
    else
        text_printf(out, "(ref %s%s)", null, code);
    if (type & INGOT_MUTABLE)
        text_printf(out, ")");
}

static void describe_list(text *out, const ingot_type *types, uint32_t count) {
    text_printf(out, "(");
    for (uint32_t i = 0; i < count; i++) {
        text_printf(out, "%s", i ? ", " : "");
        wasm_describe_type(out, types[i]);
    }
    text_printf(out, ")");
}

void wasm_describe_signature(text *out, wasm_signature signature) {
    describe_list(out, signature.params, signature.param_count);
    text_printf(out, " -> ");
    if (signature.result_count == 1)
        wasm_describe_type(out, signature.results[0]);
    else
        describe_list(out, signature.results, signature.result_count);
}
