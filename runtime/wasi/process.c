/* Arguments, environment, clocks, random bytes and exit. */
#include "context.h"

#include <string.h>

static const wasi_strings no_strings;

static const wasi_strings *arguments_of(const ingot_instance *instance) {
    const ingot_wasi *wasi = ingot_instance_wasi(instance);
    return wasi ? &wasi->arguments : &no_strings;
}

static const wasi_strings *environment_of(const ingot_instance *instance) {
    const ingot_wasi *wasi = ingot_instance_wasi(instance);
    return wasi ? &wasi->environment : &no_strings;
}

static wasi_errno put_sizes(ingot_instance *instance, const wasi_strings *strings,
                            int32_t count_out, int32_t size_out) {
    wasi_errno error = guest_put32(instance, count_out, strings->count);
    return error ? error : guest_put32(instance, size_out, strings->size);
}

static wasi_errno put_strings(ingot_instance *instance, const wasi_strings *strings,
                              int32_t pointers, int32_t buffer) {
    if (strings->count == 0)
        return WASI_OK;
    uint8_t *pointer = guest_bytes(instance, pointers, (uint64_t)strings->count * 4);
    uint8_t *bytes = guest_bytes(instance, buffer, strings->size);
    if (!pointer || !bytes)
        return WASI_EFAULT;
    memcpy(bytes, strings->bytes, strings->size);
    for (size_t at = 0; at < strings->size; at += strlen(strings->bytes + at) + 1, pointer += 4)
        guest_store32(pointer, (uint32_t)buffer + (uint32_t)at);
    return WASI_OK;
}

int32_t ingot_wasi_args_sizes_get(ingot_instance *instance, int32_t count_out, int32_t size_out) {
    return put_sizes(instance, arguments_of(instance), count_out, size_out);
}

int32_t ingot_wasi_args_get(ingot_instance *instance, int32_t pointers, int32_t buffer) {
    return put_strings(instance, arguments_of(instance), pointers, buffer);
}

int32_t ingot_wasi_environ_sizes_get(ingot_instance *instance, int32_t count_out,
                                     int32_t size_out) {
    return put_sizes(instance, environment_of(instance), count_out, size_out);
}

int32_t ingot_wasi_environ_get(ingot_instance *instance, int32_t pointers, int32_t buffer) {
    return put_strings(instance, environment_of(instance), pointers, buffer);
}

static wasi_errno put_time(ingot_instance *instance, wasi_errno (*get)(uint32_t, uint64_t *),
                           uint32_t clock, int32_t time_out) {
    uint64_t time;
    wasi_errno error = clock <= WASI_CLOCK_THREAD ? get(clock, &time) : WASI_EINVAL;
    return error ? error : guest_put64(instance, time_out, time);
}

int32_t ingot_wasi_clock_res_get(ingot_instance *instance, int32_t clock, int32_t time_out) {
    return put_time(instance, ingot_sys_clock_resolution, (uint32_t)clock, time_out);
}

int32_t ingot_wasi_clock_time_get(ingot_instance *instance, int32_t clock, int64_t precision,
                                  int32_t time_out) {
    (void)precision;
    return put_time(instance, ingot_sys_clock, (uint32_t)clock, time_out);
}

int32_t ingot_wasi_random_get(ingot_instance *instance, int32_t buffer, int32_t size) {
    enum { BETWEEN_INTERRUPTS = 1 << 16 };
    uint32_t left = (uint32_t)size;
    uint8_t *next = guest_bytes(instance, buffer, left);
    wasi_errno error = next || left == 0 ? WASI_OK : WASI_EFAULT;
    while (!error && left) {
        uint32_t step = left < BETWEEN_INTERRUPTS ? left : BETWEEN_INTERRUPTS;
        error = ingot_wait_check_interrupt(instance);
        if (!error)
            error = ingot_sys_random(next, step);
        next += step;
        left -= step;
    }
    return error;
}

int32_t ingot_wasi_sched_yield(ingot_instance *instance) {
    (void)instance;
    ingot_sys_yield();
    return WASI_OK;
}

void ingot_wasi_proc_exit(ingot_instance *instance, int32_t code) {
    ingot_exit(instance, code);
}

/* A guest has no signal handlers, and must not signal its host. */
int32_t ingot_wasi_proc_raise(ingot_instance *instance, int32_t number) {
    (void)instance, (void)number;
    return WASI_ENOTSUP;
}
