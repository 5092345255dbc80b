/* Scalar loads and stores, growth, and bulk operations. */
#include "lower/boundary.h"

/* Copies and fills of a constant size up to this many chunks become loads and stores. */
enum { MAX_INLINE_CHUNKS = 8 };

static LLVMTypeRef accessed_type(const emitter *e, const wasm_opcode_info *info, ingot_type type) {
    return info->access_size == plan_size_of(e->plan, type)
               ? llvm_type(e->unit, type)
               : LLVMIntTypeInContext(e->unit->context, info->access_size * 8U);
}

static void load(emitter *e, const wasm_instruction *instruction, const wasm_opcode_info *info) {
    LLVMTypeRef type = llvm_type(e->unit, info->results[0]),
                accessed = accessed_type(e, info, info->results[0]);
    LLVMValueRef value = guest_load(e, instruction->access, pop(e), accessed);
    push(e, accessed == type ? value : LLVMBuildIntCast2(e->ir, value, type, info->is_signed, ""));
}

static void store(emitter *e, const wasm_instruction *instruction, const wasm_opcode_info *info) {
    LLVMValueRef *operands = pop_many(e, 2);
    LLVMTypeRef accessed = accessed_type(e, info, info->operands[1]);
    guest_store(e, instruction->access, operands[0],
                LLVMBuildTruncOrBitCast(e->ir, operands[1], accessed, ""));
}

static LLVMValueRef as_address(emitter *e, uint32_t memory, LLVMValueRef value) {
    return resize(e, value, llvm_type(e->unit, e->module->memories[memory].limits.address));
}

static void push_page_count(emitter *e, uint32_t memory) {
    LLVMValueRef shift = constant_word(e, e->module->memories[memory].page_shift);
    push(e, as_address(e, memory, LLVMBuildLShr(e->ir, load_memory_size(e, memory), shift, "")));
}

static void grow(emitter *e, uint32_t memory) {
    LLVMValueRef pages = pop(e);
    push(e, as_address(e, memory, BUILTIN(e, memory_grow, memory_address(e, memory), pages)));
    /* Two imports can be one memory. */
    if (e->plan->memories[0].moves)
        track_memory(e);
}

/* A run of bytes as chunks of one size, of which the last may overlap the one before. */
typedef struct chunks {
    LLVMTypeRef type;
    uint32_t size, count, total;
} chunks;

static bool split_into_chunks(const emitter *e, LLVMValueRef count, chunks *result) {
    uint32_t size = e->target->vector_unit ? sizeof(ingot_v128) : e->target->pointer_size;
    uint32_t most = e->plan->options->optimization == OPTIMIZE_SIZE ? 2 : MAX_INLINE_CHUNKS;
    uint64_t total = LLVMIsAConstantInt(count) ? LLVMConstIntGetZExtValue(count) : 0;
    if (total == 0 || total > (uint64_t)most * size)
        return false;
    while (size > total)
        size /= 2;
    LLVMTypeRef type = size == sizeof(ingot_v128)
                           ? e->unit->v128
                           : LLVMIntTypeInContext(e->unit->context, size * 8);
    *result = (chunks){type, size, ((uint32_t)total + size - 1) / size, (uint32_t)total};
    return true;
}

/* Chunk 0 is the highest. It goes first, so that if any store traps, none has written. */
static wasm_access chunk_at(chunks run, uint32_t memory, uint32_t position) {
    uint32_t reach = (position + 1) * run.size;
    return (wasm_access){.offset = reach < run.total ? run.total - reach : 0, .memory = memory};
}

static void copy(emitter *e, uint32_t to_memory, uint32_t from_memory) {
    LLVMValueRef *operands = pop_many(e, 3);
    LLVMValueRef to = operands[0], from = operands[1], count = operands[2];
    chunks run;
    pay_for_bulk(e, count);
    if (split_into_chunks(e, count, &run)) {
        LLVMValueRef values[MAX_INLINE_CHUNKS];
        for (uint32_t i = 0; i < run.count; i++)
            values[i] = guest_load(e, chunk_at(run, from_memory, i), from, run.type);
        for (uint32_t i = 0; i < run.count; i++)
            guest_store(e, chunk_at(run, to_memory, i), to, values[i]);
        return;
    }
    LLVMValueRef source = guest_range(e, from_memory, from, count);
    BUILTIN(e, move_bytes, guest_range(e, to_memory, to, count), source, count);
}

static LLVMValueRef repeat_byte(emitter *e, LLVMValueRef value, LLVMTypeRef type) {
    LLVMTypeRef lane = lane_type(type);
    LLVMValueRef byte = resize(e, resize(e, value, e->unit->i8), lane);
    LLVMValueRef repeated = LLVMBuildMul(e->ir, byte, splat_integer(lane, UINT64_MAX / 0xFF), "");
    if (lane == type)
        return repeated;
    LLVMValueRef zeros = LLVMConstNull(type);
    LLVMValueRef first = LLVMBuildInsertElement(e->ir, zeros, repeated, constant_i32(e, 0), "");
    return LLVMBuildShuffleVector(e->ir, first, zeros, zeros, "");
}

static void fill(emitter *e, uint32_t memory) {
    LLVMValueRef *operands = pop_many(e, 3);
    LLVMValueRef to = operands[0], value = operands[1], count = operands[2];
    chunks run;
    pay_for_bulk(e, count);
    if (!split_into_chunks(e, count, &run)) {
        BUILTIN(e, fill_bytes, guest_range(e, memory, to, count), value, count);
        return;
    }
    value = repeat_byte(e, value, run.type);
    for (uint32_t i = 0; i < run.count; i++)
        guest_store(e, chunk_at(run, memory, i), to, value);
}

void drop_segment(emitter *e, uint32_t flag) {
    store_to(e, REGION_RECORDS, splat_integer(e->unit->i8, 1),
             state_address(e, e->plan->dropped_state + flag));
}

LLVMValueRef length_unless_dropped(emitter *e, uint32_t flag, uint32_t length) {
    LLVMValueRef dropped =
        load_from(e, REGION_RECORDS, e->unit->i8, state_address(e, e->plan->dropped_state + flag));
    return LLVMBuildSelect(e->ir, LLVMBuildIsNull(e->ir, dropped, ""), constant_i32(e, length),
                           constant_i32(e, 0), "");
}

LLVMValueRef data_range(emitter *e, uint32_t segment, LLVMValueRef start, LLVMValueRef count) {
    const wasm_data *data = &e->module->data[segment];
    LLVMValueRef size = length_unless_dropped(e, segment, wasm_range_size(data->contents));
    /* Instantiation has dropped it, and its bytes have no symbol. */
    uint32_t address;
    if (is_applied_data(e->plan, data, &address))
        size = constant_i32(e, 0);
    check_range(e, start, count, size, INGOT_TRAP_MEMORY_BOUNDS);
    return LLVMIsNull(size) ? e->context
                            : element_at(e, module_constant(e->unit, "data", segment), start, 1);
}

static void initialize(emitter *e, uint32_t segment, uint32_t memory) {
    LLVMValueRef *operands = pop_many(e, 3);
    LLVMValueRef count = operands[2];
    pay_for_bulk(e, count);
    LLVMValueRef source = data_range(e, segment, operands[1], count);
    BUILTIN(e, move_bytes, guest_range(e, memory, operands[0], count), source, count);
}

void lower_memory(emitter *e, const wasm_instruction *instruction) {
    const wasm_opcode_info *info = &wasm_opcodes[instruction->opcode];
    switch (instruction->opcode) {
    case OP_MEMORY_SIZE: push_page_count(e, instruction->index); break;
    case OP_MEMORY_GROW: grow(e, instruction->index); break;
    case OP_MEMORY_COPY: copy(e, instruction->index, instruction->second); break;
    case OP_MEMORY_FILL: fill(e, instruction->index); break;
    case OP_MEMORY_INIT: initialize(e, instruction->index, instruction->second); break;
    case OP_DATA_DROP: drop_segment(e, instruction->index); break;
    default: (info->result_count ? load : store)(e, instruction, info);
    }
}
