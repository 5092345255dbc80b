/* Each kind of control flow that C has. With four arguments it leaves through exit(). */
#include <stdio.h>
#include <stdlib.h>

static int never_called(int x) {
    return x * 2;
}

static int classify(int x) {
    switch (x % 7) {
    case 0: return 10;
    case 1:
    case 2: x += 3; break;
    case 3:
        x -= 1;
        /* falls through */
    case 5: x *= 2; break;
    default: x = -x;
    }
    return x;
}

static int collatz(int x) { /* NOLINT(misc-no-recursion) */
    if (x == 1)
        return 0;
    return 1 + collatz(x % 2 ? (3 * x) + 1 : x / 2);
}

static int search(int limit) {
    int found = 0;
    for (int i = 0; i < limit; i++) {
        if (i % 3 == 0 || i % 5 == 0)
            continue;
        int j = i;
        while (j > 0 && j % 4) {
            j--;
            if (j == 13)
                goto done;
        }
        do {
            found++;
        } while (found % 3);
    }
done:
    return found;
}

static void finish(int count) {
    if (count > 4)
        exit(0);
    puts("returning");
}

int main(int count, char **words) {
    int (*const steps[])(int) = {classify, collatz, search, never_called};
    int total = words != NULL;
    for (int i = 1; i < count * 5; i++)
        total += steps[i % 3](i);
    printf("%d\n", total);
    finish(count);
    return 0;
}
