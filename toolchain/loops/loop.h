/* What the steps of loop versioning share: one innermost loop, and what is known about it.
 *
 *   shape.c   finds the loop              entry.c    emits the test
 *   affine.c  describes its integers      copy.c     emits the fast copy
 *   proof.c   decides what to test        widen.c    widens a copy that already uses vectors
 *   reroll.c  undoes unrolling            outline.c  moves the copy into a function of its own
 *   fence.c   keeps NaNs quiet            version.c  chooses loops, and runs the steps
 *
 * A loop past the limits below is left alone. They bound each step's time and recursion. */
#ifndef LOOPS_LOOP_H
#define LOOPS_LOOP_H

#include "ir/values.h"
#include "loops/loops.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_BLOCKS = 48,
    MAX_NODES = 400,
    NODE_SLOTS = 1024,
    MAX_TERMS = 4,
    MAX_SPANS = 12,
    MAX_CHECKS = 64,
    MAX_OPERANDS = 4, /* of anything but a phi */
    INDEX_BITS = 32   /* of a guest's address */
};

/* constant + sum of scale * value, modulo the width of the integer that it describes. The values
 * are the same in every iteration. */
typedef struct linear {
    uint64_t constant;
    unsigned count;
    struct term {
        LLVMValueRef value;
        uint64_t scale;
    } terms[MAX_TERMS];
} linear;

/* An integer that is first + i * step in iteration i. */
typedef struct affine {
    linear first, step;
} affine;

/* Affine 32-bit indices that stay a constant distance apart, so that one test covers them all. */
typedef struct span {
    affine origin;
    int64_t low, high;       /* they and their accesses lie in [origin + low, origin + high) */
    LLVMValueRef memory;     /* the base that they index; NULL if they are only compared */
    LLVMValueRef pointer;    /* emitted: memory + origin + low in the first iteration */
    LLVMValueRef step;       /* emitted: as a pointer-sized integer */
    LLVMValueRef begin, end; /* emitted: all that it passes over, as 64-bit positions */
} span;

/* A check in the loop, which passes whenever origin + reach <= limit. */
typedef struct bound {
    const span *indices;
    int64_t reach;
    LLVMValueRef limit;
} bound;

typedef enum node_kind {
    NODE_VARYING,
    NODE_INVARIANT, /* the same in every iteration, and safe to compute before the loop */
    NODE_AFFINE
} node_kind;

/* That a condition is true, or if negated, false. */
typedef struct guard {
    LLVMValueRef condition;
    bool negated;
} guard;

/* An instruction of the loop. */
typedef struct node {
    LLVMValueRef value;
    node_kind kind;
    affine form;          /* NODE_AFFINE */
    span *place;          /* a guest access whose range is tested at entry; else NULL */
    int64_t offset;       /* of that access, from the span's origin */
    unsigned size;        /* of that access */
    guard when;           /* of a store */
    struct node *later;   /* re-rolling: the same computation, one turn later */
    bool needed;          /* re-rolling: part of the first turn */
    LLVMValueRef hoisted; /* emitted: NODE_INVARIANT, computed before the loop */
    LLVMValueRef first;   /* emitted: NODE_AFFINE, in the first iteration */
    LLVMValueRef step;    /* emitted: NODE_AFFINE */
    LLVMValueRef copy;    /* emitted: its value in the fast copy */
} node;

typedef enum exit_kind {
    EXIT_KEPT,     /* the fast copy tests it too */
    EXIT_COUNTED,  /* taken in an iteration that is known at entry */
    EXIT_RULED_OUT /* by bounds and assumptions */
} exit_kind;

typedef struct loop_exit {
    LLVMValueRef branch;
    LLVMBasicBlockRef inside, outside;
    exit_kind kind;
} loop_exit;

/* The loop goes on while `value predicate limit`. */
typedef struct comparison {
    LLVMValueRef value, limit;
    LLVMIntPredicate predicate;
} comparison;

typedef struct loop {
    const loop_options *options;
    LLVMTargetDataRef layout;

    /* The header first, the latch last, and every other edge forward. */
    LLVMBasicBlockRef blocks[MAX_BLOCKS];
    unsigned block_count;
    guard guards[MAX_BLOCKS]; /* no condition if every iteration that goes round runs the block */
    bool tangled; /* some block needs more than one condition, and its guard is only a part */
    loop_exit exits[MAX_BLOCKS];
    unsigned exit_count;
    node nodes[MAX_NODES]; /* in the order of the blocks, so the header's phis lead */
    unsigned node_count, phi_count, store_count;
    uint16_t slots[NODE_SLOTS]; /* a hash table of 1 + the index of a node */

    const loop_exit *counted_exit;
    comparison counter;
    span spans[MAX_SPANS];
    unsigned span_count;
    bound bounds[MAX_CHECKS];
    guard assumptions[MAX_CHECKS]; /* invariant conditions, tested once */
    unsigned bound_count, assumption_count;
    unsigned check_count; /* how many comparisons in the loop those stand for */
    bool straight; /* the fast copy can do all but guarded stores always, and exit at its end */

    /* The body is this many unrolled turns, and the fast copy does one turn an iteration. */
    unsigned turns;
    bool apart[MAX_SPANS][MAX_SPANS]; /* the spans that must not overlap for that to hold */

    LLVMBuilderRef builder;
    LLVMTypeRef index_type; /* pointer-sized */
    LLVMValueRef last;      /* emitted: the number of the last iteration, counting from 0 */
} loop;

#define EACH_OF(item, array, count) \
    for (__typeof__ (&(array)[0])(item) = (array); (item) < (array) + (count); (item)++)
#define EACH_NODE(item, owner) EACH_OF (item, (owner)->nodes, (owner)->node_count)
#define EACH_HEADER_PHI(item, owner) EACH_OF (item, (owner)->nodes, (owner)->phi_count)
#define EACH_BODY_NODE(item, owner) \
    EACH_OF (item, (owner)->nodes + (owner)->phi_count, (owner)->node_count - (owner)->phi_count)
#define EACH_EXIT(item, owner) EACH_OF (item, (owner)->exits, (owner)->exit_count)

/* shape.c */

/* The block that goes back to `header` with a counter stepped, or NULL. */
LLVMBasicBlockRef find_latch(LLVMBasicBlockRef header);
/* Fills in blocks, exits and nodes. False unless this is an innermost loop that can be copied. */
bool read_loop(loop *self, LLVMBasicBlockRef header, LLVMBasicBlockRef latch);
/* NULL for a value from outside the loop. */
node *node_of(loop *self, LLVMValueRef value);
/* -1 for a block outside the loop. */
int block_index(const loop *self, LLVMBasicBlockRef block);
LLVMValueRef entry_value(const loop *self, LLVMValueRef header_phi);
LLVMValueRef next_value(const loop *self, LLVMValueRef header_phi);
bool is_guest_access(const loop *self, LLVMValueRef instruction);

/* affine.c */

void classify_nodes(loop *self);
bool is_invariant(loop *self, LLVMValueRef value);
/* True for an affine or invariant integer. */
bool affine_form(loop *self, LLVMValueRef value, affine *form);
/* Whether b - a is one constant in every iteration, for integers of `width` bits. */
bool constant_distance(const affine *a, const affine *b, unsigned width, int64_t *distance);
bool constant_step(const affine *form, unsigned width, int64_t *step);
/* An estimate from the counter, good only for deciding whether versioning pays. */
uint64_t most_iterations(loop *self);

/* proof.c */

/* Fills in the counter, spans, bounds and kinds of exit. False if the loop has no countable exit,
 * or an access that only the fault handler would catch. */
bool plan_proof(loop *self);

/* reroll.c */

/* Sets `turns`, and marks the nodes that the fast copy needs. */
void reroll(loop *self);
/* The node that is `late` in the last turn, or NULL. */
node *in_first_turn(loop *self, const node *late);
/* A span's step from one turn to the next, if it is constant. */
bool turn_step(const loop *self, const span *indices, int64_t *step);
/* What a varying header phi becomes in the next turn. */
LLVMValueRef next_turn_value(const loop *self, const node *phi);
/* What a node reads in a straight copy: a tested access needs no address, and a store its guard. */
unsigned input_count(const node *item);
LLVMValueRef input_of(const node *item, unsigned index);

/* entry.c; each emits at the builder's place */

/* Returns whether the loop may run for at least `least` iterations, 2 or more. */
LLVMValueRef emit_length_test(loop *self, uint64_t least);
/* Emits `last`, the spans and the affine nodes. Returns whether every proof holds. */
LLVMValueRef emit_range_test(loop *self);
/* An invariant value, computed before the loop. */
LLVMValueRef hoist(loop *self, LLVMValueRef value);

/* copy.c */

/* Emits the copy as new blocks at the end of the function, and returns the first. Until they are
 * outlined, they use the function's values and end in a `ret` of the wrong type, `result`: the
 * number of the exit taken, then a value for each phi after each exit that the copy can take. */
LLVMBasicBlockRef emit_copy(loop *self, LLVMTypeRef *result, bool *widened);
/* The address of a tested access in turn `turn`. */
LLVMValueRef emit_address(loop *self, const node *access, LLVMValueRef turn);

/* widen.c */

/* If the body is vector code that can be widened, emits a loop that does some of the `count`
 * turns, never all, several at a time. Returns how many it did, and leaves the phis' values by then
 * in their `copy`. Otherwise emits nothing and returns NULL. */
LLVMValueRef emit_wide_loop(loop *self, LLVMValueRef count);

/* fence.c */

void add_fences(LLVMValueRef function);
void remove_fences(LLVMValueRef function);
/* No IR pass may follow. */
void unfence_loads(const loop *self, LLVMValueRef function);

/* outline.c */

/* Moves `first` and the blocks after it into a new function, and lists the arguments to pass. */
LLVMValueRef outline(LLVMBasicBlockRef first, LLVMTypeRef result, value_list *arguments);

#endif
