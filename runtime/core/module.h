/* What an ingot_module is. A linked one is its descriptor; a loaded one is an ingot_loaded_module.
 * The first word tells them apart. */
#ifndef INGOT_CORE_MODULE_H
#define INGOT_CORE_MODULE_H

#include <ingot/abi/state.h>
#include <ingot/image.h>

#define INGOT_LOADED_MAGIC 0x64616f6cu

static inline const ingot_loaded_module *ingot_module_loaded(const ingot_module *module) {
    return *(const uint32_t *)module == INGOT_LOADED_MAGIC ? (const void *)module : NULL;
}

static inline const ingot_descriptor *ingot_module_descriptor(const ingot_module *module) {
    const ingot_loaded_module *loaded = ingot_module_loaded(module);
    return loaded ? loaded->descriptor : (const void *)module;
}

/* Whether the module can run here: fingerprint, float ABI, bounds mode and CPU. Instantiation asks
 * too. On failure it leaves facts for ingot_error_describe in `error`, which may be NULL. */
ingot_status ingot_module_fits(const ingot_module *module, ingot_error *error);

#endif
