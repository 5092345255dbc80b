#include "player/machine.h"

#include <stdlib.h>

ingot_options machine_options(void) {
    return (ingot_options){.stress_heap = getenv("INGOT_STRESS_HEAP") != NULL};
}

ingot_status machine_load(const uint8_t *bytes, size_t size, ingot_image *image,
                          ingot_error *error) {
    return ingot_image_load(bytes, size, image, error);
}

void machine_unload(ingot_image *image) {
    ingot_image_unload(image);
}

/* A 64-bit machine has no excuse. */
bool machine_ran_out(ingot_status status) {
    return status == INGOT_OUT_OF_MEMORY && sizeof(void *) < sizeof(uint64_t);
}
