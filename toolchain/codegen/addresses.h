/* Keeps each guest address in one register on 64-bit targets. */
#ifndef CODEGEN_ADDRESSES_H
#define CODEGEN_ADDRESSES_H

#include "lower/unit.h"

/* The last step before the back end, since instcombine would undo it. */
void unify_addresses(unit *u);

#endif
