/* The C identifiers made from a module's names, shared by the object and its header.
 *
 * A name of letters, digits and underscores stays as it is: the export `add` is NAME_add, and the
 * import `env.log` is NAME_env_log. Any other byte becomes xHH. Where that would give two things
 * one identifier, or one that the header keeps for itself, the later takes the first free suffix of
 * _2, _3 and so on. Names that stay as they are come first; among the rest and among those, exports
 * come before imports, each in module order. Imports with equal names and type share a function. */
#ifndef ANALYSIS_NAMES_H
#define ANALYSIS_NAMES_H

#include "wasm/module.h"

typedef struct c_names {
    const char **exports; /* by export index */
    const char **imports; /* by import index */
} c_names;

/* Besides NAME_module, the header may define identifiers that start with NAME_module_. */
c_names c_names_assign(const wasm_module *module, const char *prefix, arena *owner);

/* A function's name as backtraces and debuggers show it: cut short past this many bytes. */
enum { MAX_FUNCTION_NAME = 500 };
const char *printable_name(const text *name, arena *owner);

/* What the hidden symbols of one version of a module start with. */
const char *version_prefix(const char *name, unsigned version, arena *owner);

/* Whether the runtime's WASI has this function, so that the host need not supply it. */
bool is_wasi_import(const wasm_import *import);

/* The C function of an import returns a lone result, unless it is a vector. Other results go
 * through pointers. */
static inline bool import_returns_result(wasm_signature signature) {
    return signature.result_count == 1 && signature.results[0] != INGOT_V128;
}

#endif
