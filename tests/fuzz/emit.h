#ifndef FUZZ_EMIT_H
#define FUZZ_EMIT_H

#include "analysis/lines.h"
#include "analysis/profile.h"

/* Compiles a module to an object and a header, with LLVM's verifier on, for a target and options
 * that its size picks. Aborts if LLVM is upset. `lines` and `counts` may be NULL. */
void emit(const wasm_module *module, const source_lines *lines, const profile *counts);

#endif
