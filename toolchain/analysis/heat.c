/* What a profile says about calls: which are frequent enough to be worth a larger inlining. */
#include "analysis/steps.h"

/* A call is hot if it makes at least one in this many of all the calls that were counted. */
enum { HOT_SHARE = 2000 };
enum { MAX_HOT_INLINED_FUNCTION = 1500 }; /* in bytes of wasm */

bool plan_inlines_call(const plan *p, uint32_t callee, uint64_t count) {
    const wasm_function *function = &p->module->functions[callee];
    return p->hot_call_count && count >= p->hot_call_count && !function->import &&
           wasm_range_size(function->body) <= MAX_HOT_INLINED_FUNCTION;
}

static void mark_hot_callees(plan *p, uint32_t caller) {
    const uint64_t *counter = p->counted[caller].counts + 1;
    wasm_cursor cursor = wasm_cursor_at(p->module, p->module->functions[caller].body);
    for (wasm_instruction next; wasm_decode(&cursor, &next); counter += counters_of(&next))
        if (next.opcode == OP_CALL && plan_inlines_call(p, next.index, *counter))
            p->functions[next.index].hot = true;
}

void plan_heat(plan *p) {
    const wasm_module *module = p->module;
    optimization level = p->options->optimization;
    if (!p->options->profile && !p->options->count)
        return;
    p->counted = profile_match(p->options->profile, module, &p->storage);
    if (!p->options->profile || !is_for_speed(level))
        return;
    uint64_t calls = 0;
    for (uint32_t i = 0; i < module->function_count; i++)
        if (p->counted[i].counts && __builtin_add_overflow(calls, p->counted[i].counts[0], &calls))
            calls = UINT64_MAX;
    /* In a short run, every call would be a large share. */
    p->hot_call_count = calls / HOT_SHARE > HOT_SHARE ? calls / HOT_SHARE : HOT_SHARE;
    for (uint32_t i = 0; i < module->function_count; i++)
        if (p->counted[i].counts)
            mark_hot_callees(p, i);
}
