/* Calls a guest's exports, defines its import, and outlives its trap. */
#include "calc.h"

#include <stdio.h>

/* The import env.log. The linker reports it if it is missing. */
void calc_env_log(ingot_instance *calc, int32_t value) {
    (void)calc;
    printf("the guest logs %ld\n", (long)value);
}

int main(void) {
    ingot_instance *calc;
    ingot_error error;
    if (ingot_instance_new(&calc_module, NULL, &calc, &error) != INGOT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    int32_t result;
    if (calc_add(calc, 2, 3, &result) == INGOT_OK)
        printf("2 + 3 = %ld\n", (long)result);

    ingot_status status = calc_divide(calc, 1, 0, &result);
    printf("1 / 0: %s\n", ingot_status_text(status));

    ingot_instance_free(calc);
    return 0;
}
