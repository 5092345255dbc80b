/* Checks of the native stack. docs/architecture.md says which functions have them, and why. */
#ifndef LOWER_STACK_H
#define LOWER_STACK_H

#include "lower/lower.h"

void add_stack_checks(unit *u, const large_frames *known);

#endif
