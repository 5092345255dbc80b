/* Every access to guest memory, and the reason that each is safe.
 *
 * Guarded: a 32-bit address plus at most INGOT_GUARD_SIZE lies inside the reservation, so an access
 * is either in bounds or faults. It is volatile, so it is never dropped, moved or speculated.
 *
 * Otherwise it is compared with the size first. Memory never shrinks, so one check covers every
 * later access that it dominates and that ends no farther from the same address. */
#include "lower/ssa.h"

#include <llvm-c/Target.h>

enum { MAX_ADDITIONS = 8, MAX_BOUND_DEPTH = 5 };

typedef struct check {
    uint32_t memory;
    uint64_t end; /* the bytes from the address that it found to be in bounds */
    const join *scope;
    uint32_t epoch;
    LLVMValueRef branch, size;
} check;

/* An address, `root` + `distance`, that an access has shown to be in bounds. */
typedef struct anchor {
    uint32_t memory, distance;
    LLVMValueRef address;
    const join *scope;
} anchor;

LLVMValueRef memory_address(emitter *e, uint32_t memory) {
    const memory_plan *planned = &e->plan->memories[memory];
    return entity_address(e, planned->state, planned->indirect);
}

static bool has_fixed_size(const emitter *e, uint32_t memory) {
    const memory_plan *planned = &e->plan->memories[memory];
    return planned->minimum_size == planned->maximum_size && planned->maximum_size <= UINT32_MAX;
}

LLVMValueRef load_memory_size(emitter *e, uint32_t memory) {
    if (has_fixed_size(e, memory))
        return constant_word(e, e->plan->memories[memory].minimum_size);
    LLVMValueRef size =
        load_field(e, memory_address(e, memory), e->plan->layout.memory.size, e->unit->word);
    /* Another thread can grow it. */
    LLVMSetVolatile(size, e->module->memories[memory].shared);
    return size;
}

static LLVMValueRef load_memory_base(emitter *e, uint32_t memory) {
    if (memory == 0 && e->plan->context_offset)
        return e->context;
    return load_from(e, e->plan->memories[memory].moves ? REGION_RECORDS : REGION_FIXED,
                     e->unit->pointer,
                     offset_by(e, memory_address(e, memory), e->plan->layout.memory.base.offset));
}

void track_memory(emitter *e) {
    if (!e->ssa || !e->module->memory_count)
        return;
    ssa_set(e, MEMORY_BASE_VARIABLE, load_memory_base(e, 0));
    if (e->plan->memories[0].moves)
        ssa_set(e, MEMORY_SIZE_VARIABLE, load_memory_size(e, 0));
}

static LLVMValueRef memory_base(emitter *e, uint32_t memory) {
    return memory == 0 && e->ssa ? ssa_get(e, MEMORY_BASE_VARIABLE) : load_memory_base(e, memory);
}

static LLVMValueRef memory_size(emitter *e, uint32_t memory) {
    return memory == 0 && e->ssa && e->plan->memories[0].moves ? ssa_get(e, MEMORY_SIZE_VARIABLE)
                                                               : load_memory_size(e, memory);
}

void check_range(emitter *e, LLVMValueRef start, LLVMValueRef count, LLVMValueRef size,
                 ingot_status trap) {
    bool narrow = integer_width(start) == 32 && integer_width(count) == 32;
    LLVMTypeRef type = narrow ? e->unit->word : e->unit->i64;
    start = resize(e, start, type);
    count = resize(e, count, type);
    size = resize(e, size, type);
    if (narrow && type == e->unit->i64) {
        trap_if(e, compare(e, LLVMIntUGT, LLVMBuildNUWAdd(e->ir, start, count, ""), size), trap);
        return;
    }
    trap_if(e, compare(e, LLVMIntUGT, count, size), trap);
    trap_if(e, compare(e, LLVMIntUGT, start, LLVMBuildSub(e->ir, size, count, "")), trap);
}

LLVMValueRef guest_range(emitter *e, uint32_t memory, LLVMValueRef address, LLVMValueRef count) {
    check_range(e, address, count, memory_size(e, memory), INGOT_TRAP_MEMORY_BOUNDS);
    return element_at(e, memory_base(e, memory), address, 1);
}

/* An i1: whether address + end > size. No step of it can wrap. */
static LLVMValueRef passes_end(emitter *e, uint32_t memory, LLVMValueRef address, uint64_t end,
                               LLVMValueRef size) {
    const memory_plan *planned = &e->plan->memories[memory];
    if (end > planned->maximum_size || end == UINT64_MAX)
        return LLVMConstAllOnes(e->unit->i1);
    LLVMTypeRef type =
        integer_width(address) == 64 || end > UINT32_MAX ? e->unit->i64 : e->unit->word;
    LLVMValueRef wide = resize(e, address, type), reach = splat_integer(type, end);
    size = resize(e, size, type);
    if (integer_width(address) < integer_width(wide) && !LLVMIsConstant(size))
        return compare(e, LLVMIntUGT, LLVMBuildNUWAdd(e->ir, wide, reach, ""), size);
    LLVMValueRef beyond = compare(e, LLVMIntUGT, wide, LLVMBuildSub(e->ir, size, reach, ""));
    return end <= planned->minimum_size
               ? beyond
               : LLVMBuildOr(e->ir, compare(e, LLVMIntUGT, reach, size), beyond, "");
}

/* Since the check there has been no branch, no side effect and no other kind of trap. So if the
 * later access is out of bounds, trapping at the check cannot be told from trapping there. */
static void widen_check(emitter *e, check *earlier, LLVMValueRef address, uint64_t end) {
    emitter aside = *e;
    aside.ir = e->unit->aside;
    LLVMPositionBuilderBefore(aside.ir, earlier->branch);
    LLVMSetCondition(earlier->branch,
                     passes_end(&aside, earlier->memory, address, end, earlier->size));
    earlier->end = end;
}

/* No less than the greatest value that an integer can have, as in an index into a small table. */
static uint64_t upper_bound(LLVMValueRef value, int depth) {
    unsigned width = integer_width(value);
    uint64_t any = width && width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    if (LLVMIsAConstantInt(value) && width)
        return LLVMConstIntGetZExtValue(value);
    LLVMOpcode operation = opcode_of(value);
    if (operation == LLVMZExt && depth)
        return upper_bound(LLVMGetOperand(value, 0), depth - 1);
    if (!depth || width != 32 || !LLVMIsABinaryOperator(value))
        return any;
    uint64_t a = upper_bound(LLVMGetOperand(value, 0), depth - 1);
    uint64_t b = upper_bound(LLVMGetOperand(value, 1), depth - 1), bound = any;
    if (operation == LLVMAnd)
        bound = a < b ? a : b;
    else if (operation == LLVMAdd || operation == LLVMOr || operation == LLVMXor)
        bound = a + b;
    else if (operation == LLVMMul)
        bound = a * b;
    else if (operation == LLVMShl && b < width)
        bound = a << b;
    else if (operation == LLVMLShr && b < width && LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        bound = a >> b;
    return bound < any ? bound : any;
}

static void check_access(emitter *e, uint32_t memory, LLVMValueRef address, uint64_t end) {
    uint64_t always_there = e->plan->memories[memory].minimum_size;
    if (end <= always_there && end != UINT64_MAX &&
        upper_bound(address, MAX_BOUND_DEPTH) <= always_there - end)
        return;
    check *earlier = map_get(&e->checks, map_address(address));
    if (earlier && earlier->memory == memory && ssa_is_open(earlier->scope)) {
        if (end > earlier->end && earlier->epoch == e->epoch)
            widen_check(e, earlier, address, end);
        if (end <= earlier->end)
            return;
    }
    LLVMValueRef size = memory_size(e, memory);
    LLVMBasicBlockRef origin = LLVMGetInsertBlock(e->ir);
    branch_rarely(e, passes_end(e, memory, address, end, size),
                  trap_block(e, INGOT_TRAP_MEMORY_BOUNDS));
    check *made = earlier ? earlier : ARENA_NEW(&e->storage, check, 1);
    *made = (check){memory, end, ssa_scope(e), e->epoch, LLVMGetBasicBlockTerminator(origin), size};
    map_put(&e->checks, map_address(address), made);
}

static bool relies_on_guard(const emitter *e, wasm_access access, uint32_t size) {
    return e->plan->memories[access.memory].guarded && access.offset + size <= INGOT_GUARD_SIZE;
}

/* Compilers often compute p + 4 with an add, which wraps, rather than with the access's offset,
 * which does not. Once p has been accessed it is below the headroom, so the two are the same. The
 * offset is better: it folds into the instruction, and shares p's check. */
static LLVMValueRef anchored(emitter *e, LLVMValueRef address, wasm_access *access) {
    if (!e->plan->memories[access->memory].headroom || LLVMIsConstant(address))
        return address;
    LLVMValueRef root = address;
    uint32_t distance = 0;
    for (int depth = 0; depth < MAX_ADDITIONS && opcode_of(root) == LLVMAdd &&
                        LLVMIsAConstantInt(LLVMGetOperand(root, 1));
         depth++) {
        distance += (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(root, 1));
        root = LLVMGetOperand(root, 0);
    }
    anchor *known = map_get(&e->anchors, map_address(root));
    if (known && known->memory == access->memory && ssa_is_open(known->scope) &&
        distance - known->distance < MEMORY_HEADROOM) {
        access->offset += distance - known->distance;
        return known->address;
    }
    known = known ? known : ARENA_NEW(&e->storage, anchor, 1);
    *known = (anchor){access->memory, distance, address, ssa_scope(e)};
    map_put(&e->anchors, map_address(root), known);
    return address;
}

LLVMValueRef guest_pointer(emitter *e, wasm_access access, LLVMValueRef address, uint32_t size,
                           bool checked) {
    address = anchored(e, address, &access);
    if (checked || !relies_on_guard(e, access, size))
        check_access(e, access.memory, address,
                     access.offset > UINT64_MAX - size ? UINT64_MAX : access.offset + size);
    return offset_by(e, element_at(e, memory_base(e, access.memory), address, 1), access.offset);
}

void mark_guest_access(emitter *e, uint32_t memory, LLVMValueRef instruction) {
    LLVMSetMetadata(instruction, e->unit->tbaa_kind, e->unit->regions[REGION_MEMORY]);
    /* A plain load that races is undefined to LLVM, and could defeat a later check. */
    LLVMSetVolatile(instruction,
                    e->plan->memories[memory].guarded || e->module->memories[memory].shared);
}

static uint32_t size_of(const emitter *e, LLVMTypeRef type) {
    return (uint32_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(e->unit->module), type);
}

/* The integer type through which a scalar is byte-swapped, or NULL if it need not be. */
static LLVMTypeRef swapped_type(const emitter *e, LLVMTypeRef type) {
    uint32_t size = size_of(e, type);
    return e->target->big_endian && size > 1 && lane_type(type) == type
               ? LLVMIntTypeInContext(e->unit->context, size * 8)
               : NULL;
}

static LLVMValueRef finish_access(emitter *e, uint32_t memory, LLVMValueRef access) {
    LLVMSetAlignment(access, 1);
    mark_guest_access(e, memory, access);
    return access;
}

LLVMValueRef guest_load(emitter *e, wasm_access access, LLVMValueRef address, LLVMTypeRef type) {
    LLVMValueRef pointer = guest_pointer(e, access, address, size_of(e, type), false);
    LLVMTypeRef swapped = swapped_type(e, type);
    LLVMValueRef value = finish_access(
        e, access.memory, LLVMBuildLoad2(e->ir, swapped ? swapped : type, pointer, ""));
    return swapped ? LLVMBuildBitCast(e->ir, INTRINSIC(e, "llvm.bswap", value), type, "") : value;
}

void guest_store(emitter *e, wasm_access access, LLVMValueRef address, LLVMValueRef value) {
    uint32_t size = size_of(e, LLVMTypeOf(value));
    LLVMValueRef pointer = guest_pointer(e, access, address, size, false);
    /* The store could write its first bytes and then fault. */
    if (size > 1 && !e->target->whole_stores && relies_on_guard(e, access, size))
        finish_access(e, access.memory,
                      LLVMBuildLoad2(e->ir, e->unit->i8, offset_by(e, pointer, size - 1), ""));
    LLVMTypeRef swapped = swapped_type(e, LLVMTypeOf(value));
    if (swapped)
        value = INTRINSIC(e, "llvm.bswap", LLVMBuildBitCast(e->ir, value, swapped, ""));
    finish_access(e, access.memory, LLVMBuildStore(e->ir, value, pointer));
    e->epoch++;
}
