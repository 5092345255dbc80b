/* What the core asks of an operating system. The build picks one folder beside this file, and
 * defines INGOT_FREESTANDING for the one without an OS. */
#ifndef INGOT_PLATFORM_H
#define INGOT_PLATFORM_H

#include <ingot/ingot.h>

#ifdef INGOT_FREESTANDING
#define INGOT_HOSTED 0
#else
#define INGOT_HOSTED 1
#endif

#if INGOT_HOSTED && UINTPTR_MAX > UINT32_MAX
#define INGOT_GUARD_PAGES 1
#else
#define INGOT_GUARD_PAGES 0
#endif

#if INGOT_GUARD_PAGES && defined(__linux__)
#define INGOT_SNAPSHOTS 1
#else
#define INGOT_SNAPSHOTS 0
#endif

/* Every platform */

/* The default allocator, as in ingot_allocator. If INGOT_HOSTED, new bytes are zero. It also holds
 * checked memories, so large blocks should cost nothing until touched. May always return NULL. */
void *ingot_platform_resize(void *block, size_t old_size, size_t new_size);

typedef struct ingot_stack {
    uintptr_t low;
    size_t size;
} ingot_stack;

/* The calling thread's stack, or a size of 0 if that is not known. */
ingot_stack ingot_platform_stack(void);

/* A call from an unknown stack may use INGOT_UNKNOWN_STACK bytes of it in all. Of a known stack,
 * a quarter, but no less and no more than these, is kept for imports, the runtime and signals. */
#ifndef INGOT_UNKNOWN_STACK
#define INGOT_UNKNOWN_STACK (INGOT_HOSTED ? 32768U : 2048U)
#endif
#define INGOT_LEAST_HOST_STACK (INGOT_HOSTED ? 8192U : 384U)
#define INGOT_MOST_HOST_STACK (INGOT_HOSTED ? 262144U : 384U)

/* One lock for the process. It is held briefly, never twice, and only for shared memories, waits,
 * deadlines and reservations. */
void ingot_platform_lock(void);
void ingot_platform_unlock(void);

#define INGOT_FOREVER UINT64_MAX

/* Nanoseconds on a clock that never goes back. */
uint64_t ingot_platform_now(void);

/* With the lock held: releases it until woken or until the clock reaches `deadline`, or for less.
 * While it sleeps `*sleeper` may hold what ingot_platform_wake needs; afterwards it is NULL. */
void ingot_platform_sleep(void **sleeper, uint64_t deadline);

/* With the lock held, on a `*sleeper` that is not NULL. */
void ingot_platform_wake(void *sleeper);

#if INGOT_HOSTED

/* Runs `body` on a detached thread that takes no signals. */
bool ingot_platform_start_thread(void (*body)(void));

/* Changes in the child of a fork, where other threads are gone. Never 0. */
uint32_t ingot_platform_process(void);

#endif

#if INGOT_GUARD_PAGES

/* Address space, in multiples of the page size. It faults until committed, and then reads as 0. */
size_t ingot_platform_page_size(void);
void *ingot_platform_reserve(size_t size);
void ingot_platform_release(void *start, size_t size);
bool ingot_platform_commit(void *start, size_t size);
bool ingot_platform_decommit(void *start, size_t size);

/* Makes committed pages read as they first did: as zero, or as their snapshot. */
bool ingot_platform_discard(void *start, size_t size);

/* Installs the fault handler, unless it is in place. The handler passes each memory
 * fault to ingot_fault_owner. Given an instance, it resumes the thread in ingot_fault_trap; given
 * NULL, it leaves the fault to whoever handled faults before. */
bool ingot_platform_catch_faults(void);

/* The core defines these two. `link` is the link register, on a CPU that has one. */
ingot_instance *ingot_fault_owner(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t address);
_Noreturn void ingot_fault_trap(ingot_instance *instance);

#endif

#if INGOT_SNAPSHOTS

/* Two words that name what a range of pages holds. */
typedef struct ingot_snapshot_key {
    uint64_t low, high;
} ingot_snapshot_key;

/* Offers the pages as the snapshot of that name. One that is offered twice is kept, for a time. */
void ingot_platform_offer_snapshot(ingot_snapshot_key key, const void *start, size_t size);

/* Maps a kept snapshot, copy-on-write, over committed pages that are zero. If it returns false
 * they are still so. */
bool ingot_platform_map_snapshot(ingot_snapshot_key key, void *start, size_t size);

#endif

#endif
