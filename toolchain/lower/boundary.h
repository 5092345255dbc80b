/* The generated functions where calls enter and leave a module. */
#ifndef LOWER_BOUNDARY_H
#define LOWER_BOUNDARY_H

#include "lower/emitter.h"

/* An entry of a constant table is two 32-bit words: the distance from the table's start to the
 * code, and one more than the position of its type. Both are zero for null. */
enum { ENTRY_CODE = 0, ENTRY_TYPE = 4, ENTRY_SIZE = 8 };

/* boundary.c: between instances */

/* The ingot_invoke for a type. */
LLVMValueRef invoke_function(unit *u, uint32_t type_index);
/* Checks the type of the function in `pending_target`, and calls it or bounces to it. */
LLVMValueRef detour_function(unit *u, uint32_t type_index, bool tail);
void check_callee_type(emitter *e, LLVMValueRef callee, uint32_t type_index);
/* Pops the arguments, and returns with a tail call pending. */
void bounce_to(emitter *e, LLVMValueRef callee, uint32_t type_index);
void fill_function_record(emitter *e, LLVMValueRef record, LLVMValueRef code, uint32_t type_index);
/* Defines the function as one that hands its parameters to a builtin as an array. */
void forward_to_builtin(emitter *e, unsigned builtin, LLVMValueRef callee, uint32_t type_index);

/* host.c: between the module and C */

/* A host function cannot unwind, so it leaves a trap or an exception pending. This acts on that. */
void check_raised(emitter *e);
void define_import(emitter *e, uint32_t index);
void define_exports(unit *u);

/* initialize.c and descriptor.c */

/* Whether data_apply copies the segment, at an address known now. */
bool is_applied_data(const plan *p, const wasm_data *segment, uint32_t *address);
/* `memories` and `tables` are the offsets of those lists in the descriptor. */
LLVMValueRef define_initializer(unit *u, uint64_t memories, uint64_t tables);
void define_descriptor(unit *u);

/* sections.c */

/* Where there are guard pages: puts the unit's code in the section for guest code. */
void place_guest_code(unit *u);
/* The start or the end of that section. */
LLVMValueRef guest_code_bound(unit *u, bool end);

#endif
