/* Reads a triple, as clang, GCC, Rust or wamrc spells it, into what it asks for. */
#ifndef TARGET_SPELLING_H
#define TARGET_SPELLING_H

#include "target/table.h"

/* In each of these, 0 stands for what the spelling leaves open. */
typedef enum target_system {
    SYSTEM_ANY,
    SYSTEM_LINUX,
    SYSTEM_WINDOWS,
    SYSTEM_MACOS,
    SYSTEM_NONE
} target_system;
typedef enum target_libc { LIBC_ANY, LIBC_GNU, LIBC_MUSL, LIBC_MSVC, LIBC_ANDROID } target_libc;
typedef enum arm_floats { FLOATS_ANY, FLOATS_SOFT, FLOATS_HARD } arm_floats;
typedef enum m_profile { M_ANY, M_V6, M_V7, M_V7E, M_V8_BASE, M_V8_MAIN } m_profile;

typedef struct spelling {
    family_id family;
    target_system system;
    target_libc libc;
    arm_floats floats;
    m_profile profile;
    const char *isa; /* RISC-V's extensions, such as "imac", or NULL */
    bool neon;
} spelling;

/* False if a word of the triple means nothing here. */
bool spelling_read(const char *triple, arena *owner, spelling *result);

/* Applies one of the words that follow the architecture, such as "eabihf". False if it is none. */
bool spelling_apply_word(spelling *wanted, const char *word);

/* The first row that fits, or NULL. */
const target_row *spelling_find_row(const spelling *wanted, arena *owner);

/* The name of the row most like a triple that fits none. */
const char *spelling_nearest_row(const char *triple, arena *owner);

#endif
