/* Files that the build puts into the compiler, so that it need not find them where it runs. */
#ifndef OUTPUT_EMBEDDED_H
#define OUTPUT_EMBEDDED_H

#include <stddef.h>

typedef struct embedded_file {
    const char *name;
    const char *start, *end;
} embedded_file;

/* There must be one of that name. */
const embedded_file *embedded_find(const char *name);

static inline size_t embedded_size(const embedded_file *file) {
    return (size_t)(file->end - file->start);
}

#endif
