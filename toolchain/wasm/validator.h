/* The validator's state, and its operand stack: the algorithm of the specification's appendix.
 *
 * A fault is recorded in the cursor and ends the loop over instructions, so a rule may carry on
 * after one, as long as it uses no index that failed its check. */
#ifndef WASM_VALIDATOR_H
#define WASM_VALIDATOR_H

#include "wasm/cursor.h"
#include "wasm/limit.h"

/* What unreachable code pops from an empty stack, and the same once known to be a reference. */
enum { ANY_TYPE = 0, ANY_REFERENCE = 2 };

typedef struct control_frame {
    wasm_opcode opcode; /* the instruction that began the current arm */
    wasm_block_type block;
    uint32_t height;      /* of the operand stack beneath it */
    uint32_t initialized; /* the length of `initialized_locals` at its start */
    uint32_t checked_by;  /* the offset of the last br_table that checked this label */
    bool unreachable;
} control_frame;

typedef struct type_list {
    const ingot_type *types;
    uint32_t count;
} type_list;

/* Set `module`, and zero the rest. */
typedef struct validator {
    const wasm_module *module;
    const wasm_function *function; /* NULL in a constant expression */
    wasm_cursor cursor;
    wasm_instruction instruction;
    wasm_features features;

    /* The operand stack. The innermost block sees only what lies from `floor` up to `top`. */
    ingot_type *bottom, *floor, *top, *limit;
    VECTOR(control_frame) frames;

    VECTOR(ingot_type) locals; /* the types of the first ones; wasm_local_type has the rest */
    /* Which locals with no default have been set. All are unset between functions. */
    VECTOR(bool) is_initialized;
    VECTOR(uint32_t) initialized_locals;
} validator;

/* Reads one constant expression from the cursor, and marks the functions that it names. */
void validate_constant(validator *v, wasm_cursor *cursor, ingot_type type);
void validator_free(validator *v);

/* The rules of the instructions that have no fixed signature. */
void validate_control(validator *v);
void validate_call(validator *v);
void validate_exception(validator *v);
void validate_table(validator *v);
void validate_memory(validator *v);
void validate_reference(validator *v);
void validate_gc(validator *v);

/* Each records a fault at the current instruction, and returns false. */
#define INVALID(v, ...) cursor_fail(validator_rewind(v), __VA_ARGS__)
COLD wasm_cursor *validator_rewind(validator *v);
COLD bool mismatch(validator *v, const char *needed, ingot_type found);
COLD bool unknown(validator *v, const char *what, uint32_t index);

static inline bool check_index(validator *v, uint32_t index, size_t count, const char *what) {
    return LIKELY(index < count) || unknown(v, what, index);
}

bool check_subtype(validator *v, ingot_type found, ingot_type needed);
bool check_data_segment(validator *v, uint32_t index);
bool check_element_segment(validator *v, uint32_t index, ingot_type needed);

/* The defined type at `index`, or NULL if it is not of that form. */
const wasm_type *check_form(validator *v, uint32_t index, uint32_t form);

/* Makes room for `count` more operands. It does so even when it fails. */
COLD void grow_stack(validator *v, size_t count);

static ALWAYS_INLINE void push(validator *v, ingot_type type) {
    if (v->top == v->limit)
        grow_stack(v, 1);
    *v->top++ = type;
}

ingot_type pop_any(validator *v);
ingot_type pop_subtype(validator *v, ingot_type needed);
ingot_type pop_reference(validator *v);

static ALWAYS_INLINE void pop(validator *v, ingot_type needed) {
    if (LIKELY(v->top > v->floor && v->top[-1] == needed))
        v->top--;
    else
        pop_subtype(v, needed);
}

/* Checks the top of the stack and leaves it as it is. */
void peek_list(validator *v, type_list list);
void push_list(validator *v, type_list list);
void pop_list(validator *v, type_list list);

/* True once popping can neither fail nor change anything more. */
static inline bool stack_is_spent(const validator *v) {
    return !cursor_ok(&v->cursor) || (v->top == v->floor && VECTOR_LAST(v->frames).unreachable);
}

static inline type_list params_of(wasm_signature signature) {
    return (type_list){signature.params, signature.param_count};
}

static inline type_list results_of(wasm_signature signature) {
    return (type_list){signature.results, signature.result_count};
}

static inline ingot_type non_null(ingot_type type) {
    return type & ~(ingot_type)INGOT_NULLABLE;
}

void push_frame(validator *v, wasm_opcode opcode, wasm_block_type block);

/* Pops the block's parameters, and enters it with them. */
void begin_block(validator *v);

/* Checks the innermost block's results, and leaves its stack empty for another arm. */
void end_arm(validator *v);
void end_block(validator *v);
void mark_unreachable(validator *v);

/* NULL if there is no such label. The frame, and its types, move when another is pushed. */
control_frame *find_label(validator *v, uint32_t depth);
type_list label_types(const validator *v, const control_frame *frame);

#endif
