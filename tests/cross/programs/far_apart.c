/* Runs the WASI program IMAGE from two read-only mappings, so that it can be neither patched nor
 * tied to an address. On a 64-bit target both are beyond the reach of any relative call. */
#include <ingot/image.h>
#include <ingot/wasi.h>

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 1 << 16, GUEST_EXIT_CODE = 7 };

static bool run_at(uintptr_t wanted, int file, size_t size, char **words) {
    void *bytes = mmap((void *)wanted, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    uintptr_t at = (uintptr_t)bytes, runtime = (uintptr_t)ingot_instance_create;
    uint64_t distance = at > runtime ? at - runtime : runtime - at;
    if (bytes == MAP_FAILED || (sizeof at > 4 && distance >> 32 == 0)) {
        puts("cannot map the image far from the runtime");
        return false;
    }
    ingot_image image;
    ingot_error error;
    if (ingot_image_in_place(bytes, size, &image, &error) != INGOT_OK) {
        puts(error.message);
        return false;
    }
    return ingot_wasi_main(ingot_image_module(&image), 1, words) == GUEST_EXIT_CODE;
}

int main(int count, char **words) {
    (void)count;
    int file = open(IMAGE, O_RDONLY);
    size_t size = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    uintptr_t step = (uintptr_t)1 << (sizeof step > 4 ? 36 : 29);
    return !(run_at(step, file, size, words) &&
             run_at(step + ((uintptr_t)99 * ALIGNMENT), file, size, words));
}
