/* Compiles any valid module to an object, with LLVM's verifier on. The target and the options
 * follow from the input's size, so that an input is a plain module and a finding replays alone. */
#include "codegen/codegen.h"
#include "output/output.h"
#include "target/table.h"
#include "wasm/module.h"

#include <stdio.h>
#include <string.h>

/* Takes the next digit, in base `choices`, from a number. */
static unsigned choose(uint64_t *number, size_t choices) {
    unsigned choice = (unsigned)(*number % choices);
    *number /= choices;
    return choice;
}

static bool compile(const wasm_module *module, arena *scratch, diagnostic *error) {
    uint64_t number = module->size * UINT64_C(0x9E3779B97F4A7C15) >> 24;
    target_request request = {.triple = target_rows[choose(&number, target_row_count)].name};
    target chosen;
    if (!target_resolve(&request, scratch, &chosen, error))
        return false;
    compile_options options = {.target = &chosen, .name = "fuzzed", .verify = true, .jobs = 1};
    options.optimization = choose(&number, OPTIMIZE_SIZE + 1);
    options.guard_pages = choose(&number, 2) && target_can_guard(&chosen);
    options.runtime_imports = choose(&number, 2);
    options.interruptible = choose(&number, 4) == 0;
    options.fuel = choose(&number, 4) == 0;

    output built = {0};
    text header = {0};
    bool done = output_build(module, OUTPUT_OBJECT, &options, &built, error);
    if (done)
        output_header(module, OUTPUT_OBJECT, &options, &built, &header);
    text_free(&header);
    text_free(&built.bytes);
    return done || fail_within(error, "%s", chosen.name);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) { // NOLINT(misc-use-internal-linkage)
    wasm_module module;
    diagnostic error = {0};
    if (!wasm_read(bytes, size, &module, &error))
        return -1; /* keeps it out of the corpus */
    arena scratch = {0};
    /* A valid module may pass a limit or misdeclare a WASI call, but never upset LLVM. */
    if (!compile(&module, &scratch, &error) &&
        (strstr(error.message, "LLVM") || strstr(error.message, "internal error"))) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    arena_free(&scratch);
    wasm_module_free(&module);
    return 0;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { // NOLINT(misc-use-internal-linkage)
    (void)argc;
    (void)argv;
    codegen_initialize();
    return 0;
}
