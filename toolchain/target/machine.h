/* LLVM's back ends, and its description of a target. */
#ifndef TARGET_MACHINE_H
#define TARGET_MACHINE_H

#include "target/target.h"

#include <llvm-c/TargetMachine.h>

/* Registers the back ends. Any thread may call it, any number of times. */
void target_initialize_llvm(void);

/* For one thread to use; release with LLVMDisposeTargetMachine. */
LLVMTargetMachineRef target_machine_new(const target *description, LLVMCodeGenOptLevel level);

#endif
