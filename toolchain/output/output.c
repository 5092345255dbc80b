#include "output/output.h"

#include "codegen/trace.h"
#include "output/link.h"
#include "wasm/module.h"

#include <ingot/abi/image.h>

static code_form form_of(output_kind kind) {
    switch (kind) {
    case OUTPUT_LLVM_IR: return FORM_LLVM_IR;
    case OUTPUT_LLVM_BITCODE: return FORM_LLVM_BITCODE;
    case OUTPUT_ASSEMBLY: return FORM_ASSEMBLY;
    default: return FORM_OBJECT;
    }
}

static uint32_t image_flags(const wasm_module *module) {
    const wasm_features beyond_core = WASM_HEAP_FEATURES | WASM_FEATURE_BIT(THREADS);
    return module->features & beyond_core ? INGOT_IMAGE_BEYOND_CORE : 0;
}

static bool merge_units(compiled_module *compiled, const compile_options *options, text *out,
                        diagnostic *error) {
    if (compiled->units.count == 1) {
        *out = compiled->units.items[0];
        compiled->units.items[0] = (text){0};
    } else if (!link_object(compiled, out, error)) {
        return false;
    }
    /* GNU ld warns if only some objects have the note, and GCC's for bare metal have none. */
    if (options->form == FORM_OBJECT && !options->target->hosted)
        drop_stack_note(out);
    return true;
}

static bool assemble(const wasm_module *module, output_kind kind, const compile_options *options,
                     compiled_module *compiled, text *out, diagnostic *error) {
    if (options->notes && options->form == FORM_OBJECT)
        compiled_module_notes(compiled, options->notes);
    if (kind == OUTPUT_IMAGE)
        return link_image(compiled, options, image_flags(module), out, error);
    if (kind != OUTPUT_ARCHIVE)
        return merge_units(compiled, options, out, error);
    text object = {0};
    bool merged = merge_units(compiled, options, &object, error);
    if (merged)
        write_archive(module, options, &object, out);
    text_free(&object);
    return merged;
}

/* Appends the units of each later version to those of the first. */
static bool compile_versions(const wasm_module *module, const compile_options *first,
                             compiled_module *all, diagnostic *error) {
    if (first->target->better && first->one_unit)
        return fail(error, "only an image, or an ELF object, archive or program, can hold versions "
                           "for several CPUs; name one CPU");
    bool compiled = codegen_compile(module, first, all, error);
    compile_options options = *first;
    for (const target *next = first->target->better; compiled && next; next = next->better) {
        target adapted = *next;
        compiled_module more = {0};
        options.target = &adapted;
        options.version++;
        compiled = (!options.image || target_for_image(next, &adapted, error)) &&
                   codegen_compile(module, &options, &more, error);
        VECTOR_EACH (unit, more.units)
            VECTOR_PUSH(all->units, *unit);
        VECTOR_FREE(more.units);
        if (more.instance_size > all->instance_size)
            all->instance_size = more.instance_size;
    }
    if (!compiled)
        compiled_module_free(all);
    return compiled;
}

bool output_build(const wasm_module *module, output_kind kind, const compile_options *options,
                  output *result, diagnostic *error) {

    compile_options adapted = *options;
    target image_target;
    adapted.form = form_of(kind);
    adapted.image = kind == OUTPUT_IMAGE;
    if (adapted.image) {
        if (!target_for_image(options->target, &image_target, error))
            return false;
        adapted.target = &image_target;
        adapted.runtime_imports = true;
    }
    /* lld can merge only ELF objects. */
    adapted.one_unit = adapted.form != FORM_OBJECT || adapted.target->format != FORMAT_ELF;

    compiled_module compiled = {0};
    if (!compile_versions(module, &adapted, &compiled, error))
        return false;
    result->instance_size = compiled.instance_size;
    trace_begin(TRACE_LINK);
    bool built = assemble(module, kind, &adapted, &compiled, &result->bytes, error);
    trace_end();
    compiled_module_free(&compiled);
    if (!built)
        text_free(&result->bytes);
    return built;
}

bool output_image_from_wasm(const void *wasm, size_t size, const compile_options *options,
                            text *image, diagnostic *error) {
    wasm_module module;
    output result = {0};
    bool built = wasm_read(wasm, size, &module, error) &&
                 output_build(&module, OUTPUT_IMAGE, options, &result, error);
    wasm_module_free(&module);
    *image = result.bytes;
    return built;
}
