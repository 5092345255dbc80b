/* Walks, questions and small builders for any LLVM IR, which LLVM's C API does not have. */
#ifndef IR_VALUES_H
#define IR_VALUES_H

#include "support/memory.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

typedef VECTOR(LLVMValueRef) value_list;

#define EACH_FUNCTION(item, module)                                 \
    for (LLVMValueRef(item) = LLVMGetFirstFunction(module); (item); \
         (item) = LLVMGetNextFunction(item))
#define EACH_PARAMETER(item, function) \
    for (LLVMValueRef(item) = LLVMGetFirstParam(function); (item); (item) = LLVMGetNextParam(item))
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
/* A vector's lane type, or a scalar type itself. */
LLVMTypeRef lane_type(LLVMTypeRef type);

/* An addition, subtraction, multiplication or division of floats. */
bool is_float_arithmetic(LLVMValueRef value);
/* A call of anything but an intrinsic. */
bool is_real_call(LLVMValueRef value);
/* A musttail call. */
bool is_jump(LLVMValueRef value);

/* The block has at least one. */
bool has_one_predecessor(LLVMBasicBlockRef block);
LLVMValueRef first_after_phis(LLVMBasicBlockRef block);
/* Whether the function's code goes into the object: it is neither declared nor only a copy. */
bool is_emitted(LLVMValueRef function);

unsigned metadata_kind(LLVMContextRef context, const char *name);

LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from);
void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);
/* A new block at the end of the function in which the builder stands. */
LLVMBasicBlockRef append_block(LLVMBuilderRef builder);
/* `overloads` are the types in the intrinsic's full name. */
LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                             size_t overload_count, LLVMValueRef *arguments,
                             unsigned argument_count);

#endif
