/* With ROUNDS defined this is firmware that does no input or output, whose size is measured.
 * Otherwise the last argument is the number of rounds, and the digest is printed. */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t sample(void) {
    static uint32_t state;
    return state = (state * 1664525) + 1013904223;
}

#ifdef ROUNDS
int main(void) {
    return (int)host_run(ROUNDS);
}
#else
int main(int count, char **words) {
    printf("%08lx\n", (unsigned long)host_run((uint32_t)strtoul(words[count - 1], NULL, 10)));
    return 0;
}
#endif
