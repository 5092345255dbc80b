/* Go, and LLVM for irreducible code, spell `goto` as "set a local, and branch to a loop that starts
 * with a br_table on it". Such a branch goes directly to where the table would send it. */
#include "lower/control.h"

/* Each place that is jumped back to heads a loop, and the back end is quadratic in their depth. */
enum { MOST_REVISITED = 250 };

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

/* Marks the blocks that the loop jumps back to the end of, which must be known before they close.
 * Returns whether every branch to the loop seems to have a constant. Both are guesses from the text
 * just before each branch, on which only speed depends. */
static bool foresee_jumps(emitter *e, const frame *loop, const wasm_instruction *table) {
    uint32_t depth = 0;
    while (frame_at(e, depth) != loop)
        depth++;
    const uint32_t block_count = depth;
    uint32_t closed_count = 0;
    uint64_t previous = UINT64_MAX, selector = UINT64_MAX;
    bool all_constant = true;
    wasm_range rest = {table->offset, e->module->functions[e->index].body.end};
    wasm_cursor cursor = wasm_cursor_at(e->module, rest);
    for (wasm_instruction next; wasm_decode(&cursor, &next);) {
        if (wasm_opens_block(next.opcode)) {
            depth++;
        } else if (wasm_closes_block(next.opcode)) {
            if (depth == 0)
                break;
            closed_count += depth-- == block_count - closed_count;
            selector = UINT64_MAX;
        } else if (next.opcode == OP_LOCAL_SET && next.index == loop->selector) {
            selector = previous;
        } else if ((next.opcode == OP_BR || next.opcode == OP_BR_IF) && next.index == depth) {
            frame *chosen = selector < loop->case_count ? loop->cases[selector] : NULL;
            all_constant &= chosen != NULL;
            if (chosen && !chosen->revisited && closed_count &&
                chosen->offset >= frame_at(e, closed_count - 1)->offset) {
                chosen->revisited = ++e->revisited_count <= MOST_REVISITED;
                all_constant &= chosen->revisited;
            }
        }
        previous = next.opcode == OP_I32_CONST ? next.bits : UINT64_MAX;
    }
    return all_constant;
}

bool note_dispatch(emitter *e, const wasm_instruction *table) {
    uint32_t local;
    frame *loop = dispatching_loop(e, table, &local);
    /* Counters must see every step. */
    if (!loop || e->plan->options->count || frame_at(e, table->index)->label_count)
        return false;
    wasm_list labels = table->list;
    loop->selector = local;
    loop->cases = ARENA_NEW(&e->storage, frame *, labels.count);
    for (uint32_t depth; wasm_next_label(&labels, &depth);)
        loop->cases[loop->case_count++] = frame_at(e, depth);
    /* Only optimised code has a bound on the depth of its loops, and on locals times labels. */
    if (plan_optimization(e->plan, e->unit->partition) == OPTIMIZE_0)
        return false;
    /* Then the table runs only on entry. Go passes 0, unless a goroutine is being resumed. */
    return foresee_jumps(e, loop, table) && local < LLVMCountParams(e->function) - 1;
}

frame *destination(emitter *e, uint32_t depth) {
    frame *named = frame_at(e, depth);
    if (!named->cases)
        return named;
    LLVMValueRef selector = ssa_get(e, named->selector);
    if (!LLVMIsAConstantInt(selector) || LLVMConstIntGetZExtValue(selector) >= named->case_count)
        return named;
    frame *chosen = named->cases[LLVMConstIntGetZExtValue(selector)];
    return chosen->closed && !chosen->revisited ? named : chosen;
}
