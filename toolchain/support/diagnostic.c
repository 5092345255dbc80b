#include "support/diagnostic.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail(diagnostic *error, const char *format, ...) {
    if (error->message[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_within(diagnostic *error, const char *format, ...) {
    diagnostic reason = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->message);
    if (snprintf(error->message + used, sizeof error->message - used, ": %s", reason.message) < 0)
        *error = reason;
    return false;
}
