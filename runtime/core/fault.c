/* Decides whose a memory fault is. It is a guest's only if the address is in a reservation and the
 * instruction is in the code of an instance that uses it and is in a call. Nothing here depends on
 * the thread, so a call may be suspended on a fiber and resumed anywhere. */
#include "core/frames.h"
#include "core/memory.h"

#if INGOT_GUARD_PAGES

static ingot_private *sharers; /* under the lock */

void ingot_add_sharer(ingot_private *record) {
    if (record->is_sharer)
        return;
    record->is_sharer = true;
    ingot_platform_lock();
    record->next_sharer = sharers;
    sharers = record;
    ingot_platform_unlock();
}

void ingot_remove_sharer(ingot_private *record) {
    ingot_platform_lock();
    ingot_private **link = &sharers;
    while (*link != record)
        link = &(*link)->next_sharer;
    *link = record->next_sharer;
    ingot_platform_unlock();
}

static bool is_code_of(const ingot_instance *instance, uintptr_t pc) {
    const ingot_descriptor *descriptor = instance->descriptor;
    return pc >= ingot_follow(&descriptor->code_start) && pc < ingot_follow(&descriptor->code_end);
}

/* Of the calls that could have faulted, the one on this stack is the nearest above `sp`. Guest code
 * never runs under the lock, so the handler may take it. */
static ingot_instance *find_sharer(uintptr_t pc, uintptr_t sp) {
    ingot_instance *found = NULL;
    uintptr_t nearest = UINTPTR_MAX;
    ingot_platform_lock();
    for (ingot_private *each = sharers; each; each = each->next_sharer) {
        uintptr_t call = (uintptr_t)INGOT_LOAD(each->group->activation);
        if (call > sp && call < nearest && is_code_of(ingot_instance_of(each), pc)) {
            found = ingot_instance_of(each);
            nearest = call;
        }
    }
    ingot_platform_unlock();
    return found;
}

ingot_instance *ingot_fault_owner(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t address) {
    ingot_instance *owner;
    if (!ingot_reservation_find(address, &owner))
        return NULL;
    if (!owner)
        owner = find_sharer(pc, sp);
    /* Linked modules share one range of code, so only the call can say which of them faulted. */
    const ingot_activation *call = owner ? ingot_group_of(owner)->activation : NULL;
    if (!call || !is_code_of(call->running, pc))
        return NULL;
    if (call->running->descriptor->flags & INGOT_TRACEABLE) {
        ingot_trail *trail = ingot_trail_of(call->running);
        trail->pc = pc;
        trail->sp = sp;
        trail->link = link;
    }
    return call->running;
}

void ingot_fault_trap(ingot_instance *instance) {
    ingot_trap_on_trail(instance, INGOT_TRAP_MEMORY_BOUNDS);
}

#endif
