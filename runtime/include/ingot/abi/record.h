/* The headers in this folder are the contract between compiled code and the runtime; hosts do not
 * need them. Each record is a list of F(kind, C type, name). The runtime expands the list into a
 * struct, and the compiler into offsets for the target's pointer size.
 *
 * A field is aligned to its size. Kinds:
 *   U8, U16, U32, U64   integers
 *   WORD                a pointer, or an integer of its size
 *   REL                 the 32-bit distance from the field to its referent; 0 is null */
#ifndef INGOT_ABI_RECORD_H
#define INGOT_ABI_RECORD_H

#include <ingot/status.h>
#include <ingot/value.h>

typedef void (*ingot_code)(void);

#define INGOT_FIELD_U8(type, name) type name;
#define INGOT_FIELD_U16(type, name) type name;
#define INGOT_FIELD_U32(type, name) type name;
#define INGOT_FIELD_U64(type, name) _Alignas(8) type name;
#define INGOT_FIELD_WORD(type, name) type name;
#define INGOT_FIELD_REL(type, name) int32_t name;
#define INGOT_FIELD(kind, type, name) INGOT_FIELD_##kind(type, name)

#define INGOT_DECLARE_RECORD(name, FIELDS) typedef struct ingot_##name ingot_##name;
#define INGOT_DEFINE_RECORD(name, FIELDS) \
    struct ingot_##name {                 \
        FIELDS(INGOT_FIELD)               \
    };

/* The address that a REL field refers to, or 0. */
static inline uintptr_t ingot_follow(const int32_t *field) {
    return *field ? (uintptr_t)field + (uintptr_t)(intptr_t)*field : 0;
}

#define INGOT_NO_INDEX UINT32_MAX

#endif
