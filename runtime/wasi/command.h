/* How a stand-alone program runs and ends, hosted or not. */
#ifndef INGOT_WASI_COMMAND_H
#define INGOT_WASI_COMMAND_H

#include <ingot/ingot.h>

enum { COMMAND_FAILED = 1, COMMAND_TRAPPED = 134 };

/* Runs _start. Returns the exit code, and sets `*problem` unless the guest
 * chose that code. */
static inline int command_run(ingot_instance *instance, const char **problem) {
    ingot_extern start = ingot_export(instance, "_start");
    ingot_status status = ingot_call(start, NULL, 0);
    int code = status == INGOT_EXIT ? ingot_exit_code(instance) : 0;
    if (status == INGOT_BAD_ARGUMENT) {
        *problem = "the module is not a WASI command: it exports no _start()";
        code = COMMAND_FAILED;
    } else if (status != INGOT_OK && status != INGOT_EXIT) {
        *problem = ingot_status_text(status);
        code = COMMAND_TRAPPED;
    }
    return code;
}

static inline int command_code_of_failure(ingot_status status) {
    return ingot_is_trap(status) || status == INGOT_EXCEPTION ? COMMAND_TRAPPED : COMMAND_FAILED;
}

#endif
