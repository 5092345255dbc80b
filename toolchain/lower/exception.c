/* Exceptions, both try_table and the legacy instructions.
 *
 * An exception in flight is the instance's `pending` fields. Each `try` has one block where all
 * that is thrown in its body arrives, and which compares tags. */
#include "lower/control.h"
#include "lower/trail.h"

frame *current_handler(emitter *e) {
    return e->frames.count ? frame_at(e, 0)->handler : NULL;
}

void branch_to_handler(emitter *e, frame *handler) {
    if (handler) {
        if (!handler->next_arm)
            handler->next_arm = new_block(e);
        ssa_add_edge(e, handler->arm);
        LLVMBuildBr(e->ir, handler->next_arm);
    } else if (e->plan->flags & INGOT_CATCHES) {
        return_pending(e);
    } else {
        call_builtin(e, INGOT_BUILTIN_unwind, NULL);
        LLVMBuildUnreachable(e->ir);
    }
    e->reachable = false;
}

static LLVMValueRef tag_address(emitter *e, uint32_t tag) {
    return entity_address(e, e->plan->tag_states[tag], e->module->tags[tag].import);
}

static void throw_new(emitter *e, uint32_t tag) {
    uint32_t count = e->module->types[e->module->tags[tag].type].param_count;
    LLVMValueRef payload = state_address(e, e->plan->transfer_state);
    store_values(e, payload, pop_many(e, count), count);
    store_state(e, e->plan->layout.instance.pending_values, payload);
    store_state(e, e->plan->layout.instance.pending_target, tag_address(e, tag));
    set_pending(e, INGOT_EXCEPTION);
    trail_record_exception(e, true);
    branch_to_handler(e, current_handler(e));
}

static void throw_again(emitter *e, LLVMValueRef exception) {
    trap_if(e, LLVMBuildIsNull(e->ir, exception, ""), INGOT_TRAP_NULL_EXCEPTION);
    restore_exception(e, exception);
    branch_to_handler(e, current_handler(e));
}

static void open_try(emitter *e, const wasm_instruction *instruction) {
    frame *opened = open_frame(e, instruction->opcode, instruction->offset, instruction->block);
    opened->arm = ssa_open_scope(e);
    opened->handler = opened;
    if (instruction->opcode == OP_TRY_TABLE)
        opened->catches = instruction->list;
}

/* Goes on where the tag matches, and returns the block for when it does not: NULL if any does. */
static LLVMBasicBlockRef match_tag(emitter *e, uint32_t tag, join *mismatch) {
    if (tag == WASM_NO_INDEX)
        return NULL;
    LLVMValueRef thrown = load_state(e, e->plan->layout.instance.pending_target, e->unit->pointer);
    LLVMBasicBlockRef matched = new_block(e), unmatched = new_block(e);
    if (mismatch)
        ssa_add_edge(e, mismatch);
    LLVMBuildCondBr(e->ir, compare(e, LLVMIntEQ, thrown, tag_address(e, tag)), matched, unmatched);
    enter_block(e, matched);
    return unmatched;
}

/* Pushes the payload. Returns the exception as a reference, if that is wanted. */
static LLVMValueRef take_exception(emitter *e, uint32_t tag, bool as_reference) {
    /* This can collect, which moves what the payload refers to. */
    LLVMValueRef reference = as_reference ? capture_exception(e) : NULL;
    if (tag != WASM_NO_INDEX) {
        wasm_signature payload = wasm_type_signature(e->module, e->module->tags[tag].type);
        push_values(e, load_state(e, e->plan->layout.instance.pending_values, e->unit->pointer),
                    payload.params, payload.param_count);
    }
    set_pending(e, INGOT_OK);
    return reference;
}

static void open_catch(emitter *e, uint32_t tag) {
    frame *open = frame_at(e, 0);
    next_arm(e);
    open->kind = OP_CATCH;
    open->arm = ssa_open_scope(e);
    if (!e->reachable)
        return;
    open->next_arm = match_tag(e, tag, open->arm);
    open->caught = take_exception(e, tag, map_get(&e->rethrown, open->offset));
}

void finish_try(emitter *e) {
    frame *open = frame_at(e, 0);
    next_arm(e);
    for (wasm_catch clause; e->reachable && wasm_next_catch(&open->catches, &clause);) {
        LLVMBasicBlockRef other = match_tag(e, clause.tag, NULL);
        LLVMValueRef reference = take_exception(e, clause.tag, clause.with_reference);
        if (reference)
            push(e, reference);
        branch(e, frame_at(e, clause.label + 1));
        e->operands.count = open->height;
        if (other)
            enter_block(e, other);
    }
    if (e->reachable)
        branch_to_handler(e, open->outer_handler);
}

static void delegate(emitter *e, const wasm_instruction *instruction) {
    frame_at(e, 0)->outer_handler = frame_at(e, instruction->index + 1)->handler;
    lower_control(e, &(wasm_instruction){.opcode = OP_END, .offset = instruction->offset});
}

void lower_exception(emitter *e, const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_THROW: throw_new(e, instruction->index); break;
    case OP_THROW_REF: throw_again(e, pop(e)); break;
    case OP_RETHROW: throw_again(e, frame_at(e, instruction->index)->caught); break;
    case OP_CATCH: open_catch(e, instruction->index); break;
    case OP_CATCH_ALL: open_catch(e, WASM_NO_INDEX); break;
    case OP_DELEGATE: delegate(e, instruction); break;
    default: open_try(e, instruction);
    }
}
