/* --check-guest-stack. Each value that the stack pointer is given must lie within the stack.
 *
 * A function that calls nothing may take its frame from below the pointer, and never write it back.
 * So the arithmetic that LLVM makes frames with is followed too. It is told from other arithmetic
 * on addresses in the frame, whose results may lie anywhere, by its form. */
#include "lower/emitter.h"

enum { FRAME_ALIGNMENT = 16, FRAME_ALIGNMENT_LOG2 = 4 };

/* What `stack_values` holds for the pointer as it was read, and for the end of a frame. */
static char as_read, frame_end;

static void check_in_stack(emitter *e, LLVMValueRef address) {
    const guest_stack *stack = &e->plan->guest_stack;
    LLVMTypeRef type = LLVMTypeOf(address);
    LLVMValueRef room = LLVMBuildSub(e->ir, address, splat_integer(type, stack->low), "");
    trap_if(e, compare(e, LLVMIntUGT, room, splat_integer(type, stack->high - stack->low)),
            INGOT_TRAP_GUEST_STACK);
}

static int64_t constant_or_zero(LLVMValueRef value) {
    return LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : 0;
}

/* The size of a variable-length array is rounded, unless it is a multiple by construction. */
static bool is_rounded_size(LLVMValueRef size) {
    int64_t operand = LLVMIsABinaryOperator(size) ? constant_or_zero(LLVMGetOperand(size, 1)) : 0;
    if (!operand)
        return false;
    switch (opcode_of(size)) {
    case LLVMAnd:
    case LLVMMul: return operand % FRAME_ALIGNMENT == 0;
    case LLVMShl: return operand >= FRAME_ALIGNMENT_LOG2;
    default: return false;
    }
}

static bool makes_frame(emitter *e, wasm_opcode opcode) {
    bool subtracts = opcode == OP_I32_SUB || opcode == OP_I64_SUB;
    bool adds = opcode == OP_I32_ADD || opcode == OP_I64_ADD;
    bool masks = opcode == OP_I32_AND || opcode == OP_I64_AND;
    const char *base =
        subtracts || adds || masks ? map_get(&e->stack_values, map_address(peek(e, 1))) : NULL;
    if (!base)
        return false;
    int64_t constant = constant_or_zero(peek(e, 0));
    bool is_leaf = !e->plan->functions[e->index].makes_calls;
    if (masks)
        return is_leaf && constant < -FRAME_ALIGNMENT && !(~constant & (~constant + 1));
    if (constant)
        return base == &as_read && (constant > 0) == subtracts;
    return is_leaf && subtracts && is_rounded_size(peek(e, 0));
}

void lower_checking_guest_stack(emitter *e, const wasm_instruction *instruction,
                                void (*lower)(emitter *, const wasm_instruction *)) {
    bool names_pointer = e->reachable && instruction->index == e->plan->guest_stack.pointer;
    if (names_pointer && instruction->opcode == OP_GLOBAL_SET &&
        !map_get(&e->stack_values, map_address(peek(e, 0))))
        check_in_stack(e, peek(e, 0));
    bool is_frame = e->reachable && makes_frame(e, instruction->opcode);
    lower(e, instruction);
    if (is_frame) {
        check_in_stack(e, peek(e, 0));
        map_put(&e->stack_values, map_address(peek(e, 0)), &frame_end);
    } else if (names_pointer && instruction->opcode == OP_GLOBAL_GET) {
        map_put(&e->stack_values, map_address(peek(e, 0)), &as_read);
    }
}
