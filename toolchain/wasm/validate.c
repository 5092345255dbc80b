/* Validates function bodies and constant expressions: the loop over instructions, and the rules
 * for the commonest of them, which are variables and all that the opcode table gives a signature.
 */
#include "wasm/decode.h"
#include "wasm/validator.h"

#include <inttypes.h>
#include <string.h>

static ALWAYS_INLINE ingot_type check_access(validator *v, unsigned size, bool atomic) {
    const wasm_access *access = &v->instruction.access;
    if (!check_index(v, access->memory, v->module->memory_count, "memory"))
        return INGOT_I32;
    ingot_type address = v->module->memories[access->memory].limits.address;
    uint64_t alignment = (uint64_t)1 << access->align_shift;
    if (alignment > size)
        INVALID(v, "alignment must not be larger than natural");
    else if (atomic && alignment != size)
        INVALID(v, "atomic alignment must be natural");
    else if (access->offset > UINT32_MAX && address == INGOT_I32)
        INVALID(v, "offset out of range for a 32-bit memory");
    return address;
}

static void check_lane(validator *v, uint32_t lane, unsigned count) {
    if (lane >= count)
        INVALID(v, "invalid lane index %" PRIu32, lane);
}

static ALWAYS_INLINE void validate_by_signature(validator *v, const wasm_opcode_info *info) {
    ingot_type address = INGOT_I32;
    if (info->access_size)
        address = check_access(v, info->access_size, info->family == WASM_FAMILY_ATOMIC);
    if (info->immediate == WASM_IMMEDIATE_LANE || info->immediate == WASM_IMMEDIATE_ACCESS_LANE)
        check_lane(v, v->instruction.lane, wasm_lane_count(info->shape));
    if (info->immediate == WASM_IMMEDIATE_V128 && info->operand_count)
        for (size_t i = 0; i < sizeof(ingot_v128); i++)
            check_lane(v, v->instruction.bytes[i], 2 * sizeof(ingot_v128));
    for (unsigned i = info->operand_count; i--;)
        pop(v, info->operands[i] == WASM_ADDRESS ? address : info->operands[i]);
    for (unsigned i = 0; i < info->result_count; i++)
        push(v, info->results[i]);
}

static COLD void track_initialization(validator *v, uint32_t index) {
    if (index < v->module->types[v->function->type].param_count)
        return;
    size_t known = v->is_initialized.count;
    if (index >= known) {
        VECTOR_RESERVE(v->is_initialized, (size_t)index + 1);
        v->is_initialized.count = (size_t)index + 1;
        memset(v->is_initialized.items + known, 0, (index + 1 - known) * sizeof(bool));
    }
    if (v->is_initialized.items[index])
        return;
    if (v->instruction.opcode == OP_LOCAL_GET)
        INVALID(v, "uninitialized local %" PRIu32, index);
    v->is_initialized.items[index] = true;
    VECTOR_PUSH(v->initialized_locals, index);
}

static ALWAYS_INLINE void validate_local(validator *v, wasm_opcode opcode) {
    uint32_t index = v->instruction.index;
    ingot_type type = INGOT_I32;
    if (LIKELY(index < v->locals.count))
        type = v->locals.items[index];
    else if (check_index(v, index, v->function->local_count, "local"))
        type = wasm_local_type(v->module, v->function, index);
    if (!LIKELY(wasm_is_defaultable(type)))
        track_initialization(v, index);
    if (opcode != OP_LOCAL_GET)
        pop(v, type);
    if (opcode != OP_LOCAL_SET)
        push(v, type);
}

static void validate_global(validator *v) {
    uint32_t index = v->instruction.index;
    if (!check_index(v, index, v->module->global_count, "global"))
        return;
    const wasm_global *global = &v->module->globals[index];
    if (v->instruction.opcode == OP_GLOBAL_GET) {
        if (!v->function && global->is_mutable)
            INVALID(v, "constant expression required, but global %" PRIu32 " is mutable", index);
        push(v, global->type);
    } else {
        if (!global->is_mutable)
            INVALID(v, "immutable global %" PRIu32 " cannot be set", index);
        pop(v, global->type);
    }
}

static ALWAYS_INLINE void validate_instruction(validator *v, wasm_opcode opcode) {
    const wasm_opcode_info *info = &wasm_opcodes[opcode];
    v->features |= (wasm_features)1 << info->feature;
    if (info->has_signature) {
        validate_by_signature(v, info);
        return;
    }
    switch ((wasm_family)info->family) {
    case WASM_FAMILY_VARIABLE:
        if (opcode == OP_GLOBAL_GET || opcode == OP_GLOBAL_SET)
            validate_global(v);
        else
            validate_local(v, opcode);
        break;
    case WASM_FAMILY_CONTROL: validate_control(v); break;
    case WASM_FAMILY_CALL: validate_call(v); break;
    case WASM_FAMILY_EXCEPTION: validate_exception(v); break;
    case WASM_FAMILY_TABLE: validate_table(v); break;
    case WASM_FAMILY_MEMORY: validate_memory(v); break;
    case WASM_FAMILY_REFERENCE: validate_reference(v); break;
    default: validate_gc(v); break;
    }
}

/* Opens the block that the last `end` closes. */
static void begin_expression(validator *v, wasm_block_type results) {
    enum { FIRST_STACK_SIZE = 64 };
    if (!v->bottom) {
        v->bottom = ALLOCATE(ingot_type, FIRST_STACK_SIZE);
        v->limit = v->bottom + FIRST_STACK_SIZE;
    }
    v->top = v->bottom;
    v->frames.count = 0;
    push_frame(v, OP_BLOCK, results);
}

static void check_ended(validator *v) {
    if (v->frames.count)
        cursor_fail(&v->cursor, "unexpected end of section or function: END opcode expected");
}

static bool is_constant(validator *v) {
    switch (v->instruction.opcode) {
    case OP_I32_ADD:
    case OP_I32_SUB:
    case OP_I32_MUL:
    case OP_I64_ADD:
    case OP_I64_SUB:
    case OP_I64_MUL: v->features |= WASM_FEATURE_BIT(EXTENDED_CONST); return true;
    case OP_I32_CONST:
    case OP_I64_CONST:
    case OP_F32_CONST:
    case OP_F64_CONST:
    case OP_V128_CONST:
    case OP_GLOBAL_GET:
    case OP_REF_NULL:
    case OP_REF_FUNC:
    case OP_REF_I31:
    case OP_STRUCT_NEW:
    case OP_STRUCT_NEW_DEFAULT:
    case OP_ARRAY_NEW:
    case OP_ARRAY_NEW_DEFAULT:
    case OP_ARRAY_NEW_FIXED:
    case OP_ANY_CONVERT_EXTERN:
    case OP_EXTERN_CONVERT_ANY:
    case OP_END: return true;
    default: return false;
    }
}

void validate_constant(validator *v, wasm_cursor *cursor, ingot_type type) {
    v->cursor = *cursor;
    begin_expression(v, (wasm_block_type){WASM_NO_INDEX, type});
    while (v->frames.count && wasm_decode(&v->cursor, &v->instruction)) {
        if (is_constant(v))
            validate_instruction(v, v->instruction.opcode);
        else
            INVALID(v, "constant expression required, but found %s",
                    wasm_opcodes[v->instruction.opcode].text);
    }
    check_ended(v);
    *cursor = v->cursor;
}

/* Lists no more locals than the body has bytes, so that declaring many costs no time. */
static void list_locals(validator *v, const wasm_function *function) {
    uint32_t size = wasm_range_size(function->body);
    uint32_t count = function->local_count < size ? function->local_count : size;
    VECTOR_RESERVE(v->locals, count);
    v->locals.count = count;
    for (uint32_t i = 0; i < count; i++)
        v->locals.items[i] = wasm_local_type(v->module, function, i);
}

static void validate_function(validator *v, const wasm_function *function, wasm_fault *fault) {
    v->function = function;
    v->cursor = wasm_cursor_at(v->module, function->body);
    v->cursor.fault = fault;
    list_locals(v, function);
    begin_expression(v, (wasm_block_type){function->type, 0});
    while (v->frames.count && decode_opcode(&v->cursor, &v->instruction)) {
        wasm_opcode opcode = v->instruction.opcode;
        if (decode_immediate(&v->cursor, &v->instruction, wasm_opcodes[opcode].immediate))
            validate_instruction(v, opcode);
    }
    check_ended(v);
    cursor_finish(&v->cursor);
}

bool wasm_validate_functions(const wasm_module *module, uint32_t first, uint32_t count,
                             wasm_features *used, diagnostic *error) {
    validator v = {.module = module};
    wasm_fault fault = {0};
    for (uint32_t i = first; i < first + count && !fault.happened; i++) {
        if (!module->functions[i].import)
            validate_function(&v, &module->functions[i], &fault);
        if (fault.happened)
            wasm_report(module, &fault, i, error);
    }
    *used |= v.features;
    validator_free(&v);
    return !fault.happened;
}

void validator_free(validator *v) {
    free(v->bottom);
    VECTOR_FREE(v->frames);
    VECTOR_FREE(v->locals);
    VECTOR_FREE(v->is_initialized);
    VECTOR_FREE(v->initialized_locals);
}
