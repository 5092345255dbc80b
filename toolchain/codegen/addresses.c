/* A guest's pointer is used as an i32 in arithmetic and, zero-extended, in accesses. The back end
 * sees two values there and keeps both alive. So the extension is made once, where the i32 is
 * defined and it is usually free, and other blocks get the i32 back by truncating, which always is.
 */
#include "codegen/addresses.h"

static bool is_extension(const unit *u, LLVMValueRef user) {
    return LLVMIsAZExtInst(user) && LLVMTypeOf(user) == u->i64;
}

static bool is_used_outside(LLVMValueRef value, LLVMBasicBlockRef block) {
    EACH_USE (use, value)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != block)
            return true;
    return false;
}

/* Whether some extension of the value outlives its block. */
static bool is_kept_extended(const unit *u, LLVMValueRef value) {
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_extension(u, user) && is_used_outside(user, LLVMGetInstructionParent(user)))
            return true;
    }
    return false;
}

static bool can_repeat_successor(LLVMValueRef terminator) {
    unsigned count = LLVMGetNumSuccessors(terminator);
    return count > 2 ||
           (count == 2 && LLVMGetSuccessor(terminator, 0) == LLVMGetSuccessor(terminator, 1));
}

static void truncate_for(unit *u, LLVMValueRef user, LLVMValueRef value, LLVMValueRef wide,
                         LLVMBasicBlockRef home) {
    bool is_phi = LLVMIsAPHINode(user);
    LLVMValueRef narrow = NULL;
    for (unsigned i = 0, count = operand_count(user); i < count; i++) {
        if (LLVMGetOperand(user, i) != value)
            continue;
        LLVMBasicBlockRef block =
            is_phi ? LLVMGetIncomingBlock(user, i) : LLVMGetInstructionParent(user);
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        /* Several edges from one block to a phi must all carry the same value. */
        if (block == home || (is_phi && can_repeat_successor(last)))
            continue;
        if (is_phi || !narrow) {
            LLVMPositionBuilderBefore(u->ir, is_phi ? last : user);
            narrow = LLVMBuildTrunc(u->ir, wide, u->i32, "");
        }
        LLVMSetOperand(user, i, narrow);
    }
}

static void unify(unit *u, LLVMValueRef value, LLVMValueRef after_definition, value_list *users) {
    users->count = 0;
    EACH_USE (use, value)
        if (!users->count || VECTOR_LAST(*users) != LLVMGetUser(use))
            VECTOR_PUSH(*users, LLVMGetUser(use));
    LLVMPositionBuilderBefore(u->ir, after_definition);
    LLVMValueRef wide = LLVMBuildZExt(u->ir, value, u->i64, "");
    /* The back end drops the extensions that this leaves unused. */
    VECTOR_EACH (user, *users) {
        if (is_extension(u, *user))
            LLVMReplaceAllUsesWith(*user, wide);
        else
            truncate_for(u, *user, value, wide, LLVMGetInstructionParent(wide));
    }
}

/* Bounds checks of one address share its end, which is cheaper to add up again than to keep. */
static void recompute_end(unit *u, LLVMBasicBlockRef block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    LLVMValueRef test = LLVMIsABranchInst(branch) && LLVMIsConditional(branch)
                            ? LLVMIsAICmpInst(LLVMGetCondition(branch))
                            : NULL;
    for (unsigned i = 0; test && i < 2; i++) {
        LLVMValueRef end = LLVMGetOperand(test, i);
        if (opcode_of(end) == LLVMAdd && is_extension(u, LLVMGetOperand(end, 0)) &&
            LLVMIsAConstantInt(LLVMGetOperand(end, 1)) &&
            LLVMGetInstructionParent(end) != LLVMGetInstructionParent(test)) {
            LLVMPositionBuilderBefore(u->ir, test);
            LLVMSetOperand(test, i,
                           LLVMBuildAdd(u->ir, LLVMGetOperand(end, 0), LLVMGetOperand(end, 1), ""));
        }
    }
}

static void unify_in_function(unit *u, LLVMValueRef function, value_list *users) {
    EACH_BLOCK (block, function)
        recompute_end(u, block);
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    EACH_PARAMETER (parameter, function)
        if (LLVMTypeOf(parameter) == u->i32 && is_kept_extended(u, parameter))
            unify(u, parameter, start, users);
    EACH_BLOCK (block, function) {
        LLVMValueRef body = first_after_phis(block);
        EACH_INSTRUCTION (value, block)
            if (LLVMTypeOf(value) == u->i32 && is_kept_extended(u, value))
                unify(u, value, LLVMIsAPHINode(value) ? body : LLVMGetNextInstruction(value),
                      users);
    }
}

void unify_addresses(unit *u) {
    value_list users = {0};
    EACH_FUNCTION (function, u->module)
        if (!LLVMIsDeclaration(function))
            unify_in_function(u, function, &users);
    VECTOR_FREE(users);
}
