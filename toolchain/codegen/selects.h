/* Most back ends turn `x < c ? x : c` into their minimum instruction, which treats signalling NaNs
 * and the two zeros otherwise. x86's is exactly that select. */
#ifndef CODEGEN_SELECTS_H
#define CODEGEN_SELECTS_H

#include "lower/unit.h"

/* Hides that the value compared is the value chosen. No IR pass need follow. */
void keep_selects_exact(unit *u);

#endif
