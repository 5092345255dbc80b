#include "backtrace.h"

#include "cli.h"
#include "input.h"
#include "report.h"

#include <ingot/abi/frames.h>

#include <ctype.h>
#include <string.h>

#define FIELD(map, name) ingot_map_word(map, offsetof(ingot_code_map, name))

void backtrace_print(const ingot_backtrace *backtrace, FILE *stream) {
    size_t size = ingot_backtrace_format(backtrace, NULL, 0) + 1;
    char *lines = ALLOCATE(char, size);
    ingot_backtrace_format(backtrace, lines, size);
    /* The compiler has escaped every text, but an inspected file may not be the compiler's. */
    text shown = {0};
    for (const char *next = lines; *next;) {
        size_t length = strcspn(next, "\\\n");
        text_append_printable(&shown, next, length);
        next += length;
        if (*next)
            text_append(&shown, next++, 1);
    }
    fputs(text_string(&shown), stream);
    text_free(&shown);
    free(lines);
}

/* Maps are found by their magic, which serves every format, linked or not. Linkers keep them in the
 * order of their units. */
static const uint8_t *next_map(const text *file, const uint8_t *last) {
    const uint8_t *end = (const uint8_t *)file->items + file->count;
    const uint8_t *map = last ? last + FIELD(last, size) : (const uint8_t *)file->items;
    for (; (map = memmem(map, (size_t)(end - map), INGOT_CODE_MAP_MAGIC,
                         strlen(INGOT_CODE_MAP_MAGIC)));
         map++) {
        size_t room = (size_t)(end - map);
        uint32_t size = room > sizeof(ingot_code_map) ? FIELD(map, size) : 0;
        if (size > sizeof(ingot_code_map) && size <= room && FIELD(map, one) == 1 &&
            !map[size - 1] && FIELD(map, module) < size)
            return map;
    }
    return NULL;
}

static bool find_site(const text *file, const char *name, int length, uint64_t position,
                      ingot_site *site, diagnostic *error) {
    uint64_t start = 0;
    for (const uint8_t *map = NULL; (map = next_map(file, map));) {
        const char *module = (const char *)map + FIELD(map, module);
        if (strncmp(module, name, (size_t)length) != 0 || module[length])
            continue;
        if (position - start < FIELD(map, code_size)) {
            *site = (ingot_site){module, position, (uint32_t)position, (uint32_t)(position - start),
                                 map};
            return true;
        }
        start += FIELD(map, code_size);
    }
    return start ? fail(error, "%.*s has no code at 0x%llx; is this the build that ran?", length,
                        name, (unsigned long long)position)
                 : fail(error,
                        "it has no names for a module %.*s; compile that with --backtrace and "
                        "without --strip",
                        length, name);
}

int backtrace_resolve(const char *path, const char *sites) {
    if (!strstr(sites, "+0x"))
        report_usage("--resolve was given no site, such as app+0x1a4");
    if (cli_has_extension(path, ".wasm"))
        report_usage("sites are in machine code; give --resolve the object, image or firmware "
                     "that ran, not %s",
                     path);
    VECTOR(ingot_site) found = {0};
    input file = {0};
    diagnostic error = {0};
    bool ok = input_read(&file, path, &error);
    for (const char *plus = sites; ok && (plus = strstr(plus, "+0x")); plus++) {
        const char *name = plus;
        while (name > sites && (isalnum((unsigned char)name[-1]) || strchr("_.", name[-1])))
            name--;
        VECTOR_PUSH(found, (ingot_site){0});
        ok = find_site(&file.bytes, name, (int)(plus - name), strtoull(plus + 1, NULL, 16),
                       &VECTOR_LAST(found), &error) ||
             fail_within(&error, "%s", path);
    }
    if (ok)
        backtrace_print(&(ingot_backtrace){.sites = found.items, .count = (uint32_t)found.count},
                        stdout);
    VECTOR_FREE(found);
    input_free(&file);
    return ok ? EXIT_SUCCESS : report(&error);
}
