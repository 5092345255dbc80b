#include "codegen/store.h"

#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 30, MOST_ENTRIES = 20000, NAME_LENGTH = 2 * sizeof(store_key) };

/* With its size first, so that no two sequences of parts hash alike. */
void store_key_add(llvm_blake3_hasher *hasher, const void *bytes, size_t size) {
    llvm_blake3_hasher_update(hasher, &size, sizeof size);
    llvm_blake3_hasher_update(hasher, bytes, size);
}

/* The program comes first. Its notes hold the hash that the linker made of it. */
static int add_build_id(struct dl_phdr_info *program, size_t size, void *hasher) {
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            store_key_add(hasher, (const void *)(program->dlpi_addr + segment->p_vaddr),
                          segment->p_memsz);
    }
    return 1;
}

llvm_blake3_hasher store_key_begin(const compile_options *options) {
    const target *machine = options->target;
    const char *const names[] = {machine->triple, machine->cpu, machine->features, machine->abi,
                                 options->name};
    const uint64_t choices[] = {machine->position_independent,
                                machine->branch_protection,
                                machine->return_protection,
                                options->version,
                                options->optimization,
                                options->form,
                                options->one_unit,
                                options->image,
                                options->guard_pages,
                                options->runtime_imports,
                                options->interruptible,
                                options->fuel,
                                options->backtraces,
                                options->strip,
                                options->debug_info,
                                options->count,
                                options->check_guest_stack,
                                options->guest_stack_size,
                                options->max_memory};
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init(&hasher);
    dl_iterate_phdr(add_build_id, &hasher);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        store_key_add(&hasher, names[i], strlen(names[i]));
    for (const target *next = machine->better; next; next = next->better) {
        store_key_add(&hasher, next->cpu, strlen(next->cpu));
        store_key_add(&hasher, next->features, strlen(next->features));
    }
    for (size_t i = 0; i < options->kept_section_count; i++)
        store_key_add(&hasher, options->kept_sections[i], strlen(options->kept_sections[i]));
    store_key_add(&hasher, choices, sizeof choices);
    return hasher;
}

store_key store_key_end(llvm_blake3_hasher *hasher) {
    store_key key;
    llvm_blake3_hasher_finalize(hasher, key.bytes, sizeof key.bytes);
    return key;
}

/* Returns 0, or why the last folder could not be made. */
static int make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST ? 0 : errno;
}

bool store_open(store *cache, const char *root, diagnostic *error) {
    text folder = {0};
    text_printf(&folder, "%s/user-%u", root, (unsigned)geteuid());
    int cause = make_folders(folder.items);
    struct stat status;
    if (cause || lstat(folder.items, &status) != 0)
        fail(error, "cannot make the cache folder %s: %s", folder.items,
             strerror(cause ? cause : errno));
    else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
             (status.st_mode & (S_IWGRP | S_IWOTH)))
        fail(error, "the cache %s is not a folder that only you can write to; remove it",
             folder.items);
    else
        *cache = (store){.folder = folder};
    if (!cache->folder.count)
        text_free(&folder);
    return cache->folder.count > 0;
}

static void path_of(const store *cache, store_key key, text *path) {
    text_printf(path, "%s/", cache->folder.items);
    for (size_t i = 0; i < sizeof key.bytes; i++)
        text_printf(path, "%02x", key.bytes[i]);
}

static store_key seal_of(store_key key, const char *contents, size_t size) {
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init_keyed(&hasher, key.bytes);
    store_key_add(&hasher, contents, size);
    return store_key_end(&hasher);
}

bool store_locate(const store *cache, store_key key, text *path) {
    if (!cache->folder.count)
        return false;
    path_of(cache, key, path);
    return utimensat(AT_FDCWD, path->items, NULL, 0) == 0 || errno == EROFS;
}

bool store_get(const store *cache, store_key key, text *contents) {
    text path = {0};
    diagnostic ignored = {0};
    bool whole = store_locate(cache, key, &path) &&
                 file_read(path.items, MOST_BYTES, contents, &ignored) &&
                 contents->count >= sizeof key;
    text_free(&path);
    if (whole) {
        contents->count -= sizeof key;
        store_key seal = seal_of(key, contents->items, contents->count);
        whole = memcmp(seal.bytes, contents->items + contents->count, sizeof seal) == 0;
        contents->items[contents->count] = '\0';
    }
    if (!whole)
        text_free(contents);
    return whole;
}

void store_put(store *cache, store_key key, const text *contents) {
    if (!cache->folder.count)
        return;
    text path = {0};
    text entry = {0};
    diagnostic ignored = {0};
    path_of(cache, key, &path);
    store_key seal = seal_of(key, contents->items, contents->count);
    text_append(&entry, contents->items, contents->count);
    text_append(&entry, seal.bytes, sizeof seal);
    cache->grown |= files_write(&(file_contents){path.items, &entry, false}, 1, &ignored);
    text_free(&path);
    text_free(&entry);
}

typedef struct listed_entry {
    char name[NAME_LENGTH + 1];
    time_t used;
    off_t size;
} listed_entry;

static int most_recent_first(const void *a, const void *b) {
    time_t first = ((const listed_entry *)a)->used;
    time_t second = ((const listed_entry *)b)->used;
    return (first < second) - (first > second);
}

/* What a killed process left half-written counts as an entry, and goes in its turn. */
static bool is_entry(const char *name) {
    return strlen(name) <= NAME_LENGTH &&
           (strspn(name, "0123456789abcdef") == NAME_LENGTH ||
            strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0);
}

/* A process that has an entry mapped keeps running when it is unlinked. */
static void trim(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder)
        return;
    VECTOR(listed_entry) entries = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (!is_entry(file->d_name) || fstatat(descriptor, file->d_name, &status, 0) != 0)
            continue;
        VECTOR_PUSH(entries, (listed_entry){.used = status.st_mtime, .size = status.st_size});
        memcpy(VECTOR_LAST(entries).name, file->d_name, strlen(file->d_name) + 1);
    }
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(listed_entry), most_recent_first);
    off_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > MOST_BYTES || i >= MOST_ENTRIES)
            unlinkat(descriptor, entries.items[i].name, 0);
    }
    VECTOR_FREE(entries);
    closedir(folder);
}

void store_close(store *cache) {
    if (cache->grown)
        trim(cache->folder.items);
    text_free(&cache->folder);
    cache->grown = false;
}
