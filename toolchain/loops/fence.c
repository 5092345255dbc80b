/* Lowering hides the operands of float arithmetic behind llvm.arithmetic.fence, so that LLVM cannot
 * fold x * 1 and leave a NaN signalling. The vectoriser gives up on a fence. It folds no floats
 * itself, so the fences come off for that one pass. */
#include "loops/instruction.h"
#include "loops/loop.h"

static const char fence_name[] = "llvm.arithmetic.fence";

static bool is_fence(LLVMValueRef value) {
    return LLVMIsAIntrinsicInst(value) &&
           LLVMGetIntrinsicID(LLVMGetCalledValue(value)) ==
               LLVMLookupIntrinsicID(fence_name, sizeof fence_name - 1);
}

/* The result of arithmetic is quiet already, so a fold that leaves it is harmless. */
static bool needs_fences(LLVMValueRef instruction) {
    if (is_float_arithmetic(instruction))
        return !is_float_arithmetic(LLVMGetOperand(instruction, 0)) &&
               !is_float_arithmetic(LLVMGetOperand(instruction, 1));
    return opcode_of(instruction) == LLVMFPTrunc;
}

static void fence_operands(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(builder, instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (is_fence(operand))
            continue;
        LLVMTypeRef type = LLVMTypeOf(operand);
        LLVMSetOperand(instruction, i, build_intrinsic(builder, fence_name, &type, 1, &operand, 1));
    }
}

void add_fences(LLVMValueRef function) {
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(function));
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (needs_fences(instruction))
                fence_operands(builder, instruction);
    LLVMDisposeBuilder(builder);
}

/* Takes off only those that add_fences() would put back. */
void remove_fences(LLVMValueRef function) {
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            for (unsigned i = 0; i < operand_count(instruction) && needs_fences(instruction); i++) {
                LLVMValueRef fence = LLVMGetOperand(instruction, i);
                if (!is_fence(fence))
                    continue;
                LLVMSetOperand(instruction, i, LLVMGetOperand(fence, 0));
                if (!LLVMGetFirstUse(fence))
                    LLVMInstructionEraseFromParent(fence);
            }
}

static bool repeats_itself(LLVMBasicBlockRef block) {
    EACH_USE (edge, LLVMBasicBlockAsValue(block))
        if (LLVMGetUser(edge) == LLVMGetBasicBlockTerminator(block))
            return true;
    return false;
}

/* The back end sees one block at a time, so it cannot know what a load gives unless the block has
 * stored it. Without its fence, the load becomes an operand of the arithmetic. */
void unfence_loads(const loop *self, LLVMValueRef function) {
    value_list fences = {0};
    EACH_BLOCK (block, function) {
        LLVMValueRef next = repeats_itself(block) ? LLVMGetFirstInstruction(block) : NULL;
        for (; next && opcode_of(next) != LLVMStore; next = LLVMGetNextInstruction(next))
            if (is_guest_access(self, next))
                EACH_USE (use, next)
                    if (is_fence(LLVMGetUser(use)))
                        VECTOR_PUSH(fences, LLVMGetUser(use));
    }
    VECTOR_EACH (fence, fences) {
        LLVMReplaceAllUsesWith(*fence, LLVMGetOperand(*fence, 0));
        LLVMInstructionEraseFromParent(*fence);
    }
    VECTOR_FREE(fences);
}
