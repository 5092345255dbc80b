/* Finds which references a function holds across the calls that can collect. */
#ifndef LOWER_LIVENESS_H
#define LOWER_LIVENESS_H

#include "lower/unit.h"

/* An operand. For a phi, `block` is the one that the value comes from. */
typedef struct value_use {
    LLVMValueRef user;
    unsigned operand;
    struct block_facts *block;
    size_t position; /* in the function; SIZE_MAX for the end of `block` */
} value_use;

/* A reference, or a struct or vector with some in it. */
typedef struct traced_value {
    LLVMValueRef value;
    struct block_facts *block;
    size_t position;
    VECTOR(value_use) uses;
    enum {
        HELD_NEVER,
        HELD_AT_SAFEPOINTS, /* those that list it */
        HELD_THROUGHOUT     /* listing them would take too long, or too much code */
    } held;
    LLVMValueRef home; /* for the caller's use */
} traced_value;

typedef struct safepoint {
    LLVMValueRef call;
    size_t position;
    VECTOR(traced_value *) held;
} safepoint;

typedef struct liveness {
    VECTOR(traced_value *) values;
    VECTOR(safepoint) safepoints;
    arena storage;
} liveness;

/* Takes time, and lists values, in proportion to the size of the function. */
liveness find_liveness(const unit *u, LLVMValueRef function);
void liveness_free(liveness *found);

/* How many members a struct or vector has, and the type of one. Any other type has none. */
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
unsigned reference_count(const unit *u, LLVMTypeRef type);

#endif
