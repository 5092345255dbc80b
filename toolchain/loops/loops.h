/* Loop versioning, from LLVM IR to LLVM IR.
 *
 * Exact traps make a guest's accesses volatile or checked, and its addresses wrap at 32 bits, so
 * LLVM can do little with a guest's loops. Here a loop gets a test at its entry that no access can
 * trap or wrap, and a copy with plain accesses that runs when the test holds. The loop itself is
 * not changed, and runs otherwise. docs/performance.md has an example. */
#ifndef LOOPS_LOOPS_H
#define LOOPS_LOOPS_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

typedef struct loop_options {
    LLVMTargetMachineRef machine;
    unsigned vector_bytes; /* the width of the CPU's integer vectors; 0 if it has none */
    bool is_last;          /* no IR pass will follow, not even in a linker */
    bool folds_loads;      /* the CPU's arithmetic can take an operand from memory */
    bool loads_fault;      /* guard pages stand in for checks */
    /* The !tbaa tag of guest memory. Every access that has it must go to one memory, which is
     * 32-bit and not shared. */
    LLVMValueRef memory_tag;
    /* Emits that memory's current length in bytes, as any integer type, at the builder's place. */
    LLVMValueRef (*memory_length)(void *context, LLVMBuilderRef builder);
    void *context;
} loop_options;

/* Versions the loops for which it pays, and returns how many. The module should have been through
 * instcombine and simplifycfg, and needs no pass afterwards. */
unsigned version_loops(LLVMModuleRef module, const loop_options *options);

#endif
