#include "lower/unit.h"

#include "lower/boundary.h"

#include <inttypes.h>
#include <llvm-c/Target.h>
#include <string.h>

enum { LIKELY_WEIGHT = 2000 };

static LLVMMetadataRef node(const unit *u, LLVMMetadataRef a, LLVMMetadataRef b,
                            LLVMMetadataRef c) {
    return LLVMMDNodeInContext2(u->context, (LLVMMetadataRef[]){a, b, c}, b ? 3 : 1);
}

static LLVMMetadataRef label(const unit *u, const char *string) {
    return LLVMMDStringInContext2(u->context, string, strlen(string));
}

static LLVMMetadataRef number(LLVMTypeRef type, uint64_t value) {
    return LLVMValueAsMetadata(LLVMConstInt(type, value, false));
}

static LLVMValueRef weights(const unit *u, uint32_t taken, uint32_t not_taken) {
    return LLVMMetadataAsValue(u->context, node(u, label(u, "branch_weights"),
                                                number(u->i32, taken), number(u->i32, not_taken)));
}

static void make_metadata(unit *u) {
    static const char *const names[REGION_COUNT] = {"memory", "globals", "elements", "records",
                                                    "heap"};
    LLVMMetadataRef root = node(u, label(u, "ingot"), NULL, NULL), zero = number(u->i64, 0);
    for (int i = 0; i < REGION_COUNT; i++) {
        LLVMMetadataRef type = node(u, label(u, names[i]), root, zero);
        u->regions[i] = LLVMMetadataAsValue(u->context, node(u, type, type, zero));
    }
    u->likely = weights(u, LIKELY_WEIGHT, 1);
    u->unlikely = weights(u, 1, LIKELY_WEIGHT);
    u->nothing = LLVMMetadataAsValue(u->context, LLVMMDNodeInContext2(u->context, NULL, 0));
    u->tbaa_kind = metadata_kind(u->context, "tbaa");
    u->weights_kind = metadata_kind(u->context, "prof");
    u->invariant_kind = metadata_kind(u->context, "invariant.load");
}

static void set_module_flag(const unit *u, const char *name) {
    LLVMAddModuleFlag(u->module, LLVMModuleFlagBehaviorOverride, name, strlen(name),
                      number(u->i32, 1));
}

/* These flags make the property notes that tell the linker that every function is protected. */
static void declare_protection(const unit *u) {
    const target *machine = u->plan->target;
    bool x86 = target_is_x86(machine);
    if (machine->branch_protection)
        set_module_flag(u, x86 ? "cf-protection-branch" : "branch-target-enforcement");
    if (machine->return_protection)
        set_module_flag(u, x86 ? "cf-protection-return" : "sign-return-address");
}

void unit_open(unit *u, const plan *p, uint32_t partition, LLVMTargetMachineRef machine) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    *u = (unit){
        .plan = p,
        .partition = partition,
        .context = context,
        .module = LLVMModuleCreateWithNameInContext(p->options->name, context),
        .ir = LLVMCreateBuilderInContext(context),
        .aside = LLVMCreateBuilderInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i16 = LLVMInt16TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .f32 = LLVMFloatTypeInContext(context),
        .f64 = LLVMDoubleTypeInContext(context),
        .v128 = LLVMVectorType(LLVMInt32TypeInContext(context), 4),
        .word = LLVMIntTypeInContext(context, p->target->pointer_size * 8),
        .pointer = LLVMPointerTypeInContext(context, 0),
        .reference = LLVMPointerTypeInContext(context, 1),
    };
    LLVMSetTarget(u->module, p->target->triple);
    LLVMTargetDataRef data_layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(u->module, data_layout);
    LLVMDisposeTargetData(data_layout);
    make_metadata(u);
    declare_protection(u);
}

void unit_close(unit *u) {
    map_free(&u->functions);
    map_free(&u->prototypes);
    map_free(&u->inlined_functions);
    VECTOR_FREE(u->helpers);
    VECTOR_FREE(u->deferred);
    LLVMDisposeBuilder(u->ir);
    LLVMDisposeBuilder(u->aside);
    LLVMContextDispose(u->context);
}

LLVMTypeRef llvm_type(const unit *u, ingot_type type) {
    switch (ingot_type_code(type)) {
    case INGOT_I8: return u->i8;
    case INGOT_I16: return u->i16;
    case INGOT_I32: return u->i32;
    case INGOT_I64: return u->i64;
    case INGOT_F32: return u->f32;
    case INGOT_F64: return u->f64;
    case INGOT_V128: return u->v128;
    default: return is_traced(type) ? u->reference : u->pointer;
    }
}

static LLVMTypeRef type_without_floats(const unit *u, ingot_type type) {
    return type == INGOT_F32 ? u->i32 : type == INGOT_F64 ? u->i64 : llvm_type(u, type);
}

LLVMTypeRef passed_type(const unit *u, ingot_type type) {
    return u->plan->target->floats_as_integers ? type_without_floats(u, type) : llvm_type(u, type);
}

/* x86-64 would return a third float through x87, which quiets a signalling NaN. */
LLVMTypeRef result_type(const unit *u, wasm_signature signature, uint32_t index) {
    return index >= 2 ? type_without_floats(u, signature.results[index])
                      : passed_type(u, signature.results[index]);
}

LLVMTypeRef prototype_of(unit *u, uint32_t type_index) {
    LLVMTypeRef prototype = map_get(&u->prototypes, type_index);
    if (prototype)
        return prototype;
    const wasm_type *type = &u->plan->module->types[type_index];
    LLVMTypeRef *members = ALLOCATE(LLVMTypeRef, 1 + type->member_count);
    members[0] = u->pointer;
    for (uint32_t i = 0; i < type->param_count; i++)
        members[1 + i] = passed_type(u, type->members[i]);
    LLVMTypeRef *results = members + 1 + type->param_count;
    uint32_t result_count = type->member_count - type->param_count;
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = result_type(u, wasm_type_signature(u->plan->module, type_index), i);
    LLVMTypeRef returned = result_count == 0 ? u->none
                           : result_count == 1
                               ? results[0]
                               : LLVMStructTypeInContext(u->context, results, result_count, false);
    prototype = LLVMFunctionType(returned, members, 1 + type->param_count, false);
    free((void *)members);
    map_put(&u->prototypes, type_index, prototype);
    return prototype;
}

void make_hidden(LLVMValueRef global) {
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

LLVMValueRef add_function(unit *u, const char *name, LLVMTypeRef prototype) {
    enum { ASYNCHRONOUS_UNWIND_TABLE = 2 };
    const compile_options *options = u->plan->options;
    const target *machine = u->plan->target;
    LLVMValueRef function = LLVMAddFunction(u->module, name, prototype);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "nounwind");
    add_text_attribute(function, "no-builtins", "");
    add_text_attribute(function, "target-cpu", machine->cpu);
    add_text_attribute(function, "target-features", machine->features);
    /* A frame of varying size could be walked only with a frame pointer. */
    if (u->plan->flags & INGOT_TRACEABLE)
        add_text_attribute(function, "no-realign-stack", "");
    /* For frame tables, debuggers and profilers. ARM's tables would pull in an unwinder. */
    if (machine->hosted && machine->arch != ARCH_ARM)
        LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                                attribute_named(u->context, "uwtable", ASYNCHRONOUS_UNWIND_TABLE));
    /* POWER finds a jump table through an address in the TOC, which would need a relocation. */
    if (machine->arch == ARCH_PPC64LE && options->image)
        add_text_attribute(function, "no-jump-tables", "true");
    if (machine->format == FORMAT_MACHO)
        add_text_attribute(function, "frame-pointer", "non-leaf");
    if (options->optimization == OPTIMIZE_SIZE)
        add_attribute(function, "optsize");
    /* Flash is worth a few more cycles. */
    if (options->optimization == OPTIMIZE_SIZE && !machine->hosted)
        add_attribute(function, "minsize");
    if (machine->branch_protection)
        add_text_attribute(function, "branch-target-enforcement", "");
    if (machine->return_protection)
        add_text_attribute(function, "sign-return-address", "non-leaf");
    return function;
}

bool is_generated(LLVMValueRef value) {
    return LLVMIsAFunction(value) && has_text_attribute(value, "target-cpu");
}

bool is_guest_code(LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && !has_text_attribute(function, HOST_SIDE);
}

/* `swiftself` passes a parameter in a register that calls preserve, so the context never moves.
 * Not every back end can guarantee a tail call with it. */
LLVMAttributeRef context_attribute(const unit *u) {
    const plan *p = u->plan;
    bool supported = p->target->arch == ARCH_X86_64 || p->target->arch == ARCH_AARCH64;
    return supported && p->options->optimization != OPTIMIZE_0 &&
                   !wasm_features_have(p->module->features, WASM_FEATURE_TAIL_CALLS)
               ? attribute_named(u->context, "swiftself", 0)
               : NULL;
}

/* Adds a function with the module's own convention. */
static LLVMValueRef add_guest_code(unit *u, const char *name, LLVMTypeRef prototype) {
    LLVMValueRef function = add_function(u, name, prototype);
    if (context_attribute(u))
        LLVMAddAttributeAtIndex(function, 1, context_attribute(u));
    return function;
}

LLVMValueRef guest_function(unit *u, uint32_t index) {
    LLVMValueRef function = map_get(&u->functions, index);
    if (function)
        return function;
    const function_plan *planned = &u->plan->functions[index];
    const wasm_function *source = &u->plan->module->functions[index];
    function = add_guest_code(u, planned->symbol, prototype_of(u, source->type));
    if (wasm_range_size(source->body) > MAX_INLINED_FUNCTION)
        add_attribute(function, "noinline");
    if (!(planned->effects & CALL_COLLECTS))
        add_text_attribute(function, NEVER_COLLECTS, "");
    if (planned->tangled)
        add_attribute(function, "optsize");
    if (planned->checks_stack)
        add_text_attribute(function, CHECKS_STACK, "");
    if (wasm_features_have(u->plan->module->features, WASM_FEATURE_TAIL_CALLS) &&
        plan_can_jump(u->plan, source->type))
        add_text_attribute(function, JUMPED_TO, "");
    if (source->import)
        VECTOR_PUSH(u->helpers, (helper){function, define_import, index, NULL});
    else if (planned->shared)
        make_hidden(function);
    map_put(&u->functions, index, function);
    return function;
}

static text symbol_of(const unit *u, const char *kind, uint32_t index) {
    /* All versions of a module share the first one's data, and number their descriptors. */
    bool shared = strcmp(kind, "data") == 0 || strcmp(kind, "descriptor") == 0;
    text name = {0};
    text_printf(&name, "%s..%s%" PRIu32, shared ? u->plan->options->name : u->plan->prefix, kind,
                index);
    return name;
}

/* Frees the name. */
static LLVMValueRef helper_named(unit *u, text name, uint32_t index, LLVMTypeRef prototype,
                                 void (*define)(struct emitter *e, uint32_t index)) {
    LLVMValueRef function = LLVMGetNamedFunction(u->module, name.items);
    if (!function) {
        function = add_guest_code(u, name.items, prototype);
        VECTOR_PUSH(u->helpers, (helper){function, define, index, NULL});
    }
    text_free(&name);
    return function;
}

LLVMValueRef helper_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                             void (*define)(struct emitter *e, uint32_t index)) {
    return helper_named(u, symbol_of(u, kind, index), index, prototype, define);
}

LLVMValueRef helper_of_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                                void (*define)(struct emitter *e, uint32_t index)) {
    text name = {0};
    text_printf(&name, "%s..%s", u->plan->functions[index].symbol, kind);
    return helper_named(u, name, index, prototype, define);
}

LLVMValueRef deferred_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                               void (*define)(struct emitter *e, uint32_t index)) {
    text name = symbol_of(u, kind, index);
    LLVMValueRef function = LLVMGetNamedFunction(u->module, name.items);
    if (!function) {
        function = add_function(u, name.items, prototype);
        LLVMSetLinkage(function, LLVMExternalLinkage);
        /* To the inliner, it weighs as a few instructions and not as a call. */
        add_text_attribute(function, "call-inline-cost", "10");
        VECTOR_PUSH(u->deferred, (helper){NULL, define, index, kind});
    }
    text_free(&name);
    return function;
}

void resume_deferred(unit *u) {
    VECTOR_EACH (operation, u->deferred) {
        text name = symbol_of(u, operation->kind, operation->index);
        operation->function = LLVMGetNamedFunction(u->module, name.items);
        text_free(&name);
        if (!operation->function)
            continue;
        LLVMSetLinkage(operation->function, LLVMInternalLinkage);
        add_attribute(operation->function, "alwaysinline");
        VECTOR_PUSH(u->helpers, *operation);
    }
}

LLVMValueRef module_constant(unit *u, const char *kind, uint32_t index) {
    text name = symbol_of(u, kind, index);
    LLVMValueRef global = LLVMGetNamedGlobal(u->module, name.items);
    if (!global) {
        global = LLVMAddGlobal(u->module, LLVMArrayType2(u->i8, 0), name.items);
        LLVMSetGlobalConstant(global, true);
        /* s390x reaches an odd address only through a relocation, which an image cannot have. */
        LLVMSetAlignment(global, 2);
        make_hidden(global);
    }
    text_free(&name);
    return global;
}

LLVMValueRef descriptor_address(unit *u) {
    return module_constant(u, "descriptor", u->plan->options->version);
}

LLVMValueRef constant_offset(const unit *u, LLVMValueRef address, uint64_t offset) {
    LLVMValueRef distance = LLVMConstInt(u->word, offset, false);
    return LLVMConstGEP2(u->i8, address, &distance, 1);
}

/* The types directly follow the descriptor. */
LLVMValueRef type_address(unit *u, uint32_t type_index) {
    const plan *p = u->plan;
    return constant_offset(u, descriptor_address(u),
                           p->layout.descriptor.record_size +
                               (uint64_t)p->types[type_index].position *
                                   p->layout.type_info.record_size);
}

ingot_type described_type(const plan *p, ingot_type type) {
    if (!(type & INGOT_DEFINED))
        return type;
    ingot_type flags = type & ((1U << INGOT_TYPE_INDEX_SHIFT) - 1);
    return flags | p->types[ingot_type_index(type)].position << INGOT_TYPE_INDEX_SHIFT;
}
