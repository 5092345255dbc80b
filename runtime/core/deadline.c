/* Deadlines. One thread watches a queue of them, and ends when it has long had nothing to watch.
 * Everything here is under the lock. */
#include "core/instance.h"

#define IDLE_NANOSECONDS UINT64_C(1000000000)

static struct {
    ingot_private *earliest, *latest;
    uint32_t process; /* in which the thread is running, or 0 */
    uint64_t wakes_at;
    void *sleeper;
} watch;

void ingot_cancel_deadline(ingot_private *record) {
    if (!record->deadline)
        return;
    *(record->earlier ? &record->earlier->later : &watch.earliest) = record->later;
    *(record->later ? &record->later->earlier : &watch.latest) = record->earlier;
    record->deadline = 0;
}

/* From the far end, where a deadline of the usual length belongs. */
static void enqueue(ingot_private *record, uint64_t deadline) {
    record->deadline = deadline;
    record->earlier = watch.latest;
    record->later = NULL;
    while (record->earlier && record->earlier->deadline > deadline) {
        record->later = record->earlier;
        record->earlier = record->later->earlier;
    }
    *(record->earlier ? &record->earlier->later : &watch.earliest) = record;
    *(record->later ? &record->later->earlier : &watch.latest) = record;
}

static void keep_watch(void) {
    ingot_platform_lock();
    for (bool was_idle = false; watch.earliest || !was_idle;) {
        uint64_t now = ingot_platform_now();
        while (watch.earliest && watch.earliest->deadline <= now) {
            ingot_interrupt_group(watch.earliest->group);
            ingot_cancel_deadline(watch.earliest);
        }
        was_idle = !watch.earliest;
        watch.wakes_at = now + IDLE_NANOSECONDS;
        if (watch.earliest && watch.earliest->deadline < watch.wakes_at)
            watch.wakes_at = watch.earliest->deadline;
        ingot_platform_sleep(&watch.sleeper, watch.wakes_at);
    }
    watch.process = 0;
    ingot_platform_unlock();
}

static bool arm(ingot_private *record, uint64_t nanoseconds) {
    uint32_t process = ingot_platform_process();
    if (watch.process != process) {
        if (!ingot_platform_start_thread(keep_watch))
            return false;
        watch.process = process;
        watch.sleeper = NULL;
    }
    uint64_t now = ingot_platform_now();
    enqueue(record, nanoseconds < INGOT_FOREVER - now ? now + nanoseconds : INGOT_FOREVER);
    record->has_had_deadline = true;
    if (watch.sleeper && record->deadline < watch.wakes_at)
        ingot_platform_wake(watch.sleeper);
    return true;
}

ingot_status ingot_set_deadline(ingot_instance *instance, uint64_t nanoseconds) {
    if (!(instance->descriptor->flags & INGOT_INTERRUPTIBLE))
        return INGOT_INCOMPATIBLE;
    ingot_platform_lock();
    INGOT_EACH_MEMBER (member, ingot_group_of(instance)) {
        ingot_cancel_deadline(ingot_private_of(member));
        INGOT_STORE(member->interrupted, 0);
    }
    bool is_set = !nanoseconds || arm(ingot_private_of(instance), nanoseconds);
    ingot_platform_unlock();
    return is_set ? INGOT_OK : INGOT_SYSTEM_ERROR;
}
