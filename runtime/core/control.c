/* The host's hold on a group: its stack, its fuel, and interruption. */
#include "core/instance.h"

void ingot_set_stack(ingot_instance *instance, void *base, size_t size) {
    ingot_group *group = ingot_group_of(instance);
    group->stated_stack = (ingot_stack){(uintptr_t)base, size};
    group->window.high = 0;
}

void ingot_interrupt_group(ingot_group *group) {
    INGOT_EACH_MEMBER (member, group) {
        const ingot_private *record = ingot_private_of(member);
        INGOT_STORE(member->interrupted, 1);
        if (record->sleeper)
            ingot_platform_wake(record->sleeper);
        if (record->extension && record->extension->interrupt)
            record->extension->interrupt(record->extension, member);
    }
}

void ingot_interrupt(ingot_instance *instance) {
    ingot_platform_lock();
    ingot_interrupt_group(ingot_group_of(instance));
    ingot_platform_unlock();
}

bool ingot_interrupted(const ingot_instance *instance) {
    return INGOT_LOAD(instance->interrupted);
}

ingot_status ingot_set_fuel(ingot_instance *instance, uint64_t fuel) {
    if (!(instance->descriptor->flags & INGOT_METERS_FUEL))
        return INGOT_INCOMPATIBLE;
    ingot_group_of(instance)->fuel_holder->fuel = fuel > INT64_MAX ? INT64_MAX : (int64_t)fuel;
    return INGOT_OK;
}

uint64_t ingot_fuel(const ingot_instance *instance) {
    int64_t fuel = ingot_group_of(instance)->fuel_holder->fuel;
    return fuel < 0 ? 0 : (uint64_t)fuel;
}
