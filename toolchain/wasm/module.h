/* A WebAssembly module, read and validated.
 *
 * A module points into the bytes it was read from, which must outlive it, and is never changed
 * after reading, so threads can share it. Each index space lists its imports first. Every type
 * index stored here, alone or inside an ingot_type, is canonical: that of the first structurally
 * equal type. So == is type equality. */
#ifndef WASM_MODULE_H
#define WASM_MODULE_H

#include "support/diagnostic.h"
#include "support/memory.h"
#include "support/text.h"
#include "wasm/feature.h"

#include <ingot/value.h>

#define WASM_NO_INDEX UINT32_MAX

/* Offsets in the module's bytes. */
typedef struct wasm_range {
    uint32_t start, end;
} wasm_range;

/* Valid UTF-8, which may hold NUL and does not end with one. `bytes` is NULL if there is none. */
typedef struct wasm_name {
    const char *bytes;
    uint32_t size;
} wasm_name;

typedef struct wasm_signature {
    const ingot_type *params, *results;
    uint32_t param_count, result_count;
} wasm_signature;

typedef struct wasm_type {
    uint32_t form; /* INGOT_FUNC, INGOT_STRUCT or INGOT_ARRAY */
    /* Parameters and then results, or fields, or the one element type. */
    const ingot_type *members;
    uint32_t member_count;
    uint32_t param_count;
    uint32_t supertype; /* or WASM_NO_INDEX */
    uint32_t depth;     /* the number of supertypes above it */
    bool final;
    bool defaultable;                 /* every member has a default value */
    uint32_t group_start, group_size; /* its recursion group */
    uint32_t canonical;
} wasm_type;

typedef struct wasm_import {
    wasm_name module, name;
    ingot_kind kind;
    uint32_t index; /* in the index space of its kind */
} wasm_import;

typedef struct wasm_export {
    wasm_name name;
    ingot_kind kind;
    uint32_t index;
} wasm_export;

/* The locals from the end of the run before, or of the parameters, up to index `end`. */
typedef struct wasm_local_run {
    uint32_t end;
    ingot_type type;
} wasm_local_run;

typedef struct wasm_branch_hint {
    uint32_t offset; /* of an `if` or `br_if`, as in wasm_instruction */
    bool likely;
} wasm_branch_hint;

typedef struct wasm_function {
    const wasm_import *import; /* NULL if the module defines it; likewise in the other entities */
    uint32_t type;
    bool referenced;       /* exported, or named by an element segment or a constant expression */
    wasm_name name;        /* from the name section */
    wasm_range body;       /* the instructions, with the last `end` */
    uint32_t entry_offset; /* where the declarations of its locals start */
    uint32_t local_count;  /* with the parameters */
    uint32_t local_run_count, hint_count;
    const wasm_local_run *local_runs;
    const wasm_branch_hint *hints; /* in order of offset */
} wasm_function;

typedef struct wasm_limits {
    uint64_t minimum;
    uint64_t maximum; /* if none is declared, the most that the address type allows */
    bool has_maximum;
    ingot_type address; /* INGOT_I32 or INGOT_I64 */
} wasm_limits;

typedef struct wasm_table {
    const wasm_import *import;
    ingot_type element;
    wasm_limits limits;
    wasm_range initializer; /* a constant expression, or empty for null */
} wasm_table;

typedef struct wasm_memory {
    const wasm_import *import;
    wasm_limits limits;  /* in pages */
    uint32_t page_shift; /* 16, or 0 for pages of one byte */
    bool shared;
} wasm_memory;

typedef struct wasm_global {
    const wasm_import *import;
    ingot_type type; /* without INGOT_MUTABLE */
    bool is_mutable;
    wasm_name name;
    wasm_range initializer; /* a constant expression, with its `end` */
} wasm_global;

typedef struct wasm_tag {
    const wasm_import *import;
    uint32_t type;
} wasm_tag;

typedef enum wasm_segment_mode { WASM_ACTIVE, WASM_PASSIVE, WASM_DECLARATIVE } wasm_segment_mode;

typedef struct wasm_element_item {
    uint32_t function;     /* a plain index or a lone ref.func; otherwise WASM_NO_INDEX */
    wasm_range expression; /* empty for a plain index */
} wasm_element_item;

typedef struct wasm_element {
    wasm_segment_mode mode;
    ingot_type type;
    uint32_t table;    /* if active */
    wasm_range offset; /* a constant expression, if active */
    uint32_t item_count;
    const wasm_element_item *items;
} wasm_element;

typedef struct wasm_data {
    wasm_segment_mode mode;
    uint32_t memory;   /* if active */
    wasm_range offset; /* a constant expression, if active */
    wasm_range contents;
} wasm_data;

typedef struct wasm_custom_section {
    wasm_name name;
    wasm_range contents;
} wasm_custom_section;

typedef struct wasm_module {
    const uint8_t *bytes;
    uint32_t size;
    wasm_features features;
    wasm_name name;
    uint32_t start;  /* the start function, or WASM_NO_INDEX */
    wasm_range code; /* the code section's contents; DWARF addresses count from its start */

    wasm_type *types;
    wasm_import *imports;
    wasm_export *exports;
    wasm_function *functions;
    wasm_table *tables;
    wasm_memory *memories;
    wasm_global *globals;
    wasm_tag *tags;
    wasm_element *elements;
    wasm_data *data;
    wasm_custom_section *custom_sections;
    uint32_t type_count, import_count, export_count, function_count, table_count, memory_count,
        global_count, tag_count, element_count, data_count, custom_section_count;
    uint32_t imported[INGOT_KIND_TAG + 1]; /* how many of each ingot_kind are imports */
    bool has_data_count;

    arena storage;
} wasm_module;

/* Reads and validates. After a failure the module is empty, and the reason has no file name. */
MUST_USE bool wasm_read(const void *bytes, size_t size, wasm_module *module, diagnostic *error);

/* wasm_read in two steps, so that the second can be spread over threads. The first checks all but
 * the instructions of functions. The second checks functions first..first+count-1, skipping
 * imports, and adds the features they use to `*used`, for the caller to merge into the module. */
MUST_USE bool wasm_read_sections(const void *bytes, size_t size, wasm_module *module,
                                 diagnostic *error);
MUST_USE bool wasm_validate_functions(const wasm_module *module, uint32_t first, uint32_t count,
                                      wasm_features *used, diagnostic *error);

/* Accepts an empty module, and leaves one. */
void wasm_module_free(wasm_module *module);

/* "function", "table" and so on, by ingot_kind. */
extern const char *const wasm_kind_names[INGOT_KIND_TAG + 1];

/* The size of an index space, imports included. */
uint32_t wasm_count_of_kind(const wasm_module *module, ingot_kind kind);

/* The first with that name, or NULL. */
const wasm_export *wasm_find_export(const wasm_module *module, const char *name);
const wasm_custom_section *wasm_find_custom_section(const wasm_module *module, const char *name);
bool wasm_name_is(wasm_name name, const char *string);

/* Appends a name for a message: printable, and cut short if it is long. */
void wasm_describe_name(text *out, wasm_name name);

/* Appends "function 3", or "function 3 (main)". */
void wasm_describe_function(text *out, const wasm_module *module, uint32_t index);

ingot_type wasm_local_type(const wasm_module *module, const wasm_function *function,
                           uint32_t index);

/* The hint for the branch at `offset`, or NULL. */
const wasm_branch_hint *wasm_find_branch_hint(const wasm_function *function, uint32_t offset);

/* Whether a value of type `sub` can stand for one of type `super`. Neither has INGOT_MUTABLE. */
bool wasm_is_subtype(const wasm_module *module, ingot_type sub, ingot_type super);

/* The top of a reference type's hierarchy: INGOT_ANY, INGOT_FUNC, INGOT_EXTERN or INGOT_EXN. */
uint32_t wasm_top_type(ingot_type reference);

/* Append the text format: "(ref null 3)", and "(i32, i32) -> i64". */
void wasm_describe_type(text *out, ingot_type type);
void wasm_describe_signature(text *out, wasm_signature signature);

/* A reference to a defined type, not nullable. */
static inline ingot_type wasm_reference_to(const wasm_module *module, uint32_t type_index) {
    const wasm_type *type = &module->types[type_index];
    return type->form | INGOT_DEFINED | type->canonical << INGOT_TYPE_INDEX_SHIFT;
}

/* The type that a field has on the operand stack. */
static inline ingot_type wasm_unpacked(ingot_type field) {
    uint32_t code = ingot_type_code(field);
    return code == INGOT_I8 || code == INGOT_I16 ? INGOT_I32 : field & ~(ingot_type)INGOT_MUTABLE;
}

static inline bool wasm_is_defaultable(ingot_type type) {
    return !ingot_type_is_ref(type) || (type & INGOT_NULLABLE);
}

static inline wasm_signature wasm_type_signature(const wasm_module *module, uint32_t type_index) {
    const wasm_type *type = &module->types[type_index];
    return (wasm_signature){type->members, type->members + type->param_count, type->param_count,
                            type->member_count - type->param_count};
}

/* How many values a call needs room for, if its results overwrite its arguments. */
static inline uint32_t wasm_signature_room(wasm_signature signature) {
    return signature.param_count > signature.result_count ? signature.param_count
                                                          : signature.result_count;
}

static inline bool wasm_has_references(const wasm_type *type) {
    for (uint32_t i = 0; i < type->member_count; i++)
        if (ingot_type_is_ref(type->members[i]))
            return true;
    return false;
}

static inline wasm_signature wasm_function_signature(const wasm_module *module, uint32_t index) {
    return wasm_type_signature(module, module->functions[index].type);
}

static inline uint32_t wasm_range_size(wasm_range range) {
    return range.end - range.start;
}

#endif
