/* The steps that turn compiled units into a file. Each appends to `out`, which starts empty. */
#ifndef OUTPUT_LINK_H
#define OUTPUT_LINK_H

#include "codegen/codegen.h"

/* One relocatable ELF object. */
MUST_USE bool link_object(const compiled_module *compiled, text *out, diagnostic *error);

/* Takes from an ELF object the note that its stack need not be executable. */
void drop_stack_note(text *object);

/* `flags` are those of the image's header. */
MUST_USE bool link_image(const compiled_module *compiled, const compile_options *options,
                         uint32_t flags, text *out, diagnostic *error);

/* A static library of one object, with an index of its public symbols. */
void write_archive(const struct wasm_module *module, const compile_options *options,
                   const text *object, text *out);

#endif
