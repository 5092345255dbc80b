/* The LLVM passes that run between lowering and the back end. */
#ifndef CODEGEN_PIPELINE_H
#define CODEGEN_PIPELINE_H

#include "lower/unit.h"

/* Sets LLVM's options for a target. They are process-wide, so one module compiles at a time. */
void pipeline_configure(const target *machine);

MUST_USE bool pipeline_run(unit *u, LLVMTargetMachineRef machine, diagnostic *error);

#endif
