/* libingot: runs compiled WebAssembly modules, linked or loaded. docs/api.md is the reference.
 *
 * Instances joined by an import or a passed reference form a group. A group is used by one thread
 * at a time and is freed with its last handle. Modules are constant, and any thread may use them.
 * A function that fails leaves its outputs unspecified, unless it says otherwise. */
#ifndef INGOT_INGOT_H
#define INGOT_INGOT_H

#include <ingot/status.h>
#include <ingot/value.h>
#include <ingot/version.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A compiled module, linked or loaded. Its fields are private. */
typedef struct ingot_module {
    const struct ingot_descriptor *descriptor;
    void (*const *builtins)(void); /* for an image */
} ingot_module;

typedef struct ingot_instance ingot_instance;

/* Errors */

/* The spec's wording for a trap; a few words for any other status. */
const char *ingot_status_text(ingot_status status);

/* Private: what ingot_error_describe puts into words. */
typedef struct ingot_error_facts {
    uint32_t cause, index;
    const void *subject;
    const ingot_module *module;
} ingot_error_facts;

typedef struct ingot_error {
    ingot_status status;
    char message[256];
    int32_t exit_code; /* if the start function ended with INGOT_EXIT */
    ingot_error_facts facts;
} ingot_error;

/* Types of imports and exports */

typedef struct ingot_signature {
    const ingot_type *types; /* the parameters, then the results */
    uint32_t param_count, result_count;
} ingot_signature;

typedef struct ingot_extern_type {
    ingot_kind kind;
    ingot_signature signature; /* function, tag */
    ingot_type value;          /* table; global, with INGOT_MUTABLE if it is */
    uint64_t minimum, maximum; /* table, in elements; memory, in pages */
    bool has_maximum, address64;
    bool shared, byte_pages; /* memory: a page is 64 KiB unless `byte_pages` */
} ingot_extern_type;

/* An import or export. Its pointers are into the module. A name may hold NUL; one more ends it. */
typedef struct ingot_item {
    const char *module, *name; /* `module` is NULL for an export */
    size_t module_size, name_size;
    ingot_extern_type type;
} ingot_item;

const char *ingot_module_name(const ingot_module *module);
uint32_t ingot_module_import_count(const ingot_module *module);
uint32_t ingot_module_export_count(const ingot_module *module);

/* These return false if there is no such item. */
bool ingot_module_import(const ingot_module *module, uint32_t index, ingot_item *item);
bool ingot_module_export(const ingot_module *module, uint32_t index, ingot_item *item);
bool ingot_module_find_export(const ingot_module *module, const char *name, size_t name_size,
                              uint32_t *index);

/* A custom section that --keep-section carried over. Its pointers are into the module, and `bytes`
 * is aligned to 8. */
typedef struct ingot_section {
    const char *name;
    const void *bytes;
    size_t size;
} ingot_section;

/* By their order in the module, or the first with a name. These return false if there is none. */
bool ingot_module_section(const ingot_module *module, uint32_t index, ingot_section *section);
bool ingot_module_find_section(const ingot_module *module, const char *name,
                               ingot_section *section);

/* A function, table, memory, global or tag. It is valid as long as its owner's group. */
typedef struct ingot_extern {
    ingot_instance *owner; /* NULL for none */
    ingot_kind kind;
    uint32_t index; /* private */
} ingot_extern;

/* Imports that are bound at instantiation */

/* A C function `result f(ingot_instance *, parameters...)`, as for a linked import. */
typedef void (*ingot_native)(void);

/* Finds its arguments in `values` and leaves its results there. Any status but INGOT_OK is raised
 * as by ingot_raise. */
typedef ingot_status (*ingot_callback)(ingot_instance *caller, void *data, ingot_value *values);

/* Defines the import `module`.`name`. Set one of `native`, `callback` and `value`; or set
 * `instance` and no name, to offer all its exports as `module`. */
typedef struct ingot_import {
    const char *module, *name;
    ingot_signature signature; /* of `native` or `callback`; must equal the import's */
    ingot_native native;
    ingot_callback callback;
    void *data; /* for `callback` */
    ingot_extern value;
    ingot_instance *instance;
} ingot_import;

/* Fills the zeroed `definition`, whose names are ignored, or returns false. */
typedef bool (*ingot_resolver)(void *data, const ingot_item *wanted, ingot_import *definition);

/* The first member of a struct ingot_wasi, through which the core reaches it. Any may be NULL. */
typedef struct ingot_extension {
    ingot_resolver resolve; /* `data` is the extension */
    /* Before any guest code runs. Unless it fails, `detach` follows when the group is freed. */
    ingot_status (*attach)(struct ingot_extension *, ingot_instance *);
    void (*detach)(struct ingot_extension *, ingot_instance *);
    /* From any thread, under the runtime's lock, once ingot_interrupted is true. */
    void (*interrupt)(struct ingot_extension *, ingot_instance *);
    /* On hosted targets, when a call is about to fail. Returns the status that it fails with. */
    ingot_status (*failed)(struct ingot_extension *, ingot_instance *, ingot_status);
} ingot_extension;

/* Instances */

/* `resize` acts as realloc does: it allocates if `block` is NULL, and frees if `new_size` is 0.
 * Blocks must be aligned to 8. */
typedef struct ingot_allocator {
    void *(*resize)(void *data, void *block, size_t old_size, size_t new_size);
    void *data;
} ingot_allocator;

/* Zero is the default for every field. Only `wasi`, `block` and the data pointers must outlive
 * the call that is given the options. */
typedef struct ingot_options {
    void *user_data;

    /* An import is looked for in `imports`, then by `resolve`, then in `wasi`. */
    const ingot_import *imports;
    size_t import_count;
    ingot_resolver resolve;
    void *resolve_data;
    struct ingot_wasi *wasi; /* see <ingot/wasi.h> */

    /* With a block, everything but guarded memories comes from it, and nothing from a heap. */
    void *block;
    size_t block_size;
    ingot_allocator allocator;

    size_t max_memory;         /* bytes, in all the memories that the instance defines */
    size_t max_table_elements; /* in all its tables; the default is INGOT_DEFAULT_TABLE_ELEMENTS */
    size_t max_heap;           /* bytes for the objects that it allocates; see INGOT_DEFAULT_HEAP */
    size_t max_stack;          /* bytes of native stack that a call into the guest may use */
    uint64_t fuel;             /* for modules compiled with --fuel; the default is no limit */

    void *stack; /* as for ingot_set_stack */
    size_t stack_size;
    size_t host_stack; /* bytes of it that are kept for imports and the runtime */

    /* Runs before any guest code: the place to set a deadline that covers the start function. If
     * instantiation then fails, the instance is gone. */
    ingot_status (*prepare)(ingot_instance *instance);

    bool stress_heap; /* for tests: collect at every allocation, and overwrite what was freed */
} ingot_options;

#define INGOT_DEFAULT_TABLE_ELEMENTS 10000000u

/* Live objects can fill two fifths of a heap. `max_memory`, if it is set, is the default in place
 * of this. With a `block`, the default is half of what is left of that at the first allocation. */
#define INGOT_DEFAULT_HEAP ((size_t)1 << (sizeof(size_t) > 4 ? 32 : 30))

/* A `block` that is enough for an instance with one memory, whatever its alignment. The generated
 * header has the three numbers; add to `memory_bytes` to let the memory grow. */
#define INGOT_BLOCK_OVERHEAD (48 * sizeof(void *) + 48)
#define INGOT_BLOCK_SIZE(instance_size, memory_bytes, table_elements) \
    (INGOT_BLOCK_OVERHEAD + (instance_size) + (memory_bytes) + ((table_elements) * sizeof(void *)))

/* The same for any module, with its memories and tables at their initial sizes. */
uint64_t ingot_module_block_size(const ingot_module *module);

/* The two halves of ingot_instance_new. Only the second has any text. */
ingot_status ingot_instance_create(const ingot_module *module, const ingot_options *options,
                                   ingot_instance **instance, ingot_error *error);
void ingot_error_describe(ingot_error *error);

/* Instantiates, and runs the start function and a reactor's _initialize. `options` and `error` may
 * be NULL. On failure `*instance` is NULL. The module must outlive the instance's group. */
static inline ingot_status ingot_instance_new(const ingot_module *module,
                                              const ingot_options *options,
                                              ingot_instance **instance, ingot_error *error) {
    ingot_status status = ingot_instance_create(module, options, instance, error);
    if (error)
        ingot_error_describe(error);
    return status;
}

/* Gives up the handle, which may be NULL. The last one must not be given up during a call. */
void ingot_instance_free(ingot_instance *instance);

/* Puts all that the instance defines back as it was made, and runs the start function again.
 * Imports stay bound, and nothing is allocated but the objects that its initialisers make. Refused
 * during a call, if it defines a shared memory, or if an importer needs its memory to stay larger.
 */
ingot_status ingot_instance_reset(ingot_instance *instance);

const ingot_module *ingot_instance_module(const ingot_instance *instance);
void *ingot_user_data(const ingot_instance *instance);
void ingot_set_user_data(ingot_instance *instance, void *data);
struct ingot_wasi *ingot_instance_wasi(const ingot_instance *instance);

/* Exports and calls. The owner of an export that does not exist is NULL, and every function that
 * is given such an extern, or one of the wrong kind, fails. */

ingot_extern ingot_export(ingot_instance *instance, const char *name);
ingot_extern ingot_export_at(ingot_instance *instance, uint32_t index);

/* `minimum` is the present size. */
bool ingot_extern_type_of(ingot_extern item, ingot_extern_type *type);

/* `values` holds the arguments and receives the results; `count` is its room, which must be enough
 * for either. Returns INGOT_OK, a trap, INGOT_EXCEPTION or INGOT_EXIT. */
ingot_status ingot_call(ingot_extern function, ingot_value *values, size_t count);

/* A function that a host expects a module to export. The header of an image is made of these. */
typedef struct ingot_expected_export {
    const char *name;
    uint32_t name_size;
    uint32_t index; /* where to look first */
    ingot_signature signature;
} ingot_expected_export;

/* INGOT_UNLINKABLE unless the module exports them all. `error` may be NULL. */
ingot_status ingot_module_check(const ingot_module *module, const ingot_expected_export *exports,
                                size_t count, ingot_error *error);

/* As ingot_call; INGOT_BAD_ARGUMENT unless the instance has an export of that name and type. */
ingot_status ingot_call_expected(ingot_instance *instance, const ingot_expected_export *expected,
                                 ingot_value *values);

/* The same for a type without references, which links less. */
ingot_status ingot_call_expected_numbers(ingot_instance *instance,
                                         const ingot_expected_export *expected,
                                         ingot_value *values);

/* For host functions. Each of the first three returns, and takes effect when the host function
 * does, so it must come after any call back into the guest. */

/* Ends the guest's call with `status`. INGOT_EXCEPTION throws on the exception that the last call
 * into this instance ended with. */
void ingot_raise(ingot_instance *caller, ingot_status status);
void ingot_exit(ingot_instance *caller, int32_t code);
void ingot_throw(ingot_instance *caller, ingot_extern tag, const ingot_value *payload,
                 size_t count);

/* After INGOT_EXIT. */
int32_t ingot_exit_code(const ingot_instance *instance);

/* After INGOT_EXCEPTION, until the group is next called: whether the exception has this tag. If so,
 * `payload` receives up to `count` of its values. */
bool ingot_catch(ingot_instance *instance, ingot_extern tag, ingot_value *payload, size_t count);

/* Memories. A pointer into one is valid until guest code runs or the memory grows. */

/* The bytes at [address, address + size) of the instance's memory: the one that it exports as
 * "memory", or else its first. NULL if any is out of bounds. */
void *ingot_view(ingot_instance *instance, uint64_t address, uint64_t size);

/* A string that ends inside that memory, or NULL. `length` may be NULL. */
const char *ingot_view_string(ingot_instance *instance, uint64_t address, size_t *length);

/* That memory; its owner is NULL if there is none. */
ingot_extern ingot_instance_memory(ingot_instance *instance);

void *ingot_memory_view(ingot_extern memory, uint64_t address, uint64_t size);
size_t ingot_memory_size(ingot_extern memory); /* in bytes */
ingot_status ingot_memory_grow(ingot_extern memory, uint64_t pages);

/* Globals and tables */

ingot_status ingot_global_get(ingot_extern global, ingot_value *value);
ingot_status ingot_global_set(ingot_extern global, ingot_value value);

size_t ingot_table_size(ingot_extern table);
ingot_status ingot_table_get(ingot_extern table, uint64_t index, ingot_ref *ref);
ingot_status ingot_table_set(ingot_extern table, uint64_t index, ingot_ref ref);
ingot_status ingot_table_grow(ingot_extern table, uint64_t count, ingot_ref ref);

/* Makes a table, memory, global or tag of the host's own. `initial` is the value of a global or of
 * a table's elements; NULL means zero. The options give the allocator and limits. Release it with
 * ingot_instance_free(item->owner). */
ingot_status ingot_extern_new(const ingot_extern_type *type, const ingot_value *initial,
                              const ingot_options *options, ingot_extern *item);

/* References */

/* An externref that stands for a pointer aligned to 4, or for a number below 2^30. The host keeps
 * whatever it means alive. */
static inline ingot_ref ingot_host_ref(const void *pointer) {
    return (ingot_ref)((uintptr_t)pointer | 2U);
}
static inline ingot_ref ingot_host_ref_from_id(uint32_t id) {
    return (ingot_ref)(((uintptr_t)id << 2) | 2U);
}
static inline bool ingot_is_host_ref(ingot_ref ref) {
    return ((uintptr_t)ref & 3U) == 2U;
}
static inline void *ingot_host_ref_pointer(ingot_ref ref) {
    return ingot_is_host_ref(ref) ? (void *)((uintptr_t)ref - 2U) : NULL;
}
static inline uint32_t ingot_host_ref_id(ingot_ref ref) {
    return (uint32_t)((uintptr_t)ref >> 2);
}

/* An i31ref holds the low 31 bits of `value`, and gives them back sign-extended. */
static inline ingot_ref ingot_i31_ref(int32_t value) {
    return (ingot_ref)(uintptr_t)(((uint32_t)value << 1) | 1U);
}
static inline bool ingot_is_i31_ref(ingot_ref ref) {
    return ((uintptr_t)ref & 1U) != 0;
}
static inline int32_t ingot_i31_value(ingot_ref ref) {
    return (int32_t)(uint32_t)(uintptr_t)ref >> 1;
}

/* A struct, array or exception reaches the host as a handle, which keeps it alive. The host owns
 * one use of a handle that it gets as a result, and borrows one that its function gets as an
 * argument. A host function may release a handle and then return it. All handles go with their
 * group. These three accept any reference. */
ingot_ref ingot_ref_retain(ingot_ref ref);
void ingot_ref_release(ingot_ref ref);
bool ingot_ref_same(ingot_ref a, ingot_ref b); /* two handles can stand for one object */

/* Frees every object of the group that nothing can reach. Allocation does so when it needs to. */
ingot_status ingot_collect(ingot_instance *instance);

/* The bytes of the instance's objects that have not been freed. */
size_t ingot_heap_size(const ingot_instance *instance);

/* Between a function and its funcref. Null and none stand for each other. */
ingot_ref ingot_function_ref(ingot_extern function);
ingot_extern ingot_ref_function(ingot_ref ref);

/* Limits on a group */

/* States the stack that later calls run on: a fiber's or a task's. `base` is its lowest address. A
 * call from any other stack is treated as if none had been stated. */
void ingot_set_stack(ingot_instance *instance, void *base, size_t size);

/* From any thread, or an interrupt handler on bare metal. The running call, or else the next, ends
 * with INGOT_TRAP_INTERRUPTED, which withdraws the request. Needs --interruptible. */
void ingot_interrupt(ingot_instance *instance);
bool ingot_interrupted(const ingot_instance *instance);

/* Interrupts after this long. Each call replaces the last deadline and withdraws any request to
 * interrupt; 0 sets none. INGOT_INCOMPATIBLE without --interruptible. Hosted targets only. */
ingot_status ingot_set_deadline(ingot_instance *instance, uint64_t nanoseconds);

/* INGOT_INCOMPATIBLE without --fuel. */
ingot_status ingot_set_fuel(ingot_instance *instance, uint64_t fuel);
uint64_t ingot_fuel(const ingot_instance *instance);

#ifdef __cplusplus
}
#endif

#endif
