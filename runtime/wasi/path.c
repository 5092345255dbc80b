/* The calls that take a path. Each resolves it, and then makes one call on a name in a directory.
 */
#include "resolve.h"

#include <string.h>

static resolve_mode mode_of(int32_t lookup) {
    return lookup & WASI_LOOKUP_FOLLOW ? RESOLVE_FOLLOW : RESOLVE_NO_FOLLOW;
}

/* Few last names are links, so an open or a stat first tries without looking for one. */
static bool can_follow(int32_t lookup, resolve_mode tried) {
    return tried == RESOLVE_NO_FOLLOW && mode_of(lookup) == RESOLVE_FOLLOW;
}

/* A path that ends in "." or ".." names no entry that could be made, moved or removed. */
static bool is_entry(const wasi_place *place) {
    return strcmp(place->name, ".") != 0;
}

static wasi_errno open_in(const wasi_place *place, sys_open_mode mode, wasi_rights rights,
                          wasi_rights inherited, uint8_t *number) {
    const wasi_fd *parent = place->root;
    wasi_rights allowed = parent->inherited;
    if (rights & WASI_RIGHT_WRITE && mode.how & WASI_OPEN_DIRECTORY)
        return WASI_EISDIR;
    if (rights & (WASI_RIGHT_READ | WASI_RIGHT_WRITE) & ~allowed)
        return WASI_ENOTCAPABLE;
    rights &= allowed;
    if (place->ends_in_slash) {
        if (mode.how & WASI_OPEN_CREATE)
            return WASI_EISDIR;
        mode.how |= WASI_OPEN_DIRECTORY;
    }
    mode.reads = rights & (WASI_RIGHT_READ | WASI_RIGHT_READDIR);
    mode.writes = rights & WASI_RIGHT_WRITE || mode.how & WASI_OPEN_TRUNCATE ||
                  (rights & WASI_RESIZE_RIGHTS && !(mode.how & WASI_OPEN_DIRECTORY));
    if (mode.writes && parent->read_only)
        return WASI_EROFS;
    /* A guest's libc asks for the right to list even when it opens a file only to write. */
    if (mode.writes)
        mode.reads = rights & WASI_RIGHT_READ;

    wasi_fd *fd;
    wasi_errno error = ingot_fd_reserve(parent->owner, &fd);
    if (error)
        return error;
    error = ingot_sys_open(place->directory, place->name, &mode, &fd->file);
    if (fd->file.type == WASI_TYPE_DIRECTORY) {
        fd->rights = rights & WASI_DIRECTORY_RIGHTS;
        fd->inherited = inherited & allowed;
    } else {
        wasi_rights needless = fd->file.seekable ? 0 : WASI_POSITION_RIGHTS;
        fd->rights = rights & WASI_FILE_RIGHTS & ~needless;
    }
    fd->flags = mode.flags;
    fd->read_only = parent->read_only;
    return ingot_fd_install(fd, error, number);
}

int32_t ingot_wasi_path_open(ingot_instance *instance, int32_t fd, int32_t lookup, int32_t path,
                             int32_t path_size, int32_t how, int64_t rights, int64_t inherited,
                             int32_t flags, int32_t fd_out) {
    uint8_t *number = guest_bytes(instance, fd_out, 4);
    if (!number)
        return WASI_EFAULT;
    bool creates = how & WASI_OPEN_CREATE, truncates = how & WASI_OPEN_TRUNCATE;
    if (how & ~WASI_OPEN_FLAGS || flags & ~WASI_FD_FLAGS ||
        (how & WASI_OPEN_DIRECTORY && (creates || truncates)))
        return WASI_EINVAL;
    wasi_rights needed = WASI_RIGHT_PATH_OPEN | (creates ? WASI_RIGHT_PATH_CREATE_FILE : 0) |
                         (truncates ? WASI_RIGHT_PATH_SET_SIZE : 0);
    if (!creates)
        how &= ~WASI_OPEN_EXCLUSIVE;
    const sys_open_mode mode = {.how = (uint32_t)how, .flags = (uint32_t)flags};
    resolve_mode last = how & WASI_OPEN_EXCLUSIVE ? RESOLVE_ENTRY : RESOLVE_NO_FOLLOW;
    for (;; last = RESOLVE_FOLLOW) {
        wasi_place place;
        wasi_errno error =
            ingot_path_resolve(instance, path_at(fd, path, path_size), needed, last, &place);
        if (error)
            return error;
        error = ingot_path_release(
            &place, open_in(&place, mode, (wasi_rights)rights, (wasi_rights)inherited, number));
        /* Systems differ in how they refuse a link. */
        bool may_be_link = error == WASI_ELOOP || error == WASI_ENOTDIR || error == WASI_EMLINK;
        if (!may_be_link || !can_follow(lookup, last))
            return error;
    }
}

int32_t ingot_wasi_path_filestat_get(ingot_instance *instance, int32_t fd, int32_t lookup,
                                     int32_t path, int32_t path_size, int32_t status_out) {
    uint8_t *out = guest_bytes(instance, status_out, GUEST_FILESTAT_SIZE);
    if (!out)
        return WASI_EFAULT;
    for (resolve_mode last = RESOLVE_NO_FOLLOW;; last = RESOLVE_FOLLOW) {
        wasi_place place;
        sys_status status;
        wasi_errno error = ingot_path_resolve(instance, path_at(fd, path, path_size),
                                              WASI_RIGHT_PATH_STAT, last, &place);
        if (!error)
            error = ingot_path_release(&place,
                                       ingot_sys_stat_name(place.directory, place.name, &status));
        if (error)
            return error;
        if (status.type != WASI_TYPE_SYMBOLIC_LINK || !can_follow(lookup, last)) {
            ingot_store_filestat(out, &status);
            return WASI_OK;
        }
    }
}

int32_t ingot_wasi_path_filestat_set_times(ingot_instance *instance, int32_t fd, int32_t lookup,
                                           int32_t path, int32_t path_size, int64_t accessed,
                                           int64_t modified, int32_t which) {
    sys_times times;
    wasi_place place;
    wasi_errno error = ingot_make_times(accessed, modified, which, &times);
    if (!error)
        error = ingot_path_resolve(instance, path_at(fd, path, path_size),
                                   WASI_RIGHT_PATH_SET_TIMES, mode_of(lookup), &place);
    if (error)
        return error;
    return ingot_path_release(&place,
                              ingot_sys_set_name_times(place.directory, place.name, &times));
}

int32_t ingot_wasi_path_create_directory(ingot_instance *instance, int32_t fd, int32_t path,
                                         int32_t path_size) {
    wasi_place place;
    wasi_errno error =
        ingot_path_resolve(instance, path_at(fd, path, path_size), WASI_RIGHT_PATH_CREATE_DIRECTORY,
                           RESOLVE_NEW_ENTRY, &place);
    if (error)
        return error;
    error = is_entry(&place) ? ingot_sys_make_directory(place.directory, place.name) : WASI_EEXIST;
    return ingot_path_release(&place, error);
}

static wasi_errno remove_entry(ingot_instance *instance, guest_path path, bool is_directory) {
    wasi_rights right =
        is_directory ? WASI_RIGHT_PATH_REMOVE_DIRECTORY : WASI_RIGHT_PATH_UNLINK_FILE;
    wasi_place place;
    wasi_errno error = ingot_path_resolve(instance, path, right, RESOLVE_ENTRY, &place);
    if (error)
        return error;
    if (!is_entry(&place))
        return ingot_path_release(&place, is_directory ? WASI_EINVAL : WASI_EISDIR);
    return ingot_path_release(&place, ingot_sys_remove(place.directory, place.name, is_directory));
}

int32_t ingot_wasi_path_remove_directory(ingot_instance *instance, int32_t fd, int32_t path,
                                         int32_t path_size) {
    return remove_entry(instance, path_at(fd, path, path_size), true);
}

int32_t ingot_wasi_path_unlink_file(ingot_instance *instance, int32_t fd, int32_t path,
                                    int32_t path_size) {
    return remove_entry(instance, path_at(fd, path, path_size), false);
}

static wasi_errno rename_entry(const wasi_place *from, const wasi_place *to) {
    if (!is_entry(from) || !is_entry(to))
        return WASI_EBUSY;
    wasi_errno error = to->ends_in_slash ? ingot_path_expect_directory(from, true) : WASI_OK;
    return error ? error : ingot_sys_rename(from->directory, from->name, to->directory, to->name);
}

int32_t ingot_wasi_path_rename(ingot_instance *instance, int32_t fd, int32_t path,
                               int32_t path_size, int32_t new_fd, int32_t new_path,
                               int32_t new_path_size) {
    wasi_place from, to;
    wasi_errno error = ingot_path_resolve(instance, path_at(fd, path, path_size),
                                          WASI_RIGHT_PATH_RENAME_SOURCE, RESOLVE_ENTRY, &from);
    if (error)
        return error;
    error = ingot_path_resolve(instance, path_at(new_fd, new_path, new_path_size),
                               WASI_RIGHT_PATH_RENAME_TARGET, RESOLVE_NEW_ENTRY, &to);
    if (!error)
        error = ingot_path_release(&to, rename_entry(&from, &to));
    return ingot_path_release(&from, error);
}

static wasi_errno link_entry(const wasi_place *from, const wasi_place *to) {
    if (!is_entry(to))
        return WASI_EEXIST;
    if (!is_entry(from))
        return WASI_EPERM;
    return ingot_sys_link(from->directory, from->name, to->directory, to->name);
}

/* A read-only directory is refused as the source too, or the new name would let a guest write. */
int32_t ingot_wasi_path_link(ingot_instance *instance, int32_t fd, int32_t lookup, int32_t path,
                             int32_t path_size, int32_t new_fd, int32_t new_path,
                             int32_t new_path_size) {
    wasi_place from, to;
    wasi_errno error = ingot_path_resolve(instance, path_at(fd, path, path_size),
                                          WASI_RIGHT_PATH_LINK_SOURCE, mode_of(lookup), &from);
    if (error)
        return error;
    error = ingot_path_resolve(instance, path_at(new_fd, new_path, new_path_size),
                               WASI_RIGHT_PATH_LINK_TARGET, RESOLVE_ENTRY, &to);
    if (!error)
        error = ingot_path_release(&to, link_entry(&from, &to));
    return ingot_path_release(&from, error);
}

/* Windows has to be told which kind a new link is. */
static bool leads_to_directory(ingot_instance *instance, guest_path link, const char *target) {
    link.link_target = target;
    wasi_place place;
    return !ingot_path_resolve(instance, link, WASI_RIGHT_PATH_SYMLINK, RESOLVE_FOLLOW, &place) &&
           !ingot_path_release(&place, ingot_path_expect_directory(&place, true));
}

static wasi_errno make_symlink(ingot_instance *instance, guest_path link, const char *target) {
    if (target[0] == '/' || target[0] == '\0')
        return target[0] ? WASI_ENOTCAPABLE : WASI_ENOENT;
    wasi_place place;
    wasi_errno error =
        ingot_path_resolve(instance, link, WASI_RIGHT_PATH_SYMLINK, RESOLVE_ENTRY, &place);
    if (error)
        return error;
    if (!is_entry(&place))
        return ingot_path_release(&place, WASI_EEXIST);
    bool to_directory = leads_to_directory(instance, link, target);
    return ingot_path_release(
        &place, ingot_sys_make_symlink(place.directory, place.name, target, to_directory));
}

int32_t ingot_wasi_path_symlink(ingot_instance *instance, int32_t target, int32_t target_size,
                                int32_t fd, int32_t path, int32_t path_size) {
    const ingot_wasi *wasi = ingot_instance_wasi(instance);
    char *text = ingot_context_allocate(wasi, WASI_PATH_CAPACITY, 1);
    wasi_errno error = text ? ingot_path_copy(instance, target, target_size, text) : WASI_ENOMEM;
    if (!error)
        error = make_symlink(instance, path_at(fd, path, path_size), text);
    ingot_context_deallocate(wasi, text, WASI_PATH_CAPACITY, 1);
    return error;
}

int32_t ingot_wasi_path_readlink(ingot_instance *instance, int32_t fd, int32_t path,
                                 int32_t path_size, int32_t buffer, int32_t size,
                                 int32_t size_out) {
    char *target = (char *)guest_bytes(instance, buffer, (uint32_t)size);
    uint8_t *out = guest_bytes(instance, size_out, 4);
    if (!target || !out)
        return WASI_EFAULT;
    wasi_place place;
    wasi_errno error = ingot_path_resolve(instance, path_at(fd, path, path_size),
                                          WASI_RIGHT_PATH_READLINK, RESOLVE_NO_FOLLOW, &place);
    if (error)
        return error;
    size_t room = (uint32_t)size < WASI_PATH_CAPACITY ? (uint32_t)size : WASI_PATH_CAPACITY, used;
    error = ingot_sys_read_symlink(place.directory, place.name, target, room, &used);
    if (!error)
        guest_store32(out, (uint32_t)used);
    return ingot_path_release(&place, error);
}
