/* Blocks and branches. The values that a branch carries are SSA variables, like locals. */
#include "lower/control.h"

frame *frame_at(emitter *e, uint32_t depth) {
    return e->frames.items[e->frames.count - 1 - depth];
}

static void set_label_values(emitter *e, const frame *to) {
    for (uint32_t i = 0; i < to->label_count; i++)
        ssa_set(e, label_variable(to->offset, i), peek(e, to->label_count - 1 - i));
}

static void push_label_values(emitter *e, const frame *at) {
    e->operands.count = at->height;
    for (uint32_t i = 0; i < at->label_count; i++)
        push(e, ssa_get(e, label_variable(at->offset, i)));
}

/* Records an edge from the current block, and returns where the caller must branch to. */
static LLVMBasicBlockRef edge_to(emitter *e, frame *to) {
    set_label_values(e, to);
    ssa_add_edge(e, to->label);
    if (!to->target)
        to->target = new_block(e);
    return to->target;
}

void branch(emitter *e, frame *to) {
    LLVMBuildBr(e->ir, edge_to(e, to));
    e->reachable = false;
}

frame *open_frame(emitter *e, wasm_opcode kind, uint32_t offset, wasm_block_type type) {
    wasm_signature signature = wasm_block_signature(e->module, &type);
    frame *opened = ARENA_NEW(&e->storage, frame, 1);
    *opened = (frame){
        .kind = kind,
        .offset = offset,
        .type = type,
        .label_count = kind == OP_LOOP ? signature.param_count : signature.result_count,
        .height = e->operands.count - signature.param_count,
        .handler = current_handler(e),
        .outer_handler = current_handler(e),
    };
    if (kind != OP_LOOP)
        opened->label = ssa_open_scope(e);
    VECTOR_PUSH(e->frames, opened);
    return opened;
}

static void open_loop(emitter *e, const wasm_instruction *instruction) {
    frame *loop = open_frame(e, OP_LOOP, instruction->offset, instruction->block);
    set_label_values(e, loop);
    loop->target = new_block(e);
    loop->label = ssa_open_loop(e, loop->offset, loop->target);
    LLVMBuildBr(e->ir, loop->target);
    enter_block(e, loop->target);
    push_label_values(e, loop);
    poll_interrupt(e);
}

static void open_if(emitter *e, const wasm_instruction *instruction) {
    LLVMValueRef condition = pop_condition(e);
    frame *opened = open_frame(e, OP_IF, instruction->offset, instruction->block);
    size_t count = e->operands.count - opened->height;
    if (count)
        opened->parameters = ARENA_NEW(&e->storage, LLVMValueRef, count);
    for (size_t i = 0; i < count; i++)
        opened->parameters[i] = peek(e, count - 1 - i);
    opened->arm = ssa_open_scope(e);
    ssa_add_edge(e, opened->arm);
    LLVMBasicBlockRef then = new_block(e);
    opened->next_arm = new_block(e);
    weigh_branch(e, instruction, LLVMBuildCondBr(e->ir, condition, then, opened->next_arm));
    enter_block(e, then);
}

void next_arm(emitter *e) {
    frame *open = frame_at(e, 0);
    if (e->reachable)
        branch(e, open);
    ssa_close_scope(e, open->next_arm);
    if (open->next_arm)
        enter_block(e, open->next_arm);
    open->arm = NULL;
    open->next_arm = NULL;
    open->handler = open->outer_handler;
    e->operands.count = open->height;
}

static void open_else(emitter *e) {
    frame *open = frame_at(e, 0);
    next_arm(e);
    open->kind = OP_ELSE;
    uint32_t count = wasm_block_signature(e->module, &open->type).param_count;
    for (uint32_t i = 0; i < count; i++)
        push(e, open->parameters[i]);
}

static void close_label(emitter *e, frame *open) {
    if (open->target) {
        if (e->reachable)
            branch(e, open);
        if (open->revisited)
            ssa_expect_late_edges(e);
        ssa_close_scope(e, open->target);
        enter_block(e, open->target);
        push_label_values(e, open);
        return;
    }
    /* Only the code that falls off the end comes here, and its values are already in place. */
    if (e->reachable)
        ssa_add_edge(e, open->label);
    ssa_close_scope(e, NULL);
}

static void close_frame(emitter *e) {
    frame *open = frame_at(e, 0);
    if (open->kind == OP_IF)
        open_else(e);
    else if (open->arm)
        finish_try(e);
    if (open->kind == OP_LOOP)
        ssa_close_loop(e);
    else
        close_label(e, open);
    open->closed = true;
    e->frames.count--;
}

static void branch_if(emitter *e, const wasm_instruction *instruction, LLVMValueRef condition) {
    LLVMBasicBlockRef taken = edge_to(e, destination(e, instruction->index));
    LLVMBasicBlockRef not_taken = new_block(e);
    weigh_branch(e, instruction, LLVMBuildCondBr(e->ir, condition, taken, not_taken));
    enter_block(e, not_taken);
}

/* A block for each distinct label gives its phis one entry, however many cases lead there. */
static LLVMBasicBlockRef case_block(emitter *e, map *blocks, uint32_t depth) {
    LLVMBasicBlockRef block = map_get(blocks, depth);
    if (!block) {
        block = new_block(e);
        enter_block(e, block);
        branch(e, frame_at(e, depth));
        map_put(blocks, depth, block);
    }
    return block;
}

static void branch_table(emitter *e, const wasm_instruction *instruction) {
    bool resumes = note_dispatch(e, instruction);
    LLVMValueRef selector = pop(e);
    count_selector(e, selector, instruction->list.count);
    for (uint32_t i = 0; i < frame_at(e, instruction->index)->label_count; i++)
        peek(e, i);
    LLVMBasicBlockRef origin = LLVMGetInsertBlock(e->ir);
    map blocks = {0};
    LLVMBasicBlockRef otherwise = case_block(e, &blocks, instruction->index);
    wasm_list labels = instruction->list;
    LLVMValueRef dispatch =
        LLVMBuildSwitch(aside_at(e, origin).ir, selector, otherwise, labels.count);
    for (uint32_t value = 0, depth; wasm_next_label(&labels, &depth); value++)
        if (depth != instruction->index)
            LLVMAddCase(dispatch, constant_i32(e, value), case_block(e, &blocks, depth));
    weigh_switch(e, instruction, dispatch, resumes);
    map_free(&blocks);
}

static void branch_on_reference(emitter *e, const wasm_instruction *instruction) {
    LLVMValueRef reference = peek(e, 0);
    switch (instruction->opcode) {
    case OP_BR_ON_NULL:
        pop(e);
        branch_if(e, instruction, LLVMBuildIsNull(e->ir, reference, ""));
        push(e, reference);
        break;
    case OP_BR_ON_NON_NULL:
        branch_if(e, instruction, LLVMBuildIsNotNull(e->ir, reference, ""));
        pop(e);
        break;
    case OP_BR_ON_CAST: branch_if(e, instruction, reference_matches(e, instruction)); break;
    default: branch_if(e, instruction, LLVMBuildNot(e->ir, reference_matches(e, instruction), ""));
    }
}

static void select_value(emitter *e) {
    LLVMValueRef condition = pop_condition(e);
    LLVMValueRef *choices = pop_many(e, 2);
    push(e, LLVMBuildSelect(e->ir, condition, choices[0], choices[1], ""));
}

void lower_control(emitter *e, const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_NOP: break;
    case OP_DROP: e->operands.count--; break;
    case OP_SELECT:
    case OP_SELECT_TYPED: select_value(e); break;
    case OP_UNREACHABLE: trap_now(e, INGOT_TRAP_UNREACHABLE); break;
    case OP_BLOCK: open_frame(e, OP_BLOCK, instruction->offset, instruction->block); break;
    case OP_LOOP: open_loop(e, instruction); break;
    case OP_IF: open_if(e, instruction); break;
    case OP_ELSE: open_else(e); break;
    case OP_END: close_frame(e); break;
    case OP_BR: branch(e, destination(e, instruction->index)); break;
    case OP_BR_IF: branch_if(e, instruction, pop_condition(e)); break;
    case OP_BR_TABLE: branch_table(e, instruction); break;
    case OP_RETURN: return_results(e, e->module->functions[e->index].type); break;
    default: branch_on_reference(e, instruction);
    }
}
