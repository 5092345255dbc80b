/* The targets, one row each, and what the targets of one family have in common. */
#ifndef TARGET_TABLE_H
#define TARGET_TABLE_H

#include "target/target.h"

typedef enum family_id {
    FAMILY_X86_64,
    FAMILY_I686,
    FAMILY_AARCH64,
    FAMILY_ARM,
    FAMILY_CORTEX_M,
    FAMILY_RISCV64,
    FAMILY_RISCV32,
    FAMILY_S390X,
    FAMILY_PPC64LE,
    FAMILY_COUNT
} family_id;

/* Lists of names end with NULL. */
typedef struct target_family {
    target_arch arch;
    unsigned pointer_size;
    unsigned tail_call_arguments;
    const char *vector_feature;
    const char *const *needed;    /* features that every CPU must have */
    const char *const *forbidden; /* patterns of those that break the ABI, the results or LLVM */
    const char *const *checked;   /* at run time, in the order of their bits */
} target_family;

typedef enum target_tier { TIER_HOSTED, TIER_BARE_METAL, TIER_BUILD_ONLY } target_tier;

typedef struct target_row {
    const char *name;
    const char *triple;
    const char *cpu, *features; /* the baseline */
    const char *machine, *library;
    target_tier tier;
    const char *description;
} target_row;

extern const target_family target_families[FAMILY_COUNT];

/* Where a spelling fits several rows, it means the first. */
extern const target_row target_rows[];
extern const size_t target_row_count;

/* Of an INGOT_FLOAT_ABI_*. A value from a damaged file gets one of the names too. */
const char *float_abi_name(uint32_t abi);

#endif
