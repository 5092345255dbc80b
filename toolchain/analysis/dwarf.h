/* What the readers of a guest's DWARF share: lines.c for its line tables, and scopes.c for its
 * functions. A step that fails returns false, and debug_sections_problem says why. */
#ifndef ANALYSIS_DWARF_H
#define ANALYSIS_DWARF_H

#include "analysis/lines.h"
#include "support/map.h"

#include <libdwarf/libdwarf.h>

/* Zero-initialise, but for the first two. */
typedef struct dwarf_reader {
    const wasm_module *module;
    source_lines *result;
    Dwarf_Obj_Access_Interface object;
    Dwarf_Debug dwarf;
    Dwarf_Error problem;
    int64_t steps_left;
    map files; /* by the hash of a path: its position in `result`, plus one */

    /* Of the present compilation unit. */
    char **paths;
    Dwarf_Signed path_count;
    Dwarf_Unsigned first_file;
    map unit_files; /* likewise, by number */
} dwarf_reader;

/* Close it even if this fails. */
MUST_USE bool debug_sections_open(dwarf_reader *r);
const char *debug_sections_problem(const dwarf_reader *r);
void debug_sections_close(dwarf_reader *r);

/* A section's bytes, which may be none. Each call adds to the steps that are allowed. */
wasm_range debug_section(dwarf_reader *r, const char *name);

/* Any number of entries can name one table, so work is rationed by the size of the DWARF. */
static inline bool take_steps(dwarf_reader *r, uint64_t count) {
    r->steps_left -= (int64_t)count;
    return r->steps_left >= 0;
}

MUST_USE bool unit_paths_read(dwarf_reader *r, Dwarf_Die unit, Dwarf_Unsigned line_table_version);
/* The position among the result's files of the one that the unit knows by this number, if any. */
MUST_USE bool unit_file(dwarf_reader *r, Dwarf_Unsigned number, uint32_t *file);

/* The linker moves the code of a function that it dropped to 0, or to the highest address. */
static inline bool was_dropped(const dwarf_reader *r, Dwarf_Addr address) {
    return address == 0 || address > wasm_range_size(r->module->code);
}

/* scopes.c. Begin, read each unit after its paths, and finish even after a failure. */
typedef struct scope_reader {
    map entities; /* by the offset of the entry */
    VECTOR(struct found_scope) scopes;
    VECTOR(struct scope_range) ranges;
    wasm_range old_lists, lists; /* .debug_ranges and .debug_rnglists */
    Dwarf_Addr base;             /* the address that the unit's lists start from */
    Dwarf_Off list_offsets;      /* where in `lists` the unit has the offsets of its own */
    arena storage;
} scope_reader;

scope_reader scopes_begin(dwarf_reader *r);
MUST_USE bool scopes_read_unit(dwarf_reader *r, scope_reader *found, Dwarf_Die unit);
void scopes_finish(dwarf_reader *r, scope_reader *found);

#endif
