/* A guarded load must read all its bytes, or it may not fault. But LLVM folds even a volatile load
 * into vector instructions that read less: those that take some lanes of a vector, and those of
 * AVX-512, which do not fault in the lanes that a mask turns off. */
#ifndef CODEGEN_WHOLE_LOADS_H
#define CODEGEN_WHOLE_LOADS_H

#include "lower/unit.h"

/* Gives each load at risk a second use, which stops the fold. With -g it keeps every guarded load
 * apart, for the sake of its location. No IR pass need follow. */
void keep_loads_whole(const unit *u);

#endif
