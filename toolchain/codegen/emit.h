/* Takes one unit from the plan to its final bytes. */
#ifndef CODEGEN_EMIT_H
#define CODEGEN_EMIT_H

#include "analysis/plan.h"

#include <llvm-c/TargetMachine.h>

MUST_USE bool emit_unit(const plan *p, uint32_t index, LLVMTargetMachineRef machine, text *result,
                        diagnostic *error);

#endif
