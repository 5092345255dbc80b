/* Turns a plan into LLVM IR, one unit at a time. */
#ifndef LOWER_LOWER_H
#define LOWER_LOWER_H

#include "lower/unit.h"

/* A function whose frame is known to be over its share. */
typedef struct large_frame {
    char *symbol;
    uint64_t size;
} large_frame;
typedef VECTOR(large_frame) large_frames;

/* Added to the symbol of such a function, once a stub has taken its place. */
#define FRAME_SUFFIX ".frame"

/* A unit for each partition; and where there are several, a last one for the descriptor. */
size_t lower_unit_count(const plan *p);
bool has_descriptor(const unit *u);

/* Fills an open unit. The cache is keyed on the IR that this leaves: a later step that reads the
 * plan must have what it reads added to key_of in codegen/emit.c. */
void lower_unit(unit *u);

/* Once it is optimised, these two go in order; each returns whether it changed anything. The first
 * defines the operations of heap.h, which must then be inlined. The second adds the shadow stack,
 * with variables for mem2reg. From then on references are ordinary pointers. */
bool lower_heap_operations(unit *u);
bool lower_roots(unit *u);

/* Last: adds the stack checks, and asks LLVM to report each frame that is larger
 * than its check allows for. */
void lower_finish_unit(unit *u, const large_frames *known);

/* The length of memory 0 in bytes, read at the builder's place. `owner` is the unit. */
LLVMValueRef lower_memory_length(void *owner, LLVMBuilderRef builder);

#endif
