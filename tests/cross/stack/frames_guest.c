/* Native frames that dwarf the allowances, so that a call missing from a bound shows; and at the
 * end of each chain, one of the things that the allowances are for. */
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name))) uint32_t name(uint32_t seed)
#define APART __attribute__((noinline)) static

/* Keeps 128 values of 64 bits alive across the expression, whose result may overwrite any. */
#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define SIXTEEN(X, n) FOUR(X, n##0) FOUR(X, n##1) FOUR(X, n##2) FOUR(X, n##3)
#define SIXTY_FOUR(X, n) SIXTEEN(X, n##0) SIXTEEN(X, n##1) SIXTEEN(X, n##2) SIXTEEN(X, n##3)
#define EACH(X) SIXTY_FOUR(X, 1) SIXTY_FOUR(X, 2)
#define LOAD(n) uint64_t kept##n = cells[n];
#define STORE(n) cells[n] = kept##n;
#define HOLDING(expression)                \
    EACH(LOAD) cells[seed] = (expression); \
    EACH(STORE) return (uint32_t)cells[seed]

#define PARAMETER(n) , uint64_t value##n
#define ARGUMENT(n) , cell
#define SUM(n) +value##n

typedef uint8_t bytes __attribute__((vector_size(16)));

__attribute__((import_module("env"), import_name("sample"))) uint32_t sample(void);

static volatile uint64_t cell = 0x123456789abcdef;
static volatile uint64_t cells[2334];
static volatile double real = 2.5;
static volatile bytes lanes;

APART uint32_t shallow(uint32_t seed) {
    return seed + 1;
}
APART uint32_t inner(uint32_t seed) {
    HOLDING(shallow(seed));
}
APART uint32_t outer(uint32_t seed) {
    HOLDING(inner(seed));
}
APART uint32_t wide(uint32_t seed SIXTY_FOUR(PARAMETER, 1)) {
    return (uint32_t)(seed SIXTY_FOUR(SUM, 1));
}

static uint32_t (*volatile choices[])(uint32_t) = {shallow, outer};
static uint32_t (*volatile opaque_wide)(uint32_t SIXTY_FOUR(PARAMETER, 1)) = wide;

EXPORT(direct) {
    HOLDING(outer(seed));
}
EXPORT(indirect) {
    HOLDING(choices[seed & 1](seed));
}
EXPORT(arguments) {
    HOLDING(opaque_wide(seed SIXTY_FOUR(ARGUMENT, 1)));
}
EXPORT(divides) {
    HOLDING((uint32_t)((int64_t)cell / (int64_t)(seed - cell / 3)));
}
EXPORT(soft_float) {
    HOLDING((uint32_t)(int64_t)(__builtin_sqrt(real) * real / (real + seed)));
}
EXPORT(imports) {
    HOLDING(sample() + seed);
}
EXPORT(grows) {
    HOLDING((uint32_t)__builtin_wasm_memory_grow(0, seed));
}
EXPORT(traps) {
    HOLDING(*(volatile uint32_t *)-(uintptr_t)(seed * 8));
}

EXPORT(vectors) {
    bytes table = lanes;
    HOLDING(table[(seed + sample()) % sizeof table]);
}

EXPORT(copies) {
    static char room[4096];
    HOLDING(*(volatile uint8_t *)__builtin_memmove(room + 1, room, seed * 4000));
}
