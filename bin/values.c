#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_hexadecimal(const char *word) {
    return strncasecmp(word, "0x", 2) == 0;
}

static bool parse_integer(const char *word, uint64_t most, uint64_t *bits) {
    bool negative = *word == '-';
    word += negative || *word == '+';
    char *rest;
    errno = 0;
    uint64_t size = strtoull(word, &rest, is_hexadecimal(word) ? 16 : 10);
    *bits = negative ? -size : size;
    return isdigit((unsigned char)*word) && !*rest && !errno &&
           size <= (negative ? most / 2 + 1 : most);
}

static bool parse_vector(const char *word, ingot_v128 *vector) {
    size_t length = strlen(word);
    if (!is_hexadecimal(word) || length < 3 || length - 2 > 2 * sizeof *vector ||
        strspn(word + 2, "0123456789abcdefABCDEF") != length - 2)
        return false;
    for (size_t i = 0; i < length - 2; i++) {
        unsigned long digit = strtoul((const char[]){word[length - 1 - i], '\0'}, NULL, 16);
        vector->bytes[i / 2] |= (uint8_t)(digit << i % 2 * 4);
    }
    return true;
}

bool value_parse(const char *word, ingot_type type, ingot_value *value) {
    memset(value, 0, sizeof *value);
    uint64_t bits = 0;
    char *rest = NULL;
    bool valid;
    errno = 0;
    switch (type) {
    case INGOT_I32:
        valid = parse_integer(word, UINT32_MAX, &bits);
        value->i32 = (int32_t)bits;
        return valid;
    case INGOT_I64:
        valid = parse_integer(word, UINT64_MAX, &bits);
        value->i64 = (int64_t)bits;
        return valid;
    case INGOT_F32:
        value->f32 = strtof(word, &rest);
        return *word && !*rest && !(errno && isinf(value->f32));
    case INGOT_F64:
        value->f64 = strtod(word, &rest);
        return *word && !*rest && !(errno && isinf(value->f64));
    case INGOT_V128: return parse_vector(word, &value->v128);
    default: return (type & INGOT_NULLABLE) && strcmp(word, "null") == 0;
    }
}

static void print_float(double number, bool single) {
    enum { MOST_DIGITS = 17 };
    char digits[32];
    int precision = 0;
    do
        snprintf(digits, sizeof digits, "%.*g", ++precision, number);
    while (precision < MOST_DIGITS &&
           (single ? strtof(digits, NULL) : strtod(digits, NULL)) != number);
    /* With one digit, %g would write 100 as 1e+02. */
    if (strstr(digits, "e+") && fabs(number) < 1e16)
        printf("%.0f\n", strtod(digits, NULL));
    else
        puts(digits);
}

void value_print(ingot_type type, ingot_value value) {
    switch (type) {
    case INGOT_I32: printf("%" PRId32 "\n", value.i32); break;
    case INGOT_I64: printf("%" PRId64 "\n", value.i64); break;
    case INGOT_F32: print_float(value.f32, true); break;
    case INGOT_F64: print_float(value.f64, false); break;
    case INGOT_V128:
        printf("0x");
        for (size_t i = sizeof value.v128; i > 0; i--)
            printf("%02x", value.v128.bytes[i - 1]);
        printf("\n");
        break;
    default: puts(value.ref ? "ref" : "null");
    }
}
