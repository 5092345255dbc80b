#include "codegen/idle_passes.h"

#include <string.h>

enum { FAST_LOOPS = 1, VECTOR_ARITHMETIC = 2, FALSE_DEPENDENCIES = 4 };

/* Each runs only in a unit that has one of the things that it serves. */
static const struct {
    const char *name;
    unsigned serves;
} x86_passes[] = {
    /* The core reorders by itself, but interleaved vector loops need it to fit in the registers. */
    {"Machine Instruction Scheduler", VECTOR_ARITHMETIC},
    /* Other loops have addresses that wrap, with which these can do nothing. */
    {"Canonicalize Freeze Instructions in Loops", FAST_LOOPS},
    {"Loop Strength Reduction", FAST_LOOPS},
    {"X86 Execution Dependency Fix", VECTOR_ARITHMETIC},
    {"BreakFalseDeps", FALSE_DEPENDENCIES},
    {"Live Range Shrink", 0},
};
_Static_assert(COUNT_OF(x86_passes) < MAX_IDLE_PASSES, "the list must end with NULL");

/* Some instructions wait for the old value of their result: conversions to float, roots, roundings
 * and counts of bits. */
static bool may_wait_for_result(LLVMValueRef instruction) {
    static const char counts[] = "llvm.ct";
    if (!LLVMIsAIntrinsicInst(instruction))
        return opcode_of(instruction) == LLVMSIToFP || opcode_of(instruction) == LLVMUIToFP ||
               opcode_of(instruction) == LLVMFPExt || opcode_of(instruction) == LLVMFPTrunc;
    size_t length;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(instruction), &length);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
           strncmp(name, counts, strlen(counts)) == 0;
}

static unsigned contents_of(const unit *u) {
    unsigned contents = u->fast_loop_count ? FAST_LOOPS : 0;
    EACH_FUNCTION (f, u->module)
        EACH_BLOCK (block, f)
            EACH_INSTRUCTION (instruction, block)
                if (LLVMIsABinaryOperator(instruction) && is_vector(instruction))
                    contents |= VECTOR_ARITHMETIC;
                else if (may_wait_for_result(instruction))
                    contents |= FALSE_DEPENDENCIES;
    return contents;
}

idle_passes find_idle_passes(const unit *u) {
    idle_passes idle = {0};
    if (!target_is_x86(u->plan->target) || plan_optimization(u->plan, u->partition) == OPTIMIZE_0)
        return idle;
    unsigned contents = contents_of(u), count = 0;
    for (size_t i = 0; i < COUNT_OF(x86_passes); i++)
        if (!(x86_passes[i].serves & contents))
            idle.names[count++] = x86_passes[i].name;
    return idle;
}
