/* What the freestanding runtime asks of firmware. Every hook has a weak default, so define only
 * those that you need, in an object file rather than in a library. See docs/bare-metal.md. */
#ifndef INGOT_HOOKS_H
#define INGOT_HOOKS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The heap of instances that are given neither a block nor an allocator. It acts as `resize` does
 * in ingot_allocator. The default has no memory to give. */
void *ingot_hook_resize(void *block, size_t old_size, size_t new_size);

/* The size of the running task's stack, and in `*base` its lowest address. It serves calls from a
 * stack that the instance was not told of. The default returns 0, for not known. */
size_t ingot_hook_stack(void **base);

/* The rest serve shared memories only. */

/* A short critical section, never nested. The default masks interrupts, which is enough for
 * privileged code on one core. */
void ingot_hook_lock(void);
void ingot_hook_unlock(void);

/* Lets other tasks run while a guest waits. The default does nothing, so the guest spins. */
void ingot_hook_yield(void);

/* Nanoseconds on a clock that never goes back; called with the lock held. The default adds a
 * microsecond at each call, so that a wait with a timeout ends. */
uint64_t ingot_hook_now(void);

#ifdef __cplusplus
}
#endif

#endif
