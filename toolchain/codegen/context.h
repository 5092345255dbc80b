/* On x86-64 the context is often the base of every access to memory, but to LLVM it is a value like
 * any other, to be overwritten at its last use or spilled. */
#ifndef CODEGEN_CONTEXT_H
#define CODEGEN_CONTEXT_H

#include "lower/unit.h"

/* Keeps it in a register that nothing else has. No IR pass may follow. */
void keep_context_in_register(unit *u);

#endif
