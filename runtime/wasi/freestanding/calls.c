/* The WASI of <ingot/wasi_hooks.h>. Every function is weak, so that a firmware can replace it. */
#include "../guest.h"

#include <ingot/wasi_hooks.h>

#define WEAK __attribute__((weak))

WEAK int32_t ingot_wasi_args_sizes_get(ingot_instance *instance, int32_t count_out,
                                       int32_t size_out) {
    wasi_errno error = guest_put32(instance, count_out, 0);
    return error ? error : guest_put32(instance, size_out, 0);
}

WEAK int32_t ingot_wasi_environ_sizes_get(ingot_instance *instance, int32_t count_out,
                                          int32_t size_out) {
    wasi_errno error = guest_put32(instance, size_out, 0);
    return error ? error : guest_put32(instance, count_out, 0);
}

WEAK int32_t ingot_wasi_clock_res_get(ingot_instance *instance, int32_t clock, int32_t time_out) {
    uint64_t time, tick;
    return ingot_wasi_hook_clock((uint32_t)clock, &time, &tick)
               ? guest_put64(instance, time_out, tick)
               : WASI_EINVAL;
}

WEAK int32_t ingot_wasi_clock_time_get(ingot_instance *instance, int32_t clock, int64_t precision,
                                       int32_t time_out) {
    (void)precision;
    uint64_t time, tick;
    return ingot_wasi_hook_clock((uint32_t)clock, &time, &tick)
               ? guest_put64(instance, time_out, time)
               : WASI_EINVAL;
}

WEAK int32_t ingot_wasi_fd_fdstat_get(ingot_instance *instance, int32_t fd, int32_t status_out) {
    if ((uint32_t)fd > 2)
        return WASI_EBADF;
    return guest_put_fdstat(instance, status_out, WASI_TYPE_CHARACTER_DEVICE, 0,
                            fd == 0 ? WASI_RIGHT_READ : WASI_RIGHT_WRITE, 0);
}

/* Fills only the first buffer that has room, since a second read could wait. */
WEAK int32_t ingot_wasi_fd_read(ingot_instance *instance, int32_t fd, int32_t vectors,
                                int32_t count, int32_t size_out) {
    if (fd != 0)
        return WASI_EBADF;
    const uint8_t *vector = guest_vectors(instance, vectors, count);
    uint8_t *out = guest_bytes(instance, size_out, 4), *bytes = NULL;
    uint32_t size = 0;
    for (; vector && count && !size; count--, vector += GUEST_VECTOR_SIZE)
        bytes = guest_vector(instance, vector, &size);
    if (!vector || !out || (size && !bytes))
        return WASI_EFAULT;
    guest_store32(out, size ? (uint32_t)ingot_wasi_hook_read(bytes, size) : 0);
    return WASI_OK;
}

WEAK int32_t ingot_wasi_fd_write(ingot_instance *instance, int32_t fd, int32_t vectors,
                                 int32_t count, int32_t size_out) {
    if (fd != 1 && fd != 2)
        return WASI_EBADF;
    const uint8_t *vector = guest_vectors(instance, vectors, count);
    uint8_t *out = guest_bytes(instance, size_out, 4);
    if (!vector || !out)
        return WASI_EFAULT;
    if ((uint32_t)count > GUEST_MAX_VECTORS)
        return WASI_EINVAL;
    uint32_t total = 0;
    for (; count; count--, vector += GUEST_VECTOR_SIZE) {
        uint32_t size;
        const uint8_t *bytes = guest_vector(instance, vector, &size);
        if (size && !bytes)
            return WASI_EFAULT;
        if (size)
            ingot_wasi_hook_write((uint32_t)fd, bytes, size);
        total += size;
    }
    guest_store32(out, total);
    return WASI_OK;
}

WEAK void ingot_wasi_proc_exit(ingot_instance *instance, int32_t code) {
    ingot_wasi_hook_exit(code);
    ingot_exit(instance, code);
}

WEAK int32_t ingot_wasi_random_get(ingot_instance *instance, int32_t buffer, int32_t size) {
    uint8_t *bytes = guest_bytes(instance, buffer, (uint32_t)size);
    if (!bytes)
        return WASI_EFAULT;
    return ingot_wasi_hook_random(bytes, (uint32_t)size) ? WASI_OK : WASI_ENOSYS;
}

/* The rest have a fixed answer, whatever their arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

WEAK int32_t ingot_wasi_args_get(ingot_instance *instance, int32_t pointers, int32_t buffer) {
    return WASI_OK;
}

WEAK int32_t ingot_wasi_environ_get(ingot_instance *instance, int32_t pointers, int32_t buffer) {
    return WASI_OK;
}

/* A guest's libc looks for directories until it gets this error, and exits on any other. */
WEAK int32_t ingot_wasi_fd_prestat_get(ingot_instance *instance, int32_t fd, int32_t status_out) {
    return WASI_EBADF;
}

WEAK int32_t ingot_wasi_sched_yield(ingot_instance *instance) {
    return WASI_OK;
}

#define UNSUPPORTED(name, result, parameters)                             \
    WEAK int32_t ingot_wasi_##name(ingot_instance *instance parameters) { \
        return WASI_ENOSYS;                                               \
    }
INGOT_WASI_HOSTED_CALLS(UNSUPPORTED, INGOT_WASI_PARAMETER)

/* This call's errors are negative. */
WEAK int32_t ingot_wasi_thread_spawn(ingot_instance *instance, int32_t argument) {
    return -WASI_ENOSYS;
}

WEAK void ingot_wasi_hook_write(uint32_t stream, const uint8_t *bytes, size_t size) {
}

WEAK size_t ingot_wasi_hook_read(uint8_t *bytes, size_t size) {
    return 0;
}

WEAK bool ingot_wasi_hook_clock(uint32_t clock, uint64_t *time, uint64_t *tick) {
    return false;
}

WEAK bool ingot_wasi_hook_random(uint8_t *bytes, size_t size) {
    return false;
}

WEAK void ingot_wasi_hook_exit(int32_t code) {
}
