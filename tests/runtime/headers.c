/* The public headers, and a generated one, compile cleanly as C99 and as C++17. */
#include "basics.h"

#include <ingot/ingot.h>

int main(void) {
    int32_t sum;
    ingot_instance *instance;
    ingot_status status = ingot_instance_new(&basics_module, NULL, &instance, NULL);
    if (status == INGOT_OK)
        status = basics_add(instance, 2, 3, &sum);
    ingot_instance_free(instance);
    return status;
}
