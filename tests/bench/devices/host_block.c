/* Runs nothing: finds the smallest block that holds an instance, less the guest's memory. */
#include "guest.h"
#include "host.h"

int32_t guest_env_sample(ingot_instance *instance) {
    (void)instance;
    return 0;
}

uint32_t host_run(uint32_t rounds) {
    (void)rounds;
    static _Alignas(guest_module_block_alignment) char block[guest_module_block_size];
    ingot_options options = {.block = block, .block_size = sizeof block};
    ingot_instance *guest;
    while (ingot_instance_new(&guest_module, &options, &guest, NULL) == INGOT_OK) {
        ingot_instance_free(guest);
        options.block_size -= 8;
    }
    return options.block_size + 8 - guest_module_memory_bytes;
}
