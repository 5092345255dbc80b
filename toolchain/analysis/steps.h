/* The steps of plan_module, in the order in which they run. */
#ifndef ANALYSIS_STEPS_H
#define ANALYSIS_STEPS_H

#include "analysis/plan.h"

/* Binds imports to C functions, unless they are bound at run time. */
MUST_USE bool plan_imports(plan *p, diagnostic *error);

void plan_type_order(plan *p);
void plan_objects(plan *p);

/* Reads every function: what it calls, and which tables, globals and segments it uses. */
typedef struct call_graph call_graph;
call_graph *scan_functions(plan *p);

void plan_tables(plan *p);

/* Finds which functions are live, their effects and their stack checks. Frees the graph. */
void plan_calls(plan *p, call_graph *graph);

void plan_symbols(plan *p);
void plan_partitions(plan *p);

/* Whether the item is a function or null, and so needs no evaluating. */
bool is_plain_item(const wasm_module *module, const wasm_element_item *item);

#endif
