#include "emit.h"

#include "codegen/codegen.h"
#include "fuzz.h"
#include "output/output.h"
#include "target/table.h"

#include <string.h>

void emit(const wasm_module *module, const source_lines *lines, const profile *counts) {
    uint64_t number = choices_of(module->size);
    target_request request = {.triple = target_rows[choose(&number, target_row_count)].name};
    target chosen;
    arena scratch = {0};
    diagnostic error = {0};
    REQUIRE(target_resolve(&request, &scratch, &chosen, &error));
    compile_options options = {.target = &chosen,
                               .name = "fuzzed",
                               .lines = lines,
                               .profile = counts,
                               .verify = true,
                               .jobs = 1};
    options.optimization = choose(&number, OPTIMIZE_SIZE + 1);
    options.guard_pages = choose(&number, 2) && target_can_guard(&chosen);
    options.runtime_imports = choose(&number, 2);
    options.interruptible = choose(&number, 4) == 0;
    options.fuel = choose(&number, 4) == 0;
    options.debug_info = choose(&number, 4) == 0 || lines;
    options.count = choose(&number, 4) == 0;
    options.backtraces = choose(&number, 2);
    options.check_guest_stack = choose(&number, 4) == 0;

    output built = {0};
    text header = {0};
    if (output_build(module, OUTPUT_OBJECT, &options, &built, &error))
        output_header(module, OUTPUT_OBJECT, &options, &built, &header);
    /* A valid module may pass a limit or misdeclare a WASI call, but no more. */
    if (strstr(error.message, "LLVM") || strstr(error.message, "internal error")) {
        fprintf(stderr, "%s: %s\n", chosen.name, error.message);
        abort();
    }
    text_free(&header);
    text_free(&built.bytes);
    arena_free(&scratch);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    return 0;
}
