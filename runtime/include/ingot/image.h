/* Loads images: the .aot files that `ingot compile` makes. An image is native code. The checks here
 * catch accidents, not attacks, so load only what you would trust as a shared library.
 *
 *     ingot_image image;
 *     if (ingot_image_load_file("plugin.aot", &image, &error) == INGOT_OK)
 *         status = ingot_instance_new(ingot_image_module(&image), &options, &instance, &error);
 *
 * A load returns INGOT_BAD_IMAGE for bytes that are truncated, corrupt or no image at all, and
 * INGOT_INCOMPATIBLE for an image that was made for another machine or runtime. `error`, unless it
 * is NULL, then has the reason. Any thread may load, and any number may use a loaded image. */
#ifndef INGOT_IMAGE_H
#define INGOT_IMAGE_H

#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller provides it, and keeps it in one place while its module has instances. */
typedef struct ingot_image {
    ingot_module module; /* all fields are private */
    void *mapping;
    size_t mapping_size;
    void *debugger_entry;
} ingot_image;

static inline const ingot_module *ingot_image_module(const ingot_image *image) {
    return &image->module;
}

/* Runs the image where it lies, such as in flash: nothing is copied, written or allocated. The
 * memory must be executable, and aligned as the image asks; 16 is enough on a microcontroller.
 * `room` may be more than the image's size. There is nothing to unload.
 *
 * To keep firmware small, ingot_image_in_place refuses an image that uses GC, exception references
 * or threads, and its instances can import only host functions without references in their types.
 * ingot_image_in_place_full has no such limits. ingot_image_accept is the first without the call of
 * ingot_error_describe. */
ingot_status ingot_image_accept(const void *bytes, size_t room, ingot_image *image,
                                ingot_error *error);
static inline ingot_status ingot_image_in_place(const void *bytes, size_t room, ingot_image *image,
                                                ingot_error *error) {
    ingot_status status = ingot_image_accept(bytes, room, image, error);
    if (error)
        ingot_error_describe(error);
    return status;
}
ingot_status ingot_image_in_place_full(const void *bytes, size_t room, ingot_image *image,
                                       ingot_error *error);

/* The rest needs an operating system. */

/* Maps the file, whose path is UTF-8. While it is loaded, replace it only by renaming another over
 * it, as `ingot compile` does. */
ingot_status ingot_image_load_file(const char *path, ingot_image *image, ingot_error *error);

/* Copies the bytes, which may be freed at once. */
ingot_status ingot_image_load(const void *bytes, size_t size, ingot_image *image,
                              ingot_error *error);

/* Adds the names of a loaded image's functions to /tmp/perf-PID.map, where `perf report` finds
 * them. The image moves, so call this before it has instances. It stays loaded if this fails. */
ingot_status ingot_image_show_perf(ingot_image *image, ingot_error *error);

/* Free the module's instances first. Does nothing to an image that is zeroed, was unloaded, or
 * failed to load. */
void ingot_image_unload(ingot_image *image);

#ifdef __cplusplus
}
#endif

#endif
