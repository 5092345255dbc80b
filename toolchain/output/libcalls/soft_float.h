/* IEEE 754 arithmetic on the bits of floats, rounding to nearest even. A result that is a NaN is
 * the canonical one, which WebAssembly allows for every operation. */
#ifndef LIBCALLS_SOFT_FLOAT_H
#define LIBCALLS_SOFT_FLOAT_H

#include "integer.h"

typedef enum rounding { TOWARD_ZERO, DOWNWARD, UPWARD, TO_NEAREST } rounding;
typedef enum ordering { LESS = -1, EQUAL, GREATER, UNORDERED } ordering;

static inline uint32_t multiply_high_sticky_32(uint32_t a, uint32_t b) {
    uint64_t product = multiply_wide(a, b);
    return high_half(product) | ((uint32_t)product != 0);
}

#define F(name) f32_##name
#define word uint32_t
#define WIDTH 32
#define FRACTION_BITS 23
#define LEADING_ZEROS __builtin_clz
#define MULTIPLY_HIGH multiply_high_sticky_32
#include "soft_float.inc"

#define F(name) f64_##name
#define word uint64_t
#define WIDTH 64
#define FRACTION_BITS 52
#define LEADING_ZEROS __builtin_clzll
#define MULTIPLY_HIGH multiply_high_sticky
#include "soft_float.inc"

static inline uint64_t f64_from_f32(uint32_t a) {
    uint64_t sign = join(a & f32_sign, 0);
    if (f32_is_special(a))
        return f32_is_nan(a) ? f64_nan : sign | (f32_magnitude(a) ? f64_infinity : 0);
    f32_parts parts = f32_unpack(a);
    return f64_pack(sign, parts.exponent, join(parts.significand, 0));
}

static inline uint32_t f32_from_f64(uint64_t a) {
    uint32_t sign = high_half(a) & f32_sign;
    if (f64_is_special(a))
        return f64_is_nan(a) ? f32_nan : sign | (f64_magnitude(a) ? f32_infinity : 0);
    f64_parts parts = f64_unpack(a);
    return f32_pack(sign, parts.exponent, (uint32_t)f64_shift_sticky(parts.significand, 32));
}

#endif
