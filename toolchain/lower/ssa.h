/* Variables in SSA form, built directly: no allocas, and a phi only where a value is asked for.
 *
 * Wasm's structure does the work of a dominator tree. A scope is a stretch of code that ends in a
 * join. The latest assignment to a variable dominates the current point unless its scope has
 * closed, in which case the value is the one at that scope's join; or unless a loop that began
 * since assigns the variable too, in which case it is the one at the loop's head. */
#ifndef LOWER_SSA_H
#define LOWER_SSA_H

#include "lower/emitter.h"

/* A local's index, one of the two below, or the result of label_variable. */
typedef uint64_t variable;
#define MEMORY_BASE_VARIABLE ((variable)UINT32_MAX)
#define MEMORY_SIZE_VARIABLE ((variable)UINT32_MAX - 1)

/* Carries a value to the label of the block that starts at `offset`. */
static inline variable label_variable(uint32_t offset, uint32_t position) {
    return map_pair(offset, position);
}

typedef struct join join;

void ssa_begin(emitter *e);
/* Completes the phis. */
void ssa_end(emitter *e);

/* Before any code is built, and in order of offset: where assignments are, and where loops end. */
void ssa_foresee_assignment(emitter *e, variable name, uint32_t offset);
void ssa_foresee_loop(emitter *e, uint32_t start, uint32_t end);

/* A local that was never set is zero. */
LLVMValueRef ssa_get(emitter *e, variable name);
void ssa_set(emitter *e, variable name, LLVMValueRef value);

join *ssa_open_scope(emitter *e);
/* Closes the innermost scope. With more than one edge, `block` is where they meet. */
void ssa_close_scope(emitter *e, LLVMBasicBlockRef block);
/* Lets the innermost scope gain edges after it has closed, from the rest of the innermost loop.
 * Nothing may be built or assigned between this and the closing. */
void ssa_expect_late_edges(emitter *e);
/* Records an edge from the current block to `head`, which is the caller's to branch to. */
join *ssa_open_loop(emitter *e, uint32_t offset, LLVMBasicBlockRef head);
void ssa_close_loop(emitter *e);

/* Records that the current block ends in a branch to the join. */
void ssa_add_edge(emitter *e, join *target);

/* The innermost scope. What is built in it dominates all later code for as long as it is open. */
const join *ssa_scope(const emitter *e);
bool ssa_is_open(const join *scope);

#endif
