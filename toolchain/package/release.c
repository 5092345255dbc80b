#include "package/release.h"

#include "support/files.h"

#include <ingot/version.h>

#include <jansson.h>
#include <sha2.h>
#include <string.h>

enum { MANIFEST_FORMAT = 1 };

typedef struct digest {
    char hex[SHA256_DIGEST_STRING_LENGTH];
} digest;

static digest sha256(const text *bytes) {
    digest result;
    SHA256Data((const uint8_t *)text_string(bytes), bytes->count, result.hex);
    return result;
}

static json_t *describe_files(const tarball *files) {
    json_t *hashes = json_object();
    VECTOR_EACH (file, *files)
        json_object_set_new(hashes, file->path.items, json_string(sha256(&file->bytes).hex));
    return hashes;
}

bool release_add(release *self, const char *stem, const compile_options *options, tarball *files,
                 diagnostic *error) {
    tarball_file *archive = tarball_add(&self->outputs, stem);
    text_printf(&archive->path, ".tar.gz");
    for (const tarball_file *other = self->outputs.items; other < archive; other++)
        if (strcmp(other->path.items, archive->path.items) == 0)
            return fail(error,
                        "two targets would both be %s; give them different CPUs, or package "
                        "them into two folders",
                        archive->path.items);
    if (!tarball_write(files, stem, &archive->bytes, error))
        return false;

    const target *machine = options->target;
    json_t *entry =
        json_pack("{ss ss sI ss ss ss ss ss sb sb so}", /* clang-format off */
        "file", archive->path.items,
        "sha256", sha256(&archive->bytes).hex,
        "size", (json_int_t)archive->bytes.count,
        "target", machine->name,
        "cpu", machine->cpu,
        "features", machine->features,
        "abi", machine->abi,
        "bounds", options->guard_pages ? "guard" : "check",
        "interruptible", options->interruptible,
        "fuel", options->fuel,
        "files", describe_files(files)); /* clang-format on */
    if (!self->archives)
        self->archives = json_array();
    if (json_array_append_new(self->archives, entry) != 0)
        out_of_memory_handler();
    return true;
}

static void add_manifest(release *self) {
    json_t *manifest = json_pack(
        "{si ss ss ss ss s{ss so} sO}", /* clang-format off */
        "format", MANIFEST_FORMAT,
        "name", self->name,
        "version", self->version,
        "kind", self->kind,
        "wasm_sha256", sha256(self->wasm).hex,
        "ingot", "version", INGOT_VERSION, "fingerprint", json_sprintf("%08x", INGOT_FINGERPRINT),
        "archives", self->archives); /* clang-format on */
    char *dump = json_dumps(manifest, JSON_INDENT(2));
    if (!dump)
        out_of_memory_handler();
    text_printf(&tarball_add(&self->outputs, "manifest.json")->bytes, "%s\n", dump);
    free(dump);
    json_decref(manifest);
}

static void add_checksums(release *self) {
    text lines = {0};
    VECTOR_EACH (file, self->outputs)
        text_printf(&lines, "%s  %s\n", sha256(&file->bytes).hex, file->path.items);
    tarball_add(&self->outputs, "SHA256SUMS")->bytes = lines;
}

bool release_write(release *self, const char *folder, diagnostic *error) {
    add_manifest(self);
    add_checksums(self);
    size_t count = self->outputs.count;
    text *paths = ALLOCATE(text, count);
    file_contents *files = ALLOCATE(file_contents, count);
    for (size_t i = 0; i < count; i++) {
        text_printf(&paths[i], "%s/%s", folder, self->outputs.items[i].path.items);
        files[i] = (file_contents){paths[i].items, &self->outputs.items[i].bytes, false};
    }
    bool written = files_write(files, count, error);
    for (size_t i = 0; i < count; i++)
        text_free(&paths[i]);
    free(paths);
    free(files);
    return written;
}

void release_free(release *self) {
    tarball_free(&self->outputs);
    json_decref(self->archives);
}
