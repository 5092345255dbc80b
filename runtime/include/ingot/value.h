/* WebAssembly values and their types, as the compiler, the runtime and the host all see them. */
#ifndef INGOT_VALUE_H
#define INGOT_VALUE_H

#include <stdint.h>

/* Each code is the type's byte in the binary format. Columns: name, code, text. */
#define INGOT_NUMBER_TYPES(X) \
    X(I32, 0x7F, "i32")       \
    X(I64, 0x7E, "i64")       \
    X(F32, 0x7D, "f32")       \
    X(F64, 0x7C, "f64")       \
    X(V128, 0x7B, "v128")     \
    X(I8, 0x78, "i8")         \
    X(I16, 0x77, "i16")

#define INGOT_HEAP_TYPES(X)       \
    X(NOEXN, 0x74, "noexn")       \
    X(NOFUNC, 0x73, "nofunc")     \
    X(NOEXTERN, 0x72, "noextern") \
    X(NONE, 0x71, "none")         \
    X(FUNC, 0x70, "func")         \
    X(EXTERN, 0x6F, "extern")     \
    X(ANY, 0x6E, "any")           \
    X(EQ, 0x6D, "eq")             \
    X(I31, 0x6C, "i31")           \
    X(STRUCT, 0x6B, "struct")     \
    X(ARRAY, 0x6A, "array")       \
    X(EXN, 0x69, "exn")

/* A value or field type: a code in the low byte, then flags, then the index of a defined type.
 * A reference to a defined type has the code of its form: FUNC, STRUCT or ARRAY. */
typedef uint32_t ingot_type;

enum {
#define INGOT_TYPE_CODE(name, code, text) INGOT_##name = (code),
    INGOT_NUMBER_TYPES(INGOT_TYPE_CODE) INGOT_HEAP_TYPES(INGOT_TYPE_CODE)
#undef INGOT_TYPE_CODE
        INGOT_TYPE_CODE_MASK = 0xFF,
    INGOT_NULLABLE = 0x100,
    INGOT_MUTABLE = 0x200, /* of a global or a field */
    INGOT_DEFINED = 0x400, /* the bits from INGOT_TYPE_INDEX_SHIFT up hold a type index */
    INGOT_TYPE_INDEX_SHIFT = 12,
    INGOT_FUNCREF = INGOT_FUNC | INGOT_NULLABLE,
    INGOT_EXTERNREF = INGOT_EXTERN | INGOT_NULLABLE
};

static inline uint32_t ingot_type_code(ingot_type type) {
    return type & INGOT_TYPE_CODE_MASK;
}

static inline uint32_t ingot_type_index(ingot_type type) {
    return type >> INGOT_TYPE_INDEX_SHIFT;
}

static inline int ingot_type_is_ref(ingot_type type) {
    return ingot_type_code(type) <= INGOT_NOEXN;
}

/* What a module imports or exports. The values are those of the binary format. */
typedef uint32_t ingot_kind;
enum {
    INGOT_KIND_FUNCTION,
    INGOT_KIND_TABLE,
    INGOT_KIND_MEMORY,
    INGOT_KIND_GLOBAL,
    INGOT_KIND_TAG
};

/* A reference of any type; NULL is the null reference. */
typedef struct ingot_opaque_ref *ingot_ref;

/* The sixteen bytes as they stand in guest memory: lanes are little-endian on every host. */
typedef struct ingot_v128 {
    uint8_t bytes[16];
} ingot_v128;

typedef union ingot_value {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    ingot_v128 v128;
    ingot_ref ref;
} ingot_value;

#endif
