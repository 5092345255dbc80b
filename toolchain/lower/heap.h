/* Operations on heap objects.
 *
 * While LLVM first optimises a unit, each of these is a call that it cannot see into. So no address
 * inside an object exists for a pass to carry across a collection, and a load of what never changes
 * is a pure function of the reference. Afterwards the calls are expanded, and roots.c makes every
 * reference's moves explicit. A reference given to these is an object. */
#ifndef LOWER_HEAP_H
#define LOWER_HEAP_H

#include "lower/emitter.h"

/* heap.c */

/* `fields` holds all of them, or is NULL for their defaults. */
LLVMValueRef new_struct(emitter *e, uint32_t type_index, const LLVMValueRef *fields);
/* Every element must be set before anything that can collect. */
LLVMValueRef new_array(emitter *e, uint32_t type_index, LLVMValueRef length);

/* `offset` is a word. What is not INGOT_MUTABLE must have been set by new_struct or new_array. */
LLVMValueRef load_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, ingot_type type);
void store_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, LLVMValueRef value,
                  ingot_type type);
/* The same, with no barrier: for an array that is new, or a value that is no object. */
void initialize_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, LLVMValueRef value,
                       ingot_type type);
/* Writes `count` elements of an array, from `first` on. Both are i32s. */
void fill_array(emitter *e, LLVMValueRef array, LLVMValueRef first, LLVMValueRef count,
                LLVMValueRef value, ingot_type type);

/* The address of the object's type record, with INGOT_HEADER_BITS of no meaning added. */
LLVMValueRef read_header(emitter *e, LLVMValueRef object);

/* cast.c */

void lower_cast(emitter *e, const wasm_instruction *instruction);

/* array.c */

void lower_array(emitter *e, const wasm_instruction *instruction);

/* gc.c: between a value on the operand stack and a field or element of this type. */

LLVMValueRef pack(emitter *e, LLVMValueRef value, ingot_type type);
void push_unpacked(emitter *e, LLVMValueRef value, const wasm_instruction *instruction);

#endif
