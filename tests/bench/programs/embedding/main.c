/* Prints, as JSON, the nanoseconds that each operation of one engine takes: main SMALL LARGE. */
#include "engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int add(int a, int b) {
    return a + b;
}

static int call_plainly(int count) {
    int (*volatile function)(int, int) = add;
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum = function(sum, 1);
    return sum;
}

static double time_once(int (*operation)(int), int count) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (operation(count) != count) {
        fputs("an operation failed\n", stderr);
        exit(1);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9) + (double)(end.tv_nsec - start.tv_nsec);
}

/* The best of ten batches, each of at least 10 ms. */
static double time_each(int (*operation)(int)) {
    int count = 4;
    while (time_once(operation, count) < 1e7)
        count *= 2;
    double best = time_once(operation, count);
    for (int batch = 1; batch < 10; batch++) {
        double time = time_once(operation, count);
        best = time < best ? time : best;
    }
    return best / count;
}

int main(int argc, char **argv) {
    if (argc != 3 || !engine_open(argv[1], argv[2]))
        return 1;
    printf("{\"plain\": %f, ", time_each(call_plainly));
    printf("\"call_guest\": %f, ", time_each(engine_call_guest));
    printf("\"call_host\": %f, ", time_each(engine_call_host));
    printf("\"instantiate_small\": %f, ", time_each(engine_instantiate_small));
    printf("\"instantiate_large\": %f, ", time_each(engine_instantiate_large));
    printf("\"load_large\": %f}\n", time_each(engine_load_large));
    return 0;
}
