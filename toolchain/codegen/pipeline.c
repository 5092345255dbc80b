/* The input has been through an optimiser already, so the pipeline is short: it removes what
 * lowering added, and inlines across what were separate source files. */
#include "codegen/pipeline.h"

#include "codegen/addresses.h"
#include "loops/loops.h"
#include "lower/lower.h"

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

void pipeline_configure(const target *machine) {
    const char *const arguments[] = {
        "ingot",
        "-enable-misched=true",
        /* Every x86 core reorders instructions itself. */
        target_is_x86(machine) ? "-disable-post-ra=true" : "-disable-post-ra=false",
        /* It would make a load conditional, volatile or not, and so lose its trap. And a guest's
         * select is often there because a branch would be mispredicted. */
        "-x86-cmov-converter=false",
        /* Sunk constants split the live ranges of Go's locals, which then spill in its loops. */
        machine->hosted ? "-disable-machine-sink=true" : "-disable-machine-sink=false",
        /* These passes find next to nothing in code that came from wasm. */
        "-disable-mergeicmps",
        "-disable-partial-libcall-inlining",
        "-disable-postra-machine-licm",
        "-disable-x86-domain-reassignment",
        "-disable-x86-lea-opt",
        "-x86-disable-avoid-SFB",
        "-combiner-global-alias-analysis=false",
        /* It can turn a switch into a table of addresses, which an image cannot have. */
        "-aarch64-enable-atomic-cfg-tidy=false",
        /* On RISC-V, its tail call to shared code overwrites t1 while that code still needs it. */
        "-enable-machine-outliner=never",
        /* A unit's frame table needs all its code in one section, hot or cold. */
        "-profile-guided-section-prefix=false",
        /* It runs LICM, which would sink a fast loop's store past a load that faults. */
        "-ppc-gep-opt=false",
        /* Bounds the register allocator's search in large functions. */
        "-grow-region-complexity-budget=2000",
    };
    LLVMParseCommandLineOptions(COUNT_OF(arguments), arguments, NULL);
}

static void optimize_loops(unit *u, LLVMTargetMachineRef machine) {
    const wasm_module *module = u->plan->module;
    optimization level = plan_optimization(u->plan, u->partition);
    if (!is_for_speed(level) || module->memory_count != 1 || module->memories[0].shared ||
        module->memories[0].limits.address != INGOT_I32)
        return;
    u->fast_loop_count = version_loops(
        u->module, &(loop_options){.machine = machine,
                                   .vector_bytes = u->plan->target->vector_size,
                                   .is_last = !is_ir(u->plan->options->form),
                                   .folds_loads = target_is_x86(u->plan->target),
                                   .loads_fault = u->plan->flags & INGOT_USES_GUARD_PAGES,
                                   .memory_tag = u->regions[REGION_MEMORY],
                                   .memory_length = lower_memory_length,
                                   .context = u});
}

static bool run_passes(unit *u, const char *passes, LLVMTargetMachineRef machine,
                       diagnostic *error) {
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

/* No pass may run between the inlining and the rooting; lower/heap.h says why. */
static bool expose_heap(unit *u, LLVMTargetMachineRef machine, diagnostic *error) {
    bool expanded = lower_heap_operations(u);
    if (expanded && !run_passes(u, "always-inline", machine, error))
        return false;
    bool rooted = lower_roots(u);
    /* Not instcombine, whose time grows with the square of the uses of a frame. */
    if (expanded && plan_optimization(u->plan, u->partition) != OPTIMIZE_0)
        return run_passes(u, "function(mem2reg,early-cse,simplifycfg)", machine, error);
    return !rooted || run_passes(u, "function(mem2reg)", machine, error);
}

bool pipeline_run(unit *u, LLVMTargetMachineRef machine, diagnostic *error) {
    const char *passes = pipelines[plan_optimization(u->plan, u->partition)];
    if ((passes && !run_passes(u, passes, machine, error)) || !expose_heap(u, machine, error))
        return false;
    optimize_loops(u, machine);
    if (passes && u->word == u->i64)
        unify_addresses(u);
    return true;
}
