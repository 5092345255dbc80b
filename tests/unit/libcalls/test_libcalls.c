/* The arithmetic that images carry, against this machine's own on seeded operands. */
#include "output/libcalls/soft_float.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#ifndef ROUNDS
#define ROUNDS 200000
#endif

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

/* Faults hide at long runs of equal bits, which uniform numbers never have. */
static uint64_t random_pattern(void) {
    uint64_t run = (UINT64_MAX >> random_bits() % 64) << random_bits() % 64;
    switch (random_bits() % 5) {
    case 0: return run;
    case 1: return ~run;
    case 2: return random_bits() & run;
    case 3: return random_bits() | run;
    default: return random_bits();
    }
}

/* Its exponent is at either end of the range, or near that of 1, or anywhere. */
static uint64_t random_float(int width, int fraction_bits) {
    uint64_t highest = (UINT64_C(1) << (width - 1 - fraction_bits)) - 1;
    uint64_t exponents[] = {random_bits() % 3, highest - random_bits() % 3,
                            highest / 2 - 4 + random_bits() % 72, random_bits() & highest};
    return (random_bits() & 1) << (width - 1) | exponents[random_bits() % 4] << fraction_bits |
           random_pattern() >> random_bits() % 2 * 12 << (64 - fraction_bits) >>
               (64 - fraction_bits);
}

#define DEFINE_TESTS(format, real, word, width, fraction_bits, f)                            \
    static real format##_value(word bits) {                                                  \
        real value;                                                                          \
        memcpy(&value, &bits, sizeof value);                                                 \
        return value;                                                                        \
    }                                                                                        \
    static word format##_bits(real value) {                                                  \
        word bits;                                                                           \
        memcpy(&bits, &value, sizeof bits);                                                  \
        return isnan(value) ? format##_nan : bits;                                           \
    }                                                                                        \
    static void format##_matches_the_hardware(void **state) {                                \
        (void)state;                                                                         \
        for (int i = 0; i < ROUNDS; i++) {                                                   \
            word a = (word)random_float(width, fraction_bits);                               \
            word b = (word)random_float(width, fraction_bits);                               \
            real x = format##_value(a);                                                      \
            real y = format##_value(b);                                                      \
            assert_int_equal(format##_add(a, b), format##_bits(x + y));                      \
            assert_int_equal(format##_subtract(a, b), format##_bits(x - y));                 \
            assert_int_equal(format##_multiply(a, b), format##_bits(x * y));                 \
            assert_int_equal(format##_divide(a, b), format##_bits(x / y));                   \
            assert_int_equal(format##_square_root(a), format##_bits(sqrt##f(x)));            \
            assert_int_equal(format##_compare(a, b),                                         \
                             isunordered(x, y) ? UNORDERED : (x > y) - (x < y));             \
            assert_int_equal(format##_round(a, TOWARD_ZERO), format##_bits(trunc##f(x)));    \
            assert_int_equal(format##_round(a, DOWNWARD), format##_bits(floor##f(x)));       \
            assert_int_equal(format##_round(a, UPWARD), format##_bits(ceil##f(x)));          \
            assert_int_equal(format##_round(a, TO_NEAREST), format##_bits(nearbyint##f(x))); \
            if (x >= -0x1p63 && x < 0x1p64)                                                  \
                assert_int_equal(format##_to_integer(a),                                     \
                                 x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x);                \
            uint64_t n = random_pattern();                                                   \
            assert_int_equal(format##_from_integer(false, n), format##_bits((real)n));       \
            assert_int_equal(format##_from_integer((int64_t)n < 0, magnitude((int64_t)n)),   \
                             format##_bits((real)(int64_t)n));                               \
        }                                                                                    \
    }
DEFINE_TESTS(f32, float, uint32_t, 32, 23, f)
DEFINE_TESTS(f64, double, uint64_t, 64, 52, )

static void conversions_between_formats_match(void **state) {
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t narrow = (uint32_t)random_float(32, 23);
        assert_int_equal(f64_from_f32(narrow), f64_bits(f32_value(narrow)));
        /* Every other one lies close to a float, where rounding is hardest. */
        uint64_t wide =
            i % 2 ? random_float(64, 52) : f64_from_f32(narrow) ^ random_pattern() >> 12;
        assert_int_equal(f32_from_f64(wide), f32_bits((float)f64_value(wide)));
    }
}

static void integers_match(void **state) {
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t a = random_pattern();
        uint64_t b = random_pattern() >> random_bits() % 64;
        assert_int_equal(multiply_wide((uint32_t)a, (uint32_t)b), (a & UINT32_MAX) * (uint32_t)b);
        if ((uint32_t)b) {
            division narrow = divide_32((uint32_t)a, (uint32_t)b);
            assert_int_equal(narrow.quotient, (uint32_t)a / (uint32_t)b);
            assert_int_equal(narrow.remainder, (uint32_t)a % (uint32_t)b);
        }
        if (b == 0 || b == UINT64_MAX)
            continue;
        assert_int_equal(divide_64(a, b).quotient, a / b);
        assert_int_equal(divide_64(a, b).remainder, a % b);
        int64_t x = (int64_t)a;
        int64_t y = (int64_t)b;
        division signed_result = with_signs(divide_64(magnitude(x), magnitude(y)), x, y);
        assert_int_equal(signed_result.quotient, x / y);
        assert_int_equal(signed_result.remainder, x % y);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f32_matches_the_hardware), cmocka_unit_test(f64_matches_the_hardware),
        cmocka_unit_test(conversions_between_formats_match), cmocka_unit_test(integers_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
