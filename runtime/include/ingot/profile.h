/* Profiles: how often each part of a module ran. docs/profiles.md has the format. */
#ifndef INGOT_PROFILE_H
#define INGOT_PROFILE_H

#include <ingot/ingot.h>

#define INGOT_PROFILE_MAGIC "ingotprf"
#define INGOT_PROFILE_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* Receives the next bytes of a profile. Returning false stops it. */
typedef bool ingot_profile_sink(void *data, const void *bytes, size_t size);

/* Hands over the instance's counts since it was made or reset, as the contents of a profile file.
 * It allocates nothing, and may be called from an import. Returns INGOT_INCOMPATIBLE if the module
 * was compiled without --profile-generate, and INGOT_SYSTEM_ERROR if the sink stops it. */
ingot_status ingot_profile_write(const ingot_instance *instance, ingot_profile_sink *sink,
                                 void *data);

#ifdef __cplusplus
}
#endif

#endif
