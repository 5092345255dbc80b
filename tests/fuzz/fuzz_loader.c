/* Feeds the loader damaged images, as they are and with a checksum that fits. Nothing is run: an
 * image that passes is trusted code. */
#include <ingot/abi/image.h>
#include <ingot/image.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void load(const uint8_t *bytes, size_t size) {
    ingot_image image;
    ingot_error error;
    ingot_status status = ingot_image_in_place(bytes, size, &image, &error);
    if (status != INGOT_OK && (error.status != status || !strlen(error.message)))
        abort();
    ingot_image_load(bytes, size, &image, &error);
    ingot_image_unload(&image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load(data, size);
    if (size < INGOT_IMAGE_HEADER_SIZE)
        return 0;
    uint32_t stated = ingot_image_word(data + INGOT_IMAGE_SIZE_AT);
    uint8_t *mended = stated >= INGOT_IMAGE_HEADER_SIZE && stated <= size ? malloc(size) : NULL;
    if (!mended)
        return 0;
    memcpy(mended, data, size);
    ingot_image_set_word(mended + INGOT_IMAGE_CHECKSUM_AT, ingot_image_checksum(data, stated));
    load(mended, size);
    free(mended);
    return 0;
}
