#include "analysis/guest_stack.h"

#include "analysis/plan.h"

#include <inttypes.h>

enum { STACK_ALIGNMENT = 16, WASM_PAGE = 1 << 16 };

static uint32_t global_named(const wasm_module *module, const char *name) {
    const wasm_export *exported = wasm_find_export(module, name);
    if (exported && exported->kind == INGOT_KIND_GLOBAL)
        return exported->index;
    for (uint32_t i = 0; i < module->global_count; i++) {
        const wasm_global *global = &module->globals[i];
        if (wasm_name_is(global->import ? global->import->name : global->name, name))
            return i;
    }
    return WASM_NO_INDEX;
}

static bool initial_value(const wasm_module *module, uint32_t global, uint64_t *value) {
    return global < module->global_count && !module->globals[global].import &&
           plan_constant(module, module->globals[global].initializer, value);
}

/* Whether a function reads the global, and subtracts from it with only moves in between. An
 * optimiser may add a negative constant instead. */
static bool makes_frames(const wasm_module *module, uint32_t global) {
    for (uint32_t i = module->imported[INGOT_KIND_FUNCTION]; i < module->function_count; i++) {
        wasm_cursor cursor = wasm_cursor_at(module, module->functions[i].body);
        bool read = false, negative = false;
        for (wasm_instruction next; wasm_decode(&cursor, &next);) {
            wasm_opcode opcode = next.opcode;
            if (read && (opcode == OP_I32_SUB || opcode == OP_I64_SUB ||
                         (negative && (opcode == OP_I32_ADD || opcode == OP_I64_ADD))))
                return true;
            if (opcode == OP_I32_CONST || opcode == OP_I64_CONST)
                negative = (int32_t)next.bits < 0;
            else if (opcode != OP_LOCAL_GET && opcode != OP_LOCAL_SET && opcode != OP_LOCAL_TEE)
                read = opcode == OP_GLOBAL_GET && next.index == global;
        }
    }
    return false;
}

/* wasm-ld makes it the first global that a module defines. */
static uint32_t find_pointer(const wasm_module *module) {
    uint32_t named = global_named(module, "__stack_pointer");
    uint32_t first = module->imported[INGOT_KIND_GLOBAL];
    uint64_t top;
    if (named == WASM_NO_INDEX && initial_value(module, first, &top) &&
        !module->globals[first].name.size && top % STACK_ALIGNMENT == 0 &&
        makes_frames(module, first))
        return first;
    return named;
}

static bool exported_address(const wasm_module *module, const char *name, uint64_t below,
                             uint64_t *address) {
    uint64_t value;
    if (!initial_value(module, global_named(module, name), &value) || value >= below)
        return false;
    *address = value;
    return true;
}

/* The stack either comes first, or follows the data. A module does not list zero-filled data. */
static void find_end(const wasm_module *module, guest_stack *stack) {
    bool data_below = false, data_above = false;
    for (const wasm_data *data = module->data; data < module->data + module->data_count; data++) {
        uint64_t start;
        if (data->mode != WASM_ACTIVE || data->memory ||
            !plan_constant(module, data->offset, &start))
            continue;
        uint64_t end = start + wasm_range_size(data->contents);
        data_above |= start >= stack->high;
        data_below |= start < stack->high;
        if (start < stack->high && end > stack->low)
            stack->low = end;
    }
    /* With no data at all, a stack that follows it would end at an odd place. */
    bool is_round = stack->high % WASM_PAGE == 0 || !(stack->high & (stack->high - 1));
    stack->exact = exported_address(module, "__stack_low", stack->high, &stack->low) ||
                   exported_address(module, "__data_end", stack->high, &stack->low) ||
                   (!data_below && (data_above || is_round));
}

bool guest_stack_find(const wasm_module *module, uint64_t size, guest_stack *found,
                      diagnostic *error) {
    *found = (guest_stack){.pointer = find_pointer(module)};
    if (module->memory_count && module->memories[0].shared)
        return fail(error, "its memory is shared, and only the guest knows where each thread's "
                           "stack is; leave out --check-guest-stack");
    bool is_usable = module->memory_count && initial_value(module, found->pointer, &found->high) &&
                     module->globals[found->pointer].is_mutable &&
                     module->globals[found->pointer].type == module->memories[0].limits.address;
    if (is_usable)
        find_end(module, found);
    if (!is_usable || found->low >= found->high)
        return fail(error, "it defines no __stack_pointer as wasm-ld does, so its stack cannot be "
                           "found; keep its name section, or leave out --check-guest-stack");
    if (size > found->high - found->low)
        return fail(error,
                    "it has room for a stack of at most %" PRIu64
                    " bytes; give --guest-stack-size the size that it was linked with",
                    found->high - found->low);
    if (size) {
        found->low = found->high - size;
        found->exact = true;
    }
    return true;
}
