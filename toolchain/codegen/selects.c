#include "codegen/selects.h"

#include "lower/emitter.h"

/* Most back ends turn `x < c ? x : c` into their minimum instruction, which treats signalling NaNs
 * and the two zeros otherwise. x86's is exactly that select. */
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

static bool picks_float_constant(LLVMValueRef value) {
    return LLVMIsASelectInst(value) && !is_vector(value) &&
           LLVMIsAConstantFP(LLVMGetOperand(value, 1)) &&
           LLVMIsAConstantFP(LLVMGetOperand(value, 2)) &&
           !LLVMIsAFCmpInst(LLVMGetOperand(value, 0));
}

/* x86 has no conditional move for floats, and a branch on data is often mispredicted. */
static void pick_as_integer(unit *u, LLVMValueRef choice) {
    LLVMTypeRef type = LLVMTypeOf(choice), bits = type == u->f32 ? u->i32 : u->i64;
    LLVMPositionBuilderBefore(u->ir, choice);
    LLVMValueRef picked = LLVMBuildSelect(u->ir, LLVMGetOperand(choice, 0),
                                          LLVMConstBitCast(LLVMGetOperand(choice, 1), bits),
                                          LLVMConstBitCast(LLVMGetOperand(choice, 2), bits), "");
    LLVMReplaceAllUsesWith(choice, LLVMBuildBitCast(u->ir, picked, type, ""));
}

void shape_selects(unit *u) {
    const target *machine = u->plan->target;
    EACH_FUNCTION (f, u->module)
        EACH_BLOCK (block, f)
            EACH_INSTRUCTION (instruction, block)
                if (machine->arch == ARCH_X86_64 && picks_float_constant(instruction))
                    pick_as_integer(u, instruction);
                else if (!target_is_x86(machine) && LLVMIsAFCmpInst(instruction) &&
                         may_choose(instruction))
                    hide_operands(u, f, instruction);
}
