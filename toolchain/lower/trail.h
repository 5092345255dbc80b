/* What the code of an INGOT_TRACEABLE module does for backtraces. In any other, this is nothing. */
#ifndef LOWER_TRAIL_H
#define LOWER_TRAIL_H

#include "lower/emitter.h"

/* What to call in place of the builtin, or NULL. */
LLVMValueRef trail_wrapper(emitter *e, unsigned builtin, LLVMTypeRef prototype);
/* Once the unit is optimised and has its stack checks. */
void define_trail_wrappers(unit *u);

/* Before an exception leaves by returning: a new one, or one that came from outside the module. */
void trail_record_exception(emitter *e, bool is_new);

/* The symbol of a unit's frame table, which codegen/frames.c defines. */
text frame_table_symbol(const plan *p, uint32_t unit_index);

#endif
