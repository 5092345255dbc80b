/* An AVX-512 instruction does not fault in the lanes that its mask turns off, and LLVM folds even a
 * volatile load into one. A guarded load that is out of bounds would then not trap. */
#ifndef CODEGEN_MASKING_H
#define CODEGEN_MASKING_H

#include "lower/unit.h"

/* Gives each load at risk a second use, which stops the fold. No IR pass need follow. */
void keep_loads_unmasked(const unit *u);

#endif
