/* The CPUs and features that LLVM knows for a triple. */
#ifndef TARGET_CATALOG_H
#define TARGET_CATALOG_H

#include "support/memory.h"
#include "target/subtarget.h"

/* Release with VECTOR_FREE. */
typedef VECTOR(subtarget_entry) catalog;

catalog catalog_of_cpus(const char *triple);

/* Every feature, and whether this CPU has it once the list is applied. Both must be valid. */
catalog catalog_of_features(const char *triple, const char *cpu, const char *features);

/* NULL if there is no such name. */
const subtarget_entry *catalog_find(const catalog *entries, const char *name);
bool catalog_enables(const catalog *entries, const char *name);

/* The name most like `misspelled`. */
const char *catalog_nearest(const catalog *entries, const char *misspelled);

#endif
