/* The cache: compiled units and images, each kept under a hash of all that went into it.
 *
 * Entries are native code, so they live in a folder that only this user can write. One appears by
 * renaming and ends with a hash of its key and contents, so any number of processes can share the
 * folder and be killed. Once it is open, a failure costs only time, and so is not reported. */
#ifndef CODEGEN_STORE_H
#define CODEGEN_STORE_H

#include "analysis/options.h"
#include "support/text.h"

#include <llvm-c/blake3.h>

typedef struct store_key {
    uint8_t bytes[LLVM_BLAKE3_OUT_LEN];
} store_key;

/* Starts a key with the compiler's build, the target and every option that shapes code. Add the
 * rest, a profile included, with store_key_add. */
llvm_blake3_hasher store_key_begin(const compile_options *options);
void store_key_add(llvm_blake3_hasher *hasher, const void *bytes, size_t size);
store_key store_key_end(llvm_blake3_hasher *hasher);

/* Zero-initialise, which leaves it closed: it then finds and keeps nothing. */
typedef struct store {
    text folder;
    bool grown;
} store;

/* Makes the user's folder under `root` if need be. */
MUST_USE bool store_open(store *cache, const char *root, diagnostic *error);

/* Any thread may call these two, and each counts as a use. The first fills `contents`, which starts
 * empty. The second gives the entry's file, whose first bytes are the contents, unchecked. */
bool store_get(const store *cache, store_key key, text *contents);
bool store_locate(const store *cache, store_key key, text *path);

void store_put(store *cache, store_key key, const text *contents);

/* Drops the entries that have gone unused longest, if the cache has outgrown its bounds. */
void store_close(store *cache);

#endif
