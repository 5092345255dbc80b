/* Links the object that holds every opcode, and with it each library function that they need. */
#include "every_opcode.h"

#include <stdlib.h>

int main(void) {
    ingot_instance *instance;
    if (ingot_instance_new(&every_opcode_module, NULL, &instance, NULL) != INGOT_OK)
        return EXIT_FAILURE;
    ingot_value values[1] = {{.f64 = 6.5}};
    ingot_status status = ingot_call(ingot_export(instance, "f64.nearest"), values, 1);
    ingot_instance_free(instance);
    return status == INGOT_OK && values[0].f64 == 6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
