/* The integer operations that 32-bit CPUs lack. */
#include "integer.h"

int __clzsi2(uint32_t value) {
    int count = 0;
    for (int width = 16; width; width /= 2) {
        if (!(value >> (32 - width))) {
            count += width;
            value <<= width;
        }
    }
    return count + !value;
}

int __clzdi2(uint64_t value) {
    return high_half(value) ? __clzsi2(high_half(value)) : 32 + __clzsi2((uint32_t)value);
}

int __popcountsi2(uint32_t value) {
    int count = 0;
    for (; value; value &= value - 1) {
        OPAQUE(value);
        count++;
    }
    return count;
}

int __popcountdi2(uint64_t value) {
    return __popcountsi2(high_half(value)) + __popcountsi2((uint32_t)value);
}

uint64_t HELPER(muldi3, lmul)(uint64_t a, uint64_t b) {
    uint32_t cross = high_half(a) * (uint32_t)b + (uint32_t)a * high_half(b);
    return multiply_wide((uint32_t)a, (uint32_t)b) + join(cross, 0);
}

/* The bits that cross between the halves are shifted in two steps, as the count may be 0. */

uint64_t HELPER(ashldi3, llsl)(uint64_t value, unsigned count) {
    uint32_t low = (uint32_t)value;
    if (count & 32)
        return join(low << (count & 31), 0);
    return join(high_half(value) << count | low >> 1 >> (31 - count), low << count);
}

static uint64_t shift_right(uint64_t value, unsigned count, uint32_t fill) {
    uint32_t high = high_half(value);
    uint32_t low = (uint32_t)value;
    OPAQUE(high);
    if (count & 32) {
        low = high;
        high = fill;
        count &= 31;
    }
    return join(high >> count | fill << 1 << (31 - count),
                low >> count | high << 1 << (31 - count));
}

uint64_t HELPER(lshrdi3, llsr)(uint64_t value, unsigned count) {
    return shift_right(value, count, 0);
}

uint64_t HELPER(ashrdi3, lasr)(int64_t value, unsigned count) {
    return shift_right((uint64_t)value, count, value < 0 ? UINT32_MAX : 0);
}

static __attribute__((noinline)) division unsigned_64(uint64_t a, uint64_t b) {
    return divide_64(a, b);
}

static division signed_64(int64_t a, int64_t b) {
    return with_signs(unsigned_64(magnitude(a), magnitude(b)), a, b);
}

#ifdef __arm__

/* Arm's helpers return the quotient and the remainder together: in r0 and r1, or in r0 to r3, where
 * only a vector goes. */
typedef uint64_t register_quad __attribute__((vector_size(16)));

uint64_t HELPER(, uidivmod)(uint32_t a, uint32_t b) {
    division result = divide_32(a, b);
    return join((uint32_t)result.remainder, (uint32_t)result.quotient);
}

uint64_t HELPER(, idivmod)(int32_t a, int32_t b) {
    uint64_t both = __aeabi_uidivmod((uint32_t)magnitude(a), (uint32_t)magnitude(b));
    division result = with_signs((division){both, high_half(both)}, a, b);
    return join((uint32_t)result.remainder, (uint32_t)result.quotient);
}

uint64_t __aeabi_uidiv(uint32_t a, uint32_t b) __attribute__((alias("__aeabi_uidivmod")));
uint64_t __aeabi_idiv(int32_t a, int32_t b) __attribute__((alias("__aeabi_idivmod")));

register_quad HELPER(, uldivmod)(uint64_t a, uint64_t b) {
    division result = unsigned_64(a, b);
    return (register_quad){result.quotient, result.remainder};
}

register_quad HELPER(, ldivmod)(int64_t a, int64_t b) {
    division result = signed_64(a, b);
    return (register_quad){result.quotient, result.remainder};
}

#else

uint64_t __udivdi3(uint64_t a, uint64_t b) {
    return unsigned_64(a, b).quotient;
}

uint64_t __umoddi3(uint64_t a, uint64_t b) {
    return unsigned_64(a, b).remainder;
}

uint64_t __divdi3(int64_t a, int64_t b) {
    return signed_64(a, b).quotient;
}

uint64_t __moddi3(int64_t a, int64_t b) {
    return signed_64(a, b).remainder;
}

#endif
