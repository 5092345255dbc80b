/* The imports that the runtime provides, so that a host need not. */
#ifndef OUTPUT_WASI_IMPORTS_H
#define OUTPUT_WASI_IMPORTS_H

#include "wasm/module.h"

#include <ingot/abi/wasi.h>

static inline bool is_wasi_import(const wasm_import *import) {
    return import->kind == INGOT_KIND_FUNCTION &&
           (wasm_name_is(import->module, INGOT_WASI_MODULE) ||
            (wasm_name_is(import->module, INGOT_WASI_THREADS_MODULE) &&
             wasm_name_is(import->name, INGOT_WASI_THREAD_SPAWN)));
}

#endif
