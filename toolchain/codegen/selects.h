/* Choices between floats, which back ends get wrong or make slow. */
#ifndef CODEGEN_SELECTS_H
#define CODEGEN_SELECTS_H

#include "lower/unit.h"

/* No IR pass need follow. */
void shape_selects(unit *u);

#endif
