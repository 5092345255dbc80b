/* A recursive quicksort that compares through a function pointer. */
#include "guest.h"

enum { COUNT = 128 };

typedef int order(const uint32_t *, const uint32_t *);

static int ascending(const uint32_t *a, const uint32_t *b) {
    return *a < *b;
}

static int descending(const uint32_t *a, const uint32_t *b) {
    return *a > *b;
}

static void swap(uint32_t *a, uint32_t *b) {
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

static void sort(uint32_t *items, uint32_t count, order *before) { /* NOLINT(misc-no-recursion) */
    if (count < 2)
        return;
    uint32_t split = 0;
    for (uint32_t i = 1; i < count; i++)
        if (before(&items[i], items))
            swap(&items[++split], &items[i]);
    swap(items, &items[split]);
    sort(items, split, before);
    sort(items + split + 1, count - split - 1, before);
}

uint32_t run(uint32_t rounds) {
    static uint32_t items[COUNT];
    uint32_t digest = 0;
    while (rounds--) {
        for (int i = 0; i < COUNT; i++)
            items[i] = sample();
        sort(items, COUNT, rounds & 1 ? ascending : descending);
        digest += items[COUNT / 3];
    }
    return digest;
}
