/* Compiles the operands of assertions into a module, so that the compiler sees them as constants.
 * Each call becomes a copy of the exported function in which the parameters are replaced. The copy
 * has the same type and shares the module's state, so a script can call it instead. */
#ifndef SPEC_CONSTANTS_H
#define SPEC_CONSTANTS_H

#include "tool/values.h"
#include "wasm/module.h"

#include <jansson.h>

/* Set `module` and zero the rest. */
typedef struct specializer {
    const wasm_module *module;
    text functions, exports, code; /* the entries to add to those sections */
    uint32_t count;
} specializer;

/* If the action calls a function of the module's own with numbers only, adds a copy and points the
 * action at it. */
bool specializer_add(specializer *self, json_t *action);

/* Appends the module with its copies, and frees them. */
void specializer_finish(specializer *self, text *out);

#endif
