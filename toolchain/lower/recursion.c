/* Unrolls the recursion of small functions, which LLVM never inlines into themselves. Most calls of
 * a recursion are near its leaves, and those are then no calls at all.
 *
 * A call of the function goes to a copy that is marked for inlining, whose calls go to a deeper
 * copy, and so on. The last copy calls the function. */
#include "lower/control.h"

/* In bytes of wasm, for all the copies that one function takes in. */
enum { MAX_GROWTH = 4 * MAX_INLINED_FUNCTION };

static const char *const copy_kinds[] = {"recursion", "deep_recursion"};

static uint32_t copy_count(const emitter *e) {
    const plan *p = e->plan;
    optimization level = plan_optimization(p, e->unit->partition);
    uint64_t size = wasm_range_size(e->module->functions[e->index].body);
    if (!is_for_speed(level) || size > MAX_INLINED_FUNCTION)
        return 0;
    const function_plan *planned = &p->functions[e->index];
    uint64_t calls = 0, growth = 0;
    for (uint32_t i = 0; i < planned->callee_count; i++)
        calls += p->callees.items[planned->first_callee + i] == e->index;
    uint32_t count = 0;
    while (count < COUNT_OF(copy_kinds) && (growth += size *= calls) <= MAX_GROWTH)
        count++;
    return count;
}

static void define_copy(emitter *e, uint32_t index) {
    add_attribute(e->function, "alwaysinline");
    /* In case LLVM finds that it cannot. */
    add_text_attribute(e->function, CHECKS_STACK, "");
    e->copy_depth++;
    lower_function(e, index);
}

static void define_deep_copy(emitter *e, uint32_t index) {
    e->copy_depth++;
    define_copy(e, index);
}

LLVMValueRef call_self(emitter *e) {
    uint32_t type = e->module->functions[e->index].type;
    if (e->copy_depth < copy_count(e))
        return call_code(e,
                         helper_of_function(e->unit, copy_kinds[e->copy_depth], e->index,
                                            prototype_of(e->unit, type),
                                            e->copy_depth ? define_deep_copy : define_copy),
                         type);
    LLVMValueRef call = call_code(e, guest_function(e->unit, e->index), type);
    add_attribute(call, "noinline");
    return call;
}
