/* With SLOT defined, the guest is an image at that address. */
#include "guest.h"
#include "host.h"

#ifdef SLOT
static int32_t import_sample(ingot_instance *instance) {
#else
int32_t guest_env_sample(ingot_instance *instance) {
#endif
    (void)instance;
    return (int32_t)sample();
}

uint32_t host_run(uint32_t rounds) {
    static _Alignas(guest_module_block_alignment) char block[guest_module_block_size];
    ingot_options options = {.block = block, .block_size = sizeof block, .max_stack = 16384};
#ifdef SLOT
    const ingot_import import = guest_module_bind_env_sample(import_sample);
    options.imports = &import;
    options.import_count = 1;
    ingot_image image;
    if (ingot_image_in_place((const void *)SLOT, SLOT, &image, NULL) != INGOT_OK)
        return 0;
    const ingot_module *module = ingot_image_module(&image);
#else
    const ingot_module *module = &guest_module;
#endif
    ingot_instance *guest;
    if (ingot_instance_new(module, &options, &guest, NULL) != INGOT_OK)
        return 0;
    int32_t digest;
    ingot_status status = guest_run(guest, (int32_t)rounds, &digest);
    ingot_instance_free(guest);
    return status == INGOT_OK ? (uint32_t)digest : 0;
}
