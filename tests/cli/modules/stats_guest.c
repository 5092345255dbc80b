/* The tests count on the numbers of these lines. */
#include <stdio.h>

static inline int share(int total, int parts) {
    return total / parts;
}

__attribute__((noinline)) int mean(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return share(total, count);
}

int main(int argc, char **argv __attribute__((unused))) {
    int values[] = {3, 5, 10};
    printf("%d\n", mean(argc > 2 ? (int *)0xfffffff0 : values, argc - 1));
}
