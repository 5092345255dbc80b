/* Lowers a function's body, one instruction at a time. */
#include "lower/control.h"

enum { LONGEST_BLOCK = 2000 }; /* in wasm instructions */

static void (*const families[WASM_FAMILY_COUNT])(emitter *, const wasm_instruction *) = {
    [WASM_FAMILY_CONTROL] = lower_control,
    [WASM_FAMILY_CALL] = lower_call,
    [WASM_FAMILY_EXCEPTION] = lower_exception,
    [WASM_FAMILY_VARIABLE] = lower_variable,
    [WASM_FAMILY_INTEGER] = lower_integer,
    [WASM_FAMILY_FLOAT] = lower_float,
    [WASM_FAMILY_CONVERSION] = lower_conversion,
    [WASM_FAMILY_MEMORY] = lower_memory,
    [WASM_FAMILY_TABLE] = lower_table,
    [WASM_FAMILY_REFERENCE] = lower_reference,
    [WASM_FAMILY_GC] = lower_gc,
    [WASM_FAMILY_SIMD] = lower_simd,
    [WASM_FAMILY_ATOMIC] = lower_atomic,
};

static bool ends_arm(wasm_opcode opcode) {
    return wasm_closes_block(opcode) || opcode == OP_ELSE || opcode == OP_CATCH ||
           opcode == OP_CATCH_ALL;
}

static bool can_move_memory(const emitter *e, const wasm_instruction *instruction) {
    return instruction->opcode == OP_MEMORY_GROW ||
           (wasm_opcodes[instruction->opcode].family == WASM_FAMILY_CALL &&
            (plan_call_effects(e->plan, instruction) & CALL_GROWS));
}

/* Finds what lowering must know before it gets there. */
static void look_ahead(emitter *e, wasm_range body) {
    typedef struct {
        uint32_t offset;
        bool is_loop;
    } block;
    VECTOR(block) open = {0};
    bool memory_moves = e->module->memory_count && e->plan->memories[0].moves;
    wasm_cursor cursor = wasm_cursor_at(e->module, body);
    for (wasm_instruction next; wasm_decode(&cursor, &next);) {
        if (next.opcode == OP_LOCAL_SET || next.opcode == OP_LOCAL_TEE) {
            ssa_foresee_assignment(e, next.index, next.offset);
        } else if (wasm_opens_block(next.opcode)) {
            VECTOR_PUSH(open, (block){next.offset, next.opcode == OP_LOOP});
        } else if (wasm_closes_block(next.opcode) && open.count) {
            block closed = VECTOR_POP(open);
            if (closed.is_loop)
                ssa_foresee_loop(e, closed.offset, next.offset);
        } else if (next.opcode == OP_RETHROW && next.index < open.count) {
            map_put(&e->rethrown, open.items[open.count - 1 - next.index].offset, e);
        } else if (memory_moves && can_move_memory(e, &next)) {
            ssa_foresee_assignment(e, MEMORY_BASE_VARIABLE, next.offset);
            ssa_foresee_assignment(e, MEMORY_SIZE_VARIABLE, next.offset);
        }
    }
    VECTOR_FREE(open);
}

static bool is_choice_of_value(wasm_opcode opcode) {
    return opcode == OP_NOP || opcode == OP_DROP || opcode == OP_SELECT ||
           opcode == OP_SELECT_TYPED;
}

/* Whether it leaves no trace but its results, unless it traps. */
static bool is_pure(wasm_opcode opcode) {
    const wasm_opcode_info *info = &wasm_opcodes[opcode];
    if (info->family == WASM_FAMILY_VARIABLE)
        return opcode != OP_GLOBAL_SET;
    return is_choice_of_value(opcode) ||
           (info->has_signature && info->result_count && info->family != WASM_FAMILY_ATOMIC);
}

static bool transfers_control(wasm_opcode opcode) {
    return wasm_opcodes[opcode].family <= WASM_FAMILY_EXCEPTION && !is_choice_of_value(opcode) &&
           opcode != OP_BLOCK;
}

/* The back end's time grows with the square of a block's length, and it rejoins blocks that only a
 * jump divides. So a long one is cut by a test that never holds, which LLVM cannot know. */
static void limit_block_length(emitter *e) {
    LLVMBasicBlockRef block = LLVMGetInsertBlock(e->ir);
    e->block_length = block == e->measured_block ? e->block_length + 1 : 0;
    e->measured_block = block;
    if (e->block_length < LONGEST_BLOCK)
        return;
    LLVMValueRef descriptor = load_state(e, e->plan->layout.instance.descriptor, e->unit->pointer);
    LLVMSetVolatile(descriptor, true);
    trap_if(e, LLVMBuildIsNull(e->ir, descriptor, ""), INGOT_TRAP_UNREACHABLE);
}

static void lower_instruction(emitter *e, const wasm_instruction *instruction) {
    debug_locate(e, instruction);
    if (e->reachable) {
        if (instruction->opcode != OP_BLOCK) /* which builds nothing */
            limit_block_length(e);
        e->unpaid_fuel++;
        if (transfers_control(instruction->opcode))
            pay_fuel(e);
    }
    if (e->plan->options->check_guest_stack)
        lower_checking_guest_stack(e, instruction,
                                   families[wasm_opcodes[instruction->opcode].family]);
    else
        families[wasm_opcodes[instruction->opcode].family](e, instruction);
    note_result_type(e, instruction);
    e->epoch += !is_pure(instruction->opcode);
}

static void lower_body(emitter *e, wasm_range body) {
    size_t dead_blocks = 0;
    wasm_cursor cursor = wasm_cursor_at(e->module, body);
    for (wasm_instruction next; wasm_decode(&cursor, &next);) {
        if (e->reachable || (!dead_blocks && ends_arm(next.opcode)))
            lower_instruction(e, &next);
        else if (wasm_opens_block(next.opcode))
            dead_blocks++;
        else if (wasm_closes_block(next.opcode))
            dead_blocks--;
        count_after(e, &next);
    }
}

void lower_function(emitter *e, uint32_t index) {
    const wasm_function *source = &e->module->functions[index];
    e->index = index;
    add_text_attribute(e->function, GUEST_NAME, e->plan->functions[index].name);
    debug_enter_function(e);
    ssa_begin(e);
    look_ahead(e, source->body);

    push_parameters(e, source->type);
    for (size_t i = 0; i < e->operands.count; i++)
        ssa_set(e, i, e->operands.items[i]);
    track_memory(e);
    count_entry(e);
    if (e->plan->functions[index].makes_calls)
        poll_interrupt(e);
    open_frame(e, OP_BLOCK, source->entry_offset, (wasm_block_type){source->type, 0});
    e->operands.count = 0;

    lower_body(e, source->body);
    if (e->reachable)
        return_results(e, source->type);
}

void define_guest_function(unit *u, uint32_t index) {
    emitter e;
    emitter_begin(&e, u, guest_function(u, index));
    lower_function(&e, index);
    emitter_end(&e);
}

LLVMValueRef evaluate(emitter *e, wasm_range constant_expression) {
    wasm_cursor cursor = wasm_cursor_at(e->module, constant_expression);
    for (wasm_instruction next; wasm_decode(&cursor, &next) && next.opcode != OP_END;)
        families[wasm_opcodes[next.opcode].family](e, &next);
    return pop(e);
}
