/* Coverage reports, from a profile and the guest's line tables. */
#ifndef INSPECT_COVERAGE_H
#define INSPECT_COVERAGE_H

#include "analysis/profile.h"

/* Appends an LCOV tracefile. Fails if the module has no DWARF, or is not the one that was counted.
 `skip_missing` leaves out source files that do not exist. */
MUST_USE bool coverage_report(const wasm_module *module, const profile *counts, bool skip_missing,
                              text *report, diagnostic *error);

#endif
