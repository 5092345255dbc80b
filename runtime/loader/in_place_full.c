/* Images that may call any builtin. */
#include "loader/loader.h"

#define NOTHING(kind, type)
#define ADDRESS(name, result, parameters) (ingot_code) ingot_rt_##name,
static const ingot_code all_builtins[] = {INGOT_BUILTINS(ADDRESS, NOTHING)};

ingot_status ingot_image_in_place_full(const void *bytes, size_t room, ingot_image *image,
                                       ingot_error *error) {
    ingot_status status =
        ingot_loader_accept(bytes, room, all_builtins, INGOT_IMAGE_BEYOND_CORE, image, error);
    if (error)
        ingot_error_describe(error);
    return status;
}
