/* The steps of plan_module, in the order in which they run. */
#ifndef ANALYSIS_STEPS_H
#define ANALYSIS_STEPS_H

#include "analysis/plan.h"

typedef struct call_site {
    uint32_t caller;
    wasm_opcode opcode;
    uint32_t index, table;
} call_site;
typedef VECTOR(call_site) call_sites;

/* Binds imports to C functions, unless they are bound at run time. */
MUST_USE bool plan_imports(plan *p, diagnostic *error);

/* No export may take the place of a C library function, and no import may be bound to one. */
MUST_USE bool check_c_names(const plan *p, diagnostic *error);

void plan_type_order(plan *p);
void plan_objects(plan *p);

/* Reads every function: what it calls, and which tables, globals and segments it uses. */
call_sites scan_functions(plan *p);

void plan_tables(plan *p);

/* Finds the functions that each type of reference can name, and whether one can come from outside.
 */
void plan_closure(plan *p);

/* Finds which functions are live, their effects and their stack checks. */
void plan_calls(plan *p, call_sites sites);

void plan_heat(plan *p);
void plan_symbols(plan *p);
void strip_symbols(plan *p);
void plan_partitions(plan *p);

/* For the parameters and results of a type, in the state that a pending call or exception uses. */
void make_room_to_transfer(plan *p, uint32_t type_index);

/* Marks a function that a reference can name. plan_tables numbers the slots. */
void want_slot(plan *p, uint32_t function);
/* False if the constant expression has more than one. */
bool sole_instruction(const wasm_module *module, wasm_range expression, wasm_instruction *found);
/* Whether the item is a function or null, and so needs no evaluating. */
bool is_plain_item(const wasm_module *module, const wasm_element_item *item);

#endif
