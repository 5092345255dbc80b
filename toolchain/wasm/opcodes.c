/* Expands opcodes.def into the table that describes each opcode. */
#include "wasm/opcodes.h"

#include <ingot/value.h>

/* The words of the operand and result columns. */
enum {
    VOID = 0,
    ADDRESS = WASM_ADDRESS,
    VARIES = 2,
#define NUMBER_TYPE(name, code, text) name = INGOT_##name,
    INGOT_NUMBER_TYPES(NUMBER_TYPE)
#undef NUMBER_TYPE
};

#define LIST(...) {__VA_ARGS__}
#define IS_FIXED(...) IS_FIXED_PADDED(__VA_ARGS__, VOID)
#define IS_FIXED_PADDED(first, ...) ((first) != VARIES)
#define IS_TYPE(word) ((word) != VOID && (word) != VARIES)
#define COUNT(...) COUNT_PADDED(__VA_ARGS__, VOID, VOID, VOID, VOID)
#define COUNT_PADDED(a, b, c, d, ...) (IS_TYPE(a) + IS_TYPE(b) + IS_TYPE(c) + IS_TYPE(d))

// NOLINTBEGIN(misc-redundant-expression,bugprone-macro-parentheses): columns are argument lists.
const wasm_opcode_info wasm_opcodes[WASM_OPCODE_COUNT] = {
#define OP(id, prefix, code, name, follows, takes, gives, access, lanes, sign, group, proposal) \
    {.text = (name),                                                                            \
     .has_signature = IS_FIXED takes,                                                           \
     .operand_count = COUNT takes,                                                              \
     .result_count = COUNT gives,                                                               \
     .operands = LIST takes,                                                                    \
     .results = LIST gives,                                                                     \
     .immediate = WASM_IMMEDIATE_##follows,                                                     \
     .access_size = (access),                                                                   \
     .shape = WASM_SHAPE_##lanes,                                                               \
     .is_signed = (sign),                                                                       \
     .family = WASM_FAMILY_##group,                                                             \
     .feature = WASM_FEATURE_##proposal},
#include "wasm/opcodes.def"
#undef OP
};
// NOLINTEND(misc-redundant-expression,bugprone-macro-parentheses)

const char *const wasm_feature_names[WASM_FEATURE_COUNT] = {
#define FEATURE_NAME(id, text) text,
    WASM_FEATURES(FEATURE_NAME)
#undef FEATURE_NAME
};
