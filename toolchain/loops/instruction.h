/* Questions about single LLVM instructions that LLVM's C API does not answer. */
#ifndef LOOPS_INSTRUCTION_H
#define LOOPS_INSTRUCTION_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#define EACH_BLOCK(item, function)                                           \
    for (LLVMBasicBlockRef(item) = LLVMGetFirstBasicBlock(function); (item); \
         (item) = LLVMGetNextBasicBlock(item))
#define EACH_INSTRUCTION(item, block)                                 \
    for (LLVMValueRef(item) = LLVMGetFirstInstruction(block); (item); \
         (item) = LLVMGetNextInstruction(item))
#define EACH_PHI(item, block)                                                       \
    for (LLVMValueRef(item) = LLVMGetFirstInstruction(block); LLVMIsAPHINode(item); \
         (item) = LLVMGetNextInstruction(item))
#define EACH_USE(item, value) \
    for (LLVMUseRef(item) = LLVMGetFirstUse(value); (item); (item) = LLVMGetNextUse(item))

/* 0 for a value that is not an instruction. */
LLVMOpcode opcode_of(LLVMValueRef value);
unsigned operand_count(LLVMValueRef instruction);
/* 0 for a value that is not an integer of at most 64 bits. */
unsigned integer_width(LLVMValueRef value);
bool integer_constant(LLVMValueRef value, int64_t *constant);
/* `bits` is cut to the type's width. */
LLVMValueRef make_integer(LLVMTypeRef type, uint64_t bits);
bool is_vector(LLVMValueRef value);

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
LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);
/* A new block at the end of the function in which the builder stands. */
LLVMBasicBlockRef append_block(LLVMBuilderRef builder);

/* Inserts a copy of an instruction with other operands. The copy has none of the flags, such as
 * nuw, that LLVM inferred from the original's place. */
LLVMValueRef insert_copy(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef *operands);
/* Inserts a plain, unaligned access with the alias tag of another: a store if `stored` is given. */
LLVMValueRef insert_access(LLVMBuilderRef builder, LLVMValueRef original, LLVMTypeRef type,
                           LLVMValueRef pointer, LLVMValueRef stored);

#endif
