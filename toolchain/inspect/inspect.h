/* Says what a module, an object, an archive or an image holds. docs/inspect.md lists the fields. */
#ifndef INSPECT_INSPECT_H
#define INSPECT_INSPECT_H

#include "support/diagnostic.h"

#include <jansson.h>

/* The report, which the caller releases with json_decref; or NULL. Nothing in the file is run. */
MUST_USE json_t *inspect(const void *bytes, size_t size, diagnostic *error);

/* Adds to a module's report what only that of an object compiled from it can tell. */
void inspect_add_native(json_t *report, const json_t *native);

#endif
