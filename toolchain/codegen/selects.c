#include "codegen/selects.h"

#include "loops/instruction.h"
#include "lower/emitter.h"

static void hide_operands(unit *u, LLVMValueRef function, LLVMValueRef comparison) {
    emitter e;
    emitter_resume(&e, u, function);
    LLVMPositionBuilderBefore(e.ir, comparison);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(comparison, i);
        if (!LLVMIsConstant(operand))
            LLVMSetOperand(comparison, i, float_hide(&e, operand));
    }
    emitter_end(&e);
}

/* A branch on the comparison stays a branch, or becomes a plain conditional move. */
static bool may_choose(LLVMValueRef comparison) {
    EACH_USE (use, comparison)
        if (!LLVMIsABranchInst(LLVMGetUser(use)))
            return true;
    return false;
}

void keep_selects_exact(unit *u) {
    target_arch arch = u->plan->target->arch;
    if (arch == ARCH_X86_64 || arch == ARCH_I686)
        return;
    for (LLVMValueRef f = LLVMGetFirstFunction(u->module); f; f = LLVMGetNextFunction(f))
        EACH_BLOCK (block, f)
            EACH_INSTRUCTION (instruction, block)
                if (LLVMIsAFCmpInst(instruction) && may_choose(instruction))
                    hide_operands(u, f, instruction);
}
