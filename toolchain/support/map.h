/* A hash table from 64-bit keys to pointers. It cannot be walked, so no output depends on its
 * order. */
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Zero-initialise. */
typedef struct map {
    struct map_entry *entries;
    size_t count, capacity;
} map;

/* NULL if the key is absent. */
void *map_get(const map *table, uint64_t key);
/* `value` is not NULL. */
void map_put(map *table, uint64_t key, void *value);
void map_free(map *table);

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline uint64_t map_address(const void *pointer) {
    return (uintptr_t)pointer;
}

/* Not for security. Profiles store its results, so it can never change. */
uint64_t hash_bytes(const void *bytes, size_t size);

#endif
