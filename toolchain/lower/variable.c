/* Locals and globals. */
#include "lower/ssa.h"

LLVMValueRef global_address(emitter *e, uint32_t index) {
    return entity_address(e, e->plan->globals[index].state, e->module->globals[index].import);
}

static LLVMValueRef read_global(emitter *e, uint32_t index) {
    const wasm_global *global = &e->module->globals[index];
    if (e->plan->globals[index].constant)
        return evaluate(e, global->initializer);
    /* The collector changes a global when it moves what the global refers to. */
    bool fixed = !global->is_mutable && !is_traced(global->type);
    return load_from(e, fixed ? REGION_FIXED : REGION_GLOBALS, llvm_type(e->unit, global->type),
                     global_address(e, index));
}

void lower_variable(emitter *e, const wasm_instruction *instruction) {
    uint32_t index = instruction->index;
    switch (instruction->opcode) {
    case OP_LOCAL_GET: push(e, ssa_get(e, index)); break;
    case OP_LOCAL_SET: ssa_set(e, index, pop(e)); break;
    case OP_LOCAL_TEE: ssa_set(e, index, peek(e, 0)); break;
    case OP_GLOBAL_GET:
        push(e, read_global(e, index));
        /* A reset that ran out of heap leaves it null, and other code trusts the type. */
        if (!wasm_is_defaultable(e->module->globals[index].type))
            require_non_null(e, 0, INGOT_TRAP_NULL_REFERENCE);
        break;
    default: {
        LLVMValueRef value = pop(e);
        store_to(e, REGION_GLOBALS, value, global_address(e, index));
    }
    }
}
