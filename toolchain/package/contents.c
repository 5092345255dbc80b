#include "package/contents.h"

#include "support/files.h"

#include <ingot/version.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Replaces each @key@, as CMake's configure_file does. */
static void expand(const char *template, const package_facts *facts, text *out) {
    char fingerprint[9];
    snprintf(fingerprint, sizeof fingerprint, "%08x", INGOT_FINGERPRINT);
    const struct {
        const char *key, *value;
    } rows[] = {{"@name@", facts->name},
                {"@version@", facts->version},
                {"@target@", facts->target->name},
                {"@pointer_size@", facts->target->pointer_size == 8 ? "8" : "4"},
                {"@system_libs@", facts->system_libs},
                {"@fingerprint@", fingerprint}};
    while (*template) {
        size_t i = 0;
        while (i < COUNT_OF(rows) && strncmp(template, rows[i].key, strlen(rows[i].key)) != 0)
            i++;
        if (i < COUNT_OF(rows)) {
            text_printf(out, "%s", rows[i].value);
            template += strlen(rows[i].key);
        } else {
            text_append(out, template++, 1);
        }
    }
}

tarball_file *contents_add(tarball *files, const package_facts *facts, const char *path) {
    text expanded = {0};
    expand(path, facts, &expanded);
    tarball_file *file = tarball_add(files, expanded.items);
    text_free(&expanded);
    return file;
}

static bool read_from_sdk(const package_facts *facts, const char *name, text *bytes,
                          diagnostic *error) {
    text path = {0};
    text_printf(&path, "%s/%s", facts->sdk, name);
    bool read = file_read(path.items, SIZE_MAX / 2, bytes, error);
    text_free(&path);
    return read;
}

static bool add_headers(tarball *files, const package_facts *facts, const char *folder,
                        diagnostic *error) {
    text path = {0};
    text_printf(&path, "%s/%s", facts->sdk, folder);
    DIR *listing = opendir(path.items);
    bool added = listing || fail(error, "cannot read %s: %s", path.items, strerror(errno));
    for (const struct dirent *entry; listing && added && (entry = readdir(listing));) {
        const char *extension = strrchr(entry->d_name, '.');
        if (!extension || strcmp(extension, ".h") != 0)
            continue;
        path.count = 0;
        text_printf(&path, "%s/%s", folder, entry->d_name);
        added = read_from_sdk(facts, path.items, &tarball_add(files, path.items)->bytes, error);
    }
    if (listing)
        closedir(listing);
    text_free(&path);
    return added;
}

bool contents_add_build_files(tarball *files, const package_facts *facts, diagnostic *error) {
    static const struct {
        const char *template, *path;
    } rows[] = {{"share/ingot/package/Config.cmake.in", "lib/cmake/@name@/@name@Config.cmake"},
                {"share/ingot/package/ConfigVersion.cmake.in",
                 "lib/cmake/@name@/@name@ConfigVersion.cmake"},
                {"share/ingot/package/package.pc.in", "lib/pkgconfig/@name@.pc"}};
    bool added = add_headers(files, facts, "include/ingot", error) &&
                 add_headers(files, facts, "include/ingot/abi", error);
    for (size_t i = 0; added && i < COUNT_OF(rows); i++) {
        text template = {0};
        added = read_from_sdk(facts, rows[i].template, &template, error);
        expand(text_string(&template), facts, &contents_add(files, facts, rows[i].path)->bytes);
        text_free(&template);
    }
    return added;
}

bool contents_add_licence(tarball *files, const package_facts *facts, diagnostic *error) {
    const char *path = "share/doc/ingot/LICENSE";
    return read_from_sdk(facts, path, &tarball_add(files, path)->bytes, error);
}
