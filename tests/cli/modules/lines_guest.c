/* test_debug.py counts on the numbers of these lines. */
#include <stdio.h>

static int share(int total, int ways) {
    return total / ways;
}

int main(int count, char **words) {
    (void)words;
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += share(12, count - i);
    printf("%d\n", sum);
    return 0;
}
