/* Reads every module of the spec suite, and compares the verdict with the script's. An invalid
 * module must also be refused in the suite's words. A malformed one need not: which fault is seen
 * first depends on how a reader is built. */
#include "wasm/module.h"

#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { SKIPPED = 77 };

typedef struct tally {
    text superseded; /* lines of "folder/script.wast:line reason" */
    unsigned accepted, refused, wrong;
} tally;

static text load(const char *folder, const char *name) {
    text path = {0};
    text_printf(&path, "%s/%s", folder, name);
    FILE *file = fopen(path.items, "rb");
    if (!file) {
        perror(path.items);
        exit(EXIT_FAILURE);
    }
    text contents = {0};
    char block[4096];
    while (!feof(file) && !ferror(file))
        text_append(&contents, block, fread(block, 1, sizeof block, file));
    fclose(file);
    text_free(&path);
    return contents;
}

static const char *field(const json_t *command, const char *name) {
    return json_string_value(json_object_get(command, name));
}

/* The suite sometimes goes on to give details, after a colon or in brackets. */
static bool uses_wording(const char *message, const char *wording) {
    char start[128];
    int length = (int)strcspn(wording, ":(");
    snprintf(start, sizeof start, ": %.*s", length - (wording[length] == '('), wording);
    return strstr(message, start) != NULL;
}

static void check_module(tally *total, const char *folder, const char *script, json_t *command) {
    char place[256];
    snprintf(place, sizeof place, "%s/%.*s.wast:%d ", strrchr(folder, '/') + 1,
             (int)strcspn(script, "."), script,
             (int)json_integer_value(json_object_get(command, "line")));
    bool malformed = !strcmp(field(command, "type"), "assert_malformed");
    bool invalid = !strcmp(field(command, "type"), "assert_invalid") &&
                   !strstr(text_string(&total->superseded), place);

    text bytes = load(folder, field(command, "filename"));
    wasm_module module;
    diagnostic error = {0};
    bool accepted = wasm_read(bytes.items, bytes.count, &module, &error);
    ++*(accepted ? &total->accepted : &total->refused);
    if (accepted == (malformed || invalid) ||
        (invalid && !uses_wording(error.message, field(command, "text")))) {
        printf("%sexpected \"%s\" but got \"%s\"\n", place,
               malformed || invalid ? field(command, "text") : "", error.message);
        total->wrong++;
    }
    wasm_module_free(&module);
    text_free(&bytes);
}

static void check_script(tally *total, char *path) {
    json_error_t error;
    json_t *script = json_load_file(path, JSON_ALLOW_NUL, &error);
    if (!script) {
        printf("%s: %s\n", path, error.text);
        total->wrong++;
    }
    char *slash = strrchr(path, '/');
    *slash = '\0';
    json_t *commands = json_object_get(script, "commands");
    for (size_t i = 0; i < json_array_size(commands); i++)
        if (field(json_array_get(commands, i), "filename"))
            check_module(total, path, slash + 1, json_array_get(commands, i));
    json_decref(script);
}

int main(int argc, char **argv) {
    if (argc < 2 || !argv[1][0]) {
        puts("skipped: INGOT_SPEC_TESTS is not set");
        return SKIPPED;
    }
    tally total = {.superseded = load(argv[1], "superseded.txt")};
    text pattern = {0};
    text_printf(&pattern, "%s/*/*.json", argv[1]);
    glob_t scripts = {0};
    glob(pattern.items, 0, NULL, &scripts);
    for (size_t i = 0; i < scripts.gl_pathc; i++)
        check_script(&total, scripts.gl_pathv[i]);
    printf("%u accepted, %u refused, %u wrong\n", total.accepted, total.refused, total.wrong);
    globfree(&scripts);
    text_free(&pattern);
    text_free(&total.superseded);
    return total.wrong || !total.accepted || !total.refused;
}
