/* What the player does differently with and without an operating system. */
#ifndef SPEC_MACHINE_H
#define SPEC_MACHINE_H

#include <ingot/image.h>

ingot_options machine_options(void);
ingot_status machine_load(const uint8_t *bytes, size_t size, ingot_image *image,
                          ingot_error *error);
void machine_unload(ingot_image *image);

/* Whether the command that just ended with this status wanted more than the machine has. */
bool machine_ran_out(ingot_status status);

#endif
