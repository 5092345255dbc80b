/* The module "spectest", which scripts import from. Each item is made when it is first wanted. */
#ifndef SPEC_SPECTEST_H
#define SPEC_SPECTEST_H

#include <ingot/ingot.h>

bool spectest_resolve(const char *name, const ingot_options *options, ingot_import *definition);
void spectest_free(void);

#endif
