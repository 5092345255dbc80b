#include "lower/stack.h"

#include "lower/emitter.h"

#include <inttypes.h>

/* A frame's size can differ a little once a stub has taken over its check. */
enum { FRAME_SLACK = 64 };

/* A call that adds a frame and comes back. */
static bool nests(LLVMValueRef instruction) {
    if (!is_real_call(instruction) || is_jump(instruction))
        return false;
    /* The reserve covers the runtime's cold paths. */
    return is_generated(LLVMGetCalledValue(instruction)) ||
           !has_attribute(instruction, SELDOM_RUNS);
}

static bool makes_call(LLVMBasicBlockRef block) {
    EACH_INSTRUCTION (i, block)
        if (nests(i))
            return true;
    return false;
}

/* The blocks from which a call can be reached. */
static map blocks_before_calls(LLVMValueRef function) {
    map found = {0};
    VECTOR(LLVMBasicBlockRef) work = {0};
    EACH_BLOCK (block, function)
        if (makes_call(block))
            VECTOR_PUSH(work, block);
    while (work.count) {
        LLVMBasicBlockRef block = VECTOR_POP(work);
        if (map_get(&found, map_address(block)))
            continue;
        map_put(&found, map_address(block), block);
        EACH_USE (use, LLVMBasicBlockAsValue(block))
            VECTOR_PUSH(work, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
    VECTOR_FREE(work);
    return found;
}

/* The block's one successor that leads to calls, if nothing else leads to it. */
static LLVMBasicBlockRef only_way_to_calls(LLVMBasicBlockRef block, const map *before_calls) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    LLVMBasicBlockRef only = NULL;
    for (unsigned i = LLVMGetNumSuccessors(terminator); i-- > 0;) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, i);
        if (!map_get(before_calls, map_address(next)))
            continue;
        if (only)
            return NULL;
        only = next;
    }
    return only && has_one_predecessor(only) && !LLVMIsAPHINode(LLVMGetFirstInstruction(only))
               ? only
               : NULL;
}

/* Builds a test that `needed` more bytes fit, and a branch on it. */
static void check_then(emitter *e, uint64_t needed, LLVMBasicBlockRef next) {
    unit *u = e->unit;
    LLVMValueRef top = LLVMBuildPtrToInt(
        e->ir, build_intrinsic(e->ir, "llvm.stacksave", &u->pointer, 1, NULL, 0), u->word, "");
    LLVMValueRef limit = load_state(e, e->plan->layout.instance.stack_limit, u->word);
    if (needed)
        limit = INTRINSIC(e, "llvm.uadd.sat", limit, constant_word(e, needed));
    LLVMValueRef exhausted = compare(e, LLVMIntULT, top, limit);
    LLVMSetMetadata(
        LLVMBuildCondBr(e->ir, exhausted, trap_block(e, INGOT_TRAP_STACK_EXHAUSTED), next),
        u->weights_kind, u->unlikely);
}

/* An alloca outside the entry block would be dynamic. */
static void move_allocas(emitter *e, LLVMBasicBlockRef from) {
    for (LLVMValueRef i = LLVMGetFirstInstruction(from), next; i; i = next) {
        next = LLVMGetNextInstruction(i);
        if (LLVMIsAAllocaInst(i)) {
            LLVMInstructionRemoveFromParent(i);
            LLVMInsertIntoBuilder(e->ir, i);
        }
    }
}

/* The check goes after any early returns, which then need no frame at all. */
static void check_before_calls(unit *u, LLVMValueRef function) {
    map before_calls = blocks_before_calls(function);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function), block = entry;
    if (before_calls.count) {
        for (LLVMBasicBlockRef next;
             !makes_call(block) && (next = only_way_to_calls(block, &before_calls));)
            block = next;
        emitter e;
        emitter_resume(&e, u, function);
        LLVMBasicBlockRef check = LLVMInsertBasicBlockInContext(u->context, block, "");
        LLVMPositionBuilderAtEnd(e.ir, check);
        if (block == entry) {
            move_allocas(&e, entry);
        } else {
            LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
            for (unsigned i = LLVMGetNumSuccessors(branch); i-- > 0;)
                if (LLVMGetSuccessor(branch, i) == block)
                    LLVMSetSuccessor(branch, i, check);
        }
        debug_locate_start(&e);
        check_then(&e, 0, block);
        emitter_end(&e);
    }
    map_free(&before_calls);
}

static void limit_frame(LLVMValueRef function, uint64_t size) {
    text number = {0};
    text_printf(&number, "%" PRIu64, size);
    add_text_attribute(function, FRAME_LIMIT, number.items);
    text_free(&number);
}

/* Puts a stub in the function's place, which checks for the whole frame before it is made. */
static void check_before_frame(unit *u, LLVMValueRef body, const large_frame *frame) {
    LLVMTypeRef prototype = LLVMGlobalGetValueType(body);
    text name = {0};
    text_printf(&name, "%s" FRAME_SUFFIX, frame->symbol);
    LLVMSetValueName2(body, name.items, name.count);
    text_free(&name);
    LLVMValueRef stub = add_function(u, frame->symbol, prototype);
    LLVMAttributeRef context = context_attribute(u);
    if (context && !LLVMGetEnumAttributeAtIndex(body, 1, LLVMGetEnumAttributeKind(context)))
        context = NULL;
    LLVMSetLinkage(stub, LLVMGetLinkage(body));
    LLVMSetVisibility(stub, LLVMGetVisibility(body));
    LLVMSetLinkage(body, LLVMInternalLinkage);
    LLVMReplaceAllUsesWith(body, stub);
    limit_frame(body, frame->size + FRAME_SLACK);

    emitter e;
    emitter_begin(&e, u, stub);
    LLVMBasicBlockRef fits = new_block(&e);
    check_then(&e, frame->size + FRAME_SLACK, fits);
    enter_block(&e, fits);
    unsigned count = LLVMCountParams(stub);
    for (unsigned i = 0; i < count; i++)
        push(&e, LLVMGetParam(stub, i));
    LLVMValueRef call = LLVMBuildCall2(e.ir, prototype, body, pop_many(&e, count), count, "");
    if (context) {
        LLVMAddAttributeAtIndex(stub, 1, context);
        LLVMAddCallSiteAttribute(call, 1, context);
    }
    LLVMSetTailCallKind(call, has_text_attribute(body, JUMPED_TO) ? LLVMTailCallKindMustTail
                                                                  : LLVMTailCallKindTail);
    LLVMBuildRet(e.ir, LLVMTypeOf(call) == u->none ? NULL : call);
    emitter_end(&e);
}

void add_stack_checks(unit *u, const large_frames *known) {
    EACH_FUNCTION (f, u->module) {
        if (!is_emitted(f) || !is_guest_code(f))
            continue;
        limit_frame(f, u->plan->frame_share);
        if (has_text_attribute(f, CHECKS_STACK))
            check_before_calls(u, f);
    }
    VECTOR_EACH (frame, *known)
        check_before_frame(u, LLVMGetNamedFunction(u->module, frame->symbol), frame);
}
