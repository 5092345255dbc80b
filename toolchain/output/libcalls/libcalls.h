/* The functions that LLVM calls where a CPU lacks an instruction, for linking into images. They are
 * position-independent, keep no state and need nothing else. None may be written with the operation
 * that it stands for, and none traps: LLVM calls a conversion first and tests the range later. */
#ifndef LIBCALLS_H
#define LIBCALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Keeps LLVM from recognising a function as the operation it stands for, and so calling itself. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

/* Arm has names of its own, and passes their floats in core registers under either float ABI. */
#ifdef __arm__
#define HELPER(name, arm_name) __attribute__((pcs("aapcs"))) __aeabi_##arm_name
#else
#define HELPER(name, arm_name) __##name
#endif

#endif
