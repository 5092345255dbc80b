/* The instruction set as data: a dense enum and a table, both expanded from opcodes.def. */
#ifndef WASM_OPCODES_H
#define WASM_OPCODES_H

#include "wasm/feature.h"

typedef enum wasm_opcode {
#define OP(id, ...) OP_##id,
#include "wasm/opcodes.def"
#undef OP
    WASM_OPCODE_COUNT
} wasm_opcode;

/* What follows an opcode, and the fields of wasm_instruction that receive it. */
typedef enum wasm_immediate {
    WASM_IMMEDIATE_NONE,
    WASM_IMMEDIATE_INDEX,       /* index */
    WASM_IMMEDIATE_LABEL,       /* index: the depth, 0 being the innermost block */
    WASM_IMMEDIATE_I32,         /* bits, zero-extended */
    WASM_IMMEDIATE_I64,         /* bits */
    WASM_IMMEDIATE_F32,         /* bits, zero-extended */
    WASM_IMMEDIATE_F64,         /* bits */
    WASM_IMMEDIATE_V128,        /* bytes */
    WASM_IMMEDIATE_ACCESS,      /* access */
    WASM_IMMEDIATE_ACCESS_LANE, /* access, lane */
    WASM_IMMEDIATE_LANE,        /* lane */
    WASM_IMMEDIATE_BLOCK,       /* block */
    WASM_IMMEDIATE_TRY_TABLE,   /* block, list of catches */
    WASM_IMMEDIATE_LABELS,      /* list of labels, index: the default label */
    WASM_IMMEDIATE_INDEX_INDEX, /* index, second: (destination, source) or (segment, destination) */
    WASM_IMMEDIATE_TYPE,        /* index: a canonical type index */
    WASM_IMMEDIATE_TYPE_INDEX,  /* index: the same; second: a table, field, segment or length */
    WASM_IMMEDIATE_TYPE_TYPE,   /* index, second: the canonical destination and source types */
    WASM_IMMEDIATE_SELECT,      /* type */
    WASM_IMMEDIATE_NON_NULL,    /* type: a reference to the heap type given */
    WASM_IMMEDIATE_NULLABLE,    /* type: the same, but nullable */
    WASM_IMMEDIATE_CAST,        /* index: the label; source_type, type */
    WASM_IMMEDIATE_ZERO         /* a reserved byte */
} wasm_immediate;

typedef enum wasm_family {
    WASM_FAMILY_CONTROL,
    WASM_FAMILY_CALL,
    WASM_FAMILY_EXCEPTION,
    WASM_FAMILY_VARIABLE,
    WASM_FAMILY_INTEGER,
    WASM_FAMILY_FLOAT,
    WASM_FAMILY_CONVERSION,
    WASM_FAMILY_MEMORY,
    WASM_FAMILY_TABLE,
    WASM_FAMILY_REFERENCE,
    WASM_FAMILY_GC,
    WASM_FAMILY_SIMD,
    WASM_FAMILY_ATOMIC,
    WASM_FAMILY_COUNT
} wasm_family;

typedef enum wasm_shape {
    WASM_SHAPE_NONE,
    WASM_SHAPE_I8X16,
    WASM_SHAPE_I16X8,
    WASM_SHAPE_I32X4,
    WASM_SHAPE_I64X2,
    WASM_SHAPE_F32X4,
    WASM_SHAPE_F64X2
} wasm_shape;

enum {
    WASM_MAX_OPERANDS = 4,
    WASM_MAX_OPCODE_RESULTS = 2,
    /* In `operands`, beside the codes of number types: i32 or i64, as the memory has it. */
    WASM_ADDRESS = 1
};

typedef struct wasm_opcode_info {
    const char *text;
    bool has_signature; /* if not, the counts are 0 and the types depend on the immediates */
    uint8_t operand_count, result_count;
    uint8_t operands[WASM_MAX_OPERANDS], results[WASM_MAX_OPCODE_RESULTS]; /* ingot_type */
    uint8_t immediate;                                                     /* wasm_immediate */
    uint8_t access_size; /* 0 unless it takes a memory access as its immediate */
    uint8_t shape;       /* wasm_shape */
    bool is_signed;
    uint8_t family;  /* wasm_family */
    uint8_t feature; /* wasm_feature */
} wasm_opcode_info;

extern const wasm_opcode_info wasm_opcodes[WASM_OPCODE_COUNT];

static inline bool wasm_opens_block(wasm_opcode opcode) {
    return wasm_opcodes[opcode].immediate == WASM_IMMEDIATE_BLOCK || opcode == OP_TRY_TABLE;
}

static inline bool wasm_closes_block(wasm_opcode opcode) {
    return opcode == OP_END || opcode == OP_DELEGATE;
}

static inline bool wasm_is_tail_call(wasm_opcode opcode) {
    return opcode == OP_RETURN_CALL || opcode == OP_RETURN_CALL_INDIRECT ||
           opcode == OP_RETURN_CALL_REF;
}

static inline unsigned wasm_lane_count(wasm_shape shape) {
    switch (shape) {
    case WASM_SHAPE_I8X16: return 16;
    case WASM_SHAPE_I16X8: return 8;
    case WASM_SHAPE_I32X4:
    case WASM_SHAPE_F32X4: return 4;
    default: return 2;
    }
}

#endif
