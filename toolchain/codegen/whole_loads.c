#include "codegen/whole_loads.h"

#include <llvm-c/DebugInfo.h>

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

static void use_again(const unit *u, LLVMValueRef load) {

    LLVMPositionBuilderBefore(u->ir, LLVMGetNextInstruction(load));
    build_intrinsic(u->ir, "llvm.fake.use", NULL, 0, &load, 1);
}

/* With -g a fault must have the load's own location. The back end would make the load part of an
 * instruction that uses it, or of one that widens it. */
static void keep_location(const unit *u, LLVMValueRef load) {
    static const char constraints[] = "=r,0";
    LLVMTypeRef type = LLVMTypeOf(load), prototype = LLVMFunctionType(type, &type, 1, false);
    if (!integer_width(load)) {
        use_again(u, load);
        return;
    }
    LLVMValueRef nothing = LLVMGetInlineAsm(prototype, "", 0, constraints, sizeof constraints - 1,
                                            false, false, LLVMInlineAsmDialectATT, false);
    LLVMPositionBuilderBefore(u->ir, LLVMGetNextInstruction(load));
    LLVMValueRef same = LLVMBuildCall2(u->ir, prototype, nothing, &load, 1, "");
    LLVMInstructionSetDebugLoc(same, LLVMInstructionGetDebugLoc(load));
    LLVMReplaceAllUsesWith(load, same);
    LLVMSetOperand(same, 0, load);
}

void keep_loads_whole(const unit *u) {
    const target *machine = u->plan->target;
    bool keeps_locations = u->plan->options->debug_info;
    if (!(machine->vector_unit || keeps_locations) || !(u->plan->flags & INGOT_USES_GUARD_PAGES))
        return;
    EACH_FUNCTION (f, u->module)
        EACH_BLOCK (block, f) {
            bool masks = machine->masks_faults && may_use_masks(u, block);
            EACH_INSTRUCTION (load, block) {
                if (!LLVMIsALoadInst(load) || !LLVMGetVolatile(load))
                    continue;
                if (keeps_locations)
                    keep_location(u, load);
                else if (is_vector(load) || (masks && may_reach_vector_unit(load)))
                    use_again(u, load);
            }
        }
}
