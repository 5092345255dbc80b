/* Divides the live functions into partitions, which are compiled apart.
 *
 * Linkers keep the functions of a source file together, so neighbours tend to call each other, and
 * a partition is a run of neighbours. Where a run ends depends on the names there and hardly on
 * what came before, so an edit to one function leaves the other partitions as they were. */
#include "analysis/steps.h"
#include "support/map.h"

#include <string.h>

/* In bytes of wasm. */
enum { MIN_PARTITION = 12 << 10, MAX_PARTITION = 96 << 10 };
/* Past the minimum, one function in this many ends a partition. */
enum { CUT_ODDS = 16 };

static uint32_t size_of(const plan *p, uint32_t function) {
    return wasm_range_size(p->module->functions[function].body);
}

static void cut(plan *p) {
    const compile_options *options = p->options;
    bool single = options->one_unit || options->form != FORM_OBJECT;
    bool ends = false;
    VECTOR_PUSH(p->partitions, (partition){0});
    for (uint32_t i = p->module->imported[INGOT_KIND_FUNCTION]; i < p->module->function_count;
         i++) {
        function_plan *function = &p->functions[i];
        if (!function->live)
            continue;
        if (!single && (ends || function->unwieldy) && VECTOR_LAST(p->partitions).functions.count)
            VECTOR_PUSH(p->partitions, (partition){0});
        partition *open = &VECTOR_LAST(p->partitions);
        function->partition = (uint32_t)p->partitions.count - 1;
        VECTOR_PUSH(open->functions, i);
        open->size += size_of(p, i);
        open->quick |= function->unwieldy && !single;
        const char *name = function->symbol + strlen(p->prefix);
        /* Small code gains from seeing all its callers. */
        bool may_end = options->optimization != OPTIMIZE_SIZE && open->size >= MIN_PARTITION;
        ends = open->quick || open->size >= MAX_PARTITION ||
               (may_end && hash_bytes(name, strlen(name)) % CUT_ODDS == 0);
    }
}

optimization plan_optimization(const plan *p, uint32_t unit) {
    return unit < p->partitions.count && p->partitions.items[unit].quick ? OPTIMIZE_0
                                                                         : p->options->optimization;
}

/* `seen` holds, for each function, one more than the last partition that called it. */
static void visit_callees(plan *p, uint32_t index, uint32_t caller, uint32_t *seen) {
    partition *part = &p->partitions.items[index];
    const function_plan *function = &p->functions[caller];
    for (uint32_t i = 0; i < function->callee_count; i++) {
        uint32_t callee = p->callees.items[function->first_callee + i];
        if (p->module->functions[callee].import || p->functions[callee].partition == index ||
            seen[callee] == index + 1)
            continue;
        seen[callee] = index + 1;
        p->functions[callee].shared = true;
        /* Never more copies than functions' worth of its own, or long chains would be quadratic. */
        if (plan_optimization(p, index) >= OPTIMIZE_2 &&
            (size_of(p, callee) <= MAX_INLINED_FUNCTION || p->functions[callee].hot) &&
            part->copies.count < part->size / MAX_INLINED_FUNCTION)
            VECTOR_PUSH(part->copies, callee);
    }
}

void plan_partitions(plan *p) {
    cut(p);
    if (p->partitions.count == 1)
        return;
    uint32_t *seen = ALLOCATE(uint32_t, p->module->function_count);
    for (uint32_t index = 0; index < p->partitions.count; index++) {
        const partition *part = &p->partitions.items[index];
        VECTOR_EACH (function, part->functions) {
            p->functions[*function].shared |=
                p->functions[*function].addressed || *function == p->module->start;
            visit_callees(p, index, *function, seen);
        }
        for (size_t i = 0; i < part->copies.count; i++)
            visit_callees(p, index, part->copies.items[i], seen);
    }
    free(seen);
}
