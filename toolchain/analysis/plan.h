/* Everything about a module that is decided before any code is generated: where its state lives,
 * what its functions can do, and how they are divided into units. A plan never changes once made,
 * so the threads that generate code share it. A member named `state` is an offset from the
 * instance. */
#ifndef ANALYSIS_PLAN_H
#define ANALYSIS_PLAN_H

#include "analysis/guest_stack.h"
#include "analysis/layout.h"
#include "analysis/names.h"
#include "analysis/options.h"
#include "analysis/profile.h"
#include "wasm/instruction.h"

/* In bytes of wasm. The guest's compiler has already inlined what it saw; larger functions gain
 * little, and cost registers and compile time. */
enum { MAX_INLINED_FUNCTION = 160 };

/* A memory with `headroom` ends at least this far below 4 GiB. */
enum { MEMORY_HEADROOM = 1 << 16 };

/* What a caller must allow for. */
typedef enum call_effect {
    CALL_GROWS = 1,    /* a memory may move */
    CALL_THROWS = 2,   /* it may return with an exception pending */
    CALL_BOUNCES = 4,  /* it may return with a tail call pending */
    CALL_COLLECTS = 8, /* heap objects may move */
} call_effect;

/* How a tail call keeps the stack bounded. */
typedef enum tail_strategy {
    TAIL_JUMP,   /* musttail */
    TAIL_NESTED, /* an ordinary call: only a few more can follow */
    TAIL_BOUNCE  /* left pending, for the nearest ordinary caller to make */
} tail_strategy;

typedef struct function_plan {
    const char *symbol;
    const char *name;       /* for people: printable, and empty once stripped */
    const char *native;     /* the C function of an import bound by the linker */
    uint32_t slot;          /* among the descriptor's functions, or INGOT_NO_INDEX */
    uint32_t binding_state; /* of an import bound at run time */
    uint32_t counters_state;
    uint32_t partition;
    uint32_t first_callee, callee_count; /* its direct calls, in plan.callees */
    uint8_t effects;                     /* call_effect */
    bool live;
    bool addressed; /* the descriptor or a constant table points to it */
    bool shared;    /* another unit refers to it */
    bool makes_calls;
    bool checks_stack;
    bool ends_tail_calls; /* every chain of tail calls from it is short, and stays in the module */
    bool is_wasi;
    bool hot;      /* the profile has a call to it inlined */
    bool tangled;  /* is laid out for size, which is quick */
    bool unwieldy; /* too complex to optimise in reasonable time */
} function_plan;

/* A call by reference tests for each function that it can reach, if there are no more than this. */
enum { MAX_KNOWN_TARGETS = 4 };

typedef struct type_plan {
    uint32_t position;    /* among the descriptor's types */
    uint32_t family_size; /* itself and its subtypes, which follow it there */
    uint32_t order;       /* among the distinct types, as they are defined */
    uint8_t effects;      /* of this module's functions that a call through this type can reach */
    bool invoked;         /* a function with a slot has this type */
    uint32_t size;        /* of a struct, or of an array's element */
    uint32_t *field_offsets;
    uint32_t target_count; /* of the module's functions that a reference of this type can name */
    uint32_t targets[MAX_KNOWN_TARGETS]; /* the first few */
} type_plan;

typedef struct memory_plan {
    uint32_t state;
    bool indirect; /* `state` holds a pointer to it */
    bool guarded;
    bool moves;
    bool headroom;
    uint64_t maximum_pages;
    uint64_t minimum_size, maximum_size; /* in bytes; UINT64_MAX stands for more too */
} memory_plan;

typedef struct table_plan {
    uint32_t state;
    bool accessed; /* by more than indirect calls */
    bool constant;
    uint32_t extent;    /* if constant, the entries up to the last that is filled */
    uint32_t *contents; /* and the function in each, or WASM_NO_INDEX */
} table_plan;

typedef struct global_plan {
    uint32_t state;
    uint32_t slot; /* among the descriptor's globals, or INGOT_NO_INDEX */
    bool assigned; /* by an instruction, or possibly by the host */
    bool constant; /* reading it is evaluating its initializer */
} global_plan;

typedef struct element_plan {
    bool needed;    /* at run time */
    uint32_t state; /* of its references, if they are more than functions and nulls */
} element_plan;

typedef struct partition {
    VECTOR(uint32_t) functions;
    VECTOR(uint32_t) copies; /* small functions of other partitions, there to be inlined */
    uint64_t size;           /* in bytes of wasm */
    bool quick;              /* is compiled as at -O0, which takes linear time */
} partition;

typedef struct plan {
    const wasm_module *module;
    const compile_options *options;
    const target *target;
    layout layout;
    c_names names;
    const char *prefix; /* of hidden symbols: the name, and after the first version its number */

    /* In parallel with the module's arrays. */
    function_plan *functions;
    type_plan *types;
    memory_plan *memories;
    table_plan *tables;
    global_plan *globals;
    element_plan *elements;
    uint32_t *tag_states;
    counted_function *counted; /* NULL unless a profile is used or made */

    VECTOR(uint32_t) callees;
    VECTOR(uint32_t) slots;          /* the function in each */
    VECTOR(uint32_t) distinct_types; /* the type at each position */
    VECTOR(partition) partitions;

    uint32_t flags; /* the descriptor's */
    bool closed;    /* every function and object that its code can refer to is the instance's own */
    uint32_t instance_size, context_offset;
    uint32_t functions_state, reset_state, dropped_state, roots_state, root_count;
    uint32_t transfer_state, transfer_count; /* values for a pending exception or tail call */
    bool bounces;                            /* some tail call does */
    uint32_t bounce_state; /* an ingot_function for its callee, if that has none */
    uint32_t counters_state;
    uint64_t hot_call_count;
    uint32_t frame_share, stack_reserve;
    guest_stack guest_stack; /* if it is checked */

    arena storage;
} plan;

/* `module` and `options` must outlive the plan. After a failure it is empty. */
MUST_USE bool plan_module(const wasm_module *module, const compile_options *options, plan *result,
                          diagnostic *error);
void plan_free(plan *p);

/* The level at which a unit is compiled. */
optimization plan_optimization(const plan *p, uint32_t unit);

/* Whether a direct call that the profile counted this often is to be inlined. */
bool plan_inlines_call(const plan *p, uint32_t callee, uint64_t count);

/* The effects of any call instruction. */
unsigned plan_call_effects(const plan *p, const wasm_instruction *call);
tail_strategy plan_tail_call(const plan *p, uint32_t caller, const wasm_instruction *call);

/* Whether a function of this type can be entered by a jump from another of the same. */
bool plan_can_jump(const plan *p, uint32_t type_index);

/* The value of a constant expression that is one integer. */
bool plan_constant(const wasm_module *module, wasm_range expression, uint64_t *value);

/* The bytes that a value or field of this type takes. */
uint32_t plan_size_of(const plan *p, ingot_type type);

static inline bool is_direct_call(wasm_opcode opcode) {
    return opcode == OP_CALL || opcode == OP_RETURN_CALL;
}

/* Whether values of this type can be objects that the collector moves. */
static inline bool is_traced(ingot_type type) {
    return ingot_type_is_traced(type);
}

#endif
