#include "lower/lower.h"

#include "lower/boundary.h"
#include "lower/stack.h"
#include "lower/trail.h"

size_t lower_unit_count(const plan *p) {
    return p->partitions.count + (p->partitions.count > 1);
}

bool has_descriptor(const unit *u) {
    return u->partition == lower_unit_count(u->plan) - 1;
}

static void define_helpers(unit *u) {
    while (u->helpers.count) {
        helper next = VECTOR_POP(u->helpers);
        emitter e;
        emitter_begin(&e, u, next.function);
        next.define(&e, next.index);
        emitter_end(&e);
    }
}

void lower_unit(unit *u) {
    const plan *p = u->plan;
    debug_open_unit(u);
    if (u->partition < p->partitions.count) {
        const partition *part = &p->partitions.items[u->partition];
        /* Declared first, so that the code keeps the order of the functions. */
        VECTOR_EACH (index, part->functions)
            guest_function(u, *index);
        VECTOR_EACH (index, part->functions)
            define_guest_function(u, *index);
        VECTOR_EACH (index, part->copies) {
            define_guest_function(u, *index);
            LLVMSetLinkage(guest_function(u, *index), LLVMAvailableExternallyLinkage);
        }
    }
    if (has_descriptor(u)) {
        if (!p->options->image && !p->options->program && p->options->version == 0)
            define_exports(u);
        define_descriptor(u);
    }
    define_helpers(u);
    debug_close_unit(u);
}

bool lower_heap_operations(unit *u) {
    if (!u->deferred.count)
        return false;
    /* Whatever a pass inferred from the pure loads is about to be untrue. */
    EACH_FUNCTION (f, u->module)
        if (!LLVMIsDeclaration(f))
            remove_attribute(f, "memory");
    resume_deferred(u);
    define_helpers(u);
    return true;
}

void lower_finish_unit(unit *u, const large_frames *known) {
    add_stack_checks(u, known);
    define_trail_wrappers(u);
    place_guest_code(u);
}

LLVMValueRef lower_memory_length(void *owner, LLVMBuilderRef builder) {
    emitter e;
    emitter_resume(&e, owner, LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    e.ir = builder;
    return load_memory_size(&e, 0);
}
