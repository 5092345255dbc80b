/* compare EXACT.aot OTHER.aot...
 *
 * Calls every generated loop in each image with the same seeded arguments, and requires the
 * same result, trap and memory. Ranges overlap, wrap around, and leave the memory part-way. */
#include <ingot/image.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The loops work in a window at each end of the memory. In one page, the two are all of it. */
enum { WINDOW = 32768, CALLS = 150, ARGUMENTS = 6 };

typedef struct outcome {
    ingot_status status;
    int64_t result;
    uint8_t windows[2][WINDOW];
} outcome;

static uint8_t initial[2][WINDOW];

static uint32_t below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) % limit);
}

static uint32_t pick_address(uint32_t end, uint32_t neighbour, uint32_t count) {
    uint32_t travel = count << below(8); /* often just what the loop covers */
    switch (below(16)) {
    case 0: return end - travel + below(5) - 2;
    case 1: return travel + below(5) - 2;
    case 2: return below(2) ? end - below(2000) : below(2000) - 40;
    case 3: return neighbour;
    case 4: return neighbour + below(40) - 20;
    case 5:
    case 6: return neighbour + below(140) - 70;
    case 7: return neighbour + below(600) - 300;
    default: return 12000 + below(8000) + (below(2) ? 0 : end - WINDOW);
    }
}

/* Only in a small memory does a loop that misses its limit come to an end. */
static void pick_arguments(uint64_t memory_size, uint32_t arguments[ARGUMENTS]) {
    static const uint32_t edges[] = {0, INT32_MAX, UINT32_MAX};
    bool small = memory_size == 2 * (uint64_t)WINDOW;
    uint32_t count = 1 + below(below(2) ? 80 : 400);
    if (small && below(20) == 0)
        count = edges[below(3)] - below(3);
    for (unsigned i = 0; i < 3; i++)
        arguments[i] = pick_address((uint32_t)memory_size, i ? arguments[below(i)] : 9000, count);
    arguments[3] = count;
    arguments[4] = small && below(4) == 0 ? edges[below(3)] + below(600) - 300 : 10000;
    arguments[5] = below(2) ? (count << below(4)) + below(3) - 1 : below(4000);
    if (below(8) == 0)
        arguments[5] = below(40) - 20;
    if (!small)
        arguments[5] %= 4096; /* it can be a stride, and a page that is touched stays resident */
}

static void call(ingot_instance *instance, uint32_t loop, const uint32_t *arguments,
                 outcome *seen) {
    size_t size = ingot_memory_size(ingot_instance_memory(instance));
    void *windows[] = {ingot_view(instance, 0, WINDOW),
                       ingot_view(instance, size - WINDOW, WINDOW)};
    ingot_value values[ARGUMENTS] = {0};
    for (unsigned i = 0; i < ARGUMENTS; i++)
        values[i].i32 = (int32_t)arguments[i];
    for (unsigned i = 0; i < 2; i++)
        memcpy(windows[i], initial[i], WINDOW);
    seen->status = ingot_call(ingot_export_at(instance, loop), values, ARGUMENTS);
    seen->result = seen->status == INGOT_OK ? values[0].i64 : 0;
    for (unsigned i = 0; i < 2; i++)
        memcpy(seen->windows[i], windows[i], WINDOW);
}

static ingot_instance *load(const char *path, ingot_image *image) {
    ingot_instance *instance = NULL;
    ingot_error error;
    if (ingot_image_load_file(path, image, &error) != INGOT_OK ||
        ingot_instance_new(ingot_image_module(image), NULL, &instance, &error) != INGOT_OK) {
        fprintf(stderr, "%s: %s\n", path, error.message);
        exit(1);
    }
    return instance;
}

/* Returns whether the two agree, and counts the calls that trapped. */
static bool compare_loop(ingot_instance *exact, ingot_instance *other, uint32_t loop,
                         unsigned *traps) {
    static outcome expected;
    static outcome actual;
    for (unsigned i = 0; i < CALLS; i++) {
        uint32_t arguments[ARGUMENTS];
        pick_arguments(ingot_memory_size(ingot_instance_memory(exact)), arguments);
        call(exact, loop, arguments, &expected);
        call(other, loop, arguments, &actual);
        *traps += expected.status != INGOT_OK;
        bool same_memory = memcmp(expected.windows, actual.windows, sizeof actual.windows) == 0;
        if (expected.status == actual.status && expected.result == actual.result && same_memory)
            continue;
        printf("loop%" PRIu32, loop);
        for (unsigned j = 0; j < ARGUMENTS; j++)
            printf(" %" PRId32, (int32_t)arguments[j]);
        printf(": expected %s, %" PRId64 "; got %s, %" PRId64 "%s\n",
               ingot_status_text(expected.status), expected.result,
               ingot_status_text(actual.status), actual.result,
               same_memory ? "" : "; memory differs");
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    for (unsigned i = 0; i < 2 * WINDOW; i++)
        initial[i / WINDOW][i % WINDOW] = (uint8_t)below(256);
    unsigned failures = argc < 3;
    for (int i = 2; i < argc; i++) {
        ingot_image images[2];
        ingot_instance *exact = load(argv[1], &images[0]);
        ingot_instance *other = load(argv[i], &images[1]);
        uint32_t loops = ingot_module_export_count(ingot_image_module(images)) - 1; /* the memory */
        unsigned traps = 0;
        for (uint32_t loop = 0; loop < loops; loop++)
            failures += !compare_loop(exact, other, loop, &traps);
        printf("%s: %" PRIu32 " loops, %d calls each, %u traps\n", argv[i], loops, CALLS, traps);
        ingot_instance_free(exact);
        ingot_instance_free(other);
        ingot_image_unload(&images[0]);
        ingot_image_unload(&images[1]);
    }
    return failures > 0;
}
