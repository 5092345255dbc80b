/* The LLVM passes that run between lowering and the back end. */
#ifndef CODEGEN_PIPELINE_H
#define CODEGEN_PIPELINE_H

#include "lower/unit.h"

/* Sets LLVM's process-wide options. */
void pipeline_initialize(void);

MUST_USE bool pipeline_run(unit *u, LLVMTargetMachineRef machine, diagnostic *error);

#endif
