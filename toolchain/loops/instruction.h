/* What loop versioning needs to know of a single instruction, and how it copies one. */
#ifndef LOOPS_INSTRUCTION_H
#define LOOPS_INSTRUCTION_H

#include "ir/values.h"

/* An `add`, or an `or` of operands with no bit in common. */
bool is_addition(LLVMValueRef value);
/* Computes a value from its operands alone, and is defined for all of them. */
bool is_speculatable(LLVMValueRef instruction);
bool is_division(LLVMValueRef instruction);
/* An intrinsic that works on each lane alone, and is overloaded on its result type only. */
bool is_lanewise_call(LLVMValueRef instruction);
bool is_commutative(LLVMValueRef instruction);
/* Whether two instructions would give the same result from the same operands. */
bool same_operation(LLVMValueRef a, LLVMValueRef b);

LLVMValueRef accessed_pointer(LLVMValueRef load_or_store);
LLVMTypeRef accessed_type(LLVMValueRef load_or_store);
LLVMValueRef alias_tag(LLVMValueRef access);
/* Inserts a copy of an instruction with other operands. The copy has none of the flags, such as
 * nuw, that LLVM inferred from the original's place. */
LLVMValueRef insert_copy(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef *operands);
/* Inserts a plain, unaligned access with the alias tag of another: a store if `stored` is given. */
LLVMValueRef insert_access(LLVMBuilderRef builder, LLVMValueRef original, LLVMTypeRef type,
                           LLVMValueRef pointer, LLVMValueRef stored);

#endif
