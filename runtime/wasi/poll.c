/* poll_oneoff, and every other wait. An interruptible instance waits in short slices and looks at
 * its interrupt flag between them; any other waits in the system for as long as it takes. */
#include "context.h"

#include <ingot/abi/state.h>

#define SLICE (10 * WASI_MILLISECOND)

bool ingot_wait_is_interruptible(const ingot_instance *instance) {
    return instance->descriptor->flags & INGOT_INTERRUPTIBLE;
}

wasi_errno ingot_wait_check_interrupt(ingot_instance *instance) {
    if (!ingot_wait_is_interruptible(instance) || !ingot_interrupted(instance))
        return WASI_OK;
    ingot_raise(instance, INGOT_TRAP_INTERRUPTED);
    return WASI_EINTR;
}

static wasi_errno wait_once(ingot_instance *instance, sys_watch *watches, size_t count,
                            uint64_t timeout) {
    if (timeout > SLICE && ingot_wait_is_interruptible(instance))
        timeout = SLICE;
    wasi_errno error = ingot_wait_check_interrupt(instance);
    return error ? error : ingot_sys_poll(watches, count, timeout);
}

wasi_errno ingot_wait_for_file(ingot_instance *instance, const sys_file *file, bool writes) {
    sys_watch watch = {.file = file, .writes = writes};
    return wait_once(instance, &watch, 1, SYS_FOREVER);
}

/* A subscription is {u64 user data, u8 type}, and from byte 16 either {u32 fd} or
 * {u32 clock, u64 timeout, u64 precision, u16 flags}. An event is
 * {u64 user data, u16 error, u8 type, u64 size, u16 flags}. */
enum { SUBSCRIPTION_SIZE = 48, EVENT_SIZE = 32, MAX_SUBSCRIPTIONS = 1 << 16 };

typedef struct subscription {
    uint64_t user_data;
    uint64_t deadline; /* on the monotonic clock */
    wasi_fd *fd;
    wasi_errno error;
    uint8_t type;
} subscription;

/* The two arrays run in parallel. */
typedef struct poll_set {
    subscription *subscriptions;
    sys_watch *watches;
    uint32_t count;
} poll_set;

static wasi_errno read_deadline(const uint8_t *record, uint64_t now, uint64_t *deadline) {
    uint32_t clock = guest_load32(record + 16);
    uint64_t timeout = guest_load64(record + 24), start = 0;
    if (clock > WASI_CLOCK_MONOTONIC)
        return clock > WASI_CLOCK_THREAD ? WASI_EINVAL : WASI_ENOTSUP;
    if (guest_load32(record + 40) & WASI_CLOCK_ABSOLUTE) {
        if (clock == WASI_CLOCK_MONOTONIC) {
            start = now;
        } else {
            /* In this order, the time between the two readings makes the wait longer. */
            (void)ingot_sys_clock(clock, &start);
            (void)ingot_sys_clock(WASI_CLOCK_MONOTONIC, &now);
        }
    }
    uint64_t left = timeout > start ? timeout - start : 0;
    *deadline = left < SYS_FOREVER - now ? now + left : SYS_FOREVER;
    return WASI_OK;
}

static void subscribe(ingot_instance *instance, const uint8_t *record, uint64_t now,
                      subscription *item, sys_watch *watch) {
    *item = (subscription){.user_data = guest_load64(record),
                           .type = (uint8_t)guest_load32(record + 8),
                           .deadline = SYS_FOREVER};
    *watch = (sys_watch){.writes = item->type == WASI_EVENT_WRITE};
    if (item->type == WASI_EVENT_CLOCK) {
        item->error = read_deadline(record, now, &item->deadline);
    } else if (item->type > WASI_EVENT_WRITE) {
        item->error = WASI_EINVAL;
    } else {
        wasi_fd *fd;
        item->error = ingot_fd_acquire(instance, (int32_t)guest_load32(record + 16),
                                       watch->writes ? WASI_RIGHT_WRITE : WASI_RIGHT_READ, &fd);
        item->fd = item->error ? NULL : fd;
    }
    if (item->fd && !item->fd->stream && sys_may_block(&item->fd->file))
        watch->file = &item->fd->file;
    else if (item->fd || item->error)
        item->deadline = 0; /* always ready */
}

static uint64_t readable_size(const wasi_fd *fd) {
    if (fd->stream)
        return 0;
    if (sys_may_block(&fd->file))
        return ingot_sys_readable_size(&fd->file);
    sys_status status;
    uint64_t offset;
    if (ingot_sys_stat(&fd->file, &status) ||
        ingot_sys_seek(&fd->file, 0, WASI_WHENCE_CURRENT, &offset))
        return 0;
    return status.size > offset ? status.size - offset : 0;
}

static uint32_t report(const poll_set *set, uint64_t now, uint8_t *event) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        const subscription *item = &set->subscriptions[i];
        if (!set->watches[i].ready && item->deadline > now)
            continue;
        bool reads = item->fd && item->type == WASI_EVENT_READ;
        guest_store64(event, item->user_data);
        guest_store64(event + 8, (uint32_t)item->error | (uint32_t)item->type << 16);
        guest_store64(event + 16, reads ? readable_size(item->fd) : 0);
        guest_store64(event + 24, set->watches[i].hung_up ? WASI_EVENT_HANGUP : 0);
        event += EVENT_SIZE;
        count++;
    }
    return count;
}

static wasi_errno poll_all(ingot_instance *instance, const poll_set *set, const uint8_t *records,
                           uint8_t *events, uint8_t *count_out) {
    uint64_t now, first = SYS_FOREVER;
    wasi_errno error = ingot_sys_clock(WASI_CLOCK_MONOTONIC, &now);
    for (uint32_t i = 0; i < set->count; i++, records += SUBSCRIPTION_SIZE) {
        subscribe(instance, records, now, &set->subscriptions[i], &set->watches[i]);
        if (set->subscriptions[i].deadline < first)
            first = set->subscriptions[i].deadline;
    }
    uint32_t count = 0;
    while (!error && count == 0) {
        error = wait_once(instance, set->watches, set->count, first > now ? first - now : 0);
        if (!error)
            error = ingot_sys_clock(WASI_CLOCK_MONOTONIC, &now);
        if (!error)
            count = report(set, now, events);
    }
    guest_store32(count_out, count);
    for (uint32_t i = 0; i < set->count; i++)
        if (set->subscriptions[i].fd)
            ingot_fd_release(set->subscriptions[i].fd, WASI_OK);
    return error;
}

int32_t ingot_wasi_poll_oneoff(ingot_instance *instance, int32_t subscriptions, int32_t events,
                               int32_t count, int32_t count_out) {
    if (count <= 0 || count > MAX_SUBSCRIPTIONS)
        return WASI_EINVAL;
    const uint8_t *in = guest_bytes(instance, subscriptions, (uint64_t)count * SUBSCRIPTION_SIZE);
    uint8_t *events_out = guest_bytes(instance, events, (uint64_t)count * EVENT_SIZE);
    uint8_t *reported = guest_bytes(instance, count_out, 4);
    if (!in || !events_out || !reported)
        return WASI_EFAULT;

    const ingot_wasi *wasi = ingot_instance_wasi(instance);
    const size_t item_size = sizeof(subscription) + sizeof(sys_watch);
    subscription *items = ingot_context_allocate(wasi, (size_t)count, item_size);
    if (!items)
        return WASI_ENOMEM;
    poll_set set = {items, (sys_watch *)(items + count), (uint32_t)count};
    wasi_errno error = poll_all(instance, &set, in, events_out, reported);
    ingot_context_deallocate(wasi, items, (size_t)count, item_size);
    return error;
}
