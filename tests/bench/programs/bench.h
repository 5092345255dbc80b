/* What every benchmark program shares: seeded input, a checksum, and sizes that the compiler
 * cannot see. A program prints the same text natively and as wasm. */
#ifndef BENCH_H
#define BENCH_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

static inline uint32_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static inline int opaque(int value) {
    volatile int hidden = value;
    return hidden;
}

/* Given the argument "train", an application works on another input, to record a profile. */
static inline bool is_training(int argc, char **argv) {
    return argc > 1 && strcmp(argv[1], "train") == 0;
}

static inline void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

/* Aligned to a cache line, so that two allocators do not decide a comparison. */
static inline void *allocate(int count, size_t size) {
    void *block = aligned_alloc(64, ((size_t)count * size + 63) / 64 * 64);
    require(block != NULL, "allocation");
    return block;
}

static inline void *random_array(int count, size_t size) {
    unsigned char *bytes = (unsigned char *)allocate(count, size);
    for (size_t i = 0; i < (size_t)count * size; i++)
        bytes[i] = (unsigned char)next_random();
    return bytes;
}

static inline double *random_doubles(int count) {
    double *values = (double *)allocate(count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (next_random() % 2000) / 1000.0 - 1.0;
    return values;
}

static inline float *random_floats(int count) {
    float *values = (float *)allocate(count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float)(next_random() % 2000) / 1000.0F - 1.0F;
    return values;
}

static inline void print_number(uint64_t number) {
    printf("%" PRIu64 "\n", number);
}

static inline void print_checksum(const void *data, int count, size_t size) {
    const unsigned char *bytes = (const unsigned char *)data;
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < (size_t)count * size; i++)
        hash = (hash ^ bytes[i]) * 1099511628211U;
    print_number(hash);
}

#endif
