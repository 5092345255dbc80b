/* The section for guest code, by which the fault handler tells a guest's fault from the host's. */
#include "lower/boundary.h"

static const struct {
    const char *name, *bounds[2];
} sections[] = {
    /* The linker defines these bounds. */
    [FORMAT_ELF] = {"ingot_text", {"__start_ingot_text", "__stop_ingot_text"}},

    /* The linker sorts by what follows the $, so these are sections that hold a marker. */
    [FORMAT_COFF] = {".text$ingot_m", {".text$ingot_a", ".text$ingot_z"}},
};

void place_guest_code(unit *u) {
    if (!(u->plan->flags & INGOT_USES_GUARD_PAGES))
        return;
    EACH_FUNCTION (f, u->module)
        if (is_guest_code(f))
            LLVMSetSection(f, sections[u->plan->target->format].name);
}

static void define_marker(emitter *e, uint32_t end) {
    add_text_attribute(e->function, HOST_SIDE, "");
    LLVMSetSection(e->function, sections[FORMAT_COFF].bounds[end]);
    LLVMBuildRetVoid(e->ir);
}

LLVMValueRef guest_code_bound(unit *u, bool end) {
    object_format format = u->plan->target->format;
    if (format == FORMAT_COFF)
        return helper_function(u, "bound", end, LLVMFunctionType(u->none, &u->pointer, 1, false),
                               define_marker);
    LLVMValueRef bound =
        LLVMAddGlobal(u->module, LLVMArrayType2(u->i8, 0), sections[format].bounds[end]);
    make_hidden(bound);
    return bound;
}
