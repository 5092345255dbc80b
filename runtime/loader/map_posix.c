/* Memory for images on POSIX systems. */
#include "loader/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The checksum reads every page, and one call is cheaper than a fault for each. */
#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

static bool map(int file, int protection, int flags, size_t size, ingot_image *image) {
    void *mapping = mmap(NULL, size, protection, MAP_PRIVATE | MAP_POPULATE | flags, file, 0);
    if (mapping == MAP_FAILED)
        return false;
    image->mapping = mapping;
    image->mapping_size = size;
    return true;
}

bool ingot_loader_map_blank(size_t size, ingot_image *image) {
    return map(-1, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, size, image);
}

/* Returns 0 or an errno. */
static int map_open_file(int file, ingot_image *image) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    if ((uint64_t)status.st_size > UINT32_MAX)
        return EFBIG;
    return status.st_size == 0 || map(file, PROT_READ, 0, (size_t)status.st_size, image) ? 0
                                                                                         : errno;
}

ingot_status ingot_loader_map_file(const char *path, ingot_image *image, ingot_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int cause = file < 0 ? errno : map_open_file(file, image);
    if (file >= 0)
        close(file);
    if (cause)
        return ingot_loader_fail(error, INGOT_SYSTEM_ERROR, "cannot read the image: %",
                                 cause == ENODEV ? "it is not a plain file" : strerror(cause));
    return INGOT_OK;
}

bool ingot_loader_seal(const ingot_image *image, size_t code_offset, size_t code_end) {
    char *start = image->mapping;
    size_t constants = code_offset - code_offset % (size_t)sysconf(_SC_PAGESIZE);
    if (mprotect(start, image->mapping_size, PROT_READ) != 0 ||
        mprotect(start + constants, code_end - constants, PROT_READ | PROT_EXEC) != 0)
        return false;
    __builtin___clear_cache(start + constants, start + code_end);
    return true;
}

void ingot_loader_unmap(const ingot_image *image) {
    munmap(image->mapping, image->mapping_size);
}
