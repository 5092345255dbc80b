/* Floating point: bodies under gravity, then a Cholesky factorisation. */
#include "bench.h"

#include <math.h>

KERNEL void attract(int n, double (*place)[3], double (*speed)[3]) {
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double apart[3];
            double square = 0.01;
            for (int k = 0; k < 3; k++) {
                apart[k] = place[j][k] - place[i][k];
                square += apart[k] * apart[k];
            }
            double pull = 1e-4 / (square * sqrt(square));
            for (int k = 0; k < 3; k++) {
                speed[i][k] += apart[k] * pull;
                speed[j][k] -= apart[k] * pull;
            }
        }
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 3; k++)
            place[i][k] += 0.01 * speed[i][k];
}

KERNEL void factorise(int n, double *a) {
    for (int k = 0; k < n; k++) {
        double root = sqrt(a[k * n + k]);
        for (int j = k; j < n; j++)
            a[k * n + j] /= root;
        for (int i = k + 1; i < n; i++) {
            double factor = a[k * n + i];
            for (int j = i; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
    }
}

int main(void) {
    int n = opaque(300);
    double *place = random_doubles(3 * n);
    double *speed = random_doubles(3 * n);
    for (int round = 0; round < 1000; round++)
        attract(n, (double (*)[3])place, (double (*)[3])speed);
    print_checksum(place, 3 * n, sizeof *place);

    double *matrix = random_doubles(n * n);
    for (int round = 0; round < 150; round++) {
        for (int i = 0; i < n; i++)
            matrix[i * n + i] += 1000.0 * n;
        factorise(n, matrix);
        for (int i = 0; i < n * n; i++)
            matrix[i] = matrix[i] * 0.25 + 0.5;
    }
    print_checksum(matrix, n * n, sizeof *matrix);
}
