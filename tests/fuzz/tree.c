#include "tree.h"

#include "fuzz.h"
#include "support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIDDEN "hidden" /* no guest can spell it */

static text root_path;
static int root, watches, root_watch;
static VECTOR(struct stat) secrets;

static void remove_all(int parent, const char *name) {
    if (unlinkat(parent, name, 0) == 0)
        return;
    DIR *listing = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    REQUIRE(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_all(dirfd(listing), entry->d_name);
    REQUIRE(closedir(listing) == 0 && unlinkat(parent, name, AT_REMOVEDIR) == 0);
}

static void remove_tree(void) {
    remove_all(AT_FDCWD, root_path.items);
}

static const struct {
    const char *suffix;
    bool is_folder;
} parts[] = {{"", true}, {"/" DATA, false}, {"/" FOLDER, true}, {"/" FOLDER "/" DATA, false}};

static void make_parts(const char *top, uint32_t events) {
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text path = {0};
        text_printf(&path, "%s/%s%s", root_path.items, top, parts[i].suffix);
        struct stat status;
        REQUIRE(parts[i].is_folder ? !mkdir(path.items, 0700) : !close(creat(path.items, 0600)));
        REQUIRE(!events || inotify_add_watch(watches, path.items, events) >= 0);
        if (events == IN_ALL_EVENTS && stat(path.items, &status) == 0)
            VECTOR_PUSH(secrets, status);
        text_free(&path);
    }
}

const char *tree_make(void) {
    const char *folder = getenv("TMPDIR");
    text path = {0};
    text_printf(&path, "%s/ingot-fuzz-XXXXXX", folder && *folder ? folder : P_tmpdir);
    char *absolute = mkdtemp(path.items) ? realpath(path.items, NULL) : NULL;
    REQUIRE(absolute);
    text_printf(&root_path, "%s", absolute);
    root = open(absolute, O_PATH);
    watches = inotify_init1(IN_NONBLOCK);
    root_watch = inotify_add_watch(watches, absolute, IN_ALL_EVENTS);
    REQUIRE(root >= 0 && root_watch >= 0 && atexit(remove_tree) == 0);
    make_parts(BOX, 0);
    make_parts(SHELF, IN_ALL_EVENTS & ~(IN_OPEN | IN_ACCESS | IN_CLOSE_NOWRITE));
    make_parts(OUTSIDE, IN_ALL_EVENTS);
    /* The root, and each folder above it. */
    for (struct stat status;
         stat(path.items, &status) == 0 && !tree_is_secret(status.st_dev, status.st_ino);) {
        VECTOR_PUSH(secrets, status);
        text_printf(&path, "/..");
    }
    free(absolute);
    text_free(&path);
    return root_path.items;
}

void tree_reset(bool with_outside) {
    static const char *const links[][2] = {{BOX "/" LINK "0", FOLDER},
                                           {BOX "/" LINK "1", "../" OUTSIDE},
                                           {BOX "/" LINK "2", "../" OUTSIDE "/" DATA},
                                           {BOX "/" FOLDER "/" LINK "0", ".."},
                                           {BOX "/" FOLDER "/" LINK "1", "../../" SHELF},
                                           {BOX "/" FOLDER "/" LINK "2", LINK "2"}};
    remove_all(root, BOX);
    make_parts(BOX, 0);
    for (size_t i = 0; i < COUNT_OF(links); i++)
        REQUIRE(symlinkat(links[i][1], root, links[i][0]) == 0);
    REQUIRE(symlinkat(root_path.items, root, BOX "/" LINK "3") == 0);
    (void)renameat(root, with_outside ? HIDDEN : OUTSIDE, root, with_outside ? OUTSIDE : HIDDEN);
    REQUIRE((faccessat(root, OUTSIDE, F_OK, 0) == 0) == with_outside);
    (void)tree_was_touched();
}

/* The root's watch also hears of what happens to the granted folders themselves. */
static bool is_granted(const struct inotify_event *event) {
    const uint32_t names = IN_CREATE | IN_DELETE | IN_MOVE;
    return event->wd == root_watch && event->len && !(event->mask & names) &&
           (strcmp(event->name, BOX) == 0 || strcmp(event->name, SHELF) == 0);
}

bool tree_was_touched(void) {
    _Alignas(struct inotify_event) char events[4096];
    bool touched = false;
    for (ssize_t size; (size = read(watches, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            touched |= !is_granted(event);
            at += sizeof *event + event->len;
        }
    }
    return touched;
}

bool tree_is_secret(uint64_t device, uint64_t inode) {
    VECTOR_EACH (secret, secrets)
        if (secret->st_dev == device && secret->st_ino == inode)
            return true;
    return false;
}
