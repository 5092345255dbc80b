/* Whether a module can run here. */
#ifndef INGOT_CORE_MODULE_H
#define INGOT_CORE_MODULE_H

#include <ingot/abi/state.h>
#include <ingot/ingot.h>

/* Why the module cannot run here (fingerprint, float ABI, bounds mode or CPU) as one of the causes
 * in error.h, with details in `facts`; or 0. */
uint32_t ingot_find_misfit(const ingot_descriptor *descriptor, ingot_error_facts *facts);

#endif
