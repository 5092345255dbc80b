/* The mean of the last four readings. */
#include "filter.h"

int32_t step(void) {
    static int32_t readings[4];
    static uint32_t count;
    readings[count++ % 4] = read_sensor();
    return (readings[0] + readings[1] + readings[2] + readings[3]) / 4;
}
