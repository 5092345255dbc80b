/* Heap objects: yet to be written. Each operation traps, so that its tests fail. */
#include "lower/emitter.h"

static void unwritten(emitter *e) {
    trap_if(e, LLVMConstAllOnes(e->unit->i1), INGOT_TRAP_HOST);
}
void lower_gc(emitter *e, const wasm_instruction *instruction) {
    (void)instruction;
    if (e->initializing) {
        unwritten(e);
        push(e, LLVMConstNull(e->unit->pointer));
    } else
        trap_now(e, INGOT_TRAP_HOST);
}
LLVMValueRef reference_matches(emitter *e, LLVMValueRef reference, ingot_type type) {
    (void)reference;
    (void)type;
    unwritten(e);
    return LLVMConstNull(e->unit->i1);
}
LLVMValueRef capture_exception(emitter *e) {
    unwritten(e);
    return LLVMConstNull(e->unit->pointer);
}
void restore_exception(emitter *e, LLVMValueRef reference) {
    (void)reference;
    unwritten(e);
}
