/* Loops as clang emits them. shapes.py requires that each function whose name starts with `wide_`
 * gets vectors wider than wasm's, and that each that starts with `plain_` gets none. */
#include <stdint.h>

#define LOOP(name) __attribute__((export_name(#name))) name

void LOOP(wide_unrolled)(int n, float *y, const float *x, float a) {
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

void LOOP(wide_reloading_a_scalar)(int n, double *y, const double *x, const double *a) {
    for (int i = 0; i < n; i++)
        y[i] += *a * x[i];
}

void LOOP(wide_counting_down)(int n, uint16_t *y, const uint16_t *x) {
    while (n-- > 0)
        y[n] ^= x[n];
}

void LOOP(wide_pointers)(const uint8_t *from, const uint8_t *end, uint8_t *to) {
    while (from < end)
        *to++ = (uint8_t)~*from++;
}

void LOOP(wide_stencil)(int n, int *restrict y, const int *restrict x) {
    for (int i = 0; i < n; i++)
        y[i] = x[i] - x[i + 1];
}

void LOOP(wide_index_as_data)(int n, int *y) {
    for (int i = 0; i < n; i++)
        y[i] = 3 * i;
}

void LOOP(wide_conditional)(int n, int *y, const int *x) {
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            y[i] = x[i];
}

void LOOP(wide_with_own_checks)(unsigned n, int *y, unsigned y_length) {
    for (unsigned i = 0; i < n; i++) {
        if (i >= y_length)
            __builtin_trap();
        y[i] *= 5;
    }
}

int LOOP(wide_sum)(int n, const int16_t *x, const int16_t *y) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int LOOP(wide_maximum)(int n, const int *x) {
    int most = 0;
    for (int i = 0; i < n; i++)
        most = x[i] > most ? x[i] : most;
    return most;
}

/* Floats may not be summed in another order. */
double LOOP(plain_float_sum)(int n, const double *x) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

/* Its stores must stop at the first division that traps. */
void LOOP(plain_division)(int n, int *y, const int *x) {
    for (int i = 0; i < n; i++)
        y[i] /= x[i];
}

void LOOP(plain_short)(unsigned n, int *y) {
#pragma clang loop unroll(disable)
    for (unsigned i = 0; i < n % 8; i++)
        y[i] += 1;
}
