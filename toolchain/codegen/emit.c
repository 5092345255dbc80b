#include "codegen/emit.h"

#include "codegen/pipeline.h"
#include "lower/lower.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

/* What LLVM reported while it emitted a unit. */
typedef struct findings {
    large_frames frames;
    bool frame_too_large; /* for the check that it had */
    diagnostic *error;
} findings;

static void note_large_frame(findings *found, const char *name, size_t length, uint64_t size) {
    size_t suffix = strlen(FRAME_SUFFIX);
    bool has_stub = length > suffix && memcmp(name + length - suffix, FRAME_SUFFIX, suffix) == 0;
    text symbol = {0};
    text_append(&symbol, name, has_stub ? length - suffix : length);
    found->frame_too_large = true;
    VECTOR_EACH (frame, found->frames) {
        if (has_stub && strcmp(frame->symbol, symbol.items) == 0) {
            frame->size = size;
            text_free(&symbol);
            return;
        }
    }
    VECTOR_PUSH(found->frames, (large_frame){symbol.items, size});
}

/* The C API gives only text: "stack frame size (N) exceeds limit (M) in function 'NAME'". */
static void receive_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
    static const char size_label[] = "stack frame size (";
    findings *found = context;
    char *message = LLVMGetDiagInfoDescription(info);
    const char *size = strstr(message, size_label), *open = strchr(message, '\''),
               *close = strrchr(message, '\'');
    if (size && open != close)
        note_large_frame(found, open + 1, (size_t)(close - open - 1),
                         strtoull(size + strlen(size_label), NULL, 10));
    else if (LLVMGetDiagInfoSeverity(info) <= LLVMDSWarning)
        fail(found->error, "LLVM could not generate code: %s", message);
    LLVMDisposeMessage(message);
}

static bool verify(const unit *u, diagnostic *error) {
    char *message = NULL;
    bool broken =
        u->plan->options->verify && LLVMVerifyModule(u->module, LLVMReturnStatusAction, &message);
    if (broken)
        fail(error, "internal error: the generated IR is not valid: %s", message);
    LLVMDisposeMessage(message);
    return !broken;
}

static void take_buffer(text *result, LLVMMemoryBufferRef buffer) {
    text_append(result, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}

static void write_ir(const unit *u, text *result) {
    if (u->plan->options->form == FORM_LLVM_BITCODE) {
        take_buffer(result, LLVMWriteBitcodeToMemoryBuffer(u->module));
        return;
    }
    char *listing = LLVMPrintModuleToString(u->module);
    text_append(result, listing, strlen(listing));
    LLVMDisposeMessage(listing);
}

/* The back end runs for IR too, since only it can tell which frames are large. */
static bool generate(const unit *u, LLVMTargetMachineRef machine, text *result, diagnostic *error) {
    code_form form = u->plan->options->form;
    bool as_ir = form == FORM_LLVM_IR || form == FORM_LLVM_BITCODE;
    if (as_ir)
        write_ir(u, result);
    char *message = NULL;
    LLVMMemoryBufferRef code;
    if (LLVMTargetMachineEmitToMemoryBuffer(
            machine, u->module, form == FORM_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile, &message,
            &code)) {
        fail(error, "LLVM could not generate code: %s", message);
        LLVMDisposeMessage(message);
        return false;
    }
    if (as_ir)
        LLVMDisposeMemoryBuffer(code);
    else
        take_buffer(result, code);
    /* Errors reach the handler while the call above still reports success. */
    return !error->message[0];
}

bool emit_unit(const plan *p, uint32_t index, LLVMTargetMachineRef machine, text *result,
               diagnostic *error) {
    findings found = {.error = error};
    bool ok;
    do {
        unit u;
        unit_open(&u, p, index, machine);
        LLVMContextSetDiagnosticHandler(u.context, receive_diagnostic, &found);
        found.frame_too_large = false;
        result->count = 0;
        lower_unit(&u);
        ok = verify(&u, error) && pipeline_run(&u, machine, error);
        if (ok)
            lower_finish_unit(&u, &found.frames);
        ok = ok && verify(&u, error) && generate(&u, machine, result, error);
        unit_close(&u);
    } while (ok && found.frame_too_large);
    VECTOR_EACH (frame, found.frames)
        free(frame->symbol);
    VECTOR_FREE(found.frames);
    return ok;
}
