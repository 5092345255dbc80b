/* What every filter has in common with the firmware. */
#include <stdint.h>

__attribute__((import_module("board"), import_name("read_sensor"))) int32_t read_sensor(void);

/* Takes one reading, and returns the filter's output. */
int32_t step(void);
