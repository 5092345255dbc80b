#include "codegen/emit.h"

#include "codegen/context.h"
#include "codegen/frames.h"
#include "codegen/pipeline.h"
#include "codegen/selects.h"
#include "codegen/survey.h"
#include "codegen/trace.h"
#include "codegen/whole_loads.h"
#include "lower/lower.h"
#include "target/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

/* What LLVM reported while it emitted a unit. */
typedef struct findings {
    frame_survey survey;
    large_frames frames;
    bool frame_too_large; /* for the check that it had */
    diagnostic *error;
} findings;

static void note_frame(findings *found, const char *name, size_t length, uint64_t size) {
    if (!survey_note_frame(&found->survey, name, length, size))
        return;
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

/* The last place where `part` starts before `end`, or NULL. */
static const char *find_last(const char *message, const char *end, const char *part) {
    while (end && end > message)
        if (strncmp(--end, part, strlen(part)) == 0)
            return end;
    return NULL;
}

/* The C API gives only text: "PLACE: stack frame size (N) exceeds limit (M) in function 'NAME'".
 * A guest chooses the place and the name. The name has no quote, so this reads from the end. */
static void receive_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
    static const char size_label[] = "stack frame size (";
    findings *found = context;
    char *message = LLVMGetDiagInfoDescription(info);
    const char *close = strrchr(message, '\''), *open = find_last(message, close, "'"),
               *size = find_last(message, open, size_label);
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
    if (severity == LLVMDSWarning && size && !close[1])
        note_frame(found, open + 1, (size_t)(close - open - 1),
                   strtoull(size + strlen(size_label), NULL, 10));
    else if (severity <= LLVMDSWarning)
        fail(found->error, "LLVM could not generate code: %.*s", (int)strcspn(message, "\n"),
             message);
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

/* A linker may inline the host into guest code. Guest code itself must stay in its section, where
 * the fault handler looks for it, and in the frames that its stack checks were made for. */
static void pin_guest_functions(const unit *u) {
    EACH_FUNCTION (f, u->module)
        if (is_guest_code(f))
            add_attribute(f, "noinline");
}

static void write_ir(const unit *u, text *result) {
    if (u->plan->options->form == FORM_LLVM_BITCODE) {
        pin_guest_functions(u);
        take_buffer(result, LLVMWriteBitcodeToMemoryBuffer(u->module));
        return;
    }
    char *listing = LLVMPrintModuleToString(u->module);
    text_append(result, listing, strlen(listing));
    LLVMDisposeMessage(listing);
}

/* The back end runs for IR too, since only it can tell which frames are large. */
static bool generate(unit *u, LLVMTargetMachineRef machine, text *result, diagnostic *error) {
    code_form form = u->plan->options->form;
    bool as_ir = is_ir(form);
    if (as_ir)
        write_ir(u, result);
    LLVMMemoryBufferRef code =
        emit_with_frames(u, machine, form == FORM_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile);
    if (!code)
        return fail(error, "LLVM cannot emit this kind of file");
    if (as_ir)
        LLVMDisposeMemoryBuffer(code);
    else
        take_buffer(result, code);
    /* Errors reach the handler while the call above still reports success. */
    return !error->message[0];
}

/* The IR has no function indices and no call targets but names, so a relink that shifts them leaves
 * the key as it was. The steps after lowering also read the facts below, and nothing else. */
static store_key key_of(const unit *u) {
    const plan *p = u->plan;
    const wasm_module *module = p->module;
    llvm_blake3_hasher hasher = store_key_begin(p->options);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(u->module);
    store_key_add(&hasher, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);

    const uint32_t facts[] = {
        plan_optimization(p, u->partition), p->flags, p->context_offset, p->frame_share,
        module->features & (WASM_FEATURE_BIT(TAIL_CALLS) | SURVEYED_FEATURES)};
    store_key_add(&hasher, facts, sizeof facts);
    for (uint32_t i = 0; i < module->memory_count; i++) {
        store_key_add(&hasher, &p->memories[i], sizeof *p->memories);
        const uint32_t kind[] = {module->memories[i].shared, module->memories[i].limits.address};
        store_key_add(&hasher, kind, sizeof kind);
    }
    for (uint32_t i = 0; p->bounces && i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_FUNCTION)
            store_key_add(&hasher, &p->functions[module->exports[i].index].effects, 1);
    return store_key_end(&hasher);
}

/* A unit on its way. It goes round again if a frame turns out too large for its check. */
typedef struct emission {
    const store *cache; /* until it has been asked */
    emitted_unit *result;
    text cached;
    findings found;
} emission;

/* Whether the work is done. With `verify` it goes on, so that the entry can be compared. */
static bool look_up(emission *work, const unit *u) {
    if (!work->cache)
        return false;
    trace_begin(TRACE_LOOK_UP);
    work->result->key = key_of(u);
    work->result->worth_storing = !store_get(work->cache, work->result->key, &work->cached);
    work->cache = NULL;
    trace_end();
    if (work->result->worth_storing || u->plan->options->verify)
        return false;
    work->result->bytes = work->cached;
    work->cached = (text){0};
    return true;
}

static bool compile(emission *work, unit *u, LLVMTargetMachineRef machine) {
    diagnostic *error = work->found.error;
    trace_begin(TRACE_LOWER);
    lower_unit(u);
    trace_end();
    if (!verify(u, error))
        return false;
    /* Heap operations are lowered between the passes, from facts that the IR does not yet show. */
    if (!u->deferred.count && look_up(work, u))
        return true;

    trace_begin(TRACE_OPTIMIZE);
    bool ok = pipeline_run(u, machine, error);
    if (ok) {
        lower_finish_unit(u, &work->found.frames);
        keep_loads_whole(u);
        shape_selects(u);
        keep_context_in_register(u);
    }
    trace_end();
    if (!ok || !verify(u, error))
        return false;
    if (look_up(work, u))
        return true;

    trace_begin(TRACE_GENERATE);
    bool has_notes = u->plan->options->form == FORM_OBJECT;
    if (has_notes)
        survey_begin(&work->found.survey, u);
    ok = generate(u, machine, &work->result->bytes, error);
    if (ok && has_notes)
        survey_finish(&work->found.survey, u, &work->result->bytes);
    survey_free(&work->found.survey);
    trace_end();
    return ok;
}

static bool matches_cache(const emission *work) {
    const text *bytes = &work->result->bytes;
    return !work->cached.items ||
           (work->cached.count == bytes->count &&
            memcmp(work->cached.items, bytes->items, bytes->count) == 0) ||
           fail(work->found.error,
                "internal error: the cache holds other code than a fresh compile");
}

bool emit_unit(const plan *p, uint32_t index, const store *cache, emitted_unit *result,
               diagnostic *error) {
    emission work = {.cache = cache, .result = result, .found.error = error};
    bool optimized = plan_optimization(p, index) != OPTIMIZE_0;
    LLVMTargetMachineRef machine =
        target_machine_new(p->target, optimized ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
    bool ok;
    do {
        unit u;
        unit_open(&u, p, index, machine);
        LLVMContextSetDiagnosticHandler(u.context, receive_diagnostic, &work.found);
        work.found.frame_too_large = false;
        result->bytes.count = 0;
        ok = compile(&work, &u, machine);
        unit_close(&u);
    } while (ok && work.found.frame_too_large);
    LLVMDisposeTargetMachine(machine);
    ok = ok && matches_cache(&work);
    VECTOR_EACH (frame, work.found.frames)
        free(frame->symbol);
    VECTOR_FREE(work.found.frames);
    text_free(&work.cached);
    return ok;
}
