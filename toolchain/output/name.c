/* Chooses and checks the name of a module, which starts each of its symbols. */
#include "output/output.h"

#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define IDENTIFIER_CHARACTERS LETTERS "0123456789_"

/* The runtime's own symbols start this way. */
static bool is_reserved(const char *name) {
    return strcasecmp(name, "ingot") == 0 || strncasecmp(name, "ingot_", strlen("ingot_")) == 0;
}

/* With one of these for a prefix, an export could take the place of a C library function that the
 * runtime calls, such as clock_gettime, or spell a keyword or a standard type. */
static bool is_risky(const char *name) {
    static const char *const stems[] = {"aligned", "clock",  "co",    "const",  "dl",
                                        "dynamic", "int32",  "int64", "memfd",  "posix",
                                        "static",  "thread", "timer", "uint32", "uint64"};
    size_t length = strcspn(name, "_");
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strlen(stems[i]) == length && strncmp(name, stems[i], length) == 0)
            return true;
    return false;
}

const char *output_name_from_path(const char *path, arena *owner) {
    static const char prefix[] = "wasm_";
    const char *file = strcmp(path, "-") == 0 ? "stdin" : basename(path);
    const char *extension = strrchr(file, '.');
    size_t length = extension && extension > file ? (size_t)(extension - file) : strlen(file);
    char *prefixed = memcpy(ARENA_NEW(owner, char, sizeof prefix + length), prefix, sizeof prefix);
    char *name = prefixed + strlen(prefix);
    for (size_t i = 0; i < length; i++)
        name[i] = strchr(IDENTIFIER_CHARACTERS, file[i]) ? file[i] : (char)'_';
    return strspn(name, LETTERS) && !is_reserved(name) && !is_risky(name) ? name : prefixed;
}

bool output_check_name(const char *name, diagnostic *error) {
    if (!strspn(name, LETTERS) || name[strspn(name, IDENTIFIER_CHARACTERS)])
        return fail(error, "the name '%s' must be a C identifier that starts with a letter", name);
    return !is_reserved(name) ||
           fail(error, "the name '%s' would clash with the runtime's symbols; choose another",
                name);
}
