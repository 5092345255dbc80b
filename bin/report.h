/* What the driver says when things go wrong, and how it ends. Messages go to the standard error as
 * one line, with whatever a terminal would act on made text. */
#ifndef BIN_REPORT_H
#define BIN_REPORT_H

#include "support/diagnostic.h"

enum { EXIT_USAGE = 2, EXIT_TRAP = 134 };

/* Each returns EXIT_FAILURE. */
int report(const diagnostic *error);
int report_message(const char *format, ...) PRINTF_LIKE(1);

/* Exits with EXIT_USAGE, after pointing to the help of the running subcommand. */
_Noreturn void report_usage(const char *format, ...) PRINTF_LIKE(1);

/* Makes a kill, a crash, a lack of memory or an LLVM fatal error clean up and say one thing, and
 * turns a closed pipe or a file size limit into an ordinary failed write. */
void report_faults(const char *subcommand);

/* Gives signals back their earlier meanings, for running a guest. */
void report_faults_end(void);

/* `status`, unless the standard output could not be written. */
int report_output_flushed(int status);

#endif
