#include "package/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

/* The start of 2000: some tools take a time of 0 for a missing file. */
enum { FIXED_TIME = 946684800 };

tarball_file *tarball_add(tarball *files, const char *path) {
    tarball_file file = {0};
    text_printf(&file.path, "%s", path);
    VECTOR_PUSH(*files, file);
    return &VECTOR_LAST(*files);
}

static int compare_paths(const void *first, const void *second) {
    return strcmp(((const tarball_file *)first)->path.items,
                  ((const tarball_file *)second)->path.items);
}

static la_ssize_t append_block(struct archive *archive, void *out, const void *block, size_t size) {
    (void)archive;
    text_append(out, block, size);
    return (la_ssize_t)size;
}

static bool write_file(struct archive *archive, const char *root, const tarball_file *file) {
    text path = {0};
    text_printf(&path, "%s/%s", root, file->path.items);
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        out_of_memory_handler();
    archive_entry_set_pathname(entry, path.items);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, file->executable ? 0755 : 0644);
    archive_entry_set_size(entry, (la_int64_t)file->bytes.count);
    archive_entry_set_mtime(entry, FIXED_TIME, 0);
    bool written = archive_write_header(archive, entry) == ARCHIVE_OK &&
                   archive_write_data(archive, file->bytes.items, file->bytes.count) >= 0;
    archive_entry_free(entry);
    text_free(&path);
    return written;
}

bool tarball_write(tarball *files, const char *root, text *out, diagnostic *error) {
    qsort(files->items, files->count, sizeof *files->items, compare_paths);
    struct archive *archive = archive_write_new();
    if (!archive)
        out_of_memory_handler();
    bool written = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                   archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                   archive_write_set_options(archive, "gzip:!timestamp") == ARCHIVE_OK &&
                   archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                   archive_write_open(archive, out, NULL, append_block, NULL) == ARCHIVE_OK;
    VECTOR_EACH (file, *files)
        written = written && write_file(archive, root, file);
    if (!written || archive_write_close(archive) != ARCHIVE_OK)
        written = fail(error, "cannot make %s.tar.gz: %s", root, archive_error_string(archive));
    archive_write_free(archive);
    return written;
}

void tarball_free(tarball *files) {
    VECTOR_EACH (file, *files) {
        text_free(&file->path);
        text_free(&file->bytes);
    }
    VECTOR_FREE(*files);
}
