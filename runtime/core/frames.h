/* The runtime's view of abi/frames.h. */
#ifndef INGOT_CORE_FRAMES_H
#define INGOT_CORE_FRAMES_H

#include "core/instance.h"

#include <ingot/abi/frames.h>

/* These two need a module that is INGOT_TRACEABLE. */

static inline ingot_trail *ingot_trail_of(const ingot_instance *instance) {
    return (ingot_trail *)(instance + 1);
}

/* NULL after the last. */
static inline const ingot_frame_table *ingot_frame_table_at(const ingot_descriptor *descriptor,
                                                            uint32_t index) {
    return (const void *)ingot_follow(INGOT_AT(const int32_t, descriptor->frame_tables) + index);
}

#endif
