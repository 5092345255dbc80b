/* What lowering an instruction works with: the function being built, its operand stack, and the
 * operations that several instruction families share. No IR built here is ever poison or undefined.
 */
#ifndef LOWER_EMITTER_H
#define LOWER_EMITTER_H

#include "lower/unit.h"

typedef struct emitter {
    unit *unit;
    const plan *plan;
    const wasm_module *module;
    const target *target;
    LLVMBuilderRef ir;
    LLVMValueRef function;
    LLVMValueRef context;
    uint32_t index;           /* of the guest function, or WASM_NO_INDEX in generated code */
    uint32_t copy_depth;      /* recursion.c: 0 in the function itself */
    uint32_t heap_operations; /* heap.c: how many so far have a slow path */
    bool reachable;
    bool initializing; /* instantiation is under way, so nothing is fixed yet */

    VECTOR(LLVMValueRef) operands; /* a comparison's result stays an i1 until it is needed wider */
    VECTOR(ingot_type) operand_types; /* of each that is a reference, if it is known; or 0 */
    VECTOR(struct frame *) frames;
    struct ssa *ssa;
    LLVMBasicBlockRef traps[INGOT_STATUS_COUNT];
    map checks;   /* bounds.c: the last check of each address */
    map anchors;  /* bounds.c: for a value, the lowest address made from it that was in bounds */
    map rethrown; /* the offsets of the legacy `try`s that are rethrown from */
    map stack_values;  /* guest_stack.c: the values that are known to lie in the stack */
    map inlined_calls; /* debug.c: the location of each, by its source_scope */
    uint32_t epoch;    /* advances at each side effect or branch */
    uint64_t unpaid_fuel;
    uint32_t revisited_count; /* of the blocks whose ends a dispatching loop would jump back to */
    uint32_t counter;         /* counters.c: the next, and how often the profile came this way */
    uint64_t executions;
    LLVMBasicBlockRef measured_block;
    uint32_t block_length;
    arena storage;
} emitter;

/* emitter.c */

/* Starts the body of a function whose first parameter is the context. */
void emitter_begin(emitter *e, unit *u, LLVMValueRef function);
/* For adding to a function that is already complete. The caller positions `ir`. */
void emitter_resume(emitter *e, unit *u, LLVMValueRef function);
void emitter_end(emitter *e);

void push(emitter *e, LLVMValueRef value);
LLVMValueRef pop(emitter *e);
LLVMValueRef peek(emitter *e, size_t depth);
/* A supertype of the operand's type, or 0. */
ingot_type known_type(const emitter *e, size_t depth);
/* An i32 operand as an i1. */
LLVMValueRef pop_condition(emitter *e);
/* Valid until the next push. */
LLVMValueRef *pop_many(emitter *e, size_t count);

LLVMValueRef constant_i32(const emitter *e, uint32_t value);
LLVMValueRef constant_i64(const emitter *e, uint64_t value);
LLVMValueRef constant_word(const emitter *e, uint64_t value);
/* A constant of a scalar type, or of a vector type with every lane the same. */
LLVMValueRef splat_integer(LLVMTypeRef type, uint64_t value);
LLVMValueRef splat_real(LLVMTypeRef type, double value);
/* The type of the same shape, scalar or vector, with other lanes. */
LLVMTypeRef with_lanes(LLVMTypeRef type, LLVMTypeRef lane);

/* Zero-extends or truncates. */
LLVMValueRef resize(emitter *e, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef compare(emitter *e, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b);

/* For an intrinsic that is overloaded on the type of its first argument alone. */
#define INTRINSIC(e, name, ...)                                   \
    call_simple_intrinsic(e, name, (LLVMValueRef[]){__VA_ARGS__}, \
                          COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))
LLVMValueRef call_simple_intrinsic(emitter *e, const char *name, LLVMValueRef *arguments,
                                   unsigned count);

static inline bool on_x86(const emitter *e) {
    return target_is_x86(e->target);
}

static inline bool on_neon64(const emitter *e) {
    return e->target->arch == ARCH_AARCH64 && e->target->vector_unit;
}

/* For an intrinsic that is not overloaded. */
#define MACHINE_INTRINSIC(e, name, ...)                                    \
    build_intrinsic((e)->ir, name, NULL, 0, (LLVMValueRef[]){__VA_ARGS__}, \
                    COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))

LLVMBasicBlockRef new_block(emitter *e);
/* Goes on in `block`, which is laid out next. */
void enter_block(emitter *e, LLVMBasicBlockRef block);
/* Branches to `rare` if the condition holds, and otherwise goes on in a new block. */
void branch_rarely(emitter *e, LLVMValueRef condition, LLVMBasicBlockRef rare);
/* A phi of two values, at the start of the current block. */
LLVMValueRef merge(emitter *e, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                   LLVMBasicBlockRef from_b);

LLVMBasicBlockRef trap_block(emitter *e, ingot_status trap);
/* A copy of the emitter that builds at the end of `block`, away from where `ir` is. */
emitter aside_at(const emitter *e, LLVMBasicBlockRef block);
void trap_if(emitter *e, LLVMValueRef condition, ingot_status trap);
/* Each of these ends the block, and so makes what follows unreachable. */
void trap_now(emitter *e, ingot_status trap);
void trap_with(emitter *e, LLVMValueRef status);

/* state.c */

LLVMValueRef offset_by(emitter *e, LLVMValueRef pointer, uint64_t offset);
/* `index` is unsigned, and in range. */
LLVMValueRef element_at(emitter *e, LLVMValueRef array, LLVMValueRef index, uint32_t size);
LLVMValueRef state_address(emitter *e, uint32_t state);
/* The memory, table, global or tag at `state`, or that a pointer there leads to. */
LLVMValueRef entity_address(emitter *e, uint32_t state, bool indirect);

LLVMValueRef load_from(emitter *e, region where, LLVMTypeRef type, LLVMValueRef address);
/* Stays in order with the accesses that can fault. */
LLVMValueRef store_to(emitter *e, region where, LLVMValueRef value, LLVMValueRef address);
LLVMValueRef load_field(emitter *e, LLVMValueRef record, field member, LLVMTypeRef type);
void store_field(emitter *e, LLVMValueRef record, field member, LLVMValueRef value);
/* The same for a field of the instance. */
LLVMValueRef load_state(emitter *e, field member, LLVMTypeRef type);
void store_state(emitter *e, field member, LLVMValueRef value);
/* The status of the trap, exception or tail call that is under way. */
LLVMValueRef load_pending(emitter *e);
void set_pending(emitter *e, ingot_status status);

/* Arrays of ingot_value. */
LLVMValueRef allocate_values(emitter *e, uint32_t count);
void store_values(emitter *e, LLVMValueRef array, const LLVMValueRef *values, uint32_t count);
void push_values(emitter *e, LLVMValueRef array, const ingot_type *types, uint32_t count);

/* Passes the instance and then the arguments, with integers resized as the builtin needs. */
#define BUILTIN(e, name, ...) call_builtin(e, INGOT_BUILTIN_##name, (LLVMValueRef[]){__VA_ARGS__})
LLVMValueRef call_builtin(emitter *e, unsigned builtin, const LLVMValueRef *arguments);
/* The same, for a builtin whose result is a reference of this type. */
LLVMValueRef call_builtin_for(emitter *e, ingot_type result, unsigned builtin,
                              const LLVMValueRef *arguments);
/* What a call leads to, as far as the depth of the stack goes. One with no mark is to guest code.
 */
typedef enum callee_kind {
    CALLEE_GUEST,
    CALLEE_ROUTINE,  /* a builtin that takes little stack */
    CALLEE_DEEP,     /* one that allocates, collects or compares types */
    CALLEE_HOST,     /* an import */
    CALLEE_CALLBACK, /* an import, by way of the runtime */
    CALLEE_UNKNOWN   /* any function of any module */
} callee_kind;
void mark_callee(LLVMValueRef call, callee_kind kind);
callee_kind callee_kind_of(LLVMValueRef call);
/* Calls a helper that seldom runs, never collects, and takes the context first. */
LLVMValueRef call_rarely(emitter *e, LLVMValueRef helper, LLVMValueRef *arguments);
/* A C function of the runtime or the host. */
LLVMValueRef external_function(emitter *e, const char *name, LLVMTypeRef prototype);
/* The attribute, or NULL, with which the target's C convention passes a 32-bit integer. */
LLVMAttributeRef extension_of_i32(const emitter *e, bool is_signed);

/* bounds.c: every access to guest memory. `address` is an i32 or an i64, as the memory has it. */

/* Of any integer, float or 128-bit vector type. Scalars are byte-swapped as needed; vectors never.
 */
LLVMValueRef guest_load(emitter *e, wasm_access access, LLVMValueRef address, LLVMTypeRef type);
void guest_store(emitter *e, wasm_access access, LLVMValueRef address, LLVMValueRef value);
/* A pointer to `size` bytes, for an access that `mark_guest_access` is then applied to. If the
 * memory is guarded, it is that access that traps, unless `checked` asks for a compare regardless.
 */
LLVMValueRef guest_pointer(emitter *e, wasm_access access, LLVMValueRef address, uint32_t size,
                           bool checked);
void mark_guest_access(emitter *e, uint32_t memory, LLVMValueRef instruction);
/* A pointer to `count` bytes, always checked. */
LLVMValueRef guest_range(emitter *e, uint32_t memory, LLVMValueRef address, LLVMValueRef count);
/* Traps unless [start, start + count) lies in [0, size). The integers may differ in width. */
void check_range(emitter *e, LLVMValueRef start, LLVMValueRef count, LLVMValueRef size,
                 ingot_status trap);
LLVMValueRef memory_address(emitter *e, uint32_t memory);
/* In bytes, read afresh. */
LLVMValueRef load_memory_size(emitter *e, uint32_t memory);
/* Reads memory 0's base and size: at the start of a function, and after whatever can move it. */
void track_memory(emitter *e);

/* float.c and conversion.c: exact operations on scalars, or on vectors lane by lane. */

/* The same value, of which LLVM knows nothing. */
LLVMValueRef float_hide(emitter *e, LLVMValueRef value);
/* `operation` is LLVMFAdd, LLVMFSub, LLVMFMul or LLVMFDiv. */
LLVMValueRef float_arithmetic(emitter *e, LLVMOpcode operation, LLVMValueRef a, LLVMValueRef b);
/* `a` where it beats `b`, and so `b` if either is a NaN: what x86 calls minimum and maximum. */
LLVMValueRef float_winner(emitter *e, LLVMRealPredicate beats, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef float_minimum(emitter *e, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef float_maximum(emitter *e, LLVMValueRef a, LLVMValueRef b);
typedef enum rounding { ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO, ROUND_TO_EVEN } rounding;
LLVMValueRef float_round(emitter *e, LLVMValueRef value, rounding direction);
/* Promotes or demotes. */
LLVMValueRef float_resize(emitter *e, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef zero_if_nan(emitter *e, LLVMValueRef value);
LLVMValueRef truncate_saturating(emitter *e, LLVMValueRef value, LLVMTypeRef type, bool is_signed);

/* reference.c and table.c */

/* Notes the type of the reference, if any, that the instruction has just pushed. */
void note_result_type(emitter *e, const wasm_instruction *instruction);
/* Traps if the operand at this depth is null. */
void require_non_null(emitter *e, size_t depth, ingot_status trap);
/* Where a reference to one of the module's own functions points. */
LLVMValueRef function_record(emitter *e, uint32_t index);
LLVMValueRef function_reference(emitter *e, uint32_t index);
/* An i1: whether the address is within `count` of this module's type records, from `first` on. */
LLVMValueRef is_among_types(emitter *e, LLVMValueRef record, uint32_t first, size_t count);
/* An i1: whether the type record is this module's own, for the type or one of its subtypes. */
LLVMValueRef is_own_subtype(emitter *e, LLVMValueRef record, uint32_t type_index);
LLVMValueRef table_address(emitter *e, uint32_t table);
/* The address of one element, or of `count` of them, checked. */
LLVMValueRef table_element(emitter *e, uint32_t table, LLVMValueRef index, ingot_status trap);
LLVMValueRef table_range(emitter *e, uint32_t table, LLVMValueRef start, LLVMValueRef count);

/* memory.c */

/* A pointer to `count` bytes of a data segment, checked. */
LLVMValueRef data_range(emitter *e, uint32_t segment, LLVMValueRef start, LLVMValueRef count);
/* `flag` counts the data segments and then the element segments. */
void drop_segment(emitter *e, uint32_t flag);
/* An i32: `length`, or 0 once the segment is dropped. */
LLVMValueRef length_unless_dropped(emitter *e, uint32_t flag, uint32_t length);

/* counters.c */

void count_entry(emitter *e);
/* For every instruction in turn, reachable or not. */
void count_after(emitter *e, const wasm_instruction *instruction);
void count_selector(emitter *e, LLVMValueRef selector, uint32_t label_count);
void weigh_branch(const emitter *e, const wasm_instruction *instruction, LLVMValueRef branch);
/* `first_is_likely` overrides a profile, which also counted the jumps that now pass the table by.
 */
void weigh_switch(const emitter *e, const wasm_instruction *table, LLVMValueRef dispatch,
                  bool first_is_likely);
void weigh_call(const emitter *e, uint32_t callee, LLVMValueRef call);

/* debug.c */

void debug_open_unit(unit *u);
void debug_close_unit(unit *u);
void debug_enter_function(emitter *e);
/* What is built next belongs to this instruction; or to the start of the function. */
void debug_locate(emitter *e, const wasm_instruction *instruction);
void debug_locate_start(emitter *e);

/* guest_stack.c */

/* Has `lower` lower the instruction, and adds any check that it needs. */
void lower_checking_guest_stack(emitter *e, const wasm_instruction *instruction,
                                void (*lower)(emitter *, const wasm_instruction *));

/* meter.c */

void pay_fuel(emitter *e);
/* For a bulk operation on this many bytes or elements. */
void pay_for_bulk(emitter *e, LLVMValueRef count);
void poll_interrupt(emitter *e);

/* cast.c and heap.c */

/* An i1: whether the top operand, which stays, has the type that a cast or a test names. */
LLVMValueRef reference_matches(emitter *e, const wasm_instruction *cast);
/* Makes an exnref of the pending exception; and makes one that is not null pending again. */
LLVMValueRef capture_exception(emitter *e);
void restore_exception(emitter *e, LLVMValueRef reference);

/* One function a family, each in the file of that name. */
void lower_control(emitter *e, const wasm_instruction *instruction);
void lower_call(emitter *e, const wasm_instruction *instruction);
void lower_exception(emitter *e, const wasm_instruction *instruction);
void lower_variable(emitter *e, const wasm_instruction *instruction);
void lower_integer(emitter *e, const wasm_instruction *instruction);
void lower_float(emitter *e, const wasm_instruction *instruction);
void lower_conversion(emitter *e, const wasm_instruction *instruction);
void lower_memory(emitter *e, const wasm_instruction *instruction);
void lower_table(emitter *e, const wasm_instruction *instruction);
void lower_reference(emitter *e, const wasm_instruction *instruction);
void lower_gc(emitter *e, const wasm_instruction *instruction);
void lower_simd(emitter *e, const wasm_instruction *instruction);
void lower_atomic(emitter *e, const wasm_instruction *instruction);

/* function.c */

/* Gives the function that has been begun the body of this one. */
void lower_function(emitter *e, uint32_t index);
void define_guest_function(unit *u, uint32_t index);
LLVMValueRef evaluate(emitter *e, wasm_range constant_expression);

/* variable.c */

LLVMValueRef global_address(emitter *e, uint32_t index);

#endif
