/* All shortest paths over 32-bit integers. */
#include "bench.h"

KERNEL void shorten(int n, int *path) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                int detour = path[i * n + k] + path[k * n + j];
                path[i * n + j] = path[i * n + j] < detour ? path[i * n + j] : detour;
            }
}

int main(void) {
    int n = opaque(400);
    int *path = allocate(n * n, sizeof *path);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < n * n; i++)
            path[i] = (int)(next_random() % 1000) + 1;
        shorten(n, path);
    }
    print_checksum(path, n * n, sizeof *path);
}
