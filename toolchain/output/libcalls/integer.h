/* Integer arithmetic from the operations that every CPU has. */
#ifndef LIBCALLS_INTEGER_H
#define LIBCALLS_INTEGER_H

#include "libcalls.h"

static inline uint64_t join(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline uint32_t high_half(uint64_t value) {
    return (uint32_t)(value >> 32);
}

/* Thumb-1 multiplies only to 32 bits. */
static inline uint64_t multiply_wide(uint32_t a, uint32_t b) {
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1 || defined(LIBCALLS_NARROW_MULTIPLY)
    uint32_t low = (a & 0xFFFF) * (b & 0xFFFF);
    uint32_t cross = (a >> 16) * (b & 0xFFFF) + (low >> 16);
    OPAQUE(cross);
    uint32_t middle = (a & 0xFFFF) * (b >> 16) + (cross & 0xFFFF);
    return join((a >> 16) * (b >> 16) + (cross >> 16) + (middle >> 16),
                middle << 16 | (low & 0xFFFF));
#else
    return (uint64_t)a * b;
#endif
}

/* The high 64 bits of the product. Their lowest is also set if any bit below it was. */
static inline uint64_t multiply_high_sticky(uint64_t a, uint64_t b) {
    uint64_t low = multiply_wide((uint32_t)a, (uint32_t)b);
    uint64_t cross = multiply_wide(high_half(a), (uint32_t)b) + high_half(low);
    uint64_t middle = multiply_wide((uint32_t)a, high_half(b)) + (uint32_t)cross;
    uint64_t high =
        multiply_wide(high_half(a), high_half(b)) + high_half(cross) + high_half(middle);
    return high | (((uint32_t)middle | (uint32_t)low) != 0);
}

typedef struct division {
    uint64_t quotient, remainder;
} division;

/* Long division, one step for each bit of the quotient. Dividing by 0 gives 0. */
#define DEFINE_DIVISION(name, word, leading_zeros)                    \
    static inline division name(word dividend, word divisor) {        \
        if (divisor == 0 || divisor > dividend)                       \
            return (division){0, dividend};                           \
        int steps = leading_zeros(divisor) - leading_zeros(dividend); \
        word quotient = 0;                                            \
        for (divisor <<= steps; steps-- >= 0; divisor >>= 1) {        \
            quotient <<= 1;                                           \
            if (dividend >= divisor) {                                \
                dividend -= divisor;                                  \
                quotient |= 1;                                        \
            }                                                         \
        }                                                             \
        return (division){quotient, dividend};                        \
    }
DEFINE_DIVISION(divide_32, uint32_t, __builtin_clz)
DEFINE_DIVISION(divide_64_slowly, uint64_t, __builtin_clzll)

static inline division divide_64(uint64_t dividend, uint64_t divisor) {
    if (divisor && !high_half(dividend | divisor))
        return (division){(uint32_t)dividend / (uint32_t)divisor,
                          (uint32_t)dividend % (uint32_t)divisor};
    return divide_64_slowly(dividend, divisor);
}

static inline uint64_t negate_if(bool negative, uint64_t value) {
    return negative ? -value : value;
}

static inline uint64_t magnitude(int64_t value) {
    return negate_if(value < 0, (uint64_t)value);
}

/* Gives a division of magnitudes the signs that its operands call for. */
static inline division with_signs(division result, int64_t dividend, int64_t divisor) {
    return (division){negate_if((dividend < 0) != (divisor < 0), result.quotient),
                      negate_if(dividend < 0, result.remainder)};
}

#endif
