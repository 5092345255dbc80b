/* Images that stand alone and call only the core. This file names no other builtin, so firmware
 * links none. */
#include "core/imports.h"
#include "loader/loader.h"

/* The header's flag should have kept out any image that gets here. */
static void unavailable(ingot_instance *instance) {
    ingot_rt_trap(instance, INGOT_INCOMPATIBLE);
}

#define NOTHING(kind, type)
#define CORE_INDEX(name, result, parameters) CORE_##name,
enum { INGOT_CORE_BUILTINS(CORE_INDEX, NOTHING) CORE_COUNT };

#define ingot_rt_bind_imports ingot_bind_imports_alone
#define ingot_rt_call_import ingot_call_import_alone
#define ingot_rt_ref_to_host unavailable
#define ingot_rt_ref_from_host unavailable
#define ingot_rt_ref_release unavailable

/* A constant condition drops the reference to the builtin even when nothing is optimised. */
#define ADDRESS(name, result, parameters)                                     \
    (int)INGOT_BUILTIN_##name < (int)CORE_COUNT ? (ingot_code)ingot_rt_##name \
                                                : (ingot_code)unavailable,
static const ingot_code core_builtins[] = {INGOT_BUILTINS(ADDRESS, NOTHING)};

ingot_status ingot_image_accept(const void *bytes, size_t room, ingot_image *image,
                                ingot_error *error) {
    return ingot_loader_accept(bytes, room, core_builtins, 0, image, error);
}
