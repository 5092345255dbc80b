/* WebAssembly values as they stand on the command line and in the output of `run --invoke`. */
#ifndef BIN_VALUES_H
#define BIN_VALUES_H

#include <ingot/value.h>

#include <stdbool.h>

/* An integer is decimal or 0x hexadecimal, signed or unsigned. A float is as for strtod. A v128 is
 * 0x and up to 32 digits, with lane 0 last. The only reference is null. */
bool value_parse(const char *word, ingot_type type, ingot_value *value);

/* One line. Integers are signed, and floats have the fewest digits that read back the same. */
void value_print(ingot_type type, ingot_value value);

#endif
