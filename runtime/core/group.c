/* Joins groups. The result has the stricter of each limit. Either may be in a call, or both, since
 * a host function can pass a reference from one to the other. */
#include "core/heap.h"
#include "core/types.h"

/* Inner calls stand at lower addresses. */
static ingot_activation *interleave(ingot_activation *a, ingot_activation *b) {
    ingot_activation *innermost = NULL;
    ingot_activation **link = &innermost;
    while (a && b) {
        ingot_activation **inner = (uintptr_t)a < (uintptr_t)b ? &a : &b;
        *link = *inner;
        link = &(*inner)->outer;
        *inner = *link;
    }
    *link = a ? a : b;
    return innermost;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void merge_limits(ingot_group *group, const ingot_group *other) {
    if (other->stated_stack.size)
        group->stated_stack = other->stated_stack;
    if (other->max_stack && (!group->max_stack || other->max_stack < group->max_stack))
        group->max_stack = other->max_stack;
    group->host_stack = larger(group->host_stack, other->host_stack);
    group->stack_reserve = larger(group->stack_reserve, other->stack_reserve);
}

/* Under the lock. The new members go after the first, so that the time is that of `other`. */
static void move_members(ingot_group *group, const ingot_group *other) {
    bool is_interrupted =
        INGOT_LOAD(group->first->interrupted) != INGOT_LOAD(other->first->interrupted);
    ingot_private *last = ingot_private_of(other->first);
    INGOT_EACH_MEMBER (member, other) {
        last = ingot_private_of(member);
        last->group = group;
    }
    last->next = ingot_private_of(group->first)->next;
    ingot_private_of(group->first)->next = other->first;
    if (is_interrupted) {
        INGOT_EACH_MEMBER (member, group)
            INGOT_STORE(member->interrupted, 1);
    }
}

static bool is_within_call(const ingot_group *inner, const ingot_group *outer) {
    uintptr_t call = (uintptr_t)inner->activation;
    return call < (uintptr_t)outer->activation && call > outer->window.limit;
}

bool ingot_join(ingot_instance *instance, ingot_instance *other_instance) {
    ingot_group *group = ingot_group_of(other_instance);
    ingot_group *other = ingot_group_of(instance);
    if (group == other)
        return true;
    if (group->activation && other->activation && !is_within_call(group, other) &&
        !is_within_call(other, group))
        return false;

    if (group->heap && other->heap)
        group->heap = group->heap->collector->merge(group->heap, other->heap);
    else if (other->heap)
        group->heap = other->heap;

    ingot_activation *innermost = interleave(group->activation, other->activation);
    const ingot_group *running = innermost == other->activation ? other : group;
    int64_t fuel = group->fuel_holder->fuel;
    fuel = other->fuel_holder->fuel < fuel ? other->fuel_holder->fuel : fuel;
    ingot_window window = running->window;
    window.limit -= running->stack_reserve;

    merge_limits(group, other);
    group->fuel_holder = running->fuel_holder;
    group->fuel_holder->fuel = fuel;
    group->match_type = ingot_match_type;
    group->handles += other->handles;
    group->thrown = running->thrown;
    group->payload = running->payload;

    ingot_platform_lock();
    INGOT_STORE(group->activation, innermost);
    move_members(group, other);
    ingot_platform_unlock();

    window.limit += group->stack_reserve;
    if (!innermost)
        window.high = 0;
    ingot_set_window(group, &window);
    return true;
}
