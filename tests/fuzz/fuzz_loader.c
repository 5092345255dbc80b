/* Feeds the loader and `inspect` damaged images, as they are and with a checksum that fits. Nothing
 * is run: an image that passes is trusted code. */
#include "fuzz.h"
#include "inspect/inspect.h"

#include <ingot/abi/image.h>
#include <ingot/image.h>

#include <string.h>

static void load(const uint8_t *bytes, size_t size) {
    ingot_image image;
    ingot_error error;
    ingot_status status = ingot_image_in_place(bytes, size, &image, &error);
    REQUIRE(status == INGOT_OK || (error.status == status && error.message[0]));
    status = ingot_image_load(bytes, size, &image, &error);
    REQUIRE(status == INGOT_OK || (error.status == status && error.message[0]));
    ingot_image_unload(&image);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    load(bytes, size);
    if (size < INGOT_IMAGE_HEADER_SIZE)
        return 0;
    uint32_t stated = ingot_image_word(bytes + INGOT_IMAGE_SIZE_AT);
    if (stated < INGOT_IMAGE_HEADER_SIZE || stated > size)
        return 0;
    uint8_t *mended = malloc(stated);
    REQUIRE(mended);
    memcpy(mended, bytes, stated);
    ingot_image_set_word(mended + INGOT_IMAGE_CHECKSUM_AT, ingot_image_checksum(bytes, stated));
    load(mended, stated);
    if (memcmp(mended, INGOT_IMAGE_MAGIC, strlen(INGOT_IMAGE_MAGIC)) == 0)
        json_decref(inspect(mended, stated, &(diagnostic){0}));
    free(mended);
    return 0;
}
