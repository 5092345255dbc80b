/* Access to the instance, and calls to the runtime. */
#include "lower/trail.h"

enum { MAX_BUILTIN_PARAMETERS = 8 };

typedef enum builtin_kind {
    KIND_VOID,
    KIND_NEVER,
    KIND_U32,
    KIND_U64,
    KIND_WORD,
    KIND_OBJECT
} builtin_kind;

static const struct builtin_row {
    const char *symbol;
    builtin_kind result;
    builtin_kind parameters[MAX_BUILTIN_PARAMETERS]; /* up to the first KIND_VOID */
} builtins[] = {
#define PARAMETER(kind, type) KIND_##kind,
#define ROW(name, result, parameters) {"ingot_rt_" #name, KIND_##result, {parameters KIND_VOID}},
    INGOT_BUILTINS(ROW, PARAMETER)};

LLVMValueRef offset_by(emitter *e, LLVMValueRef pointer, uint64_t offset) {
    LLVMValueRef distance = constant_word(e, offset);
    return offset ? LLVMBuildGEP2(e->ir, e->unit->i8, pointer, &distance, 1, "") : pointer;
}

LLVMValueRef element_at(emitter *e, LLVMValueRef array, LLVMValueRef index, uint32_t size) {
    index = resize(e, index, e->unit->word);
    LLVMTypeRef element = size == 1 ? e->unit->i8 : LLVMArrayType2(e->unit->i8, size);
    return LLVMBuildGEP2(e->ir, element, array, &index, 1, "");
}

LLVMValueRef state_address(emitter *e, uint32_t state) {
    return offset_by(e, e->context, (uint64_t)state - e->plan->context_offset);
}

LLVMValueRef entity_address(emitter *e, uint32_t state, bool indirect) {
    LLVMValueRef address = state_address(e, state);
    return indirect ? load_from(e, REGION_FIXED, e->unit->pointer, address) : address;
}

/* Hosts align nothing beyond a word. */
static void describe_access(emitter *e, LLVMValueRef access, region where) {
    if (LLVMGetAlignment(access) > e->target->pointer_size)
        LLVMSetAlignment(access, e->target->pointer_size);
    if (where != REGION_FIXED)
        LLVMSetMetadata(access, e->unit->tbaa_kind, e->unit->regions[where]);
    else if (!e->initializing)
        LLVMSetMetadata(access, e->unit->invariant_kind, e->unit->nothing);
}

LLVMValueRef load_from(emitter *e, region where, LLVMTypeRef type, LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(e->ir, type, address, "");
    describe_access(e, load, where);
    return load;
}

LLVMValueRef store_to(emitter *e, region where, LLVMValueRef value, LLVMValueRef address) {
    LLVMValueRef store = LLVMBuildStore(e->ir, value, address);
    describe_access(e, store, where);
    LLVMSetVolatile(store, (e->plan->flags & INGOT_USES_GUARD_PAGES) != 0);
    return store;
}

LLVMValueRef load_field(emitter *e, LLVMValueRef record, field member, LLVMTypeRef type) {
    return load_from(e, REGION_RECORDS, type, offset_by(e, record, member.offset));
}

void store_field(emitter *e, LLVMValueRef record, field member, LLVMValueRef value) {
    store_to(e, REGION_RECORDS, value, offset_by(e, record, member.offset));
}

LLVMValueRef load_state(emitter *e, field member, LLVMTypeRef type) {
    return load_from(e, REGION_RECORDS, type, state_address(e, member.offset));
}

void store_state(emitter *e, field member, LLVMValueRef value) {
    store_to(e, REGION_RECORDS, value, state_address(e, member.offset));
}

LLVMValueRef load_pending(emitter *e) {
    return load_state(e, e->plan->layout.instance.pending, e->unit->i32);
}

void set_pending(emitter *e, ingot_status status) {
    store_state(e, e->plan->layout.instance.pending, constant_i32(e, (uint32_t)status));
}

LLVMValueRef allocate_values(emitter *e, uint32_t count) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(e->function);
    LLVMPositionBuilder(e->unit->aside, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef array = LLVMBuildAlloca(
        e->unit->aside, LLVMArrayType2(e->unit->i8, count * sizeof(ingot_value)), "");
    LLVMSetAlignment(array, sizeof(uint64_t));
    return array;
}

void store_values(emitter *e, LLVMValueRef array, const LLVMValueRef *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        describe_access(
            e, LLVMBuildStore(e->ir, values[i], offset_by(e, array, i * sizeof(ingot_value))),
            REGION_RECORDS);
}

void push_values(emitter *e, LLVMValueRef array, const ingot_type *types, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        push(e, load_from(e, REGION_RECORDS, llvm_type(e->unit, types[i]),
                          offset_by(e, array, i * sizeof(ingot_value))));
}

LLVMValueRef external_function(emitter *e, const char *name, LLVMTypeRef prototype) {
    LLVMValueRef function = LLVMGetNamedFunction(e->unit->module, name);
    return function ? function : LLVMAddFunction(e->unit->module, name, prototype);
}

LLVMAttributeRef extension_of_i32(const emitter *e, bool is_signed) {
    switch (e->target->arch) {
    case ARCH_RISCV64: return attribute_named(e->unit->context, "signext", 0);
    case ARCH_S390X:
    case ARCH_PPC64LE:
        return attribute_named(e->unit->context, is_signed ? "signext" : "zeroext", 0);
    default: return NULL;
    }
}

static LLVMTypeRef type_of_kind(const unit *u, builtin_kind kind) {
    return kind == KIND_U32      ? u->i32
           : kind == KIND_U64    ? u->i64
           : kind == KIND_WORD   ? u->pointer
           : kind == KIND_OBJECT ? u->reference
                                 : u->none;
}

/* Every word is passed as a pointer. A reference is never cast, or the collector could lose it. */
static LLVMValueRef as_argument(emitter *e, LLVMValueRef value, builtin_kind kind) {
    if (kind != KIND_WORD)
        return resize(e, value, type_of_kind(e->unit, kind));
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        return value;
    return LLVMBuildIntToPtr(e->ir, resize(e, value, e->unit->word), e->unit->pointer, "");
}

static LLVMValueRef builtin_address(emitter *e, unsigned builtin, LLVMTypeRef prototype) {
    LLVMValueRef wrapper = trail_wrapper(e, builtin, prototype);
    if (wrapper)
        return wrapper;
    if (!e->plan->options->image)
        return external_function(e, builtins[builtin].symbol, prototype);
    LLVMValueRef table = load_state(e, e->plan->layout.instance.builtins, e->unit->pointer);
    return load_from(e, REGION_FIXED, e->unit->pointer,
                     offset_by(e, table, (uint64_t)builtin * e->target->pointer_size));
}

static bool builtin_collects(unsigned builtin) {
    return builtin == INGOT_BUILTIN_allocate || builtin == INGOT_BUILTIN_capture_exception ||
           builtin == INGOT_BUILTIN_call_import || builtin == INGOT_BUILTIN_call_function ||
           builtin == INGOT_BUILTIN_finish_tail_call || builtin == INGOT_BUILTIN_bind_imports;
}

#define CALLEE_KIND "ingot-callee"

void mark_callee(LLVMValueRef call, callee_kind kind) {
    add_text_attribute(call, CALLEE_KIND, (const char[]){(char)('0' + kind), '\0'});
}

callee_kind callee_kind_of(LLVMValueRef call) {
    const char *mark = text_attribute(call, CALLEE_KIND);
    return mark ? (callee_kind)(*mark - '0') : CALLEE_GUEST;
}

static callee_kind kind_of_builtin(unsigned builtin) {
    switch (builtin) {
    case INGOT_BUILTIN_trap:
    case INGOT_BUILTIN_unwind:
    case INGOT_BUILTIN_move_bytes:
    case INGOT_BUILTIN_fill_bytes:
    case INGOT_BUILTIN_atomic_compare_exchange: return CALLEE_ROUTINE;
    case INGOT_BUILTIN_call_import: return CALLEE_CALLBACK;
    case INGOT_BUILTIN_call_function:
    case INGOT_BUILTIN_finish_tail_call: return CALLEE_UNKNOWN;
    default: return CALLEE_DEEP;
    }
}

/* Where the helper can save the registers itself, its callers keep their fast paths free of that.
 */
LLVMValueRef call_rarely(emitter *e, LLVMValueRef helper, LLVMValueRef *arguments) {
    LLVMValueRef call = LLVMBuildCall2(e->ir, LLVMGlobalGetValueType(helper), helper, arguments,
                                       LLVMCountParams(helper), "");
    if (context_attribute(e->unit))
        LLVMAddCallSiteAttribute(call, 1, context_attribute(e->unit));
    if (e->target->format == FORMAT_ELF &&
        (e->target->arch == ARCH_X86_64 || e->target->arch == ARCH_AARCH64)) {
        LLVMSetFunctionCallConv(helper, LLVMPreserveMostCallConv);
        LLVMSetInstructionCallConv(call, LLVMPreserveMostCallConv);
    }
    add_attribute(call, SELDOM_RUNS);
    add_text_attribute(call, NEVER_COLLECTS, "");
    return call;
}

static LLVMValueRef build_builtin_call(emitter *e, LLVMTypeRef result, unsigned builtin,
                                       const LLVMValueRef *arguments) {
    const struct builtin_row *row = &builtins[builtin];
    LLVMValueRef values[1 + MAX_BUILTIN_PARAMETERS] = {state_address(e, 0)};
    LLVMTypeRef types[1 + MAX_BUILTIN_PARAMETERS] = {e->unit->pointer};
    unsigned count = 1;
    for (; row->parameters[count - 1] != KIND_VOID; count++) {
        values[count] = as_argument(e, arguments[count - 1], row->parameters[count - 1]);
        types[count] = LLVMTypeOf(values[count]);
    }
    LLVMTypeRef prototype = LLVMFunctionType(result, types, count, false);
    LLVMValueRef call =
        LLVMBuildCall2(e->ir, prototype, builtin_address(e, builtin, prototype), values, count, "");
    LLVMAttributeRef extension = extension_of_i32(e, false);
    for (unsigned i = 1; extension && i < count; i++)
        if (types[i] == e->unit->i32)
            LLVMAddCallSiteAttribute(call, 1 + i, extension);
    if (row->result == KIND_NEVER) {
        add_attribute(call, "noreturn");
        add_attribute(call, SELDOM_RUNS);
    }
    mark_callee(call, kind_of_builtin(builtin));
    if (!builtin_collects(builtin))
        add_text_attribute(call, NEVER_COLLECTS, "");
    return call;
}

LLVMValueRef call_builtin(emitter *e, unsigned builtin, const LLVMValueRef *arguments) {
    return build_builtin_call(e, type_of_kind(e->unit, builtins[builtin].result), builtin,
                              arguments);
}

LLVMValueRef call_builtin_for(emitter *e, ingot_type result, unsigned builtin,
                              const LLVMValueRef *arguments) {
    return build_builtin_call(e, llvm_type(e->unit, result), builtin, arguments);
}
