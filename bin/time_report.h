/* Sums up a trace of codegen/trace.h for people. */
#ifndef BIN_TIME_REPORT_H
#define BIN_TIME_REPORT_H

#include "support/text.h"

/* Appends the time by phase and by pass, and the slowest functions. `name` is the module's. */
void time_report(const text *trace, const char *name, text *out);

#endif
