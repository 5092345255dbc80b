#include "support/map.h"

#include "support/memory.h"

enum { FIRST_CAPACITY = 64 };

struct map_entry {
    uint64_t key;
    void *value;
};

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static struct map_entry *find(const map *table, uint64_t key) {
    size_t mask = table->capacity - 1;
    size_t at = (size_t)mix(key) & mask;
    while (table->entries[at].value && table->entries[at].key != key)
        at = (at + 1) & mask;
    return &table->entries[at];
}

static void grow(map *table) {
    map old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    table->entries = ALLOCATE(struct map_entry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void *map_get(const map *table, uint64_t key) {
    return table->count ? find(table, key)->value : NULL;
}

void map_put(map *table, uint64_t key, void *value) {
    if (table->count * 2 >= table->capacity)
        grow(table);
    struct map_entry *entry = find(table, key);
    table->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

void map_free(map *table) {
    free(table->entries);
    *table = (map){0};
}

/* FNV-1a, mixed so that the low bits are good too. */
uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    return mix(hash);
}
