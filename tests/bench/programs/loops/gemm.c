/* Matrix product over doubles: C = alpha * A * B + beta * C. */
#include "bench.h"

KERNEL void gemm(int n, double alpha, double beta, double *c, const double *a, const double *b) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
    }
}

int main(void) {
    int n = opaque(256);
    double *a = random_doubles(n * n);
    double *b = random_doubles(n * n);
    double *c = random_doubles(n * n);
    for (int round = 0; round < 100; round++)
        gemm(n, opaque(3) / 2.0, 0.5, c, a, b);
    print_checksum(c, n * n, sizeof *c);
}
