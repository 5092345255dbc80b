/* Loads an image into memory of its own. The bytes are checked where they will run, and become
 * executable only then. */
#include "loader/loader.h"

#include <string.h>

static ingot_status accept_mapping(const ingot_image *mapped, ingot_image *image,
                                   ingot_error *error) {
    const uint8_t *bytes = mapped->mapping;
    if (!bytes)
        return ingot_loader_fail(error, INGOT_BAD_IMAGE, "this is empty, and not an image", "");
    ingot_status status = ingot_image_in_place_full(bytes, mapped->mapping_size, image, error);
    image->mapping = mapped->mapping;
    image->mapping_size = mapped->mapping_size;
    if (status != INGOT_OK)
        return status;
    if (!ingot_loader_seal(image, ingot_image_word(bytes + INGOT_IMAGE_CODE_AT),
                           ingot_image_code_end(bytes)))
        return ingot_loader_fail(error, INGOT_SYSTEM_ERROR,
                                 "the system does not let this process make memory executable", "");
    ingot_loader_show_debugger(image);
    return INGOT_OK;
}

ingot_status ingot_image_load(const void *bytes, size_t size, ingot_image *image,
                              ingot_error *error) {
    ingot_image mapped = {0};
    *image = mapped;
    if (size) {
        if (!ingot_loader_map_blank(size, &mapped))
            return ingot_loader_fail(error, INGOT_OUT_OF_MEMORY, "no memory for the image", "");
        memcpy(mapped.mapping, bytes, size);
    }
    ingot_status status = accept_mapping(&mapped, image, error);
    if (status != INGOT_OK)
        ingot_image_unload(image);
    return status;
}

ingot_status ingot_image_load_file(const char *path, ingot_image *image, ingot_error *error) {
    ingot_image mapped = {0};
    *image = mapped;
    ingot_status status = ingot_loader_map_file(path, &mapped, error);
    if (status != INGOT_OK)
        return status;
    status = accept_mapping(&mapped, image, error);
    if (status == INGOT_OK)
        return status;
    /* A file system mounted with noexec lets only a copy run. */
    mapped = *image;
    *image = (ingot_image){0};
    if (status == INGOT_SYSTEM_ERROR && mapped.mapping)
        status = ingot_image_load(mapped.mapping, mapped.mapping_size, image, error);
    ingot_image_unload(&mapped);
    return status;
}

void ingot_image_unload(ingot_image *image) {
    ingot_loader_hide_from_debugger(image);
    if (image->mapping)
        ingot_loader_unmap(image);
    *image = (ingot_image){0};
}
