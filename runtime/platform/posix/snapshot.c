/* Snapshots of initial data on Linux: files in memory, of which the last few are kept open. */
#include "platform/platform.h"

#if INGOT_SNAPSHOTS

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MFD_CLOEXEC
#define MFD_CLOEXEC 1U
#endif

enum { KEPT = 16 };

typedef struct snapshot {
    ingot_snapshot_key key;
    bool has_file;
    int file;
    dev_t device;
    ino_t inode;
} snapshot;

/* Under the lock. */
static snapshot snapshots[KEPT];
static size_t oldest;

static snapshot *find(ingot_snapshot_key key) {
    for (snapshot *each = snapshots; each < snapshots + KEPT; each++)
        if (each->key.low == key.low && each->key.high == key.high)
            return each;
    return NULL;
}

/* A host may close every descriptor, as a daemon does, and the number is then another file's. */
static bool still_has_file(snapshot *kept) {
    struct stat status;
    kept->has_file = kept->has_file && fstat(kept->file, &status) == 0 &&
                     status.st_dev == kept->device && status.st_ino == kept->inode;
    return kept->has_file;
}

static void keep(const snapshot *made) {
    ingot_platform_lock();
    snapshot *place = find(made->key);
    if (!place)
        place = &snapshots[oldest++ % KEPT];
    if (still_has_file(place))
        close(place->file);
    *place = *made;
    ingot_platform_unlock();
}

static void write_file(snapshot *made, const void *start, size_t size) {
    struct rlimit limit; /* a write past it would raise a signal */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size)
        return;
    made->file = (int)syscall(SYS_memfd_create, "ingot data", MFD_CLOEXEC);
    if (made->file < 0)
        return;
    struct stat status;
    if (made->file <= STDERR_FILENO || write(made->file, start, size) != (ssize_t)size ||
        fstat(made->file, &status) != 0) {
        close(made->file);
        return;
    }
    made->has_file = true;
    made->device = status.st_dev;
    made->inode = status.st_ino;
}

void ingot_platform_offer_snapshot(ingot_snapshot_key key, const void *start, size_t size) {
    ingot_platform_lock();
    bool is_repeated = find(key) != NULL;
    ingot_platform_unlock();
    snapshot made = {.key = key};
    if (is_repeated)
        write_file(&made, start, size);
    keep(&made);
}

bool ingot_platform_map_snapshot(ingot_snapshot_key key, void *start, size_t size) {
    ingot_platform_lock();
    snapshot *kept = find(key);
    bool is_kept = kept && still_has_file(kept);
    bool is_mapped =
        is_kept && mmap(start, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, kept->file, 0) != MAP_FAILED;
    ingot_platform_unlock();
    /* An old kernel may have unmapped the pages before it failed. */
    if (is_kept && !is_mapped && !ingot_platform_commit(start, size) &&
        ingot_platform_decommit(start, size))
        ingot_platform_commit(start, size);
    return is_mapped;
}

#endif
