/* Gives C identifiers to imports and exports, and hidden symbols to functions. */
#include "analysis/steps.h"
#include "support/map.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* Longer names, as C++ templates make, are cut short in symbols. */
enum { MAX_SYMBOL_NAME = 200, MAX_MANGLED_NAME = 4096 };

/* What a profiler should show of such a name. No dot, quote or @, which mean more in a symbol. */
#define SYMBOL_PUNCTUATION " :<>(),*&[]{}~=+-"

typedef struct claim {
    const char *name;
    uint32_t uses;          /* how many have asked for it */
    const char *identifier; /* in a table of imports: what that import was given */
} claim;

typedef struct namespace {
    map claims;
    arena *owner;
} namespace;

/* Finds the name's record, or makes it. */
static claim *claim_of(namespace *names, const text *name) {
    for (uint64_t key = hash_bytes(name->items, name->count);; key++) {
        claim *found = map_get(&names->claims, key);
        if (found && strcmp(found->name, name->items) == 0)
            return found;
        if (found)
            continue;
        found = ARENA_NEW(names->owner, claim, 1);
        found->name = arena_copy(names->owner, name->items, name->count);
        map_put(&names->claims, key, found);
        return found;
    }
}

/* Takes the name, or else the name with the separator and the first free number from 2. */
static const char *take_unique(namespace *names, text *name, char separator) {
    claim *wanted = claim_of(names, name);
    if (wanted->uses++ == 0)
        return wanted->name;
    size_t length = name->count;
    for (;; wanted->uses++) {
        name->count = length;
        text_printf(name, "%c%" PRIu32, separator, wanted->uses);
        claim *numbered = claim_of(names, name);
        if (numbered->uses == 0) {
            numbered->uses++;
            return numbered->name;
        }
    }
}

static bool is_identifier_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_';
}

/* Returns whether the name stayed as it is. */
static bool append_escaped(text *out, char separator, wasm_name name, const char *kept) {
    bool plain = true;
    text_append(out, &separator, 1);
    for (uint32_t i = 0; i < name.size; i++) {
        if (is_identifier_byte(name.bytes[i]) || (name.bytes[i] && strchr(kept, name.bytes[i]))) {
            text_append(out, &name.bytes[i], 1);
        } else {
            text_printf(out, "x%02X", (unsigned char)name.bytes[i]);
            plain = false;
        }
    }
    return plain;
}

/* Spells PREFIX_first or PREFIX_first_second, and returns whether it is the plain spelling. */
static bool spell(text *out, const char *prefix, wasm_name first, const wasm_name *second) {
    out->count = 0;
    text_printf(out, "%s", prefix);
    size_t start = out->count + 1;
    bool plain = append_escaped(out, '_', first, "");
    if (second)
        plain &= append_escaped(out, '_', *second, "");
    /* These belong to the header; with their first letter escaped they no longer clash. */
    if (strcmp(out->items + start, "module") != 0 && strncmp(out->items + start, "module_", 7) != 0)
        return plain;
    text_append(out, "..", 2);
    memmove(out->items + start + 3, out->items + start + 1, out->count - start - 3);
    memcpy(out->items + start, "x6D", 3);
    return false;
}

/* A key that is equal for imports of one name and type. */
static claim *claim_of_import(namespace *seen, const wasm_module *module,
                              const wasm_import *import) {
    text key = {0};
    bool is_function = import->kind == INGOT_KIND_FUNCTION;
    text_printf(&key, "%" PRIu32 " %" PRIu32 " %" PRIu32 " ", import->kind,
                is_function ? module->functions[import->index].type : import->index,
                import->module.size);
    text_append_printable(&key, import->module.bytes, import->module.size);
    text_append_printable(&key, import->name.bytes, import->name.size);
    claim *found = claim_of(seen, &key);
    text_free(&key);
    return found;
}

c_names c_names_assign(const wasm_module *module, const char *prefix, arena *owner) {
    c_names result = {ARENA_NEW(owner, const char *, module->export_count),
                      ARENA_NEW(owner, const char *, module->import_count)};
    namespace names = {.owner = owner}, imports = {.owner = owner};
    text name = {0};
    for (int round = 0; round < 2; round++) {
        bool plain = round == 0;
        for (uint32_t i = 0; i < module->export_count; i++)
            if (spell(&name, prefix, module->exports[i].name, NULL) == plain)
                result.exports[i] = take_unique(&names, &name, '_');
        for (uint32_t i = 0; i < module->import_count; i++) {
            const wasm_import *import = &module->imports[i];
            if (spell(&name, prefix, import->module, &import->name) != plain)
                continue;
            claim *same = claim_of_import(&imports, module, import);
            if (!same->identifier)
                same->identifier = take_unique(&names, &name, '_');
            result.imports[i] = same->identifier;
        }
    }
    text_free(&name);
    map_free(&names.claims);
    map_free(&imports.claims);
    return result;
}

typedef struct demangling {
    text *out;
    jmp_buf full;
} demangling;

/* A short symbol can stand for a name of any length. */
static void append_demangled(const char *bytes, size_t size, void *data) {
    demangling *state = data;
    text_append(state->out, bytes, size);
    if (state->out->count > MAX_FUNCTION_NAME)
        longjmp(state->full, 1);
}

/* After FG or DG comes a number of lifetimes, in base 62, and libiberty counts up to it even where
 * it prints nothing. So the G before a large one becomes an H. As a count it is then invalid, and
 * as part of a hash it is never shown. Returns whether there was one. */
static bool defuse_counts(char *mangled) {
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    bool found = false;
    if (strncmp(mangled, "_R", 2) != 0)
        return false;
    for (char *at = mangled; (at = strchr(at + 1, 'G'));) {
        if ((at[-1] == 'F' || at[-1] == 'D') && strspn(at + 1, digits) > 1) {
            *at = 'H';
            found = true;
        }
    }
    return found;
}

static bool demangle_rust(text *out, const char *mangled) {
    demangling state = {.out = out};
    if (setjmp(state.full))
        return true;
    return rust_demangle_callback(mangled, 0, append_demangled, &state);
}

/* The linker has demangled the names of C++, but rustc tells it to leave its own. */
static void demangle(text *out, wasm_name name) {
    text mangled = {0};
    text_append(&mangled, name.bytes, name.size <= MAX_MANGLED_NAME ? name.size : 0);
    bool defused = defuse_counts(mangled.items);
    out->count = 0;
    if (!demangle_rust(out, mangled.items) ||
        (defused && (strstr(text_string(out), "FH") || strstr(text_string(out), "DH")))) {
        out->count = 0;
        text_append(out, name.bytes, name.size);
    }
    text_free(&mangled);
}

const char *printable_name(const text *name, arena *owner) {
    text shown = {0};
    text_append_printable(&shown, name->items,
                          name->count < MAX_FUNCTION_NAME ? name->count : MAX_FUNCTION_NAME);
    if (name->count > MAX_FUNCTION_NAME)
        text_printf(&shown, "...");
    char *copy = arena_copy(owner, text_string(&shown), shown.count);
    text_free(&shown);
    return copy;
}

/* This machine's C library stands for the target's: what they share is what programs call. */
static bool check_identifier(const plan *p, const char *identifier, diagnostic *error) {
    return !dlsym(RTLD_DEFAULT, identifier) ||
           fail(error,
                "with the name '%s' it would have a symbol %s, as the C library has; "
                "choose another with --name",
                p->options->name, identifier);
}

bool check_c_names(const plan *p, diagnostic *error) {
    const wasm_module *module = p->module;
    bool has_exports = !p->options->image && !p->options->program;
    for (uint32_t i = 0; has_exports && i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_FUNCTION &&
            !check_identifier(p, p->names.exports[i], error))
            return false;
    for (uint32_t i = 0; i < module->imported[INGOT_KIND_FUNCTION]; i++)
        if (p->functions[i].native && !p->functions[i].is_wasi &&
            !check_identifier(p, p->functions[i].native, error))
            return false;
    return true;
}

/* Symbols follow names where there are any, so they survive the renumbering that a relink causes.
 */
void plan_symbols(plan *p) {
    const wasm_module *module = p->module;
    wasm_name *known = ALLOCATE(wasm_name, module->function_count);
    for (uint32_t i = 0; i < module->export_count; i++)
        if (module->exports[i].kind == INGOT_KIND_FUNCTION)
            known[module->exports[i].index] = module->exports[i].name;

    namespace names = {.owner = &p->storage};
    text name = {0}, symbol = {0};
    for (uint32_t i = 0; i < module->function_count; i++) {
        const wasm_function *function = &module->functions[i];
        demangle(&name, function->name.size ? function->name
                        : function->import  ? function->import->name
                                            : known[i]);
        if (!name.count)
            text_printf(&name, "function%" PRIu32, i);
        p->functions[i].name = printable_name(&name, &p->storage);
        symbol.count = 0;
        text_printf(&symbol, "%s", p->prefix);
        uint32_t kept = name.count < MAX_SYMBOL_NAME ? (uint32_t)name.count : MAX_SYMBOL_NAME;
        append_escaped(&symbol, '.', (wasm_name){name.items, kept}, SYMBOL_PUNCTUATION);
        p->functions[i].symbol = take_unique(&names, &symbol, '.');
    }
    text_free(&name);
    text_free(&symbol);
    map_free(&names.claims);
    free(known);
}

void strip_symbols(plan *p) {
    size_t size = strlen(p->prefix) + sizeof ".function4294967295";
    for (uint32_t i = 0; i < p->module->function_count; i++) {
        char *symbol = ARENA_NEW(&p->storage, char, size);
        snprintf(symbol, size, "%s.function%" PRIu32, p->prefix, i);
        p->functions[i].symbol = symbol;
        p->functions[i].name = "";
    }
}

const char *version_prefix(const char *name, unsigned version, arena *owner) {
    if (!version)
        return name;
    size_t size = strlen(name) + sizeof "..v4294967295";
    char *prefix = ARENA_NEW(owner, char, size);
    snprintf(prefix, size, "%s..v%u", name, version);
    return prefix;
}
