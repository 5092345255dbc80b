/* The rules for references, structures and arrays. */
#include "wasm/validator.h"

#include <inttypes.h>

static void validate_function_reference(validator *v) {
    uint32_t index = v->instruction.index;
    if (!check_index(v, index, v->module->function_count, "function"))
        return;
    wasm_function *function = &v->module->functions[index];
    if (!v->function)
        function->referenced = true; /* a constant expression declares it */
    else if (!function->referenced)
        INVALID(v, "undeclared function reference %" PRIu32, index);
    push(v, wasm_reference_to(v->module, function->type));
}

void validate_reference(validator *v) {
    switch (v->instruction.opcode) {
    case OP_REF_NULL: push(v, v->instruction.type); break;
    case OP_REF_IS_NULL:
        pop_reference(v);
        push(v, INGOT_I32);
        break;
    case OP_REF_FUNC: validate_function_reference(v); break;
    case OP_REF_EQ:
        pop(v, INGOT_EQ | INGOT_NULLABLE);
        pop(v, INGOT_EQ | INGOT_NULLABLE);
        push(v, INGOT_I32);
        break;
    default: push(v, non_null(pop_reference(v))); break;
    }
}

static void pop_object(validator *v, uint32_t type_index) {
    pop(v, wasm_reference_to(v->module, type_index) | INGOT_NULLABLE);
}

static void pop_indices(validator *v, unsigned count) {
    while (count--)
        pop(v, INGOT_I32);
}

static void push_new(validator *v) {
    push(v, wasm_reference_to(v->module, v->instruction.index));
}

static void push_field(validator *v, ingot_type field, bool extends) {
    bool packed = ingot_type_code(field) == INGOT_I8 || ingot_type_code(field) == INGOT_I16;
    if (packed != extends)
        mismatch(v, extends ? "a packed field" : "an unpacked field", field);
    push(v, wasm_unpacked(field));
}

static ingot_type storage_type(ingot_type field) {
    return field & ~(ingot_type)INGOT_MUTABLE;
}

static void check_mutable(validator *v, ingot_type field, const char *what) {
    if (!(field & INGOT_MUTABLE))
        INVALID(v, "immutable %s cannot be written", what);
}

static void check_defaultable(validator *v, const wasm_type *type) {
    if (!type->defaultable)
        INVALID(v, "type %" PRIu32 " is not defaultable", type->canonical);
}

static void validate_struct(validator *v, const wasm_type *type) {
    wasm_opcode opcode = v->instruction.opcode;
    if (opcode == OP_STRUCT_NEW) {
        for (uint32_t i = type->member_count; i-- && !stack_is_spent(v);)
            pop(v, wasm_unpacked(type->members[i]));
        push_new(v);
    } else if (opcode == OP_STRUCT_NEW_DEFAULT) {
        check_defaultable(v, type);
        push_new(v);
    } else if (check_index(v, v->instruction.second, type->member_count, "field")) {
        ingot_type field = type->members[v->instruction.second];
        if (opcode == OP_STRUCT_SET) {
            check_mutable(v, field, "field");
            pop(v, wasm_unpacked(field));
        }
        pop_object(v, type->canonical);
        if (opcode != OP_STRUCT_SET)
            push_field(v, field, opcode != OP_STRUCT_GET);
    }
}

/* Checks the segment that fills an array, and pops the offset in it and the length. */
static void pop_segment_range(validator *v, ingot_type element, bool from_data) {
    if (!from_data)
        check_element_segment(v, v->instruction.second, storage_type(element));
    else if (ingot_type_is_ref(element))
        INVALID(v, "array type is not numeric or vector");
    else
        check_data_segment(v, v->instruction.second);
    pop_indices(v, 2);
}

static void validate_array_new(validator *v, const wasm_type *type) {
    wasm_opcode opcode = v->instruction.opcode;
    ingot_type element = type->members[0];
    switch (opcode) {
    case OP_ARRAY_NEW:
        pop_indices(v, 1);
        pop(v, wasm_unpacked(element));
        break;
    case OP_ARRAY_NEW_DEFAULT:
        check_defaultable(v, type);
        pop_indices(v, 1);
        break;
    case OP_ARRAY_NEW_FIXED:
        if (v->instruction.second > WASM_MAX_FIXED_ARRAY)
            INVALID(v, "too many operands of array.new_fixed: the limit is %d",
                    WASM_MAX_FIXED_ARRAY);
        for (uint32_t i = 0; i < v->instruction.second && !stack_is_spent(v); i++)
            pop(v, wasm_unpacked(element));
        break;
    default: pop_segment_range(v, element, opcode == OP_ARRAY_NEW_DATA); break;
    }
    push_new(v);
}

static void pop_copy_source(validator *v, ingot_type element) {
    const wasm_type *source = check_form(v, v->instruction.second, INGOT_ARRAY);
    if (source &&
        !wasm_is_subtype(v->module, storage_type(source->members[0]), storage_type(element)))
        INVALID(v, "array types do not match");
    pop_indices(v, 2);
    pop_object(v, v->instruction.second);
}

/* Each of these takes an array and an index, and then what it needs to write there. */
static void validate_array_access(validator *v, const wasm_type *type) {
    wasm_opcode opcode = v->instruction.opcode;
    ingot_type element = type->members[0];
    bool reads = opcode == OP_ARRAY_GET || opcode == OP_ARRAY_GET_S || opcode == OP_ARRAY_GET_U;
    if (!reads)
        check_mutable(v, element, "array");
    if (opcode == OP_ARRAY_FILL)
        pop_indices(v, 1);
    if (opcode == OP_ARRAY_SET || opcode == OP_ARRAY_FILL)
        pop(v, wasm_unpacked(element));
    else if (opcode == OP_ARRAY_COPY)
        pop_copy_source(v, element);
    else if (!reads)
        pop_segment_range(v, element, opcode == OP_ARRAY_INIT_DATA);
    pop_indices(v, 1);
    pop_object(v, type->canonical);
    if (reads)
        push_field(v, element, opcode != OP_ARRAY_GET);
}

static void validate_with_form(validator *v, uint32_t form,
                               void (*rule)(validator *, const wasm_type *)) {
    const wasm_type *type = check_form(v, v->instruction.index, form);
    if (type)
        rule(v, type);
}

static void convert(validator *v, ingot_type from, ingot_type to) {
    pop(v, from);
    push(v, to);
}

static void convert_hierarchy(validator *v, ingot_type from, ingot_type to) {
    push(v, to | (pop_subtype(v, from | INGOT_NULLABLE) & INGOT_NULLABLE));
}

void validate_gc(validator *v) {
    ingot_type target = v->instruction.type;
    switch (v->instruction.opcode) {
    case OP_STRUCT_NEW:
    case OP_STRUCT_NEW_DEFAULT:
    case OP_STRUCT_GET:
    case OP_STRUCT_GET_S:
    case OP_STRUCT_GET_U:
    case OP_STRUCT_SET: validate_with_form(v, INGOT_STRUCT, validate_struct); break;
    case OP_ARRAY_NEW:
    case OP_ARRAY_NEW_DEFAULT:
    case OP_ARRAY_NEW_FIXED:
    case OP_ARRAY_NEW_DATA:
    case OP_ARRAY_NEW_ELEM: validate_with_form(v, INGOT_ARRAY, validate_array_new); break;
    case OP_ARRAY_LEN: convert(v, INGOT_ARRAY | INGOT_NULLABLE, INGOT_I32); break;
    case OP_REF_TEST:
    case OP_REF_TEST_NULL: convert(v, wasm_top_type(target) | INGOT_NULLABLE, INGOT_I32); break;
    case OP_REF_CAST:
    case OP_REF_CAST_NULL: convert(v, wasm_top_type(target) | INGOT_NULLABLE, target); break;
    case OP_ANY_CONVERT_EXTERN: convert_hierarchy(v, INGOT_EXTERN, INGOT_ANY); break;
    case OP_EXTERN_CONVERT_ANY: convert_hierarchy(v, INGOT_ANY, INGOT_EXTERN); break;
    case OP_REF_I31: convert(v, INGOT_I32, INGOT_I31); break;
    case OP_I31_GET_S:
    case OP_I31_GET_U: convert(v, INGOT_I31 | INGOT_NULLABLE, INGOT_I32); break;
    default: validate_with_form(v, INGOT_ARRAY, validate_array_access); break;
    }
}
