/* The input has been through an optimiser already, so the pipeline is short: it removes what
 * lowering added, and inlines across what were separate source files. */
#include "codegen/pipeline.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "early-cse," COMBINE ",simplifycfg"

static const char *const pipelines[] = {
    [OPTIMIZE_0] = NULL,
    [OPTIMIZE_1] = "function(" TIDY ")",
    [OPTIMIZE_2] = "cgscc(inline,function(" TIDY ")),elim-avail-extern,globaldce",
    [OPTIMIZE_3] = "cgscc(inline,function(" TIDY ")),elim-avail-extern,globaldce",
    [OPTIMIZE_SIZE] = "cgscc(inline,function(" TIDY ")),globaldce",
};

void pipeline_initialize(void) {
}

bool pipeline_run(unit *u, LLVMTargetMachineRef machine, diagnostic *error) {
    const char *passes = pipelines[u->plan->options->optimization];
    if (!passes)
        return true;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(u->module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    fail(error, "LLVM could not optimise: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}
