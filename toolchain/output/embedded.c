#include "output/embedded.h"

#include "support/memory.h"

#include <string.h>

/* The build writes a row EMBED(identifier, name, path) for each file. */
#define EMBED(id, name, path)                                                \
    __asm__(".pushsection .rodata\n"                                         \
            "embedded_" #id ": .incbin \"" path "\"\n"                       \
            "embedded_" #id "_end: .popsection");                            \
    extern const char embedded_##id[] __attribute__((visibility("hidden"))); \
    extern const char embedded_##id##_end[] __attribute__((visibility("hidden")));
#include "embedded.def"
#undef EMBED

static const embedded_file files[] = {
#define EMBED(id, name, path) {name, embedded_##id, embedded_##id##_end},
#include "embedded.def"
#undef EMBED
};

const embedded_file *embedded_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return &files[i];
    abort();
}
