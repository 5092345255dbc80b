#include "player/outcome.h"

#include <stdio.h>
#include <string.h>

typedef struct script_value {
    bundle_value form;
    uint32_t operand; /* a type, a host object's number, or how many choices follow */
    const uint8_t *bits, *mask;
} script_value;

static script_value take_value(reader *in) {
    script_value value = {(bundle_value)take_u8(in), 0, NULL, NULL};
    if (value.form == VALUE_HOST || value.form == VALUE_NON_NULL)
        value.operand = take_u32(in);
    else if (value.form != VALUE_NULL)
        value.operand = take_u8(in);
    if (value.form == VALUE_NUMBER || value.form == VALUE_PATTERN)
        value.bits = take_bytes(in, bundle_number_size(value.operand));
    if (value.form == VALUE_PATTERN)
        value.mask = take_bytes(in, bundle_number_size(value.operand));
    return value;
}

/* Between the byte order of guest memory and that of an ingot_value. Floats move as bytes, because
 * x87 would quiet a signalling NaN. */
static void copy_number(void *to, const void *from, ingot_type type) {
    size_t size = bundle_number_size(type);
    bool reversed = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && type != INGOT_V128;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[reversed ? size - 1 - i : i];
}

void take_arguments(reader *in, ingot_value *values) {
    for (unsigned left = take_u8(in); left > 0; left--, values++) {
        script_value value = take_value(in);
        if (value.bits)
            copy_number(values, value.bits, value.operand);
        else
            values->ref = value.form == VALUE_HOST ? ingot_host_ref_from_id(value.operand) : NULL;
    }
}

static bool number_matches(script_value expected, const ingot_value *actual) {
    uint8_t bytes[sizeof(ingot_v128)];
    copy_number(bytes, actual, expected.operand);
    for (size_t i = 0; i < bundle_number_size(expected.operand); i++)
        if ((bytes[i] ^ expected.bits[i]) & (expected.mask ? expected.mask[i] : 0xFF))
            return false;
    return true;
}

/* The runtime makes a global only with a value of its type. */
static bool refers_to(uint32_t heap_type, const ingot_value *actual) {
    const ingot_extern_type type = {.kind = INGOT_KIND_GLOBAL, .value = heap_type};
    ingot_extern global;
    if (!actual->ref || ingot_extern_new(&type, actual, NULL, &global) != INGOT_OK)
        return false;
    ingot_instance_free(global.owner);
    return true;
}

static bool value_matches(script_value expected, ingot_type type, const ingot_value *actual) {
    if (expected.bits)
        return type == expected.operand && number_matches(expected, actual);
    if (!ingot_type_is_ref(type))
        return false;
    switch (expected.form) {
    case VALUE_NULL: return !actual->ref;
    case VALUE_HOST: return actual->ref == ingot_host_ref_from_id(expected.operand);
    default: return refers_to(expected.operand, actual);
    }
}

static bool results_match(reader *in, const outcome *actual) {
    if (take_u8(in) != actual->count)
        return false;
    for (uint32_t i = 0; i < actual->count; i++) {
        script_value expected = take_value(in);
        bool either = expected.form == VALUE_EITHER, found = false;
        for (uint32_t left = either ? expected.operand : 1; left > 0; left--)
            found |= value_matches(either ? take_value(in) : expected, actual->types[i],
                                   &actual->values[i]);
        if (!found)
            return false;
    }
    return true;
}

/* A script may leave out the end of the wording, or add the index that was at fault. */
static bool wording_matches(string expected, const char *actual) {
    size_t size = strlen(actual);
    return strncmp(expected.bytes, actual, size < expected.size ? size : expected.size) == 0;
}

bool outcome_matches(reader expected, const outcome *actual) {
    ingot_status status = actual->status;
    switch ((bundle_outcome)take_u8(&expected)) {
    case OUTCOME_SUCCESS: return status == INGOT_OK;
    case OUTCOME_RETURN: return status == INGOT_OK && results_match(&expected, actual);
    case OUTCOME_TRAP:
        return ingot_is_trap(status) &&
               wording_matches(take_string(&expected), ingot_status_text(status));
    case OUTCOME_EXCEPTION: return status == INGOT_EXCEPTION;
    case OUTCOME_UNLINKABLE: return status == INGOT_UNLINKABLE;
    }
    return false;
}

static const char *type_name(ingot_type type) {
    switch (ingot_type_code(type)) {
#define TYPE_NAME(name, code, text) \
    case code: return text;
        INGOT_NUMBER_TYPES(TYPE_NAME)
        INGOT_HEAP_TYPES(TYPE_NAME)
    default: return "?";
    }
}

/* A vector appears as four 32-bit lanes, lane 0 first. */
static void print_bits(const uint8_t *bytes, ingot_type type) {
    size_t size = bundle_number_size(type), lane = type == INGOT_V128 ? 4 : size;
    for (size_t start = 0; start < size; start += lane) {
        printf(start ? ",0x" : "0x");
        for (size_t i = lane; i > 0; i--)
            printf("%02x", bytes[start + i - 1]);
    }
}

static void print_value(script_value value) {
    if (value.bits) {
        printf(" %s:", type_name(value.operand));
        print_bits(value.bits, value.operand);
    } else if (value.form == VALUE_HOST) {
        printf(" host:%lu", (unsigned long)value.operand);
    } else {
        printf(" %s", value.form == VALUE_NULL ? "null" : type_name(value.operand));
    }
    if (value.mask) {
        printf("&");
        print_bits(value.mask, value.operand);
    }
}

static void print_expected(reader *in) {
    switch ((bundle_outcome)take_u8(in)) {
    case OUTCOME_SUCCESS: printf(" success"); return;
    case OUTCOME_EXCEPTION: printf(" an exception"); return;
    case OUTCOME_TRAP:
    case OUTCOME_UNLINKABLE: printf(" \"%s\"", take_string(in).bytes); return;
    case OUTCOME_RETURN: break;
    }
    printf(" (");
    for (uint32_t left = take_u8(in); left > 0; left--) {
        script_value value = take_value(in);
        if (value.form == VALUE_EITHER) {
            printf(" one of %lu:", (unsigned long)value.operand);
            left += value.operand;
        } else {
            print_value(value);
        }
    }
    printf(" )");
}

static void print_result(ingot_type type, const ingot_value *actual) {
    uint8_t bytes[sizeof(ingot_v128)];
    script_value value = {VALUE_NON_NULL, type, NULL, NULL};
    if (!ingot_type_is_ref(type)) {
        copy_number(bytes, actual, type);
        value.bits = bytes;
    } else if (!actual->ref) {
        value.form = VALUE_NULL;
    } else if (ingot_is_host_ref(actual->ref)) {
        value = (script_value){VALUE_HOST, ingot_host_ref_id(actual->ref), NULL, NULL};
    }
    print_value(value);
}

void outcome_print(reader expected, const outcome *actual) {
    printf("expected");
    print_expected(&expected);
    if (actual->status != INGOT_OK) {
        printf(", got \"%s\"\n", actual->message);
        return;
    }
    printf(", got (");
    for (uint32_t i = 0; i < actual->count; i++)
        print_result(actual->types[i], &actual->values[i]);
    printf(" )\n");
}
