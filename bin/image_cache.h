/* The images that `ingot run` has compiled, kept by a hash of all that went into them. An image is
 * native code, so the folder is used only if no other user can write to it. Entries appear by
 * renaming and are checked when loaded, so any number of processes can share it, and be killed. */
#ifndef BIN_IMAGE_CACHE_H
#define BIN_IMAGE_CACHE_H

#include "analysis/options.h"
#include "support/text.h"

#include <ingot/image.h>

/* Zero-initialise, which leaves it off: it then finds and keeps nothing. */
typedef struct image_cache {
    text root; /* also serves as the compiler's cache of partitions */
    text folder, entry;
} image_cache;

/* Uses `cache_dir` of the options, or else the user's cache folder. Stays off if there is none that
 * is private, and then says why. */
MUST_USE bool image_cache_open(image_cache *cache, const text *wasm, const compile_options *options,
                               diagnostic *error);
bool image_cache_load(const image_cache *cache, ingot_image *image);

/* Then drops the entries that have gone unused longest, if the cache has outgrown its bound. A
 * failure costs only time, and so is not reported. */
void image_cache_store(const image_cache *cache, const text *image);
void image_cache_close(image_cache *cache);

#endif
