/* Leaves the trail of abi/frames.h, from which a backtrace starts.
 *
 * C cannot tell where its caller's frame is. So a builtin that can end the call is reached through
 * a wrapper, which notes its own address and stack pointer: it is guest code, with a row in the
 * frame table. A wrapper is defined last of all, so that no pass treats it unlike the builtin. */
#include "lower/trail.h"

/* Stands for no builtin: its wrapper only records an exception, which returns and does not unwind.
 */
enum { RECORD_ONLY = INGOT_BUILTIN_COUNT };

static bool is_wrapped(const plan *p, unsigned builtin) {
    switch (builtin) {
    case INGOT_BUILTIN_trap:
    case INGOT_BUILTIN_unwind:
    case INGOT_BUILTIN_copy_segment:
    case INGOT_BUILTIN_atomic_wait:
    case INGOT_BUILTIN_allocate:
    case INGOT_BUILTIN_capture_exception:
    case INGOT_BUILTIN_array_copy_segment:
    case RECORD_ONLY: return p->flags & INGOT_TRACEABLE;
    case INGOT_BUILTIN_move_bytes:
    case INGOT_BUILTIN_fill_bytes:
    case INGOT_BUILTIN_move_elements:
    case INGOT_BUILTIN_fill_elements:
        return p->flags & INGOT_TRACEABLE && p->flags & INGOT_INTERRUPTIBLE;
    default: return false;
    }
}

static text wrapper_name(const plan *p, unsigned builtin, const char *kind) {
    text name = {0};
    text_printf(&name, "%s..%s%u", p->prefix, kind, builtin);
    return name;
}

LLVMValueRef trail_wrapper(emitter *e, unsigned builtin, LLVMTypeRef prototype) {
    if (e->unit->defines_wrappers || !is_wrapped(e->plan, builtin))
        return NULL;
    text name = wrapper_name(e->plan, builtin, "wanted");
    LLVMValueRef declared = external_function(e, name.items, prototype);
    text_free(&name);
    return declared;
}

static LLVMTypeRef recorder_type(const unit *u) {
    return LLVMFunctionType(u->none, (LLVMTypeRef[]){u->pointer, u->i32}, 2, false);
}

static LLVMValueRef call_recorder(emitter *e, LLVMValueRef code, LLVMValueRef status) {
    LLVMValueRef call = LLVMBuildCall2(e->ir, recorder_type(e->unit), code,
                                       (LLVMValueRef[]){state_address(e, 0), status}, 2, "");
    if (extension_of_i32(e, true))
        LLVMAddCallSiteAttribute(call, 2, extension_of_i32(e, true));
    mark_callee(call, CALLEE_ROUTINE);
    return call;
}

void trail_record_exception(emitter *e, bool is_new) {
    /* Nothing says yet whether it will be caught, so this is a cost of every throw. */
    if (!e->plan->options->debug_info || !(e->plan->flags & INGOT_CATCHES))
        return;
    LLVMValueRef wrapper = trail_wrapper(e, RECORD_ONLY, recorder_type(e->unit));
    if (!wrapper)
        return;
    LLVMValueRef call =
        call_recorder(e, wrapper, constant_i32(e, is_new ? INGOT_EXCEPTION : INGOT_OK));
    add_attribute(call, SELDOM_RUNS);
    add_text_attribute(call, NEVER_COLLECTS, "");
}

static LLVMValueRef trail_field(emitter *e, field member) {
    return state_address(e, e->plan->layout.instance.record_size + member.offset);
}

/* Being volatile, the first of these gives the wrapper's first row its frame. */
static void note(emitter *e, field member, LLVMValueRef value) {
    LLVMSetVolatile(store_to(e, REGION_RECORDS, value, trail_field(e, member)), true);
}

static void record_if_asked(emitter *e, LLVMValueRef status) {
    LLVMValueRef recorder = load_from(e, REGION_RECORDS, e->unit->pointer,
                                      trail_field(e, e->plan->layout.trail.record));
    LLVMBasicBlockRef asked = new_block(e), done = new_block(e);
    LLVMBuildCondBr(e->ir, LLVMBuildIsNull(e->ir, recorder, ""), done, asked);
    enter_block(e, asked);
    call_recorder(e, recorder, status);
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
}

static void define_wrapper(emitter *e, unsigned builtin) {
    unit *u = e->unit;
    const layout *records = &e->plan->layout;
    /* Like a builtin, it is given the instance. */
    e->context = offset_by(e, e->context, e->plan->context_offset);
    note(e, records->trail.sp, build_intrinsic(e->ir, "llvm.stacksave", &u->pointer, 1, NULL, 0));
    note(e, records->trail.pc, LLVMConstPtrToInt(e->function, u->word));

    bool unwinds = builtin == INGOT_BUILTIN_trap || builtin == INGOT_BUILTIN_unwind;
    unsigned count = LLVMCountParams(e->function);
    if (unwinds || builtin == RECORD_ONLY)
        record_if_asked(e, count > 1 ? LLVMGetParam(e->function, 1) : constant_i32(e, INGOT_OK));
    for (unsigned i = 1; i < count; i++)
        push(e, LLVMGetParam(e->function, i));
    LLVMValueRef result =
        builtin == RECORD_ONLY ? NULL : call_builtin(e, builtin, pop_many(e, count - 1));
    if (unwinds) {
        LLVMBuildUnreachable(e->ir);
        return;
    }
    note(e, records->trail.sp, LLVMConstNull(u->pointer));
    LLVMBuildRet(e->ir, result && LLVMTypeOf(result) != u->none ? result : NULL);
}

void define_trail_wrappers(unit *u) {
    u->defines_wrappers = true;
    for (unsigned builtin = 0; builtin <= RECORD_ONLY; builtin++) {
        text wanted = wrapper_name(u->plan, builtin, "wanted");
        LLVMValueRef declared = LLVMGetNamedFunction(u->module, wanted.items);
        text_free(&wanted);
        if (!declared || !LLVMGetFirstUse(declared))
            continue;
        text name = wrapper_name(u->plan, builtin, "builtin");
        emitter e;
        emitter_begin(&e, u, add_function(u, name.items, LLVMGlobalGetValueType(declared)));
        text_free(&name);
        define_wrapper(&e, builtin);
        LLVMReplaceAllUsesWith(declared, e.function);
        LLVMDeleteFunction(declared);
        emitter_end(&e);
    }
}

text frame_table_symbol(const plan *p, uint32_t unit_index) {
    /* By a function and not by number, so that the cache survives a new partition. */
    text name = {0};
    text_printf(&name, "%s..frames",
                p->partitions.count > 1 && unit_index < p->partitions.count
                    ? p->functions[p->partitions.items[unit_index].functions.items[0]].symbol
                    : p->prefix);
    return name;
}
