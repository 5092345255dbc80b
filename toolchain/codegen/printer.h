/* Emits a module as LLVM's C API does, and watches the instructions go by: only then are frames and
 * addresses known. printer.cpp is the C++ that this takes. */
#ifndef CODEGEN_PRINTER_H
#define CODEGEN_PRINTER_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct printer printer;

/* The way from a frame to its caller's, in bytes. */
typedef struct frame_shape {
    int64_t size;        /* from the stack pointer to the caller's */
    int64_t return_slot; /* from the caller's stack pointer to the return address, if it is saved */
    bool is_saved, is_unknown;
} frame_shape;

/* A run of code whose calls and volatile accesses have one frame and one source location. Each
 * function starts a run. */
typedef struct code_run {
    LLVMValueRef function;
    LLVMMetadataRef location; /* or NULL */
    frame_shape frame;
} code_run;

typedef struct printer_request {
    LLVMCodeGenFileType type;
    const char *ignored;    /* the attribute of functions that have no runs */
    bool needs_cfi;         /* the back end would not describe frames unless it is told to */
    bool keeps_tails_apart; /* equal code in two places stays two, with a location each */
    const char *const *idle_passes; /* names of passes to leave out, then NULL */
    /* Called when all code has been emitted. It may add data with printer_add. */
    void (*finish)(void *data, printer *out, const code_run *runs, size_t count);
    void *data;
} printer_request;

/* NULL if the machine cannot emit that type of file. */
LLVMMemoryBufferRef printer_emit(LLVMTargetMachineRef machine, LLVMModuleRef module,
                                 const printer_request *request);

/* 32 bits of data that the assembler fills in. */
typedef struct code_patch {
    uint64_t at;
    size_t run;     /* they get its distance from the first; the count of runs is their end */
    bool from_here; /* or its distance from themselves */
} code_patch;

typedef struct printer_data {
    const char *symbol;  /* a hidden one, for a constant; or NULL, with */
    const char *section; /* an ELF section that is not loaded */
    const char *bytes;
    size_t size;
    const code_patch *patches; /* in order */
    size_t patch_count;
} printer_data;

void printer_add(printer *out, const printer_data *data);

/* What the C API cannot read from a location. The name is that of its function. */
const char *location_function_name(LLVMMetadataRef location, size_t *size);
uint32_t location_discriminator(LLVMMetadataRef location);

#ifdef __cplusplus
}
#endif

#endif
