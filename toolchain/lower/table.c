/* Table instructions. A table's elements move when it grows, so they are found afresh each time. */
#include "lower/emitter.h"

LLVMValueRef table_address(emitter *e, uint32_t table) {
    return entity_address(e, e->plan->tables[table].state, e->module->tables[table].import);
}

static LLVMValueRef table_size(emitter *e, uint32_t table) {
    return load_field(e, table_address(e, table), e->plan->layout.table.size, e->unit->word);
}

static LLVMValueRef unchecked_element(emitter *e, uint32_t table, LLVMValueRef index) {
    LLVMValueRef elements =
        load_field(e, table_address(e, table), e->plan->layout.table.elements, e->unit->pointer);
    return element_at(e, elements, index, e->target->pointer_size);
}

LLVMValueRef table_element(emitter *e, uint32_t table, LLVMValueRef index, ingot_status trap) {
    LLVMTypeRef type = LLVMTypeOf(index) == e->unit->i64 ? e->unit->i64 : e->unit->word;
    LLVMValueRef size = resize(e, table_size(e, table), type);
    trap_if(e, compare(e, LLVMIntUGE, resize(e, index, type), size), trap);
    return unchecked_element(e, table, index);
}

LLVMValueRef table_range(emitter *e, uint32_t table, LLVMValueRef start, LLVMValueRef count) {
    check_range(e, start, count, table_size(e, table), INGOT_TRAP_TABLE_BOUNDS);
    return unchecked_element(e, table, start);
}

static void push_size(emitter *e, uint32_t table, LLVMValueRef size) {
    push(e, resize(e, size, llvm_type(e->unit, e->module->tables[table].limits.address)));
}

static void bulk_operation(emitter *e, const wasm_instruction *instruction) {
    LLVMValueRef *operands = pop_many(e, 3);
    LLVMValueRef source = operands[1], count = operands[2];
    pay_for_bulk(e, count);
    uint32_t table =
        instruction->opcode == OP_TABLE_INIT ? instruction->second : instruction->index;
    LLVMValueRef to = table_range(e, table, operands[0], count);
    if (instruction->opcode == OP_TABLE_INIT)
        BUILTIN(e, copy_segment, to, constant_i32(e, instruction->index), source, count);
    else if (instruction->opcode == OP_TABLE_COPY)
        BUILTIN(e, move_elements, to, table_range(e, instruction->second, source, count), count);
    else
        BUILTIN(e, fill_elements, to, source, count);
}

void lower_table(emitter *e, const wasm_instruction *instruction) {
    uint32_t index = instruction->index;
    LLVMValueRef *operands;
    switch (instruction->opcode) {
    case OP_TABLE_GET:
        push(e, load_from(e, REGION_ELEMENTS, llvm_type(e->unit, e->module->tables[index].element),
                          table_element(e, index, pop(e), INGOT_TRAP_TABLE_BOUNDS)));
        break;
    case OP_TABLE_SET:
        operands = pop_many(e, 2);
        store_to(e, REGION_ELEMENTS, operands[1],
                 table_element(e, index, operands[0], INGOT_TRAP_TABLE_BOUNDS));
        break;
    case OP_TABLE_SIZE: push_size(e, index, table_size(e, index)); break;
    case OP_TABLE_GROW:
        operands = pop_many(e, 2);
        push_size(e, index,
                  BUILTIN(e, table_grow, table_address(e, index), operands[0], operands[1]));
        break;
    case OP_ELEM_DROP: drop_segment(e, e->module->data_count + index); break;
    default: bulk_operation(e, instruction);
    }
}
