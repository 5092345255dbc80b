/* The rules that lower vector instructions. simd.c finds an opcode's rule, and hands it operands
 * that are already vectors of the right lanes, in the target's byte order. A rule may return any
 * 128-bit vector.
 *
 * Rules build generic IR, which is exact on every target. One names an instruction of x86 or
 * AArch64 only where LLVM does not find that instruction by itself. */
#ifndef LOWER_SIMD_H
#define LOWER_SIMD_H

#include "lower/emitter.h"

typedef struct simd_op {
    const wasm_instruction *instruction;
    LLVMValueRef a, b, c; /* the operands; one that is not a v128 is as it was on the stack */
    LLVMTypeRef type;     /* the lanes that the opcode's text begins with */
    bool is_signed;
    int detail;            /* from the opcode's row, as each rule says */
    const char *intrinsic; /* likewise */
} simd_op;

typedef LLVMValueRef simd_rule(emitter *e, const simd_op *op);

enum { LOW_HALF, HIGH_HALF };
enum { EXACT, RELAXED };

/* simd.c */

unsigned lane_count(LLVMValueRef vector);
LLVMValueRef splat_lanes(emitter *e, LLVMValueRef scalar, LLVMTypeRef type);
/* `count` lanes of a and then b, from `first` on, `step` apart. `b` may be NULL for zeros. */
LLVMValueRef pick_lanes(emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned first, unsigned step,
                        unsigned count);
LLVMValueRef half_of(emitter *e, LLVMValueRef vector, int half);
/* Twice as many lanes: those of a, and then those of b or zeros. */
LLVMValueRef join_lanes(emitter *e, LLVMValueRef a, LLVMValueRef b);

/* simd_integer.c */

simd_rule simd_binary;  /* detail: an LLVMOpcode */
simd_rule simd_shift;   /* the same */
simd_rule simd_compare; /* detail: an LLVMIntPredicate */
simd_rule simd_intrinsic;
simd_rule simd_not, simd_and_not, simd_select, simd_negate, simd_absolute, simd_average;
simd_rule simd_any_true, simd_all_true, simd_bitmask;
simd_rule simd_extend, simd_extend_multiply; /* detail: which half */
simd_rule simd_narrow, simd_add_pairs, simd_dot, simd_dot_bytes, simd_dot_bytes_add;
simd_rule simd_swizzle, simd_multiply_q15; /* detail: EXACT or RELAXED */

/* simd_float.c. All but the conversions also work on single lanes. */

simd_rule simd_float_binary;  /* detail: an LLVMOpcode */
simd_rule simd_float_compare; /* detail: an LLVMRealPredicate */
simd_rule simd_round;         /* detail: a rounding */
simd_rule simd_multiply_add;  /* detail: whether the product is negated */
simd_rule simd_float_negate;
simd_rule simd_extremum, simd_pseudo_extremum, simd_relaxed_extremum; /* LLVMRealOLT or OGT */
simd_rule simd_truncate;                                              /* EXACT or RELAXED */
simd_rule simd_convert, simd_demote, simd_promote;

#endif
