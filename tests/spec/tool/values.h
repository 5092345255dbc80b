/* Reads the values of a JSON script, and writes them and the other pieces of a bundle. */
#ifndef SPEC_VALUES_H
#define SPEC_VALUES_H

#include "bundle.h"
#include "support/text.h"

#include <ingot/value.h>
#include <jansson.h>

/* In the byte order of guest memory. `mask` has a bit clear where a NaN pattern allows either. */
typedef struct number {
    ingot_type type;
    size_t size;
    uint8_t bits[sizeof(ingot_v128)], mask[sizeof(ingot_v128)];
    bool is_pattern;
} number;

/* The string under `key`, or "". */
const char *string_field(const json_t *object, const char *key);

/* False if the value is no number. */
bool read_number(const json_t *value, number *result);

void put_u8(text *out, size_t value);
void put_u32(text *out, size_t value);
void put_string(text *out, const char *bytes, size_t size);

/* The count and then each value. False if one has no form in a bundle. */
MUST_USE bool put_values(text *out, const json_t *values);

#endif
