/* The input has been through an optimiser already, so the pipeline is short: it removes what
 * lowering added, and inlines across what were separate source files. */
#include "codegen/pipeline.h"

#include "loops/loops.h"
#include "lower/emitter.h"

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

static LLVMValueRef emit_memory_length(void *context, LLVMBuilderRef builder) {
    emitter e;
    emitter_resume(&e, context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    e.ir = builder;
    LLVMValueRef length = load_memory_size(&e, 0);
    emitter_end(&e);
    return length;
}

static void optimize_loops(unit *u, LLVMTargetMachineRef machine) {
    const wasm_module *module = u->plan->module;
    optimization level = u->plan->options->optimization;
    if ((level != OPTIMIZE_2 && level != OPTIMIZE_3) || module->memory_count != 1 ||
        module->memories[0].shared || module->memories[0].limits.address != INGOT_I32)
        return;
    version_loops(u->module, &(loop_options){.machine = machine,
                                             .vector_bytes = u->plan->target->vector_size,
                                             .memory_tag = u->regions[REGION_MEMORY],
                                             .memory_length = emit_memory_length,
                                             .context = u});
}

bool pipeline_run(unit *u, LLVMTargetMachineRef machine, diagnostic *error) {
    const char *passes = pipelines[u->plan->options->optimization];
    if (!passes)
        return true;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(u->module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure) {
        optimize_loops(u, machine);
        return true;
    }
    char *message = LLVMGetErrorMessage(failure);
    fail(error, "LLVM could not optimise: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}
