/* The rules for blocks, branches, calls and exceptions. */
#include "wasm/validator.h"

#include <inttypes.h>

static type_list function_results(const validator *v) {
    return results_of(wasm_type_signature(v->module, v->function->type));
}

/* Ends the arm that `after` began, and begins the one of the current instruction. */
static void next_arm(validator *v, wasm_opcode after, wasm_opcode or_after) {
    control_frame *frame = &VECTOR_LAST(v->frames);
    if (frame->opcode != after && frame->opcode != or_after)
        INVALID(v, "END opcode expected, but found %s", wasm_opcodes[v->instruction.opcode].text);
    end_arm(v);
    frame->opcode = v->instruction.opcode;
}

static void validate_else(validator *v) {
    next_arm(v, OP_IF, OP_IF);
    push_list(v, params_of(wasm_block_signature(v->module, &VECTOR_LAST(v->frames).block)));
}

static void validate_branch_table(validator *v) {
    pop(v, INGOT_I32);
    const control_frame *fallback = find_label(v, v->instruction.index);
    if (!fallback)
        return;
    type_list types = label_types(v, fallback);
    wasm_list labels = v->instruction.list;
    for (uint32_t depth; wasm_next_label(&labels, &depth);) {
        control_frame *frame = find_label(v, depth);
        if (!frame || frame->checked_by == v->instruction.offset)
            continue;
        frame->checked_by = v->instruction.offset;
        type_list other = label_types(v, frame);
        if (other.count != types.count)
            INVALID(v, "type mismatch: the labels of br_table take different numbers of values");
        peek_list(v, other);
    }
    pop_list(v, types);
    mark_unreachable(v);
}

/* A branch that may not be taken: the label's values stay, and have the label's types. */
static void pass_through(validator *v, type_list types) {
    pop_list(v, types);
    push_list(v, types);
}

/* The same, when the branch alone adds a reference to them. */
static void pass_reference(validator *v, type_list types, ingot_type reference) {
    if (!types.count) {
        INVALID(v, "type mismatch: the label of %s takes no reference",
                wasm_opcodes[v->instruction.opcode].text);
        return;
    }
    check_subtype(v, reference, types.types[--types.count]);
    pass_through(v, types);
}

static void validate_branch_on_cast(validator *v, type_list types) {
    ingot_type source = v->instruction.source_type;
    ingot_type target = v->instruction.type;
    ingot_type rest = target & INGOT_NULLABLE ? non_null(source) : source;
    bool on_success = v->instruction.opcode == OP_BR_ON_CAST;
    check_subtype(v, target, source);
    pop(v, source);
    pass_reference(v, types, on_success ? target : rest);
    push(v, on_success ? rest : target);
}

static void validate_branch(validator *v) {
    const control_frame *frame = find_label(v, v->instruction.index);
    if (!frame)
        return;
    type_list types = label_types(v, frame);
    switch (v->instruction.opcode) {
    case OP_BR:
        pop_list(v, types);
        mark_unreachable(v);
        break;
    case OP_BR_IF:
        pop(v, INGOT_I32);
        pass_through(v, types);
        break;
    case OP_BR_ON_NULL: {
        ingot_type reference = pop_reference(v);
        pass_through(v, types);
        push(v, non_null(reference));
        break;
    }
    case OP_BR_ON_NON_NULL: pass_reference(v, types, non_null(pop_reference(v))); break;
    default: validate_branch_on_cast(v, types); break;
    }
}

static void validate_select(validator *v) {
    pop(v, INGOT_I32);
    ingot_type type = v->instruction.opcode == OP_SELECT ? pop_any(v) : v->instruction.type;
    if (v->instruction.opcode == OP_SELECT_TYPED)
        pop(v, type);
    else if (type != ANY_TYPE && ingot_type_is_ref(type))
        mismatch(v, "a stated type, or numbers,", type);
    /* Whatever lies under an operand of unknown type is unknown as well. */
    if (type == ANY_TYPE)
        pop_any(v);
    else
        pop(v, type);
    push(v, type);
}

void validate_control(validator *v) {
    switch (v->instruction.opcode) {
    case OP_UNREACHABLE: mark_unreachable(v); break;
    case OP_BLOCK:
    case OP_LOOP: begin_block(v); break;
    case OP_IF:
        pop(v, INGOT_I32);
        begin_block(v);
        break;
    case OP_ELSE: validate_else(v); break;
    case OP_END:
        if (VECTOR_LAST(v->frames).opcode == OP_IF)
            validate_else(v);
        end_block(v);
        break;
    case OP_BR_TABLE: validate_branch_table(v); break;
    case OP_RETURN:
        pop_list(v, function_results(v));
        mark_unreachable(v);
        break;
    case OP_DROP: pop_any(v); break;
    case OP_SELECT:
    case OP_SELECT_TYPED: validate_select(v); break;
    default: validate_branch(v); break;
    }
}

/* Pops whatever names the callee, and gives its type; NULL after a fault. */
static const wasm_type *pop_callee(validator *v) {
    const wasm_module *module = v->module;
    uint32_t index = v->instruction.index;
    switch (v->instruction.opcode) {
    case OP_CALL:
    case OP_RETURN_CALL:
        if (!check_index(v, index, module->function_count, "function"))
            return NULL;
        return &module->types[module->functions[index].type];
    case OP_CALL_INDIRECT:
    case OP_RETURN_CALL_INDIRECT:
        if (!check_index(v, v->instruction.second, module->table_count, "table"))
            return NULL;
        check_subtype(v, module->tables[v->instruction.second].element, INGOT_FUNCREF);
        pop(v, module->tables[v->instruction.second].limits.address);
        break;
    default: pop(v, wasm_reference_to(module, index) | INGOT_NULLABLE); break;
    }
    return check_form(v, index, INGOT_FUNC);
}

/* Checks values that go straight to a label or to the caller, with no stay on the stack. */
static void check_lists(validator *v, type_list found, type_list needed) {
    if (found.count != needed.count) {
        INVALID(v, "type mismatch: %s passes %" PRIu32 " values where %" PRIu32 " are needed",
                wasm_opcodes[v->instruction.opcode].text, found.count, needed.count);
        return;
    }
    for (uint32_t i = 0; i < found.count; i++)
        check_subtype(v, found.types[i], needed.types[i]);
}

void validate_call(validator *v) {
    const wasm_type *callee = pop_callee(v);
    if (!callee)
        return;
    wasm_signature signature = wasm_type_signature(v->module, callee->canonical);
    pop_list(v, params_of(signature));
    if (wasm_opcodes[v->instruction.opcode].feature == WASM_FEATURE_TAIL_CALLS) {
        check_lists(v, results_of(signature), function_results(v));
        mark_unreachable(v);
    } else {
        push_list(v, results_of(signature));
    }
}

static type_list tag_values(validator *v, uint32_t tag) {
    if (!check_index(v, tag, v->module->tag_count, "tag"))
        return (type_list){0};
    return params_of(wasm_type_signature(v->module, v->module->tags[tag].type));
}

static void validate_catch_clause(validator *v, wasm_catch handler) {
    const control_frame *frame = find_label(v, handler.label);
    if (!frame)
        return;
    type_list needed = label_types(v, frame);
    if (handler.with_reference && !needed.count)
        INVALID(v, "type mismatch: the label of a catch clause takes no exnref");
    else if (handler.with_reference)
        check_subtype(v, INGOT_EXN, needed.types[--needed.count]);
    check_lists(v, handler.tag == WASM_NO_INDEX ? (type_list){0} : tag_values(v, handler.tag),
                needed);
}

static void validate_rethrow(validator *v) {
    const control_frame *frame = find_label(v, v->instruction.index);
    if (frame && frame->opcode != OP_CATCH && frame->opcode != OP_CATCH_ALL)
        INVALID(v, "invalid rethrow label: it is not that of a catch");
    mark_unreachable(v);
}

void validate_exception(validator *v) {
    switch (v->instruction.opcode) {
    case OP_THROW:
        pop_list(v, tag_values(v, v->instruction.index));
        mark_unreachable(v);
        break;
    case OP_THROW_REF:
        pop(v, INGOT_EXN | INGOT_NULLABLE);
        mark_unreachable(v);
        break;
    case OP_TRY_TABLE:
        for (wasm_catch handler; wasm_next_catch(&v->instruction.list, &handler);)
            validate_catch_clause(v, handler);
        begin_block(v);
        break;
    case OP_TRY: begin_block(v); break;
    case OP_CATCH:
        next_arm(v, OP_TRY, OP_CATCH);
        push_list(v, tag_values(v, v->instruction.index));
        break;
    case OP_CATCH_ALL: next_arm(v, OP_TRY, OP_CATCH); break;
    case OP_DELEGATE:
        if (VECTOR_LAST(v->frames).opcode != OP_TRY)
            INVALID(v, "END opcode expected, but found delegate");
        end_block(v);
        find_label(v, v->instruction.index);
        break;
    default: validate_rethrow(v); break;
    }
}
