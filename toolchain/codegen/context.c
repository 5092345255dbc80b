#include "codegen/context.h"

#include "lower/emitter.h"

#include <string.h>

/* In smaller functions the register allocator seldom spills it. */
enum { MANY_BLOCKS = 128 };

/* A trap would compute its argument in the context's register, which every call of the function
 * would then have to save. */
static void outlive_traps(emitter *e) {
    EACH_BLOCK (block, e->function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAUnreachableInst(last)) {
            LLVMPositionBuilderBefore(e->ir, last);
            MACHINE_INTRINSIC(e, "llvm.fake.use", e->context);
        }
    }
}

/* rbp is the one register that LLVM can be told to leave alone. It must then have no need of a
 * frame pointer, which the printer checks. */
static void move_to_rbp(emitter *e) {
    static const char code[] = "movq $1, $0", constraints[] = "={rbp},r";
    unit *u = e->unit;
    add_text_attribute(e->function, "frame-pointer", "reserved");
    add_text_attribute(e->function, "no-realign-stack", "");
    LLVMTypeRef type = LLVMFunctionType(u->pointer, &u->pointer, 1, false);
    LLVMValueRef move = LLVMGetInlineAsm(type, code, strlen(code), constraints, strlen(constraints),
                                         false, false, LLVMInlineAsmDialectATT, false);
    LLVMPositionBuilderBefore(e->ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(e->function)));
    LLVMValueRef pinned = LLVMBuildCall2(e->ir, type, move, &e->context, 1, "");
    LLVMReplaceAllUsesWith(e->context, pinned);
    LLVMSetOperand(pinned, 0, e->context);
}

void keep_context_in_register(unit *u) {
    const plan *p = u->plan;
    LLVMAttributeRef mark = context_attribute(u);
    /* A linker can inline host code into IR, and that may need a frame pointer. */
    if (p->target->arch != ARCH_X86_64 || !mark ||
        plan_optimization(p, u->partition) == OPTIMIZE_0 || is_ir(p->options->form))
        return;
    EACH_FUNCTION (f, u->module) {
        if (LLVMIsDeclaration(f) ||
            !LLVMGetEnumAttributeAtIndex(f, 1, LLVMGetEnumAttributeKind(mark)))
            continue;
        emitter e;
        emitter_resume(&e, u, f);
        outlive_traps(&e);
        if (p->context_offset && p->target->format == FORMAT_ELF &&
            LLVMCountBasicBlocks(f) >= MANY_BLOCKS)
            move_to_rbp(&e);
        emitter_end(&e);
    }
}
