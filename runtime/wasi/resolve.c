/* Path resolution, on which confinement rests. The system is only ever asked to go down from an
 * open directory without following a link. Links and ".." are edits to the text of the path, and
 * ".." is then reached by going down again from the root. So whatever is renamed or replaced
 * meanwhile, each directory that the walk opens was a child of one that lay beneath the root.
 *
 * A walk holds two handles at most, and its work is bounded. It lives on the heap, since a guest
 * can call with little native stack left. */
#include "resolve.h"

#include <string.h>

enum { MAX_LINKS = 40, MAX_STEPS = 2 * WASI_PATH_CAPACITY };

typedef struct walk {
    sys_handle root, directory;
    size_t done;   /* the text before this is plain directories, each followed by slashes */
    bool stale;    /* `directory` is not the one that this text names */
    bool stepwise; /* enter one name at a time */
    unsigned links, steps;
    char path[WASI_PATH_CAPACITY];
    char target[WASI_PATH_CAPACITY]; /* of the link being expanded */
} walk;

/* A name, and its size with the slashes that follow it. */
typedef struct component {
    char *name;
    size_t size, span;
} component;

static component component_at(char *name) {
    size_t size = strcspn(name, "/");
    return (component){name, size, size + strspn(name + size, "/")};
}

static bool is_dots(component part) {
    return part.size >= 1 && part.size <= 2 && strspn(part.name, ".") == part.size;
}

static bool is_last(component part) {
    return part.name[part.span] == '\0';
}

static void remove_text(char *from, const char *to) {
    memmove(from, to, strlen(to) + 1);
}

static void move_to(walk *w, sys_handle directory) {
    if (w->directory != w->root)
        ingot_sys_leave(w->directory);
    w->directory = directory;
}

static wasi_errno go_up(walk *w, component dots) {
    if (w->done == 0)
        return WASI_ENOTCAPABLE;
    while (w->path[w->done - 1] == '/')
        w->done--;
    while (w->done > 0 && w->path[w->done - 1] != '/')
        w->done--;
    remove_text(w->path + w->done, dots.name + dots.span);
    w->stale = true;
    return WASI_OK;
}

/* If `name`, a copy of `part`, is a link, puts its target in its place. */
static wasi_errno expand_link(walk *w, component part, const char *name, bool *expanded) {
    char *target = w->target;
    size_t size;
    *expanded = !ingot_sys_read_symlink(w->directory, name, target, sizeof w->target, &size);
    if (!*expanded)
        return WASI_OK;
    if (++w->links > MAX_LINKS)
        return WASI_ELOOP;
    if (size == 0 || memchr(target, '\0', size))
        return WASI_ENOENT;
    if (target[0] == '/')
        return WASI_ENOTCAPABLE;
    size_t rest = strlen(part.name + part.size) + 1;
    if (w->done + size + rest > sizeof w->path)
        return WASI_ENAMETOOLONG;
    memmove(part.name + size, part.name + part.size, rest);
    memcpy(part.name, target, size);
    return WASI_OK;
}

/* Enters a run of directories in one system call, if there is such a run and such a call. Any
 * failure is left for single steps to explain. */
static bool enter_run(walk *w, component first) {
    char *end = first.name;
    for (component part = first; !is_last(part) && !is_dots(part); part = component_at(end))
        end += part.span;
    if (end == first.name + first.span)
        return false;
    sys_handle child;
    end[-1] = '\0';
    w->stepwise = ingot_sys_enter_path(w->directory, first.name, &child) != WASI_OK;
    end[-1] = '/';
    if (w->stepwise)
        return false;
    move_to(w, child);
    w->steps += (unsigned)(end - first.name) / 16; /* the system's work counts too */
    w->done = (size_t)(end - w->path);
    return true;
}

static wasi_errno go_down(walk *w, component part, const char *name) {
    if (++w->steps > MAX_STEPS)
        return WASI_ELOOP;
    if (!w->stepwise && enter_run(w, part))
        return WASI_OK;
    sys_handle child;
    wasi_errno error = ingot_sys_enter(w->directory, name, &child);
    if (!error) {
        move_to(w, child);
        w->done += part.span;
        return WASI_OK;
    }
    bool expanded = false;
    wasi_errno link_error = error == WASI_ENOENT ? error : expand_link(w, part, name, &expanded);
    return expanded ? link_error : error;
}

/* Leaves `w->directory` at the one that holds the last name. */
static wasi_errno follow_path(walk *w, resolve_mode mode, wasi_place *place) {
    wasi_errno error = w->path[0] == '/' ? WASI_ENOTCAPABLE : w->path[0] ? WASI_OK : WASI_ENOENT;
    while (!error) {
        component part = component_at(w->path + w->done);
        if (is_dots(part)) {
            if (part.size == 1)
                remove_text(part.name, part.name + part.span);
            else
                error = go_up(w, part);
            continue;
        }
        if (w->stale) {
            move_to(w, w->root);
            w->done = 0;
            w->stale = false;
            continue;
        }
        if (part.size >= sizeof place->name)
            return WASI_ENAMETOOLONG;
        size_t size = part.size ? part.size : 1;
        memcpy(place->name, part.size ? part.name : ".", size);
        place->name[size] = '\0';
        if (!is_last(part)) {
            error = go_down(w, part, place->name);
            continue;
        }
        place->ends_in_slash = part.span > part.size;
        bool expanded = false;
        if (mode == RESOLVE_FOLLOW || (mode == RESOLVE_NO_FOLLOW && place->ends_in_slash))
            error = expand_link(w, part, place->name, &expanded);
        if (!expanded)
            break;
    }
    return error;
}

wasi_errno ingot_path_expect_directory(const wasi_place *place, bool must_exist) {
    sys_status status;
    wasi_errno error = ingot_sys_stat_name(place->directory, place->name, &status);
    if (error)
        return error == WASI_ENOENT && !must_exist ? WASI_OK : error;
    return status.type == WASI_TYPE_DIRECTORY ? WASI_OK : WASI_ENOTDIR;
}

wasi_errno ingot_path_copy(ingot_instance *instance, int32_t address, int32_t size,
                           char path[WASI_PATH_CAPACITY]) {
    const volatile uint8_t *bytes = guest_bytes(instance, address, (uint32_t)size);
    if (!bytes)
        return WASI_EFAULT;
    if ((uint32_t)size >= WASI_PATH_CAPACITY)
        return WASI_ENAMETOOLONG;
    for (int32_t i = 0; i < size; i++) {
        path[i] = (char)bytes[i];
        if (path[i] == '\0')
            return WASI_EINVAL;
    }
    path[size] = '\0';
    return WASI_OK;
}

/* Replaces the last name of the path. */
static wasi_errno replace_last(char path[WASI_PATH_CAPACITY], const char *text) {
    const char *slash = strrchr(path, '/');
    size_t start = slash ? (size_t)(slash + 1 - path) : 0, size = strlen(text) + 1;
    if (start + size > WASI_PATH_CAPACITY)
        return WASI_ENAMETOOLONG;
    memcpy(path + start, text, size);
    return WASI_OK;
}

wasi_errno ingot_path_resolve(ingot_instance *instance, guest_path path, wasi_rights rights,
                              resolve_mode mode, wasi_place *place) {
    wasi_errno error = ingot_fd_acquire(instance, path.fd, rights, &place->root);
    if (error)
        return error;
    walk *w = ingot_context_allocate(place->root->owner, 1, sizeof *w);
    if (!w)
        return ingot_fd_release(place->root, WASI_ENOMEM);
    w->root = w->directory = place->root->file.handle;
    error = ingot_path_copy(instance, path.address, path.size, w->path);
    if (!error && path.link_target)
        error = replace_last(w->path, path.link_target);
    if (!error)
        error = follow_path(w, mode, place);
    place->directory = w->directory;
    ingot_context_deallocate(place->root->owner, w, 1, sizeof *w);
    if (!error && place->ends_in_slash)
        error = ingot_path_expect_directory(place, mode != RESOLVE_NEW_ENTRY);
    return error ? ingot_path_release(place, error) : WASI_OK;
}

wasi_errno ingot_path_release(wasi_place *place, wasi_errno result) {
    if (place->directory != place->root->file.handle)
        ingot_sys_leave(place->directory);
    return ingot_fd_release(place->root, result);
}
