/* Allocation, loads and stores: the call that stands for each, and the code that it becomes. */
#include "lower/heap.h"

#include <inttypes.h>

/* A longer run of elements is the runtime's to fill. */
enum { INLINE_FILL = 32 };

/* A function expands this many of the operations that branch, and calls the rest. */
enum { INLINE_OPERATIONS = 128 };
/* One with more arguments is always expanded, since no stack check allows for them. */
enum { MAX_PASSED = 9 };

/* Values of LLVM's `memory` attribute. */
enum { TOUCHES_NOTHING = 0, READS_ARGUMENTS = 1 };

/* Stands for all the types that have its machine type and its barrier. */
static ingot_type storage_type(ingot_type type) {
    if (!ingot_type_is_ref(type))
        return ingot_type_code(type);
    return is_traced(type) ? INGOT_ANY : INGOT_FUNC;
}

static LLVMValueRef call_operation(emitter *e, const char *kind, uint32_t index,
                                   void (*define)(emitter *, uint32_t), LLVMTypeRef result,
                                   LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *types = ALLOCATE(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef prototype = LLVMFunctionType(result, types, count, false);
    free((void *)types);
    return LLVMBuildCall2(e->ir, prototype,
                          deferred_function(e->unit, kind, index, prototype, define), arguments,
                          count, "");
}

#define OPERATION(e, kind, index, result, ...)                                            \
    call_operation(e, #kind, index, define_##kind, result, (LLVMValueRef[]){__VA_ARGS__}, \
                   COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))

/* For an operation with a slow path. Expanding one costs code, and the back end's time. */
static LLVMValueRef expand_if_worthwhile(emitter *e, LLVMValueRef call) {
    if (LLVMGetNumArgOperands(call) > MAX_PASSED)
        return call;
    optimization level = plan_optimization(e->plan, e->unit->partition);
    if (e->initializing || level == OPTIMIZE_0 || level == OPTIMIZE_SIZE ||
        e->heap_operations++ >= INLINE_OPERATIONS)
        add_attribute(call, "noinline");
    return call;
}

static LLVMValueRef parameter(const emitter *e, unsigned position) {
    return LLVMGetParam(e->function, position);
}

/* Allocation */

/* `size` is a word, or an i64 that may not fit one. */
static LLVMValueRef allocate_object(emitter *e, uint32_t type_index, LLVMValueRef size,
                                    LLVMValueRef length) {
    unit *u = e->unit;
    const layout *records = &e->plan->layout;
    LLVMValueRef type = type_address(u, type_index);
    LLVMValueRef top = load_state(e, records->instance.heap_top, u->word);
    LLVMValueRef room =
        LLVMBuildSub(e->ir, load_state(e, records->instance.heap_limit, u->word), top, "");
    LLVMBasicBlockRef full = new_block(e), done = new_block(e);
    branch_rarely(e, compare(e, LLVMIntULT, resize(e, room, LLVMTypeOf(size)), size), full);

    LLVMBasicBlockRef roomy = LLVMGetInsertBlock(e->ir);
    LLVMValueRef bumped = LLVMBuildIntToPtr(e->ir, top, u->reference, "");
    store_state(e, records->instance.heap_top,
                LLVMBuildAdd(e->ir, top, resize(e, size, u->word), ""));
    store_to(e, REGION_HEAP, type, bumped);
    if (length)
        store_to(e, REGION_HEAP, length, offset_by(e, bumped, records->array.length.offset));
    LLVMBuildBr(e->ir, done);

    enter_block(e, full);
    LLVMValueRef collected = BUILTIN(e, allocate, type, length ? length : constant_i32(e, 0));
    add_attribute(collected, SELDOM_RUNS);
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
    return merge(e, bumped, roomy, collected, full);
}

static void define_struct(emitter *e, uint32_t type_index) {
    const type_plan *planned = &e->plan->types[type_index];
    LLVMValueRef object = allocate_object(e, type_index, constant_word(e, planned->size), NULL);
    for (uint32_t i = 0; i < e->module->types[type_index].member_count; i++)
        store_to(e, REGION_HEAP, parameter(e, 1 + i),
                 offset_by(e, object, planned->field_offsets[i]));
    LLVMBuildRet(e->ir, object);
}

/* Not an addrspacecast: the s390x back end takes address space 1 for z/OS's 32-bit pointers. */
static LLVMValueRef untraced(emitter *e, LLVMValueRef reference) {
    return LLVMBuildIntToPtr(e->ir, LLVMBuildPtrToInt(e->ir, reference, e->unit->word, ""),
                             e->unit->pointer, "");
}

static void define_blank_struct(emitter *e, uint32_t type_index) {
    uint32_t size = e->plan->types[type_index].size, header = e->plan->layout.object.record_size;
    LLVMValueRef object = allocate_object(e, type_index, constant_word(e, size), NULL);
    /* The C library's memset takes a plain pointer. */
    LLVMValueRef fields = untraced(e, offset_by(e, object, header));
    LLVMValueRef clear = LLVMBuildMemSet(e->ir, fields, LLVMConstNull(e->unit->i8),
                                         constant_word(e, size - header), header);
    LLVMSetOperand(clear, 3, LLVMConstAllOnes(e->unit->i1)); /* volatile, as other stores may be */
    LLVMBuildRet(e->ir, object);
}

static LLVMValueRef describe_allocation(emitter *e, uint32_t type_index, LLVMValueRef call) {
    /* The cache of units sees only the IR, so that must hold all that the expansion depends on. */
    text facts = {0};
    text_printf(&facts, "%" PRIu32 " %" PRIu32, e->plan->types[type_index].position,
                e->plan->types[type_index].size);
    add_text_attribute(LLVMGetCalledValue(call), "ingot-position-and-size", facts.items);
    text_free(&facts);
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             attribute_named(e->unit->context, "nonnull", 0));
    LLVMAddCallSiteAttribute(call, LLVMAttributeReturnIndex,
                             attribute_named(e->unit->context, "align", INGOT_OBJECT_ALIGNMENT));
    return expand_if_worthwhile(e, call);
}

LLVMValueRef new_struct(emitter *e, uint32_t type_index, const LLVMValueRef *fields) {
    if (!fields)
        return describe_allocation(
            e, type_index, OPERATION(e, blank_struct, type_index, e->unit->reference, e->context));
    unsigned count = 1 + e->module->types[type_index].member_count;
    LLVMValueRef *arguments = ALLOCATE(LLVMValueRef, count);
    arguments[0] = e->context;
    for (unsigned i = 1; i < count; i++)
        arguments[i] = fields[i - 1];
    LLVMValueRef object = call_operation(e, "struct", type_index, define_struct, e->unit->reference,
                                         arguments, count);
    free((void *)arguments);
    return describe_allocation(e, type_index, object);
}

static void define_array(emitter *e, uint32_t type_index) {
    const uint64_t slack = INGOT_OBJECT_ALIGNMENT - 1;
    LLVMValueRef length = parameter(e, 1);
    LLVMValueRef size = LLVMBuildMul(e->ir, resize(e, length, e->unit->i64),
                                     constant_i64(e, e->plan->types[type_index].size), "");
    size =
        LLVMBuildAdd(e->ir, size, constant_i64(e, e->plan->layout.array.record_size + slack), "");
    size = LLVMBuildAnd(e->ir, size, constant_i64(e, ~slack), "");
    LLVMBuildRet(e->ir, allocate_object(e, type_index, size, length));
}

LLVMValueRef new_array(emitter *e, uint32_t type_index, LLVMValueRef length) {
    return describe_allocation(
        e, type_index, OPERATION(e, array, type_index, e->unit->reference, e->context, length));
}

/* Loads */

static void define_read(emitter *e, uint32_t type) {
    LLVMBuildRet(e->ir, load_from(e, REGION_HEAP, llvm_type(e->unit, type),
                                  element_at(e, parameter(e, 0), parameter(e, 1), 1)));
}

LLVMValueRef load_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, ingot_type type) {
    unit *u = e->unit;
    LLVMValueRef call = OPERATION(e, read, storage_type(type), llvm_type(u, type), object, offset);
    add_attribute(call, "willreturn");
    LLVMAddCallSiteAttribute(
        call, WHOLE_FUNCTION,
        attribute_named(u->context, "memory",
                        type & INGOT_MUTABLE ? READS_ARGUMENTS : TOUCHES_NOTHING));
    return call;
}

LLVMValueRef read_header(emitter *e, LLVMValueRef object) {
    return load_member(e, object, constant_word(e, 0), INGOT_FUNC);
}

/* Stores */

static LLVMValueRef is_watched(emitter *e, LLVMValueRef object) {
    LLVMValueRef header = load_from(e, REGION_HEAP, e->unit->word, object);
    return LLVMBuildIsNotNull(e->ir,
                              LLVMBuildAnd(e->ir, header, constant_word(e, INGOT_WATCHED), ""), "");
}

static void define_initialize_field(emitter *e, uint32_t type) {
    (void)type;
    store_to(e, REGION_HEAP, parameter(e, 2), element_at(e, parameter(e, 0), parameter(e, 1), 1));
    LLVMBuildRetVoid(e->ir);
}

void initialize_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, LLVMValueRef value,
                       ingot_type type) {
    OPERATION(e, initialize_field, storage_type(type), e->unit->none, object, offset, value);
}

static void define_remember(emitter *e, uint32_t unused) {
    (void)unused;
    add_attribute(e->function, "noinline");
    BUILTIN(e, remember, parameter(e, 1), parameter(e, 2));
    LLVMBuildRetVoid(e->ir);
}

static void define_write(emitter *e, uint32_t unused) {
    (void)unused;
    unit *u = e->unit;
    LLVMValueRef object = parameter(e, 1), place = element_at(e, object, parameter(e, 2), 1);
    store_to(e, REGION_HEAP, parameter(e, 3), place);
    LLVMBasicBlockRef watched = new_block(e);
    branch_rarely(e, is_watched(e, object), watched);
    LLVMBuildRetVoid(e->ir);
    enter_block(e, watched);
    LLVMTypeRef types[] = {u->pointer, u->reference, u->reference};
    LLVMValueRef remember =
        helper_function(u, "remember", 0, LLVMFunctionType(u->none, types, COUNT_OF(types), false),
                        define_remember);
    call_rarely(e, remember, (LLVMValueRef[]){e->context, object, place});
    LLVMBuildRetVoid(e->ir);
}

void store_member(emitter *e, LLVMValueRef object, LLVMValueRef offset, LLVMValueRef value,
                  ingot_type type) {
    if (is_traced(type) && ingot_type_code(type) != INGOT_I31 && !LLVMIsAConstant(value))
        add_text_attribute(expand_if_worthwhile(e, OPERATION(e, write, 0, e->unit->none, e->context,
                                                             object, offset, value)),
                           NEVER_COLLECTS, "");
    else
        initialize_member(e, object, offset, value, type);
}

static void define_fill(emitter *e, uint32_t type) {
    unit *u = e->unit;
    LLVMValueRef array = parameter(e, 1), first = parameter(e, 2), count = parameter(e, 3),
                 value = parameter(e, 4);
    LLVMBasicBlockRef by_runtime = new_block(e), loop = new_block(e), done = new_block(e);
    branch_rarely(e, compare(e, LLVMIntUGT, count, constant_i32(e, INLINE_FILL)), by_runtime);
    if (is_traced(type))
        branch_rarely(e, is_watched(e, array), by_runtime);
    LLVMValueRef elements = offset_by(e, array, e->plan->layout.array.record_size);
    LLVMValueRef end = LLVMBuildAdd(e->ir, first, count, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->ir);
    LLVMBuildCondBr(e->ir, LLVMBuildIsNull(e->ir, count, ""), done, loop);

    enter_block(e, loop);
    LLVMValueRef index = LLVMBuildPhi(e->ir, u->i32, "");
    store_to(e, REGION_HEAP, value, element_at(e, elements, index, plan_size_of(e->plan, type)));
    LLVMValueRef next = LLVMBuildNUWAdd(e->ir, index, constant_i32(e, 1), "");
    LLVMAddIncoming(index, (LLVMValueRef[]){first, next}, (LLVMBasicBlockRef[]){before, loop}, 2);
    LLVMBuildCondBr(e->ir, compare(e, LLVMIntEQ, next, end), done, loop);

    enter_block(e, by_runtime);
    LLVMValueRef copy = allocate_values(e, 1);
    store_values(e, copy, &value, 1);
    BUILTIN(e, array_fill, array, first, count, copy);
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
    LLVMBuildRetVoid(e->ir);
}

void fill_array(emitter *e, LLVMValueRef array, LLVMValueRef first, LLVMValueRef count,
                LLVMValueRef value, ingot_type type) {
    LLVMValueRef call = OPERATION(e, fill, storage_type(type), e->unit->none, e->context, array,
                                  first, count, value);
    add_text_attribute(expand_if_worthwhile(e, call), NEVER_COLLECTS, "");
}

/* Exceptions */

LLVMValueRef capture_exception(emitter *e) {
    return call_builtin(e, INGOT_BUILTIN_capture_exception, NULL);
}

/* The payload is read before anything can collect, but for capture_exception, which allows for it.
 */
static void define_restore(emitter *e, uint32_t unused) {
    (void)unused;
    const layout *records = &e->plan->layout;
    LLVMValueRef exception = untraced(e, parameter(e, 1));
    store_state(e, records->instance.pending_target,
                load_from(e, REGION_HEAP, e->unit->pointer,
                          offset_by(e, exception, records->exception.tag.offset)));
    store_state(e, records->instance.pending_values,
                offset_by(e, exception, records->exception.record_size));
    LLVMBuildRetVoid(e->ir);
}

void restore_exception(emitter *e, LLVMValueRef reference) {
    OPERATION(e, restore, 0, e->unit->none, e->context, reference);
    set_pending(e, INGOT_EXCEPTION);
}
