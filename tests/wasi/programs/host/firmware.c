/* The freestanding WASI: hooks that a firmware defines, one that it leaves, and a call replaced. */
#include "firmware.h"

#include <ingot/wasi_hooks.h>

#include <stdio.h>
#include <string.h>

static char console[16];
static size_t console_size;
static int32_t exit_code;

void ingot_wasi_hook_write(uint32_t stream, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; stream == 1 && i < size && console_size < sizeof console - 1; i++)
        console[console_size++] = (char)bytes[i];
}

size_t ingot_wasi_hook_read(uint8_t *bytes, size_t size) {
    size = size < 2 ? size : 2;
    memcpy(bytes, "hi", size);
    return size;
}

bool ingot_wasi_hook_clock(uint32_t clock, uint64_t *time, uint64_t *tick) {
    *time = UINT64_C(0x123456789);
    *tick = 1000;
    return clock == INGOT_WASI_MONOTONIC;
}

void ingot_wasi_hook_exit(int32_t code) {
    exit_code = code;
}

int32_t ingot_wasi_fd_close(ingot_instance *instance, int32_t fd) {
    (void)instance;
    return fd + 1;
}

int main(void) {
    static uint8_t block[4096];
    const ingot_options options = {.block = block, .block_size = sizeof block};
    ingot_instance *instance;
    ingot_status status = ingot_instance_new(&firmware_module, &options, &instance, NULL);
    if (status == INGOT_OK)
        status = firmware_run(instance);
    printf("%s with %d after \"%s\"\n", ingot_status_text(status), (int)exit_code, console);
    return !(status == INGOT_EXIT && exit_code == 1000 && ingot_exit_code(instance) == 1000 &&
             strcmp(console, "got hi") == 0);
}
