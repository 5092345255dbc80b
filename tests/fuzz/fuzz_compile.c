/* Compiles any valid module. */
#include "emit.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    wasm_module module;
    if (!wasm_read(bytes, size, &module, &(diagnostic){0}))
        return -1; /* keeps it out of the corpus */
    emit(&module, NULL, NULL);
    wasm_module_free(&module);
    return 0;
}
