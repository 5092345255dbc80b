/* Turns a guest's path into a name in an open directory that lies beneath the guest's descriptor.
 */
#ifndef INGOT_WASI_RESOLVE_H
#define INGOT_WASI_RESOLVE_H

#include "context.h"

/* Each with its NUL. A name has room for the 255 UTF-16 units that Windows and macOS allow. */
enum { WASI_PATH_CAPACITY = 4096, WASI_NAME_CAPACITY = 768 };

typedef struct guest_path {
    int32_t fd, address, size;
    const char *link_target; /* if set, go where a link at the path would lead with this target */
} guest_path;

static inline guest_path path_at(int32_t fd, int32_t address, int32_t size) {
    return (guest_path){fd, address, size, NULL};
}

typedef struct wasi_place {
    wasi_fd *root;
    sys_handle directory;
    bool ends_in_slash;
    char name[WASI_NAME_CAPACITY]; /* "." for the directory itself */
} wasi_place;

/* What to do with the last name. If a slash follows it, it must be a directory. */
typedef enum resolve_mode {
    RESOLVE_FOLLOW,    /* follow a link */
    RESOLVE_NO_FOLLOW, /* follow a link only if a slash comes after it */
    RESOLVE_ENTRY,     /* the call works on the entry, so never follow */
    RESOLVE_NEW_ENTRY  /* likewise, and the directory before a slash need not exist yet */
} resolve_mode;

/* Copies a path out of the guest, and ends it with a NUL. */
wasi_errno ingot_path_copy(ingot_instance *instance, int32_t address, int32_t size,
                           char path[WASI_PATH_CAPACITY]);

/* The descriptor must have `rights`. After success, release the place. */
wasi_errno ingot_path_resolve(ingot_instance *instance, guest_path path, wasi_rights rights,
                              resolve_mode mode, wasi_place *place);

/* Returns `result`, so that a call can end with it. */
wasi_errno ingot_path_release(wasi_place *place, wasi_errno result);

wasi_errno ingot_path_expect_directory(const wasi_place *place, bool must_exist);

#endif
