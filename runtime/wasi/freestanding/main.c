/* The `main` of a firmware that is one WASI command. Its memory comes from the default allocator.
 */
#include "../command.h"

#include <ingot/wasi.h>
#include <ingot/wasi_hooks.h>

#include <string.h>

int ingot_wasi_main(const ingot_module *module, int argc, char **argv) {
    (void)argc, (void)argv;
    ingot_instance *instance;
    ingot_error error;
    const char *problem = NULL;
    int code;
    if (ingot_instance_new(module, NULL, &instance, &error) == INGOT_OK) {
        code = command_run(instance, &problem);
        ingot_instance_free(instance);
    } else if (error.status == INGOT_EXIT) {
        code = error.exit_code;
    } else {
        problem = error.message;
        code = command_code_of_failure(error.status);
    }
    if (problem) {
        ingot_wasi_hook_write(2, (const uint8_t *)problem, strlen(problem));
        ingot_wasi_hook_write(2, (const uint8_t *)"\n", 1);
    }
    return code;
}
