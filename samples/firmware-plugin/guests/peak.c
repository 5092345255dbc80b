/* The highest reading so far. */
#include "filter.h"

int32_t step(void) {
    static int32_t peak = INT32_MIN;
    int32_t reading = read_sensor();
    peak = reading > peak ? reading : peak;
    return peak;
}
