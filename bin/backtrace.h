/* Backtraces on the terminal: those of `ingot run`, and those that `ingot inspect` resolves. */
#ifndef BIN_BACKTRACE_H
#define BIN_BACKTRACE_H

#include <ingot/backtrace.h>

#include <stdio.h>

void backtrace_print(const ingot_backtrace *backtrace, FILE *stream);

/* Prints the places of each MODULE+0xPOSITION in `sites`, by the code maps in a compiled file.
 * Reports any failure, and returns the driver's exit status. */
int backtrace_resolve(const char *path, const char *sites);

#endif
