/* Prints what `run` returns, for a module with no imports that wasm2c has named "guest". */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    static w2c_guest instance;
    if (count != 2)
        return 2;
    wasm_rt_init();
    wasm2c_guest_instantiate(&instance);
    printf("%d\n", (int)w2c_guest_run(&instance, (u32)strtoul(arguments[1], NULL, 10)));
    return 0;
}
