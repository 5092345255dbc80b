/* Reads every function once, for what it calls and what else it uses. */
#include "analysis/steps.h"

/* Past these, the time that LLVM's optimising back end takes is no longer near linear. A label of a
 * br_table counts as several branches, as they tend to meet again in one place. */
enum { MOST_BRANCHES = 20000, LABEL_WEIGHT = 5, MOST_LOOP_DEPTH = 250, MOST_LIVE_RANGES = 4 << 20 };

/* Laying out a loop for speed takes time cubic in the branches back to its head. */
enum { MOST_BACK_EDGES = 800 };

typedef struct open_block {
    bool is_loop;
    uint32_t branches;
} open_block;

typedef struct shape {
    uint64_t branches;
    uint32_t loop_depth;
    VECTOR(open_block) open;
    bool unwieldy, tangled;
} shape;

void make_room_to_transfer(plan *p, uint32_t type_index) {
    uint32_t needed = p->module->types[type_index].member_count;
    if (needed > p->transfer_count)
        p->transfer_count = needed;
}

static bool involves_floats(const wasm_opcode_info *info) {
    return info->family == WASM_FAMILY_FLOAT || info->family == WASM_FAMILY_SIMD ||
           (info->family == WASM_FAMILY_CONVERSION && info->operands[0] != info->results[0] &&
            (info->operands[0] <= INGOT_F32 || info->results[0] <= INGOT_F32));
}

static void note_instruction(plan *p, function_plan *function,
                             const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_GLOBAL_SET: p->globals[instruction->index].assigned = true; break;
    case OP_MEMORY_GROW: function->effects |= CALL_GROWS; break;
    case OP_THROW:
        make_room_to_transfer(p, p->module->tags[instruction->index].type);
        function->effects |= CALL_THROWS;
        break;
    case OP_THROW_REF:
    case OP_RETHROW: function->effects |= CALL_THROWS; break;
    case OP_TRY:
    case OP_TRY_TABLE:
        p->flags |= INGOT_CATCHES;
        function->effects |= CALL_COLLECTS; /* a handler may make an exnref */
        break;
    case OP_STRUCT_NEW:
    case OP_STRUCT_NEW_DEFAULT:
    case OP_ARRAY_NEW:
    case OP_ARRAY_NEW_DEFAULT:
    case OP_ARRAY_NEW_FIXED:
    case OP_ARRAY_NEW_DATA:
    case OP_ARRAY_NEW_ELEM: function->effects |= CALL_COLLECTS; break;
    case OP_REF_FUNC: want_slot(p, instruction->index); break;
    case OP_TABLE_COPY:
        p->tables[instruction->index].accessed = true;
        p->tables[instruction->second].accessed = true;
        break;
    case OP_TABLE_INIT: p->tables[instruction->second].accessed = true; break;
    case OP_TABLE_GET:
    case OP_TABLE_SET:
    case OP_TABLE_GROW:
    case OP_TABLE_SIZE:
    case OP_TABLE_FILL: p->tables[instruction->index].accessed = true; break;
    default:
        if (involves_floats(&wasm_opcodes[instruction->opcode]))
            p->flags |= INGOT_USES_FLOATS;
    }
}

static void note_shape(shape *seen, const wasm_instruction *instruction) {
    wasm_opcode opcode = instruction->opcode;
    size_t depth = seen->open.count;
    if (wasm_opens_block(opcode)) {
        VECTOR_PUSH(seen->open, (open_block){opcode == OP_LOOP, 0});
        seen->loop_depth += opcode == OP_LOOP;
        seen->unwieldy |= seen->loop_depth > MOST_LOOP_DEPTH;
    } else if (wasm_closes_block(opcode) && depth) {
        open_block closed = VECTOR_POP(seen->open);
        seen->loop_depth -= closed.is_loop;
        seen->tangled |= closed.is_loop && closed.branches > MOST_BACK_EDGES;
    } else if ((opcode == OP_BR || opcode == OP_BR_IF) && instruction->index < depth) {
        seen->open.items[depth - 1 - instruction->index].branches++;
    } else if (opcode == OP_BR_TABLE) {
        seen->branches +=
            (instruction->list.count < depth ? instruction->list.count : depth) * LABEL_WEIGHT;
    }
    seen->branches += opcode == OP_IF || opcode == OP_BR_IF || opcode == OP_LOOP;
}

static void scan_function(plan *p, uint32_t index, call_sites *sites) {
    const wasm_function *source = &p->module->functions[index];
    function_plan *function = &p->functions[index];
    function->first_callee = (uint32_t)p->callees.count;
    shape seen = {0};
    wasm_cursor cursor = wasm_cursor_at(p->module, source->body);
    for (wasm_instruction next = {0}; wasm_decode(&cursor, &next);) {
        note_shape(&seen, &next);
        if (wasm_opcodes[next.opcode].family != WASM_FAMILY_CALL) {
            note_instruction(p, function, &next);
            continue;
        }
        function->makes_calls = true;
        VECTOR_PUSH(*sites, (call_site){index, next.opcode, next.index, next.second});
        if (is_direct_call(next.opcode))
            VECTOR_PUSH(p->callees, next.index);
    }
    function->callee_count = (uint32_t)p->callees.count - function->first_callee;
    function->unwieldy =
        seen.unwieldy || seen.branches > MOST_BRANCHES ||
        source->local_count * (seen.branches + source->local_count) > MOST_LIVE_RANGES;
    function->tangled = seen.tangled;
    VECTOR_FREE(seen.open);
}

call_sites scan_functions(plan *p) {
    call_sites sites = {0};
    for (uint32_t i = 0; i < p->module->function_count; i++)
        p->functions[i].slot = INGOT_NO_INDEX;
    for (uint32_t i = p->module->imported[INGOT_KIND_FUNCTION]; i < p->module->function_count; i++)
        scan_function(p, i, &sites);
    return sites;
}
