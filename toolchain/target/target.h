/* A target, resolved: what LLVM is to be told, and the facts that shape the generated code. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include "support/diagnostic.h"
#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum target_arch {
    ARCH_X86_64,
    ARCH_I686,
    ARCH_AARCH64,
    ARCH_ARM,
    ARCH_RISCV64,
    ARCH_RISCV32,
    ARCH_S390X,
    ARCH_PPC64LE
} target_arch;

typedef enum object_format { FORMAT_ELF, FORMAT_COFF, FORMAT_MACHO } object_format;

typedef struct target {
    const char *name;    /* as `ingot targets` lists it */
    const char *machine; /* what an image says it is for; NULL if the target has no images */
    const char *library; /* the build of output/libcalls that fits it, or NULL */
    const char *triple;  /* normalised for LLVM */
    const char *cpu;
    const char *features; /* LLVM's list: "+a,-b" */
    const char *abi;      /* LLVM's name, or "" */
    target_arch arch;
    object_format format;
    uint32_t float_abi;    /* INGOT_FLOAT_ABI_* */
    uint64_t cpu_features; /* the bits that the runtime checks */
    unsigned pointer_size;
    unsigned vector_size; /* of the widest integer vectors, in bytes; 0 if there are none */
    unsigned atomic_size; /* the widest lock-free access in bytes; 0 if there is none */
    /* How many arguments a guaranteed tail call can pass, all in registers; 0 if it has none. */
    unsigned tail_call_arguments;
    bool indirect_tail_calls;
    bool big_endian;
    bool hosted; /* has an OS with virtual memory */
    bool position_independent;
    bool whole_stores;          /* a store that faults writes nothing */
    bool masks_faults;          /* a masked load does not fault in the lanes that are off */
    bool floats_as_integers;    /* returning a float would quiet a signalling NaN */
    bool rounds_floats;         /* has ceil, floor, trunc and nearest, which quiet a NaN */
    bool fuses_floats;          /* has a fused multiply-add, for vectors too */
    bool ssse3;                 /* has x86's shuffles and multiplications of bytes */
    bool vector_unit;           /* 128-bit SIMD */
    bool vectors_flush_to_zero; /* float lanes must be computed one at a time */
    bool branch_protection;     /* BTI or IBT landing pads */
    bool return_protection;     /* signed return addresses, or a shadow stack */
    /* The next of several versions in one output, which needs more of the CPU; or NULL. */
    const struct target *better;
} target;

typedef enum target_switch { SWITCH_DEFAULT, SWITCH_ON, SWITCH_OFF } target_switch;

/* A target in the user's words. All zero is the baseline of this machine. */
typedef struct target_request {
    const char *triple; /* as clang, GCC, Rust or wamrc spells it */
    /* A name, "native", or for RISC-V an ISA such as "rv32imac"; or several, with commas between.
     */
    const char *cpu;
    const char *features; /* "+a,-b" */
    const char *abi;
    /* "none", "standard", or any of "bti" and "pac-ret" joined by '+'; on x86 also "full", "branch"
     * and "return". */
    const char *protection;
    target_switch position_independent;
} target_request;

/* Checks all that LLVM would abort on or pass over. The strings of the result live in `owner`. */
MUST_USE bool target_resolve(const target_request *request, arena *owner, target *result,
                             diagnostic *error);

/* The target that an image for `source` is compiled for: position-independent, and always ELF. */
MUST_USE bool target_for_image(const target *source, target *result, diagnostic *error);

/* Whether this machine's C compiler builds for it. */
bool target_is_host(const target *candidate);

static inline bool target_is_x86(const target *candidate) {
    return candidate->arch == ARCH_X86_64 || candidate->arch == ARCH_I686;
}

/* Whether guard pages can stand in for bounds checks. Mach-O cannot give the descriptor its
 * distance from the ends of the guest code. */
static inline bool target_can_guard(const target *candidate) {
    return candidate->hosted && candidate->pointer_size == 8 && candidate->format != FORMAT_MACHO;
}

#endif
