/* The largest module that the reader accepts. Most figures are those that browsers share, so
 * toolchains already stay under them. Sizes of memories and tables are the runtime's concern. */
#ifndef WASM_LIMIT_H
#define WASM_LIMIT_H

enum {
    WASM_MAX_MODULE_SIZE = 1 << 30,
    WASM_MAX_TYPES = 1000000, /* an index must fit in an ingot_type */
    WASM_MAX_SUBTYPE_DEPTH = 63,
    WASM_MAX_PARAMS = 1000,
    WASM_MAX_RESULTS = 1000,
    WASM_MAX_FIELDS = 10000,
    WASM_MAX_IMPORTS = 1000000,
    WASM_MAX_EXPORTS = 1000000,
    WASM_MAX_FUNCTIONS = 1000000,
    WASM_MAX_TABLES = 100000,
    WASM_MAX_MEMORIES = 1000,
    WASM_MAX_GLOBALS = 1000000,
    WASM_MAX_TAGS = 1000000,
    WASM_MAX_SEGMENTS = 1000000, /* of elements, and of data */
    WASM_MAX_SEGMENT_ELEMENTS = 10000000,
    WASM_MAX_CUSTOM_SECTIONS = 100000,
    WASM_MAX_FUNCTION_SIZE = 64 << 20,
    WASM_MAX_LOCALS = 1000000, /* of one function, with its parameters */
    WASM_MAX_NESTING = 1000000,
    WASM_MAX_OPERAND_STACK = 1000000,
    WASM_MAX_FIXED_ARRAY = 10000 /* operands of array.new_fixed */
};

#endif
