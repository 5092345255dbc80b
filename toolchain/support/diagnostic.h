/* Errors as values. A step that can fail returns false and leaves its reason in a diagnostic. */
#ifndef SUPPORT_DIAGNOSTIC_H
#define SUPPORT_DIAGNOSTIC_H

#include <stdbool.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_position) \
    __attribute__((format(printf, format_position, (format_position) + 1)))

/* Zero-initialise. The first message stays: what fails later is a consequence. */
typedef struct diagnostic {
    char message[2048];
} diagnostic;

/* Records the reason and returns false, so that callers can `return fail(...)`. */
bool fail(diagnostic *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts context, such as a file name, before the recorded reason. Returns false. */
bool fail_within(diagnostic *error, const char *format, ...) PRINTF_LIKE(2);

#endif
