/* Emits a unit together with its frame table and code map, which ingot/abi/frames.h describes. */
#ifndef CODEGEN_FRAMES_H
#define CODEGEN_FRAMES_H

#include "lower/unit.h"

/* The tables are left out unless the module is INGOT_TRACEABLE. NULL if LLVM cannot emit `type`. */
LLVMMemoryBufferRef emit_with_frames(unit *u, LLVMTargetMachineRef machine,
                                     LLVMCodeGenFileType type);

#endif
