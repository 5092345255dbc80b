#include "image_cache.h"

#include "analysis/profile.h"
#include "installation.h"
#include "output/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <llvm-c/blake3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 30, MOST_ENTRIES = 2000 };

/* The XDG Base Directory Specification: a relative path is to be ignored. */
static bool find_root(text *folder, const char *chosen) {
    const char *cache_home = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen)
        text_printf(folder, "%s", chosen);
    else if (cache_home && *cache_home == '/')
        text_printf(folder, "%s/ingot", cache_home);
    else if (home && *home == '/')
        text_printf(folder, "%s/.cache/ingot", home);
    return folder->count > 0;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool prepare_folder(char *path, diagnostic *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        make_folders(path);
    if (stat(path, &status) != 0)
        return fail(error, "cannot make the cache folder %s: %s", path, strerror(errno));
    return is_private(&status) ||
           fail(error, "other users can write to the cache folder %s; make it private", path);
}

static void name_entry(image_cache *cache, const text *wasm, const compile_options *options) {
    const target *machine = options->target;
    text recipe = {0};
    installation_identity(&recipe);
    text_printf(&recipe, "%s %s %s %s %d %d %d %d %d %" PRIu64 "\n", machine->triple, machine->cpu,
                machine->features, options->name, (int)options->optimization, options->guard_pages,
                options->interruptible, options->fuel, options->debug_info, options->max_memory);
    const text *counts = options->profile ? &options->profile->records : &(text){0};
    text_printf(&recipe, "%d %zu\n", options->count, counts->count);
    text_append(&recipe, counts->items, counts->count);
    llvm_blake3_hasher hasher;
    uint8_t hash[LLVM_BLAKE3_OUT_LEN];
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, recipe.items, recipe.count);
    llvm_blake3_hasher_update(&hasher, wasm->items, wasm->count);
    llvm_blake3_hasher_finalize(&hasher, hash, sizeof hash);
    text_free(&recipe);

    text_printf(&cache->entry, "%s/", cache->folder.items);
    for (size_t i = 0; i < sizeof hash; i++)
        text_printf(&cache->entry, "%02x", hash[i]);
    text_printf(&cache->entry, ".aot");
}

bool image_cache_open(image_cache *cache, const text *wasm, const compile_options *options,
                      diagnostic *error) {
    if (!find_root(&cache->root, options->cache_dir))
        return fail(error, "neither XDG_CACHE_HOME nor HOME names a folder for the cache");
    text_printf(&cache->folder, "%s/images", cache->root.items);
    if (!prepare_folder(cache->root.items, error) || !prepare_folder(cache->folder.items, error))
        return false;
    name_entry(cache, wasm, options);
    return true;
}

bool image_cache_load(const image_cache *cache, ingot_image *image) {
    if (!cache->entry.count || ingot_image_load_file(cache->entry.items, image, NULL) != INGOT_OK)
        return false;
    utimensat(AT_FDCWD, cache->entry.items, NULL, 0);
    return true;
}

typedef struct cache_entry {
    char name[sizeof((struct dirent *)0)->d_name];
    time_t used;
    off_t size;
} cache_entry;

static int most_recent_first(const void *a, const void *b) {
    time_t first = ((const cache_entry *)a)->used;
    time_t second = ((const cache_entry *)b)->used;
    return (first < second) - (first > second);
}

/* What a killed process left half-written counts as an entry, and goes in its turn. */
static bool is_ours(const char *name) {
    enum { DIGITS = 2 * LLVM_BLAKE3_OUT_LEN };
    return (strspn(name, "0123456789abcdef") == DIGITS && strcmp(name + DIGITS, ".aot") == 0) ||
           strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0;
}

/* A process that has an entry mapped keeps running when it is unlinked. */
static void trim(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder)
        return;
    VECTOR(cache_entry) entries = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (!is_ours(file->d_name) || fstatat(descriptor, file->d_name, &status, 0) != 0)
            continue;
        VECTOR_PUSH(entries, (cache_entry){.used = status.st_mtime, .size = status.st_size});
        memcpy(VECTOR_LAST(entries).name, file->d_name, strlen(file->d_name));
    }
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(cache_entry), most_recent_first);
    off_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > MOST_BYTES || i >= MOST_ENTRIES)
            unlinkat(descriptor, entries.items[i].name, 0);
    }
    VECTOR_FREE(entries);
    closedir(folder);
}

void image_cache_store(const image_cache *cache, const text *image) {
    diagnostic ignored = {0};
    if (cache->entry.count &&
        files_write(&(file_contents){cache->entry.items, image, false}, 1, &ignored))
        trim(cache->folder.items);
}

void image_cache_close(image_cache *cache) {
    text_free(&cache->root);
    text_free(&cache->folder);
    text_free(&cache->entry);
}
