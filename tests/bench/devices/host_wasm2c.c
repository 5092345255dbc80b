#include "guest.h"
#include "host.h"

#include <wasm-rt-exceptions.h>
#include <wasm-rt-impl.h>

uint32_t w2c_env_sample(struct w2c_env *env) {
    (void)env;
    return sample();
}

uint32_t host_run(uint32_t rounds) {
    static w2c_guest guest;
    wasm_rt_init();
    if (wasm_rt_impl_try())
        return 0;
    wasm2c_guest_instantiate(&guest, NULL);
    uint32_t digest = w2c_guest_run(&guest, rounds);
    wasm2c_guest_free(&guest);
    return digest;
}
