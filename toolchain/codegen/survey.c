#include "codegen/survey.h"

#include "codegen/object.h"
#include "lower/boundary.h"
#include "lower/lower.h"

#include <llvm-c/Target.h>
#include <string.h>

/* In bytes, for code that the user's compiler builds, at any level. docs/inspect.md explains them.
 */
typedef struct allowances {
    uint32_t entry;   /* from the host's call to the thunk */
    uint32_t routine; /* a trap, a simple builtin, a call that LLVM adds, a red zone */
    uint32_t deep;    /* a builtin that allocates, collects or compares types */
} allowances;

static allowances allowances_for(const plan *p) {
    if (p->target->hosted)
        return (allowances){2048, 8192, 8192};
    /* With frame tables, a trap may record a backtrace. */
    return (allowances){512, p->flags & INGOT_TRACEABLE ? 512 : 256, 768};
}

typedef struct surveyed {
    size_t note;
    uint64_t limit;
    uint32_t unreported; /* what it takes beyond the size that LLVM gives, if that is not 0 */
} surveyed;

typedef struct surveyor {
    frame_survey *survey;
    unit *unit;
    map prototypes;           /* their ids, by type */
    map last_caller;          /* by callee's id */
    VECTOR(uint64_t) callees; /* of the note that is being made */
} surveyor;

static uint64_t id_of(const char *name) {
    return hash_bytes(name, strlen(name));
}

static wasm_name name_of(LLVMValueRef function, arena *owner) {
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    return (wasm_name){arena_copy(owner, name, length), (uint32_t)length};
}

static uint64_t id_of_function(LLVMValueRef function) {
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    return hash_bytes(name, length);
}

static uint64_t id_of_prototype(surveyor *s, LLVMTypeRef prototype) {
    uint64_t *id = map_get(&s->prototypes, map_address(prototype));
    if (!id) {
        char *spelling = LLVMPrintTypeToString(prototype);
        id = ARENA_NEW(&s->survey->storage, uint64_t, 1);
        *id = id_of(spelling);
        LLVMDisposeMessage(spelling);
        map_put(&s->prototypes, map_address(prototype), id);
    }
    return *id;
}

static void add_callee(surveyor *s, LLVMValueRef caller, uint64_t id) {
    if (map_get(&s->last_caller, id) != caller)
        VECTOR_PUSH(s->callees, id);
    map_put(&s->last_caller, id, caller);
}

static void add_note(surveyor *s, note made) {
    made.callee_count = (uint32_t)s->callees.count;
    made.callees = ARENA_NEW(&s->survey->storage, uint64_t, made.callee_count);
    for (uint32_t i = 0; i < made.callee_count; i++)
        made.callees[i] = s->callees.items[i];
    s->callees.count = 0;
    VECTOR_PUSH(s->survey->notes, made);
}

/* At most what a call may push. Other arguments have room in the frame: x86 pushes any, and Arm
 * those of a call with more than its short offsets reach. */
static uint32_t pushed_bytes(const unit *u, LLVMValueRef call) {
    enum { IN_REGISTERS = 4, SHORT_REACH = 500, CALL_ALIGNMENT = 16 };
    const target *machine = u->plan->target;
    unsigned count = LLVMGetNumArgOperands(call);
    uint64_t bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(u->module),
                                          LLVMTypeOf(LLVMGetOperand(call, i)));
        size = align_up(size, machine->pointer_size);
        bytes = align_up(bytes, size > machine->pointer_size ? 8 : 1) + size;
    }
    bool pushes = machine->arch == ARCH_I686 || bytes > SHORT_REACH ||
                  (machine->arch == ARCH_X86_64 && count > IN_REGISTERS);
    return pushes ? (uint32_t)align_up(bytes, CALL_ALIGNMENT) : 0;
}

/* What aligning a frame for its vectors may skip. */
static uint32_t realignment(const plan *p) {
    const target *machine = p->target;
    if (machine->arch == ARCH_ARM || machine->arch == ARCH_S390X)
        return machine->vector_size || wasm_features_have(p->module->features, WASM_FEATURE_SIMD)
                   ? sizeof(ingot_v128) / 2
                   : 0;
    return machine->vector_size > sizeof(ingot_v128) ? machine->vector_size : 0;
}

static void note_call(surveyor *s, note *caller, LLVMValueRef function, LLVMValueRef call) {
    const plan *p = s->unit->plan;
    switch (callee_kind_of(call)) {
    case CALLEE_GUEST:
        if (!LLVMIsAFunction(LLVMGetCalledValue(call)))
            add_callee(s, function, id_of_prototype(s, LLVMGetCalledFunctionType(call)));
        break;
    case CALLEE_ROUTINE: break;
    case CALLEE_HOST: caller->flags |= NOTE_CALLS_HOST; break;
    case CALLEE_UNKNOWN: caller->flags |= NOTE_CALLS_UNKNOWN; break;
    case CALLEE_DEEP: caller->allowance = allowances_for(p).deep; break;
    case CALLEE_CALLBACK:
        /* The runtime keeps a word for each argument. */
        caller->allowance =
            allowances_for(p).deep + LLVMCountParams(function) * p->target->pointer_size;
        caller->flags |= NOTE_CALLS_HOST;
        break;
    }
}

/* A function whose address is taken counts as called. */
static uint32_t scan_calls(surveyor *s, note *caller, LLVMValueRef function) {
    uint32_t most_pushed = 0;
    EACH_BLOCK (block, function) {
        EACH_INSTRUCTION (i, block) {
            for (unsigned j = operand_count(i); j-- > 0;) {
                LLVMValueRef operand = LLVMGetOperand(i, j);
                if (is_generated(operand))
                    add_callee(s, function, id_of_function(operand));
            }
            if (!is_real_call(i) || LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
                continue;
            note_call(s, caller, function, i);
            uint32_t pushed = pushed_bytes(s->unit, i);
            most_pushed = pushed > most_pushed ? pushed : most_pushed;
        }
    }
    return most_pushed;
}

static wasm_name place_of(LLVMValueRef function, arena *owner) {
    unsigned length;
    const char *file = LLVMGetDebugLocFilename(function, &length);
    if (!length)
        return (wasm_name){0};
    text place = {0};
    text_printf(&place, "%.*s:%u", (int)length, file, LLVMGetDebugLocLine(function));
    wasm_name kept = {arena_copy(owner, place.items, place.count), (uint32_t)place.count};
    text_free(&place);
    return kept;
}

static uint64_t take_over_limit(LLVMValueRef function) {
    const char *limit = text_attribute(function, FRAME_LIMIT);
    add_text_attribute(function, FRAME_LIMIT, "0");
    return limit ? strtoull(limit, NULL, 10) : UINT64_MAX;
}

/* The key of the function with this symbol, or else a free one. A guest can make hashes collide. */
static uint64_t key_for(const frame_survey *survey, const char *symbol, size_t length) {
    for (uint64_t key = hash_bytes(symbol, length);; key++) {
        const surveyed *entry = map_get(&survey->functions, key);
        const wasm_name *name = entry ? &survey->notes.items[entry->note].symbol : NULL;
        if (!name || (name->size == length && memcmp(name->bytes, symbol, length) == 0))
            return key;
    }
}

static const surveyed *find_surveyed(const frame_survey *survey, const char *symbol,
                                     size_t length) {
    return map_get(&survey->functions, key_for(survey, symbol, length));
}

static void note_function(surveyor *s, LLVMValueRef function) {
    const plan *p = s->unit->plan;
    arena *owner = &s->survey->storage;
    note made = {.id = id_of_function(function),
                 .kind = NOTE_FUNCTION,
                 .allowance = allowances_for(p).routine,
                 .symbol = name_of(function, owner),
                 .place = place_of(function, owner)};
    uint32_t return_address = target_is_x86(p->target) ? p->target->pointer_size : 0;
    uint32_t pushed = scan_calls(s, &made, function);
    made.frame = return_address + pushed;
    surveyed *entry = ARENA_NEW(owner, surveyed, 1);
    *entry = (surveyed){s->survey->notes.count, take_over_limit(function), realignment(p)};
    map_put(&s->survey->functions, key_for(s->survey, made.symbol.bytes, made.symbol.size), entry);
    add_note(s, made);
}

static void note_target(surveyor *s, uint32_t function) {
    const plan *p = s->unit->plan;
    LLVMTypeRef prototype = prototype_of(s->unit, p->module->functions[function].type);
    VECTOR_PUSH(s->callees, id_of(p->functions[function].symbol));
    add_note(s, (note){.id = id_of_prototype(s, prototype), .kind = NOTE_TARGETS});
}

/* Where every table is constant and nothing calls a reference, an export is not a target. */
static void note_targets(surveyor *s) {
    const plan *p = s->unit->plan;
    const wasm_module *module = p->module;
    bool only_tables = !(module->features & SURVEYED_FEATURES & ~WASM_FEATURE_BIT(SIMD));
    bool *in_table = ALLOCATE(bool, module->function_count);
    for (const table_plan *table = p->tables; table < p->tables + module->table_count; table++) {
        only_tables &= table->constant;
        for (uint32_t i = 0; table->constant && i < table->extent; i++)
            if (table->contents[i] != WASM_NO_INDEX)
                in_table[table->contents[i]] = true;
    }
    for (uint32_t i = 0; i < module->function_count; i++)
        if (only_tables ? in_table[i] : p->functions[i].addressed)
            note_target(s, i);
    free(in_table);
}

static void note_export(surveyor *s, uint32_t index) {
    const plan *p = s->unit->plan;
    uint32_t function = p->module->exports[index].index, type = p->module->functions[function].type;
    VECTOR_PUSH(s->callees, id_of(p->functions[function].symbol));
    VECTOR_PUSH(s->callees, id_of_function(invoke_function(s->unit, type)));
    VECTOR_PUSH(s->callees, id_of(p->names.exports[index]));
    /* An image's header has the wrapper, and that has the values. */
    size_t values = p->options->image ? p->module->types[type].member_count : 0;
    add_note(
        s, (note){.id = index,
                  .kind = NOTE_EXPORT,
                  .flags = p->functions[function].effects & CALL_BOUNCES ? NOTE_CALLS_UNKNOWN : 0,
                  .allowance = allowances_for(p).entry + (uint32_t)(values * sizeof(ingot_value))});
}

static void make_room(const unit *u, const note_list *notes) {
    text bytes = {0};
    notes_write(notes, &bytes);
    LLVMValueRef contents =
        LLVMConstStringInContext2(u->context, text_string(&bytes), bytes.count, true);
    text_free(&bytes);
    LLVMValueRef room = LLVMAddGlobal(u->module, LLVMTypeOf(contents), "notes");
    LLVMSetInitializer(room, contents);
    LLVMSetGlobalConstant(room, true);
    LLVMSetLinkage(room, LLVMPrivateLinkage);
    LLVMSetAlignment(room, 1);
    if (u->plan->target->format == FORMAT_MACHO) {
        LLVMSetSection(room, "__DWARF," NOTES_MACHO_SECTION ",regular,debug");
        return;
    }
    LLVMSetSection(room, NOTES_SECTION);
    LLVMGlobalSetMetadata(room, metadata_kind(u->context, "exclude"),
                          LLVMMDNodeInContext2(u->context, NULL, 0));
}

void survey_begin(frame_survey *survey, unit *u) {
    const plan *p = u->plan;
    surveyor s = {.survey = survey, .unit = u};
    EACH_FUNCTION (f, u->module)
        if (is_emitted(f))
            note_function(&s, f);
    if (has_descriptor(u)) {
        note_targets(&s);
        for (uint32_t i = 0; i < p->module->export_count; i++)
            if (p->module->exports[i].kind == INGOT_KIND_FUNCTION)
                note_export(&s, i);
    }
    make_room(u, &survey->notes);
    map_free(&s.prototypes);
    map_free(&s.last_caller);
    VECTOR_FREE(s.callees);
}

bool survey_note_frame(frame_survey *survey, const char *symbol, size_t length, uint64_t size) {
    const surveyed *entry = find_surveyed(survey, symbol, length);
    if (!entry)
        return true;
    survey->notes.items[entry->note].frame += (uint32_t)size + entry->unreported;
    return size > entry->limit;
}

static void note_code_sizes(frame_survey *survey, const text *object) {
    object_file opened = object_open(object->items, object->count);
    LLVMBinaryRef binary = opened.binary;
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
         LLVMMoveToNextSymbol(symbol)) {
        const char *name = LLVMGetSymbolName(symbol);
        const surveyed *entry = find_surveyed(survey, name, strlen(name));
        if (entry)
            survey->notes.items[entry->note].code_size = (uint32_t)LLVMGetSymbolSize(symbol);
    }
    LLVMDisposeSymbolIterator(symbol);
    object_close(&opened);
}

void survey_finish(frame_survey *survey, const unit *u, text *object) {
    if (u->plan->options->image)
        note_code_sizes(survey, object);
    text bytes = {0};
    const char *room = notes_of_object(object->items, object->count, &bytes);
    bytes.count = 0;
    notes_write(&survey->notes, &bytes);
    if (room && bytes.count)
        memcpy(object->items + (room - object->items), bytes.items, bytes.count);
    text_free(&bytes);
}

void survey_free(frame_survey *survey) {
    VECTOR_FREE(survey->notes);
    map_free(&survey->functions);
    arena_free(&survey->storage);
    *survey = (frame_survey){0};
}
