/* Fuel and interruption. A module compiled without them has none of this code.
 *
 * Each instruction costs one unit, paid at the next branch or call. A bulk operation first pays one
 * more for every 2^BULK_SHIFT bytes or elements. */
#include "lower/emitter.h"

enum { BULK_SHIFT = 4 };

static void pay(emitter *e, LLVMValueRef amount) {
    field fuel = e->plan->layout.instance.fuel;
    LLVMValueRef left = LLVMBuildSub(e->ir, load_state(e, fuel, e->unit->i64), amount, "");
    store_state(e, fuel, left);
    trap_if(e, compare(e, LLVMIntSLT, left, constant_i64(e, 0)), INGOT_TRAP_OUT_OF_FUEL);
}

void pay_fuel(emitter *e) {
    if (e->plan->flags & INGOT_METERS_FUEL)
        pay(e, constant_i64(e, e->unpaid_fuel));
    e->unpaid_fuel = 0;
}

void pay_for_bulk(emitter *e, LLVMValueRef count) {
    if ((e->plan->flags & INGOT_METERS_FUEL) && !e->initializing)
        pay(e,
            LLVMBuildLShr(e->ir, resize(e, count, e->unit->i64), constant_i64(e, BULK_SHIFT), ""));
}

void poll_interrupt(emitter *e) {
    if (!(e->plan->flags & INGOT_INTERRUPTIBLE))
        return;
    LLVMValueRef flag = load_state(e, e->plan->layout.instance.interrupted, e->unit->i32);
    LLVMSetVolatile(flag, true);
    trap_if(e, LLVMBuildIsNotNull(e->ir, flag, ""), INGOT_TRAP_INTERRUPTED);
}
