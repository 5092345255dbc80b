#include "codegen/masking.h"

#include "loops/instruction.h"

#include <llvm-c/Target.h>

static bool is_float(const unit *u, LLVMValueRef value) {
    return LLVMTypeOf(value) == u->f32 || LLVMTypeOf(value) == u->f64;
}

/* Instructions are selected a block at a time, and only these give rise to masks. */
static bool may_use_masks(const unit *u, LLVMBasicBlockRef block) {
    EACH_INSTRUCTION (instruction, block)
        if (is_vector(instruction) || (LLVMIsASelectInst(instruction) && is_float(u, instruction)))
            return true;
    return false;
}

static bool may_reach_vector_unit(LLVMValueRef load) {
    if (!integer_width(load))
        return LLVMGetTypeKind(LLVMTypeOf(load)) != LLVMPointerTypeKind;
    EACH_USE (use, load)
        if (is_vector(LLVMGetUser(use)) || LLVMIsABitCastInst(LLVMGetUser(use)))
            return true;
    return false;
}

/* An empty assembly statement that wants the value in a register. */
static void pin(const unit *u, LLVMValueRef load) {
    LLVMPositionBuilderBefore(u->ir, LLVMGetNextInstruction(load));
    LLVMTypeRef type = LLVMTypeOf(load);
    uint64_t size = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(u->module), type);
    bool in_general_register = integer_width(load) || size < sizeof(float);
    if (in_general_register)
        type = LLVMIntTypeInContext(u->context, (unsigned)size * 8);
    else
        type = size == sizeof(float) ? u->f32 : size == sizeof(double) ? u->f64 : u->v128;
    LLVMValueRef value = LLVMBuildBitCast(u->ir, load, type, "");
    LLVMTypeRef prototype = LLVMFunctionType(u->none, &type, 1, false);
    LLVMValueRef statement = LLVMGetInlineAsm(prototype, "", 0, in_general_register ? "r" : "v", 1,
                                              true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(u->ir, prototype, statement, &value, 1, "");
}

void keep_loads_unmasked(const unit *u) {
    if (!u->plan->target->masks_faults)
        return;
    for (LLVMValueRef f = LLVMGetFirstFunction(u->module); f; f = LLVMGetNextFunction(f))
        EACH_BLOCK (block, f) {
            if (!may_use_masks(u, block))
                continue;
            EACH_INSTRUCTION (load, block)
                if (LLVMIsALoadInst(load) && LLVMGetVolatile(load) && may_reach_vector_unit(load))
                    pin(u, load);
        }
}
