/* The operations of one format. soft_float.h includes this once for each. */

#define SIGN ((word)1 << (WIDTH - 1))
#define IMPLICIT_BIT ((word)1 << FRACTION_BITS)
#define INFINITE (SIGN - IMPLICIT_BIT)
#define SPARE_BITS (WIDTH - 1 - FRACTION_BITS)
#define BIAS ((1 << (SPARE_BITS - 1)) - 1)
#define SHARED static __attribute__((noinline, unused))

static const int F(short_of_64) = 64 - 8 * (int)sizeof(word);
static const word F(sign) = SIGN;
static const word F(infinity) = INFINITE;
static const word F(nan) = INFINITE | IMPLICIT_BIT >> 1;

/* The value is significand * 2^(exponent - WIDTH + 1), and the top bit of the significand is set.
 */
typedef struct F(parts) {
    word significand;
    int exponent;
} F(parts);

static inline word F(magnitude)(word a) {
    return a & ~SIGN;
}

static inline bool F(is_nan)(word a) {
    return F(magnitude)(a) > INFINITE;
}

/* Zero, an infinity or a NaN. */
static inline bool F(is_special)(word a) {
    return F(magnitude)(a) - 1 >= INFINITE - 1;
}

/* The lowest bit remembers whether any were lost. */
static inline word F(shift_sticky)(word value, int count) {
    if (count >= WIDTH)
        return value != 0;
    return value >> count | (value >> count << count != value);
}

/* `a` is not special. */
static inline F(parts) F(unpack)(word a) {
    int biased = (int)(F(magnitude)(a) >> FRACTION_BITS);
    if (biased)
        return (F(parts)){a << SPARE_BITS | SIGN, biased - BIAS};
    int zeros = LEADING_ZEROS(F(magnitude)(a));
    return (F(parts)){a << zeros, 1 - BIAS + SPARE_BITS - zeros};
}

/* Rounds a value given as in F(parts), though its top bit need not be set. */
SHARED word F(pack)(word sign, int exponent, word significand) {
    if (!significand)
        return sign;
    if (!(significand & SIGN)) {
        int zeros = LEADING_ZEROS(significand);
        significand <<= zeros;
        exponent -= zeros;
    }
    if (exponent > BIAS)
        return sign | INFINITE;
    int below = exponent + BIAS - 1; /* the top bit of the significand adds the 1 */
    if (below < 0) {
        significand = F(shift_sticky)(significand, -below);
        below = 0;
    }
    word result = ((word)below << FRACTION_BITS) + (significand >> SPARE_BITS);
    word rest = significand << (WIDTH - SPARE_BITS);
    return sign | (result + ((rest | (result & 1)) > SIGN));
}

SHARED word F(add)(word a, word b) {
    word large = F(magnitude)(a) < F(magnitude)(b) ? b : a;
    word small = a ^ b ^ large;
    if (F(magnitude)(large) >= INFINITE)
        return F(is_nan)(large) || (a ^ b) == SIGN ? F(nan) : large;
    if ((a ^ b) == SIGN)
        return 0;
    if (!F(magnitude)(small))
        return large;
    F(parts) x = F(unpack)(large);
    F(parts) y = F(unpack)(small);
    word aligned = F(shift_sticky)(y.significand, x.exponent - y.exponent + 1);
    return F(pack)(large & SIGN, x.exponent + 1,
                   (x.significand >> 1) + ((a ^ b) & SIGN ? -aligned : aligned));
}

static inline word F(subtract)(word a, word b) {
    return F(add)(a, b ^ SIGN);
}

/* The product of two values of which one is special. */
static inline word F(multiply_special)(word a, word b) {
    bool infinite = F(magnitude)(a) == INFINITE || F(magnitude)(b) == INFINITE;
    bool zero = !F(magnitude)(a) || !F(magnitude)(b);
    if (F(is_nan)(a) || F(is_nan)(b) || (infinite && zero))
        return F(nan);
    return ((a ^ b) & SIGN) | (infinite ? INFINITE : 0);
}

static inline word F(multiply)(word a, word b) {
    if (F(is_special)(a) || F(is_special)(b))
        return F(multiply_special)(a, b);
    F(parts) x = F(unpack)(a);
    F(parts) y = F(unpack)(b);
    return F(pack)((a ^ b) & SIGN, x.exponent + y.exponent + 1,
                   MULTIPLY_HIGH(x.significand, y.significand));
}

static inline word F(divide)(word a, word b) {
    /* Zero and infinity are each other's reciprocals. */
    if (F(is_special)(a) || F(is_special)(b))
        return F(multiply_special)(a, F(is_special)(b) && !F(is_nan)(b) ? b ^ INFINITE : b);
    const int steps = FRACTION_BITS + 3;
    F(parts) x = F(unpack)(a);
    F(parts) y = F(unpack)(b);
    word rest = x.significand >> 1;
    word divisor = y.significand >> 1;
    word quotient = 0;
    for (int i = 0; i < steps; i++, rest <<= 1) {
        quotient <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            quotient |= 1;
        }
    }
    return F(pack)((a ^ b) & SIGN, x.exponent - y.exponent,
                   quotient << (WIDTH - steps) | (rest != 0));
}

/* One bit of the root in each step, and one more to round by. */
static inline word F(square_root)(word a) {
    if (!F(magnitude)(a) || a == INFINITE)
        return a;
    if (a > INFINITE)
        return F(nan);
    F(parts) x = F(unpack)(a);
    int odd = x.exponent & 1;
    word rest = x.significand >> (SPARE_BITS - 1 - odd);
    word root = 0;
    for (word bit = IMPLICIT_BIT << 1; bit; bit >>= 1, rest <<= 1) {
        if (2 * root + bit <= rest) {
            rest -= 2 * root + bit;
            root += bit;
        }
    }
    return F(pack)(0, (x.exponent - odd) / 2, root << (SPARE_BITS - 1) | (rest != 0));
}

SHARED ordering F(compare)(word a, word b) {
    if (F(is_nan)(a) || F(is_nan)(b))
        return UNORDERED;
    if (a == b || !F(magnitude)(a | b))
        return EQUAL;
    return (a < b) != (((a | b) & SIGN) != 0) ? LESS : GREATER;
}

static inline word F(round)(word a, rounding mode) {
    const word one = (word)BIAS << FRACTION_BITS;
    int exponent = (int)(F(magnitude)(a) >> FRACTION_BITS) - BIAS;
    bool outward = mode == (a & SIGN ? DOWNWARD : UPWARD);
    if (exponent >= FRACTION_BITS)
        return F(is_nan)(a) ? F(nan) : a;
    if (exponent < 0) {
        bool to_one =
            mode == TO_NEAREST ? F(magnitude)(a) > one - IMPLICIT_BIT : outward && F(magnitude)(a);
        return (a & SIGN) | (to_one ? one : 0);
    }
    /* A carry out of the fraction moves the exponent up, as it should. */
    word fraction = (IMPLICIT_BIT - 1) >> exponent;
    if (mode == TO_NEAREST)
        a += (fraction >> 1) + ((a & (fraction + 1)) != 0);
    return (a + (outward ? fraction : 0)) & ~fraction;
}

/* Toward zero, in two's complement. A value out of range gives 0. */
SHARED uint64_t F(to_integer)(word a) {
    int exponent = (int)(F(magnitude)(a) >> FRACTION_BITS) - BIAS;
    if (exponent < 0 || exponent > 63)
        return 0;
    uint64_t significand = (uint64_t)(word)(a << SPARE_BITS | SIGN) << F(short_of_64);
    return negate_if(a & SIGN, significand >> (63 - exponent));
}

SHARED word F(from_integer)(bool negative, uint64_t size) {
    if (!size)
        return 0;
    int zeros = __builtin_clzll(size);
    size <<= zeros;
    word significand = (word)(size >> F(short_of_64)) | (F(short_of_64) && (uint32_t)size);
    return F(pack)(negative ? SIGN : 0, 63 - zeros, significand);
}

#undef SIGN
#undef IMPLICIT_BIT
#undef INFINITE
#undef SPARE_BITS
#undef BIAS
#undef SHARED
#undef F
#undef word
#undef WIDTH
#undef FRACTION_BITS
#undef LEADING_ZEROS
#undef MULTIPLY_HIGH
