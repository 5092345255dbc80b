/* The stack of open blocks, which control flow, exceptions and calls all work on. */
#ifndef LOWER_CONTROL_H
#define LOWER_CONTROL_H

#include "lower/ssa.h"

typedef struct frame {
    wasm_opcode kind; /* what opened it, or began its current arm: OP_ELSE, OP_CATCH */
    uint32_t offset;
    wasm_block_type type;
    uint32_t label_count; /* of the values that a branch to it carries */
    size_t height;        /* of the operand stack beneath it */
    join *label;
    LLVMBasicBlockRef target; /* made when the first branch needs it */
    struct frame *handler;    /* the `try` that catches what is thrown here, or NULL */
    struct frame *outer_handler;

    /* Of a loop that starts with a br_table on a local: the frame that each value leads to. */
    uint32_t selector, case_count;
    struct frame **cases;
    bool closed;
    bool revisited; /* a block whose end such a loop jumps back to */

    /* An `if` or a `try` has an inner scope for each arm. Its join is where the next arm starts. */
    join *arm;
    LLVMBasicBlockRef next_arm;
    LLVMValueRef *parameters; /* of an `if`, for its second arm */
    wasm_list catches;        /* of a try_table */
    LLVMValueRef caught;      /* an exnref, in a legacy catch that rethrows */
} frame;

/* control.c */

frame *open_frame(emitter *e, wasm_opcode kind, uint32_t offset, wasm_block_type type);
frame *frame_at(emitter *e, uint32_t depth);
/* Takes the label's values from the top of the stack. What follows is unreachable. */
void branch(emitter *e, frame *to);
/* Ends the innermost frame's arm, and goes on at the start of the next if anything leads there. */
void next_arm(emitter *e);

/* dispatch.c */

/* Before the table's switch is built. Returns whether its first case is by far the likeliest. */
bool note_dispatch(emitter *e, const wasm_instruction *table);
/* Where a branch to this depth is sure to end up. */
frame *destination(emitter *e, uint32_t depth);

/* exception.c */

/* Goes to the handler, or out of the function if it is NULL, with an exception pending. */
void branch_to_handler(emitter *e, frame *handler);
frame *current_handler(emitter *e);
/* Builds what is left of the innermost frame, a `try`, before its label. */
void finish_try(emitter *e);

/* call.c */

/* Pushes the function's parameters, or pops its results and returns them. */
void push_parameters(emitter *e, uint32_t type_index);
void return_results(emitter *e, uint32_t type_index);
/* Returns without results, because something is pending. */
void return_pending(emitter *e);
/* Pops the arguments, calls `code` and pushes the results. Returns the call instruction. */
LLVMValueRef call_code(emitter *e, LLVMValueRef code, uint32_t type_index);
/* After a call with these effects: follows a moved memory, a pending tail call or an exception. */
void resume_after_call(emitter *e, unsigned effects, uint32_t type_index);

/* recursion.c */

/* As call_code, for a function's call of itself. */
LLVMValueRef call_self(emitter *e);

#endif
