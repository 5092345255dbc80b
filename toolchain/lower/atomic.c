/* Atomic instructions. No other thread can see a memory that is not shared, so there they are plain
 * accesses. On a shared one each is the CPU's own, or else is made of compare-and-exchange: the
 * CPU's where only the byte order is wrong, and the runtime's where the CPU has none so wide. */
#include "lower/emitter.h"

/* In the order of opcodes.def. */
typedef enum atomic_kind {
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE
} atomic_kind;

enum { WIDTHS = OP_I32_ATOMIC_STORE - OP_I32_ATOMIC_LOAD };
_Static_assert(OP_I32_ATOMIC_RMW_CMPXCHG == OP_I32_ATOMIC_LOAD + ATOMIC_COMPARE_EXCHANGE * WIDTHS,
               "each kind has every width");

#define ORDERED LLVMAtomicOrderingSequentiallyConsistent

/* What a kind computes: in a register, and in memory. */
static const int plain_operations[] = {[ATOMIC_ADD] = LLVMAdd,
                                       [ATOMIC_SUB] = LLVMSub,
                                       [ATOMIC_AND] = LLVMAnd,
                                       [ATOMIC_OR] = LLVMOr,
                                       [ATOMIC_XOR] = LLVMXor};
static const LLVMAtomicRMWBinOp atomic_operations[] = {
    [ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd, [ATOMIC_SUB] = LLVMAtomicRMWBinOpSub,
    [ATOMIC_AND] = LLVMAtomicRMWBinOpAnd, [ATOMIC_OR] = LLVMAtomicRMWBinOpOr,
    [ATOMIC_XOR] = LLVMAtomicRMWBinOpXor, [ATOMIC_EXCHANGE] = LLVMAtomicRMWBinOpXchg};

/* Its values have the width of the access. */
typedef struct atomic {
    atomic_kind kind;
    uint32_t memory, size;
    LLVMTypeRef type;
    LLVMValueRef pointer, expected, operand;
} atomic;

static LLVMValueRef next_value(emitter *e, const atomic *op, LLVMValueRef old) {
    switch (op->kind) {
    case ATOMIC_STORE:
    case ATOMIC_EXCHANGE: return op->operand;
    case ATOMIC_COMPARE_EXCHANGE:
        return LLVMBuildSelect(e->ir, compare(e, LLVMIntEQ, old, op->expected), op->operand, old,
                               "");
    default:
        return LLVMBuildBinOp(e->ir, (LLVMOpcode)plain_operations[op->kind], old, op->operand, "");
    }
}

static LLVMValueRef update_plainly(emitter *e, const atomic *op, wasm_access access,
                                   LLVMValueRef address) {
    LLVMValueRef old = op->kind == ATOMIC_STORE ? NULL : guest_load(e, access, address, op->type);
    if (op->kind != ATOMIC_LOAD)
        guest_store(e, access, address, next_value(e, op, old));
    return old;
}

static bool is_swapped(const emitter *e, const atomic *op) {
    return e->target->big_endian && op->size > 1;
}

static bool is_native(const emitter *e, const atomic *op) {
    return op->size <= e->target->atomic_size;
}

static LLVMValueRef swap(emitter *e, const atomic *op, LLVMValueRef value) {
    return is_swapped(e, op) ? INTRINSIC(e, "llvm.bswap", value) : value;
}

static LLVMValueRef finish(emitter *e, const atomic *op, LLVMValueRef access) {
    LLVMSetAlignment(access, op->size);
    mark_guest_access(e, op->memory, access);
    return access;
}

/* Gives the value that was there. */
static LLVMValueRef compare_exchange(emitter *e, const atomic *op, LLVMValueRef expected,
                                     LLVMValueRef replacement) {
    if (!is_native(e, op))
        return resize(e,
                      BUILTIN(e, atomic_compare_exchange, op->pointer, expected,
                              constant_i32(e, op->size), replacement),
                      op->type);
    expected = swap(e, op, expected);
    LLVMValueRef pair = LLVMBuildAtomicCmpXchg(e->ir, op->pointer, expected,
                                               swap(e, op, replacement), ORDERED, ORDERED, false);
    return swap(e, op, LLVMBuildExtractValue(e->ir, finish(e, op, pair), 0, ""));
}

static LLVMValueRef load(emitter *e, const atomic *op) {
    if (!is_native(e, op))
        return compare_exchange(e, op, LLVMConstNull(op->type), LLVMConstNull(op->type));
    LLVMValueRef value = LLVMBuildLoad2(e->ir, op->type, op->pointer, "");
    LLVMSetOrdering(value, ORDERED);
    return swap(e, op, finish(e, op, value));
}

static LLVMValueRef update_by_retrying(emitter *e, const atomic *op) {
    LLVMValueRef first = load(e, op);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->ir);
    LLVMBasicBlockRef attempt = new_block(e);
    LLVMBuildBr(e->ir, attempt);
    enter_block(e, attempt);
    LLVMValueRef old = LLVMBuildPhi(e->ir, op->type, "");
    LLVMValueRef found = compare_exchange(e, op, old, next_value(e, op, old));
    LLVMAddIncoming(old, (LLVMValueRef[]){first, found}, (LLVMBasicBlockRef[]){before, attempt}, 2);
    branch_rarely(e, compare(e, LLVMIntNE, found, old), attempt);
    return old;
}

static LLVMValueRef update_shared(emitter *e, const atomic *op) {
    if (op->kind == ATOMIC_LOAD)
        return load(e, op);
    if (op->kind == ATOMIC_COMPARE_EXCHANGE)
        return compare_exchange(e, op, op->expected, op->operand);
    bool carries = op->kind == ATOMIC_ADD || op->kind == ATOMIC_SUB;
    if (!is_native(e, op) || (carries && is_swapped(e, op)))
        return update_by_retrying(e, op);
    LLVMValueRef operand = swap(e, op, op->operand);
    if (op->kind == ATOMIC_STORE) {
        LLVMSetOrdering(finish(e, op, LLVMBuildStore(e->ir, operand, op->pointer)), ORDERED);
        return NULL;
    }
    LLVMValueRef old = LLVMBuildAtomicRMW(e->ir, atomic_operations[op->kind], op->pointer, operand,
                                          ORDERED, false);
    return swap(e, op, finish(e, op, old));
}

static LLVMValueRef pop_aligned_address(emitter *e, wasm_access access, uint32_t size) {
    LLVMValueRef address = pop(e);
    if (size > 1) {
        LLVMValueRef low = LLVMBuildAdd(e->ir, resize(e, address, e->unit->i32),
                                        constant_i32(e, (uint32_t)access.offset), "");
        low = LLVMBuildAnd(e->ir, low, constant_i32(e, size - 1), "");
        trap_if(e, LLVMBuildIsNotNull(e->ir, low, ""), INGOT_TRAP_UNALIGNED_ATOMIC);
    }
    return address;
}

static void lower_update(emitter *e, const wasm_instruction *instruction) {
    const wasm_opcode_info *info = &wasm_opcodes[instruction->opcode];
    wasm_access access = instruction->access;
    atomic op = {.kind = (instruction->opcode - OP_I32_ATOMIC_LOAD) / WIDTHS,
                 .memory = access.memory,
                 .size = info->access_size,
                 .type = LLVMIntTypeInContext(e->unit->context, 8U * info->access_size)};
    if (op.kind != ATOMIC_LOAD)
        op.operand = resize(e, pop(e), op.type);
    if (op.kind == ATOMIC_COMPARE_EXCHANGE)
        op.expected = resize(e, pop(e), op.type);
    LLVMValueRef address = pop_aligned_address(e, access, op.size);
    LLVMValueRef old;
    if (e->module->memories[op.memory].shared) {
        /* A fault in the runtime would not be taken for a trap. */
        op.pointer = guest_pointer(e, access, address, op.size, !is_native(e, &op));
        old = update_shared(e, &op);
    } else {
        old = update_plainly(e, &op, access, address);
    }
    if (info->result_count)
        push(e, resize(e, old, llvm_type(e->unit, info->results[0])));
}

static void lower_wait_or_notify(emitter *e, const wasm_instruction *instruction) {
    bool waits = instruction->opcode != OP_MEMORY_ATOMIC_NOTIFY;
    uint32_t size = wasm_opcodes[instruction->opcode].access_size;
    LLVMValueRef timeout = waits ? pop(e) : NULL;
    LLVMValueRef value = pop(e);
    LLVMValueRef address = pop_aligned_address(e, instruction->access, size);
    LLVMValueRef pointer = guest_pointer(e, instruction->access, address, size, true);
    if (e->module->memories[instruction->access.memory].shared)
        push(e, waits ? BUILTIN(e, atomic_wait, pointer, value, constant_i32(e, size), timeout)
                      : BUILTIN(e, atomic_notify, pointer, value));
    else if (waits)
        trap_now(e, INGOT_TRAP_UNSHARED_WAIT);
    else
        push(e, constant_i32(e, 0));
}

void lower_atomic(emitter *e, const wasm_instruction *instruction) {
    if (instruction->opcode == OP_ATOMIC_FENCE)
        LLVMBuildFence(e->ir, ORDERED, false, "");
    else if (instruction->opcode < OP_I32_ATOMIC_LOAD)
        lower_wait_or_notify(e, instruction);
    else
        lower_update(e, instruction);
}
