#include "tool/values.h"

#include <string.h>

typedef struct named_type {
    const char *name;
    ingot_type type;
} named_type;

#define NUMBER_TYPE(name, code, text) {text, code},
#define REFERENCE_TYPE(name, code, text) {text "ref", code},
static const named_type number_types[] = {INGOT_NUMBER_TYPES(NUMBER_TYPE){0}};
static const named_type reference_types[] = {INGOT_HEAP_TYPES(REFERENCE_TYPE){0}};

static ingot_type find_type(const named_type *types, const char *name) {
    while (types->name && strcmp(types->name, name) != 0)
        types++;
    return types->type;
}

const char *string_field(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static void add_lane(number *result, ingot_type type, const char *digits) {
    size_t size = bundle_number_size(type);
    uint64_t bits = strtoull(digits, NULL, 10), mask = UINT64_MAX;
    if (strncmp(digits, "nan:", 4) == 0) {
        bits = type == INGOT_F32 ? 0x7FC00000 : UINT64_C(0x7FF8000000000000);
        uint64_t sign = type == INGOT_F32 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
        mask = strcmp(digits, "nan:canonical") == 0 ? ~sign : bits;
        result->is_pattern = true;
    }
    for (size_t i = 0; i < size && result->size < sizeof result->bits; i++) {
        result->bits[result->size] = (uint8_t)(bits >> (8 * i));
        result->mask[result->size++] = (uint8_t)(mask >> (8 * i));
    }
}

bool read_number(const json_t *value, number *result) {
    *result = (number){.type = find_type(number_types, string_field(value, "type"))};
    if (!result->type)
        return false;
    const json_t *lanes = json_object_get(value, "value");
    if (result->type != INGOT_V128)
        add_lane(result, result->type, string_field(value, "value"));
    for (size_t i = 0; i < json_array_size(lanes); i++)
        add_lane(result, find_type(number_types, string_field(value, "lane_type")),
                 json_string_value(json_array_get(lanes, i)));
    return result->size == bundle_number_size(result->type);
}

void put_u8(text *out, size_t value) {
    text_append(out, &(uint8_t){(uint8_t)value}, 1);
}

void put_u32(text *out, size_t value) {
    for (unsigned shift = 0; shift < 32; shift += 8)
        put_u8(out, value >> shift);
}

void put_string(text *out, const char *bytes, size_t size) {
    put_u32(out, size);
    text_append(out, bytes, size);
    put_u8(out, 0);
}

static bool put_reference(text *out, const json_t *value) {
    const char *referent = string_field(value, "value");
    if (strcmp(referent, "null") == 0) {
        put_u8(out, VALUE_NULL);
        return true;
    }
    ingot_type type = find_type(reference_types, string_field(value, "type"));
    put_u8(out, *referent ? VALUE_HOST : VALUE_NON_NULL);
    put_u32(out, *referent ? strtoul(referent, NULL, 10) : type);
    return type != 0;
}

static bool put_single_value(text *out, const json_t *value) {
    number parsed;
    if (!read_number(value, &parsed))
        return put_reference(out, value);
    put_u8(out, parsed.is_pattern ? VALUE_PATTERN : VALUE_NUMBER);
    put_u8(out, parsed.type);
    text_append(out, parsed.bits, parsed.size);
    if (parsed.is_pattern)
        text_append(out, parsed.mask, parsed.size);
    return true;
}

bool put_values(text *out, const json_t *values) {
    bool known = json_array_size(values) <= BUNDLE_MAX_VALUES;
    put_u8(out, json_array_size(values));
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        const json_t *choices = json_object_get(value, "values");
        if (!choices) {
            known &= put_single_value(out, value);
            continue;
        }
        put_u8(out, VALUE_EITHER);
        put_u8(out, json_array_size(choices));
        for (size_t k = 0; k < json_array_size(choices); k++)
            known &= put_single_value(out, json_array_get(choices, k));
    }
    return known;
}
