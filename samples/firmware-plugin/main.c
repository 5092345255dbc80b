/* Runs the filter in each slot of flash, where it lies. The firmware knows the filters' interface
 * and nothing else of them, so one can be replaced with no relink. */
#include "filter.h"

#include <stdio.h>

enum { SLOT_SIZE = 0x10000, BLOCK_SIZE = 2048, STACK_ROOM = 1536, STEPS = 4 };

static int32_t read_sensor(ingot_instance *instance) {
    static const int32_t readings[STEPS] = {40, 80, 20, 80};
    unsigned *count = ingot_user_data(instance);
    return readings[(*count)++ % STEPS];
}

static ingot_status run_slot(const void *slot) {
    static _Alignas(filter_module_block_alignment) char block[BLOCK_SIZE];
    unsigned count = 0;
    const ingot_import sensor = filter_module_bind_board_read_sensor(read_sensor);
    const ingot_options options = {.user_data = &count,
                                   .imports = &sensor,
                                   .import_count = 1,
                                   .block = block,
                                   .block_size = sizeof block,
                                   .max_stack = STACK_ROOM};
    ingot_image image;
    ingot_instance *filter = NULL;
    ingot_status status = ingot_image_in_place(slot, SLOT_SIZE, &image, NULL);
    if (status == INGOT_OK)
        status = ingot_instance_new(ingot_image_module(&image), &options, &filter, NULL);
    for (int i = 0; i < STEPS && status == INGOT_OK; i++) {
        int32_t output;
        status = filter_step(filter, &output);
        if (status == INGOT_OK)
            printf(" %ld", (long)output);
    }
    ingot_instance_free(filter);
    return status;
}

int main(void) {
    static const uintptr_t slots[] = {0x20000, 0x30000};
    for (unsigned i = 0; i < sizeof slots / sizeof slots[0]; i++) {
        printf("slot %u:", i);
        ingot_status status = run_slot((const void *)slots[i]);
        if (status != INGOT_OK)
            printf(" %s", ingot_status_text(status));
        printf("\n");
    }
    return 0;
}
