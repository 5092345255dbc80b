/* Names an image's functions to perf, in the file where it looks for those of JIT compilers. */
#include "loader/loader.h"

#ifdef __linux__

#include "core/frames.h"

#include <ingot/backtrace.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone can plant a file or a link under this name, so only a plain file of our own will do. */
static FILE *open_map(const char *path) {
    int file =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    struct stat status;
    bool is_own = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                  status.st_uid == geteuid() && status.st_nlink == 1;
    FILE *stream = is_own ? fdopen(file, "a") : NULL;
    if (!stream)
        close(file);
    return stream;
}

/* The function that holds the entry's code, whatever was inlined there. */
static const char *function_at(const uint8_t *map, const ingot_map_entry *entry) {
    const ingot_site site = {.offset = entry->start, .map = map};
    const char *name = "(generated)";
    for (ingot_place place = {0}; ingot_next_place(&site, &place);)
        name = place.function;
    return name;
}

static void list_unit(FILE *out, const char *module, const ingot_frame_table *table) {
    const uint8_t *map = INGOT_AT(const uint8_t, table->map);
    const ingot_map_entry *entries = (const ingot_map_entry *)(map + sizeof(ingot_code_map));
    uint32_t count = ingot_map_word(map, offsetof(ingot_code_map, entry_count));
    for (uint32_t first = 0, next; first < count; first = next) {
        const char *name = function_at(map, &entries[first]);
        for (next = first + 1; next < count && function_at(map, &entries[next]) == name;)
            next++;
        uint32_t end = next < count ? entries[next].start : table->code_size;
        (void)fprintf(out, "%" PRIxPTR " %" PRIx32 " %s.%s\n",
                      ingot_follow(&table->code) + entries[first].start, end - entries[first].start,
                      module, name);
    }
}

static void list_version(FILE *out, const ingot_descriptor *descriptor) {
    const ingot_frame_table *table;
    for (uint32_t i = 0; (table = ingot_frame_table_at(descriptor, i)); i++)
        if (table->map)
            list_unit(out, INGOT_AT(const char, descriptor->name), table);
}

ingot_status ingot_image_show_perf(ingot_image *image, ingot_error *error) {
    if (!image->mapping)
        return ingot_loader_fail(error, INGOT_BAD_ARGUMENT, "the image was not loaded", "");
    /* For code that is mapped from a file, perf would look in that file and nowhere else. */
    ingot_image copy;
    ingot_status status = ingot_image_load(image->mapping, image->mapping_size, &copy, error);
    if (status != INGOT_OK)
        return status;
    ingot_image_unload(image);
    *image = copy;

    char path[sizeof "/tmp/perf-2147483647.map"];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *out = open_map(path);
    for (const ingot_descriptor *version = image->module.descriptor; out && version;
         version = (const ingot_descriptor *)ingot_follow(&version->better))
        list_version(out, version);
    bool is_written = out && !ferror(out);
    if ((out && fclose(out) != 0) || !is_written)
        return ingot_loader_fail(error, INGOT_SYSTEM_ERROR,
                                 "cannot write %, or it is not this user's own file", path);
    return INGOT_OK;
}

#else

ingot_status ingot_image_show_perf(ingot_image *image, ingot_error *error) {
    (void)image;
    return ingot_loader_fail(error, INGOT_SYSTEM_ERROR, "only Linux has perf", "");
}

#endif
