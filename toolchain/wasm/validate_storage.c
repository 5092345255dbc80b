/* The rules for tables, and for memories apart from their loads and stores. */
#include "wasm/validator.h"

bool check_data_segment(validator *v, uint32_t index) {
    if (!v->module->has_data_count)
        return INVALID(v, "data count section required");
    return check_index(v, index, v->module->data_count, "data segment");
}

bool check_element_segment(validator *v, uint32_t index, ingot_type needed) {
    return check_index(v, index, v->module->element_count, "elem segment") &&
           check_subtype(v, v->module->elements[index].type, needed);
}

/* Each gives a stand-in after a fault, so that the rules need not stop. */
static wasm_table find_table(validator *v, uint32_t index) {
    if (check_index(v, index, v->module->table_count, "table"))
        return v->module->tables[index];
    return (wasm_table){.element = INGOT_FUNCREF, .limits.address = INGOT_I32};
}

static ingot_type memory_address(validator *v, uint32_t index) {
    if (check_index(v, index, v->module->memory_count, "memory"))
        return v->module->memories[index].limits.address;
    return INGOT_I32;
}

static void pop_three(validator *v, ingot_type first, ingot_type second, ingot_type third) {
    pop_list(v, (type_list){(ingot_type[]){first, second, third}, 3});
}

static void pop_copy_operands(validator *v, ingot_type destination, ingot_type source) {
    pop_three(v, destination, source, destination == source ? source : INGOT_I32);
}

void validate_table(validator *v) {
    const wasm_instruction *instruction = &v->instruction;
    if (instruction->opcode == OP_ELEM_DROP) {
        check_index(v, instruction->index, v->module->element_count, "elem segment");
        return;
    }
    bool is_init = instruction->opcode == OP_TABLE_INIT;
    wasm_table table = find_table(v, is_init ? instruction->second : instruction->index);
    ingot_type address = table.limits.address;
    switch (instruction->opcode) {
    case OP_TABLE_GET:
        pop(v, address);
        push(v, table.element);
        break;
    case OP_TABLE_SET:
        pop(v, table.element);
        pop(v, address);
        break;
    case OP_TABLE_SIZE: push(v, address); break;
    case OP_TABLE_GROW:
        pop(v, address);
        pop(v, table.element);
        push(v, address);
        break;
    case OP_TABLE_FILL: pop_three(v, address, table.element, address); break;
    case OP_TABLE_INIT:
        check_element_segment(v, instruction->index, table.element);
        pop_three(v, address, INGOT_I32, INGOT_I32);
        break;
    default: {
        wasm_table source = find_table(v, instruction->second);
        check_subtype(v, source.element, table.element);
        pop_copy_operands(v, address, source.limits.address);
        break;
    }
    }
}

void validate_memory(validator *v) {
    const wasm_instruction *instruction = &v->instruction;
    if (instruction->opcode == OP_DATA_DROP) {
        check_data_segment(v, instruction->index);
        return;
    }
    bool is_init = instruction->opcode == OP_MEMORY_INIT;
    ingot_type address = memory_address(v, is_init ? instruction->second : instruction->index);
    switch (instruction->opcode) {
    case OP_MEMORY_SIZE: push(v, address); break;
    case OP_MEMORY_GROW:
        pop(v, address);
        push(v, address);
        break;
    case OP_MEMORY_FILL: pop_three(v, address, INGOT_I32, address); break;
    case OP_MEMORY_INIT:
        check_data_segment(v, instruction->index);
        pop_three(v, address, INGOT_I32, INGOT_I32);
        break;
    default: pop_copy_operands(v, address, memory_address(v, instruction->second)); break;
    }
}
