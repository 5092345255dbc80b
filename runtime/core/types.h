/* Subtyping between modules, by structure. Each test returns INGOT_OK if it holds, INGOT_UNLINKABLE
 * if it does not, or INGOT_OUT_OF_MEMORY. `instance` keeps what is learnt about the two modules, so
 * both must outlive it. */
#ifndef INGOT_CORE_TYPES_H
#define INGOT_CORE_TYPES_H

#include "core/instance.h"

ingot_status ingot_match_type(ingot_instance *instance, const ingot_type_info *subtype,
                              const ingot_type_info *supertype);

/* For value types, each with the module that defines its index. Mutability is ignored. */
ingot_status ingot_match_value(ingot_instance *instance, const ingot_descriptor *from,
                               ingot_type subtype, const ingot_descriptor *to,
                               ingot_type supertype);

#endif
