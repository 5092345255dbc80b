/* From a validated module to the bytes of an output file. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "analysis/options.h"
#include "support/text.h"

struct wasm_module;

typedef enum output_kind {
    OUTPUT_OBJECT,
    OUTPUT_ARCHIVE,
    OUTPUT_IMAGE,
    OUTPUT_LLVM_IR,
    OUTPUT_LLVM_BITCODE,
    OUTPUT_ASSEMBLY
} output_kind;

/* Zero-initialise, and release `bytes` with text_free. */
typedef struct output {
    text bytes;
    uint32_t instance_size;
} output;

/* Sets `form`, `one_unit` and `image` of the options itself, and adapts the target to an image.
 * Linking forks, so no other thread may be inside LLVM meanwhile; use `jobs` instead. */
MUST_USE bool output_build(const struct wasm_module *module, output_kind kind,
                           const compile_options *options, output *result, diagnostic *error);

/* Reads and validates wasm, and builds its image into `image`, which starts empty. */
MUST_USE bool output_image_from_wasm(const void *wasm, size_t size, const compile_options *options,
                                     text *image, diagnostic *error);

/* Appends the C header for what output_build made from the same arguments. */
void output_header(const struct wasm_module *module, output_kind kind,
                   const compile_options *options, const output *built, text *header);

/* The default for `name` of the options: the file's stem, made a C identifier. */
const char *output_name_from_path(const char *path, arena *owner);

/* Whether a name can be the prefix of a module's symbols. */
MUST_USE bool output_check_name(const char *name, diagnostic *error);

#endif
