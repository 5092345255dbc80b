#include "target/machine.h"

#include <llvm-c/Target.h>
#include <pthread.h>

static void register_back_ends(void) {
#define BACK_END(name)                  \
    LLVMInitialize##name##TargetInfo(); \
    LLVMInitialize##name##Target();     \
    LLVMInitialize##name##TargetMC();   \
    LLVMInitialize##name##AsmPrinter(); \
    LLVMInitialize##name##AsmParser();
#include "back_ends.def"
#undef BACK_END
}

void target_initialize_llvm(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_back_ends);
}

LLVMTargetMachineRef target_machine_new(const target *description, LLVMCodeGenOptLevel level) {
    target_initialize_llvm();
    LLVMTargetRef back_end;
    if (LLVMGetTargetFromTriple(description->triple, &back_end, NULL))
        abort(); /* every row of the table has a back end */

    LLVMTargetMachineOptionsRef options = LLVMCreateTargetMachineOptions();
    LLVMTargetMachineOptionsSetCPU(options, description->cpu);
    LLVMTargetMachineOptionsSetFeatures(options, description->features);
    LLVMTargetMachineOptionsSetABI(options, description->abi);
    LLVMTargetMachineOptionsSetCodeGenOptLevel(options, level);
    LLVMTargetMachineOptionsSetRelocMode(
        options, description->position_independent ? LLVMRelocPIC : LLVMRelocStatic);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachineWithOptions(back_end, description->triple, options);
    LLVMDisposeTargetMachineOptions(options);
    return machine;
}
