/* What the user asked the compiler for. An option that shapes code goes in store_key_begin too. */
#ifndef ANALYSIS_OPTIONS_H
#define ANALYSIS_OPTIONS_H

#include "support/text.h"
#include "target/target.h"

typedef enum optimization {
    OPTIMIZE_0,
    OPTIMIZE_1,
    OPTIMIZE_2,
    OPTIMIZE_3,
    OPTIMIZE_SIZE
} optimization;

static inline bool is_for_speed(optimization level) {
    return level == OPTIMIZE_2 || level == OPTIMIZE_3;
}

typedef enum code_form { FORM_OBJECT, FORM_ASSEMBLY, FORM_LLVM_IR, FORM_LLVM_BITCODE } code_form;

static inline bool is_ir(code_form form) {
    return form == FORM_LLVM_IR || form == FORM_LLVM_BITCODE;
}

typedef struct compile_options {
    const target *target;
    const char *name; /* a C identifier: the prefix of every symbol */
    unsigned version; /* how far along `better` the target is; only version 0 has public symbols */
    optimization optimization;
    code_form form;
    bool one_unit;        /* the caller cannot merge objects; implied by every other form */
    bool image;           /* builtins through the instance, and no typed exports */
    bool program;         /* it will only be run: no typed exports, and no notes in an image */
    bool guard_pages;     /* for the memories that can have them; needs a 64-bit hosted target */
    bool runtime_imports; /* implied by `image` */
    bool interruptible;
    bool fuel;
    bool backtraces; /* on bare metal too */
    bool strip;      /* leave out the names of functions */
    bool debug_info;
    const struct source_lines *lines; /* for `debug_info`, or NULL */
    bool count;                       /* keep counters, for a profile */
    const struct profile *profile;    /* to optimise by, or NULL */
    bool verify;                      /* run LLVM's verifier, and recompute what the cache holds */
    bool check_guest_stack;
    uint64_t guest_stack_size;        /* as the user states it, or 0 */
    const char *const *kept_sections; /* the names of custom sections */
    size_t kept_section_count;
    uint64_t max_memory;   /* caps each memory that the module defines, in bytes; 0 for no cap */
    unsigned jobs;         /* at least 1; never changes the output */
    const char *cache_dir; /* or NULL */
    text *notes; /* unless NULL, is given the notes on the machine code: see codegen/notes.h */
    /* Unless NULL, called on the caller's thread as units finish, with bytes of wasm. */
    void (*progress)(uint64_t done, uint64_t total);
} compile_options;

#endif
