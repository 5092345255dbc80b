/* Go, and LLVM for irreducible code, spell `goto` as "set a local, and branch to a loop that starts
 * with a br_table on it". Where the destination still lies ahead, the branch can go there directly.
 */
#include "lower/control.h"

/* The loop, if any, that has done nothing since its head but open blocks and read one local. */
static frame *dispatching_loop(emitter *e, const wasm_instruction *table, uint32_t *local) {
    uint32_t depth = 0;
    while (depth + 1 < e->frames.count && frame_at(e, depth)->kind == OP_BLOCK)
        depth++;
    frame *loop = frame_at(e, depth);
    if (loop->kind != OP_LOOP || loop->label_count || LLVMGetInsertBlock(e->ir) != loop->target)
        return NULL;
    wasm_cursor cursor = wasm_cursor_at(e->module, (wasm_range){loop->offset, table->offset});
    wasm_instruction next = {0};
    wasm_decode(&cursor, &next);
    while (wasm_decode(&cursor, &next) && next.opcode == OP_BLOCK)
        continue;
    *local = next.index;
    return next.opcode == OP_LOCAL_GET && cursor.at == cursor.end ? loop : NULL;
}

void note_dispatch(emitter *e, const wasm_instruction *table) {
    uint32_t local;
    frame *loop = dispatching_loop(e, table, &local);
    /* Counters must see every step. */
    if (!loop || e->plan->options->count || frame_at(e, table->index)->label_count)
        return;
    wasm_list labels = table->list;
    loop->selector = local;
    loop->cases = ARENA_NEW(&e->storage, frame *, labels.count);
    for (uint32_t depth; wasm_next_label(&labels, &depth);)
        loop->cases[loop->case_count++] = frame_at(e, depth);
}

frame *destination(emitter *e, uint32_t depth) {
    frame *named = frame_at(e, depth);
    if (!named->cases)
        return named;
    LLVMValueRef selector = ssa_get(e, named->selector);
    if (!LLVMIsAConstantInt(selector) || LLVMConstIntGetZExtValue(selector) >= named->case_count)
        return named;
    frame *chosen = named->cases[LLVMConstIntGetZExtValue(selector)];
    return chosen->closed ? named : chosen;
}
