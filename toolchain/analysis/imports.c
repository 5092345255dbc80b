/* Decides how each import is bound, and checks those that go to the runtime's WASI. */
#include "analysis/steps.h"

#include <ingot/abi/wasi.h>
#include <string.h>

enum { MAX_WASI_PARAMETERS = 9 };

typedef struct wasi_call {
    const char *name, *symbol;
    ingot_type result;
    ingot_type parameters[MAX_WASI_PARAMETERS + 1]; /* ending in 0 */
} wasi_call;

#define RESULT_VOID 0
#define RESULT_I32 INGOT_I32
#define PARAMETER(type, name) INGOT_##type,
#define ROW(name, result, parameters) {#name, "ingot_wasi_" #name, RESULT_##result, {parameters 0}},
static const wasi_call wasi_calls[] = {INGOT_WASI_CALLS(ROW, PARAMETER)};
static const wasi_call thread_spawn[] = {INGOT_WASI_THREAD_CALLS(ROW, PARAMETER)};

static const wasi_call *find_wasi_call(const wasm_import *import) {
    if (wasm_name_is(import->module, INGOT_WASI_THREADS_MODULE) &&
        wasm_name_is(import->name, INGOT_WASI_THREAD_SPAWN))
        return thread_spawn;
    if (wasm_name_is(import->module, INGOT_WASI_MODULE))
        for (size_t i = 0; i < COUNT_OF(wasi_calls); i++)
            if (wasm_name_is(import->name, wasi_calls[i].name))
                return &wasi_calls[i];
    return NULL;
}

bool is_wasi_import(const wasm_import *import) {
    return import->kind == INGOT_KIND_FUNCTION && find_wasi_call(import);
}

static bool same_types(const ingot_type *a, uint32_t a_count, const ingot_type *b,
                       uint32_t b_count) {
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

static bool check_signature(const wasi_call *call, wasm_signature declared, diagnostic *error) {
    wasm_signature expected = {call->parameters, &call->result, 0, call->result != 0};
    while (call->parameters[expected.param_count])
        expected.param_count++;
    if (same_types(declared.params, declared.param_count, expected.params, expected.param_count) &&
        same_types(declared.results, declared.result_count, expected.results,
                   expected.result_count))
        return true;
    text types = {0};
    wasm_describe_signature(&types, declared);
    text_printf(&types, ", but WASI defines it as ");
    wasm_describe_signature(&types, expected);
    fail(error, "the import %s has the type %s; correct its declaration in the guest", call->name,
         text_string(&types));
    text_free(&types);
    return false;
}

bool plan_imports(plan *p, diagnostic *error) {
    const wasm_module *module = p->module;
    bool at_run_time = p->options->runtime_imports || p->options->image;
    for (uint32_t i = 0; i < module->import_count; i++) {
        const wasm_import *import = &module->imports[i];
        /* The linker can supply only functions. */
        if (at_run_time || import->kind != INGOT_KIND_FUNCTION)
            p->flags |= INGOT_BINDS_AT_RUN_TIME;
        if (import->kind != INGOT_KIND_FUNCTION)
            continue;
        const wasi_call *call = find_wasi_call(import);
        if (call && !check_signature(call, wasm_function_signature(module, import->index), error))
            return false;
        /* A thread that traps must be able to stop the others. */
        if (call == thread_spawn)
            p->flags |= INGOT_INTERRUPTIBLE;
        if (!at_run_time) {
            p->functions[import->index].native = call ? call->symbol : p->names.imports[i];
            p->functions[import->index].is_wasi = call != NULL;
        }
    }
    return true;
}
