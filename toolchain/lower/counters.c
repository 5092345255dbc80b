/* Counts how often code runs, for a profile; and turns a profile's counts into hints for LLVM.
 * `e->counter` is the first counter of the instruction being lowered. */
#include "lower/emitter.h"

#include <string.h>

static const uint64_t *known_counts(const emitter *e) {
    return e->plan->counted ? e->plan->counted[e->index].counts : NULL;
}

/* Adds one to the counter that is `index` after the instruction's first. */
static void increment(emitter *e, LLVMValueRef index) {
    uint32_t first =
        e->plan->functions[e->index].counters_state + e->counter * (uint32_t)sizeof(uint64_t);
    LLVMValueRef address = state_address(e, first);
    if (index)
        address = element_at(e, address, index, sizeof(uint64_t));
    LLVMValueRef count = load_from(e, REGION_RECORDS, e->unit->i64, address);
    store_to(e, REGION_RECORDS, LLVMBuildAdd(e->ir, count, constant_i64(e, 1), ""), address);
}

static void count_passage(emitter *e) {
    if (e->plan->options->count && e->reachable)
        increment(e, NULL);
    if (known_counts(e))
        e->executions = known_counts(e)[e->counter];
}

void count_entry(emitter *e) {
    count_passage(e);
    e->counter++;
    if (known_counts(e) && !e->executions) {
        add_attribute(e->function, "cold");
        add_attribute(e->function, "optsize");
    }
}

void count_after(emitter *e, const wasm_instruction *instruction) {
    uint32_t count = e->plan->counted ? counters_of(instruction) : 0;
    if (count && instruction->opcode != OP_BR_TABLE)
        count_passage(e);
    e->counter += count;
}

void count_selector(emitter *e, LLVMValueRef selector, uint32_t label_count) {
    if (e->plan->options->count)
        increment(e, INTRINSIC(e, "llvm.umin", selector, constant_i32(e, label_count)));
}

/* Weights have 32 bits, and none is zero: what a training run never did, another run may. */
static void set_weights(const emitter *e, LLVMValueRef branch, const uint64_t *counts,
                        size_t count) {
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++)
        greatest = counts[i] > greatest ? counts[i] : greatest;
    if (!greatest)
        return;
    LLVMContextRef context = e->unit->context;
    LLVMMetadataRef *operands = ALLOCATE(LLVMMetadataRef, count + 1);
    operands[0] = LLVMMDStringInContext2(context, "branch_weights", strlen("branch_weights"));
    for (size_t i = 0; i < count; i++)
        operands[1 + i] = LLVMValueAsMetadata(
            constant_i32(e, (uint32_t)(counts[i] / (greatest / INT32_MAX + 1)) + 1));
    LLVMSetMetadata(
        branch, e->unit->weights_kind,
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, operands, count + 1)));
    free((void *)operands);
}

void weigh_branch(const emitter *e, const wasm_instruction *instruction, LLVMValueRef branch) {
    if (known_counts(e)) {
        uint64_t on = known_counts(e)[e->counter],
                 away = e->executions > on ? e->executions - on : 0;
        bool goes_on_if_true = instruction->opcode == OP_IF;
        set_weights(e, branch,
                    (uint64_t[]){goes_on_if_true ? on : away, goes_on_if_true ? away : on}, 2);
        return;
    }
    const wasm_branch_hint *hint =
        wasm_find_branch_hint(&e->module->functions[e->index], instruction->offset);
    if (hint)
        LLVMSetMetadata(branch, e->unit->weights_kind,
                        hint->likely ? e->unit->likely : e->unit->unlikely);
}

/* The switch has a case for each label but those that repeat the default. */
void weigh_switch(const emitter *e, const wasm_instruction *table, LLVMValueRef dispatch,
                  bool first_is_likely) {
    if (!known_counts(e) && !first_is_likely)
        return;
    const uint64_t *counters = first_is_likely ? NULL : known_counts(e) + e->counter;
    VECTOR(uint64_t) counts = {0};
    VECTOR_PUSH(counts, counters ? counters[table->list.count] : 0);
    wasm_list labels = table->list;
    for (uint32_t value = 0, depth; wasm_next_label(&labels, &depth); value++) {
        uint64_t count = counters ? counters[value] : (uint64_t)(value == 0) * INT32_MAX;
        if (depth == table->index)
            counts.items[0] += count;
        else
            VECTOR_PUSH(counts, count);
    }
    set_weights(e, dispatch, counts.items, counts.count);
    VECTOR_FREE(counts);
}

void weigh_call(const emitter *e, uint32_t callee, LLVMValueRef call) {
    if (known_counts(e) && callee != e->index &&
        plan_inlines_call(e->plan, callee, known_counts(e)[e->counter]))
        add_attribute(call, "alwaysinline");
}
