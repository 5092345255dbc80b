/* Gives the operations of soft_float.h the names and types under which LLVM calls them. */
#include "soft_float.h"

#define DEFINE_CASTS(format, real, word)           \
    static inline word format##_bits(real value) { \
        return __builtin_bit_cast(word, value);    \
    }                                              \
    static inline real format##_value(word bits) { \
        return __builtin_bit_cast(real, bits);     \
    }
DEFINE_CASTS(f32, float, uint32_t)
DEFINE_CASTS(f64, double, uint64_t)

#define DEFINE_ROUNDING(name, mode)                     \
    float name##f(float a) {                            \
        return f32_value(f32_round(f32_bits(a), mode)); \
    }                                                   \
    double name(double a) {                             \
        return f64_value(f64_round(f64_bits(a), mode)); \
    }
DEFINE_ROUNDING(trunc, TOWARD_ZERO)
DEFINE_ROUNDING(floor, DOWNWARD)
DEFINE_ROUNDING(ceil, UPWARD)
DEFINE_ROUNDING(nearbyint, TO_NEAREST)
DEFINE_ROUNDING(rint, TO_NEAREST)
DEFINE_ROUNDING(roundeven, TO_NEAREST)

#if UINTPTR_MAX == UINT32_MAX

float sqrtf(float a) {
    return f32_value(f32_square_root(f32_bits(a)));
}

double sqrt(double a) {
    return f64_value(f64_square_root(f64_bits(a)));
}

double HELPER(extendsfdf2, f2d)(float a) {
    return f64_value(f64_from_f32(f32_bits(a)));
}

float HELPER(truncdfsf2, d2f)(double a) {
    return f32_value(f32_from_f64(f64_bits(a)));
}

#define DEFINE_ARITHMETIC(format, real, operation, declarator)                           \
    real declarator(real a, real b) {                                                    \
        return format##_value(format##_##operation(format##_bits(a), format##_bits(b))); \
    }

#define DEFINE_CONVERSIONS(format, real, integer, to_integer, from_integer)                       \
    integer to_integer(real a) {                                                                  \
        return (integer)format##_to_integer(format##_bits(a));                                    \
    }                                                                                             \
    real from_integer(integer a) {                                                                \
        bool negative = a < 1 && a != 0;                                                          \
        return format##_value(format##_from_integer(negative, negate_if(negative, (uint64_t)a))); \
    }

/* Arm's comparisons answer yes or no. The others return a number to be compared with 0, chosen so
 * that the answer for a NaN is no. */
#ifdef __arm__
#define ANSWER(truth, number) (truth)
#else
#define ANSWER(truth, number) (number)
#endif
#define DEFINE_COMPARISON(format, real, declarator, truth, number)             \
    int declarator(real a, real b) {                                           \
        ordering order = format##_compare(format##_bits(a), format##_bits(b)); \
        return ANSWER(truth, number);                                          \
    }

/* `sf` and `df` stand for the formats in the usual names, and `f` and `d` in Arm's. */
/* clang-format off */
#define DEFINE_FORMAT(format, real, sf, f) \
    DEFINE_ARITHMETIC(format, real, add, HELPER(add##sf##3, f##add)) \
    DEFINE_ARITHMETIC(format, real, subtract, HELPER(sub##sf##3, f##sub)) \
    DEFINE_ARITHMETIC(format, real, multiply, HELPER(mul##sf##3, f##mul)) \
    DEFINE_ARITHMETIC(format, real, divide, HELPER(div##sf##3, f##div)) \
    DEFINE_CONVERSIONS(format, real, int32_t, HELPER(fix##sf##si, f##2iz), HELPER(floatsi##sf, i2##f)) \
    DEFINE_CONVERSIONS(format, real, int64_t, HELPER(fix##sf##di, f##2lz), HELPER(floatdi##sf, l2##f)) \
    DEFINE_CONVERSIONS(format, real, uint32_t, \
                       HELPER(fixuns##sf##si, f##2uiz), HELPER(floatunsi##sf, ui2##f)) \
    DEFINE_CONVERSIONS(format, real, uint64_t, \
                       HELPER(fixuns##sf##di, f##2ulz), HELPER(floatundi##sf, ul2##f)) \
    DEFINE_COMPARISON(format, real, HELPER(eq##sf##2, f##cmpeq), order == EQUAL, order) \
    DEFINE_COMPARISON(format, real, HELPER(ne##sf##2, f##cmpne), order != EQUAL, order) \
    DEFINE_COMPARISON(format, real, HELPER(lt##sf##2, f##cmplt), order == LESS, order) \
    DEFINE_COMPARISON(format, real, HELPER(le##sf##2, f##cmple), order <= EQUAL, order) \
    DEFINE_COMPARISON(format, real, HELPER(gt##sf##2, f##cmpgt), order == GREATER, \
                      order == UNORDERED ? LESS : order) \
    DEFINE_COMPARISON(format, real, HELPER(ge##sf##2, f##cmpge), order == EQUAL || order == GREATER, \
                      order == UNORDERED ? LESS : order) \
    DEFINE_COMPARISON(format, real, HELPER(unord##sf##2, f##cmpun), order == UNORDERED, \
                      order == UNORDERED)
/* clang-format on */

DEFINE_FORMAT(f32, float, sf, f)
DEFINE_FORMAT(f64, double, df, d)

#endif
