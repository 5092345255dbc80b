/* Facts about this copy of the driver. */
#ifndef BIN_INSTALLATION_H
#define BIN_INSTALLATION_H

#include "support/text.h"

/* Appends the folder above the driver's own, which holds lib/ingot. The SDK may have been moved. */
MUST_USE bool installation_prefix(text *path, diagnostic *error);

#endif
