/* Five-point stencil over doubles. */
#include "bench.h"

KERNEL void relax(int n, double *to, const double *from) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = 0.2 * (from[i * n + j] + from[i * n + j - 1] + from[i * n + j + 1] +
                                   from[(i + 1) * n + j] + from[(i - 1) * n + j]);
}

int main(void) {
    int n = opaque(200);
    double *a = random_doubles(n * n);
    double *b = random_doubles(n * n);
    for (int round = 0; round < 10000; round++) {
        relax(n, b, a);
        relax(n, a, b);
    }
    print_checksum(a, n * n, sizeof *a);
}
