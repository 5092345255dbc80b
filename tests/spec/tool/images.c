/* Compiles modules to images, and keeps each under its hash for the other scripts of the run. */
#include "output/output.h"
#include "support/files.h"
#include "tool/run.h"

#include <llvm-c/blake3.h>

bool compile_cached(const settings *settings, const text *wasm, text *image, diagnostic *error) {
    llvm_blake3_hasher hasher;
    uint8_t hash[LLVM_BLAKE3_OUT_LEN];
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, wasm->items, wasm->count);
    llvm_blake3_hasher_finalize(&hasher, hash, sizeof hash);
    text path = {0};
    text_printf(&path, "%s/", settings->cache);
    for (size_t i = 0; i < sizeof hash; i++)
        text_printf(&path, "%02x", hash[i]);

    bool done =
        file_read(path.items, SIZE_MAX, image, &(diagnostic){0}) ||
        (output_image_from_wasm(wasm->items, wasm->count, &settings->compile, image, error) &&
         files_write(&(file_contents){path.items, image, false}, 1, error));
    text_free(&path);
    return done;
}
