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

/* Why the module cannot run here (fingerprint, float ABI, bounds mode or CPU) as one of the causes
 * in error.h, with details in `facts`; or 0. */
uint32_t ingot_find_misfit(const ingot_descriptor *descriptor, ingot_error_facts *facts);

#endif
