/* A bundle is one script with its modules compiled for one target. The tool writes it on the build
 * machine and the player runs it on the target, so it assumes no byte order or word size.
 *
 * It starts with whether to trace (u8), the script's name (string), the number of instances (u32)
 * and the size of the commands (u32). Each command is a bundle_command (u8), its line (u32),
 * whether it counts in the tally (u8), an instance (u32), and its operands, after their size (u32).
 * The images follow the commands, each aligned.
 *
 *   u8, u32   little-endian
 *   string    its size (u32), its bytes, and a NUL
 *   values    a count (u8), then for each a bundle_value (u8) and its operands
 *   outcome   a bundle_outcome (u8), then the values of OUTCOME_RETURN, or the wording (string) of
 *             OUTCOME_TRAP and OUTCOME_UNLINKABLE */
#ifndef SPEC_BUNDLE_H
#define SPEC_BUNDLE_H

#include <ingot/value.h>
#include <stddef.h>

enum { BUNDLE_IMAGE_ALIGNMENT = 64, BUNDLE_MAX_VALUES = 32 };

typedef enum bundle_command {
    /* The image's offset from the first and its size (u32 each; the size is 0 if it did not
     * compile); a count (u32) of registered instances, each a name (string) and a number (u32);
     * outcome */
    COMMAND_INSTANTIATE,
    COMMAND_USE_EXPORT, /* the name of a function or global (string), arguments, outcome */
    COMMAND_FREE
} bundle_command;

typedef enum bundle_outcome {
    OUTCOME_SUCCESS, /* with any results */
    OUTCOME_RETURN,
    OUTCOME_TRAP,
    OUTCOME_EXCEPTION,
    OUTCOME_UNLINKABLE
} bundle_outcome;

typedef enum bundle_value {
    VALUE_NUMBER,   /* its ingot_type (u8), then its bytes as in guest memory */
    VALUE_PATTERN,  /* the same, then as many bytes that mask the bits which must match */
    VALUE_NULL,     /* a null reference of any type */
    VALUE_HOST,     /* the host object with this number (u32) */
    VALUE_NON_NULL, /* any reference to this heap type (u32) but null */
    VALUE_EITHER    /* a count (u8) of values, one of which must match */
} bundle_value;

static inline size_t bundle_number_size(ingot_type type) {
    switch (type) {
    case INGOT_I8: return 1;
    case INGOT_I16: return 2;
    case INGOT_I32:
    case INGOT_F32: return 4;
    case INGOT_V128: return 16;
    default: return 8;
    }
}

static inline size_t bundle_aligned(size_t offset) {
    return (offset + BUNDLE_IMAGE_ALIGNMENT - 1) / BUNDLE_IMAGE_ALIGNMENT * BUNDLE_IMAGE_ALIGNMENT;
}

/* The player's last line. Without it, the player crashed. */
#define BUNDLE_TALLY "tally %lu %lu %lu\n" /* passed, failed, did not fit */
/* When tracing, the player prints this and the line before each command. */
#define BUNDLE_TRACE "at line "

#endif
