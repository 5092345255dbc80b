#include "target/catalog.h"

#include "support/nearest.h"
#include "target/machine.h"

#include <string.h>

static void add_entry(void *data, subtarget_entry entry) {
    catalog *entries = data;
    VECTOR_PUSH(*entries, entry);
}

catalog catalog_of_cpus(const char *triple) {
    catalog entries = {0};
    target_initialize_llvm();
    subtarget_visit_cpus(triple, add_entry, &entries);
    return entries;
}

catalog catalog_of_features(const char *triple, const char *cpu, const char *features) {
    catalog entries = {0};
    target_initialize_llvm();
    subtarget_visit_features(triple, cpu, features, add_entry, &entries);
    return entries;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const subtarget_entry *)entry)->name);
}

const subtarget_entry *catalog_find(const catalog *entries, const char *name) {
    return bsearch(name, entries->items, entries->count, sizeof *entries->items, compare_name);
}

bool catalog_enables(const catalog *entries, const char *name) {
    const subtarget_entry *entry = catalog_find(entries, name);
    return entry && entry->enabled;
}

const char *catalog_nearest(const catalog *entries, const char *misspelled) {
    nearest search = {.misspelled = misspelled};
    for (size_t i = 0; i < entries->count; i++)
        nearest_consider(&search, entries->items[i].name);
    return search.best;
}
