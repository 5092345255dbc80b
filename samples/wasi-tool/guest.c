/* A whole WASI program: draws the Mandelbrot set on the terminal. */
#include <stdio.h>

enum { COLUMNS = 72, ROWS = 23, MAX_STEPS = 200 };

static int steps_to_escape(double c_real, double c_imaginary) {
    double real = 0;
    double imaginary = 0;
    int steps = 0;
    for (; steps < MAX_STEPS && real * real + imaginary * imaginary <= 4; steps++) {
        double next_real = real * real - imaginary * imaginary + c_real;
        imaginary = 2 * real * imaginary + c_imaginary;
        real = next_real;
    }
    return steps;
}

int main(void) {
    static const char shades[] = "   ..,,::;;--==++**";
    int inside = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int steps = steps_to_escape(column * 0.04 - 2.15, row * 0.1 - 1.1);
            inside += steps == MAX_STEPS;
            putchar(steps == MAX_STEPS               ? '@'
                    : steps < (int)sizeof shades - 1 ? shades[steps]
                                                     : '#');
        }
        putchar('\n');
    }
    printf("%d of %d points are in the set: an area of about %.2f\n", inside, ROWS * COLUMNS,
           inside * 0.04 * 0.1);
    return 0;
}
