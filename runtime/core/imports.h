/* The finding of imports, and the little that a module needs if it stands alone: one that imports
 * only host functions and passes them no references. Firmware that loads only such modules links
 * nothing that joins instances. */
#ifndef INGOT_CORE_IMPORTS_H
#define INGOT_CORE_IMPORTS_H

#include "core/instance.h"

typedef ingot_extern ingot_export_finder(ingot_instance *instance, const char *name, size_t size);

/* Binds the import if it is a host function, and returns none; or returns the extern that it is.
 * Otherwise it refuses instantiation. `find_export` searches a whole instance. */
ingot_extern ingot_resolve_import(ingot_instance *instance, uint32_t index,
                                  ingot_export_finder *find_export);

/* In place of the builtins bind_imports and call_import. */
void ingot_bind_imports_alone(ingot_instance *instance);
void ingot_call_import_alone(ingot_instance *instance, uint32_t index, ingot_value *values);

#endif
