/* The runtime functions that compiled code calls. An object calls the symbol ingot_rt_NAME, so a
 * program links only what its modules use. An image calls through `builtins` in its instance, a
 * table in the order of INGOT_BUILTINS.
 *
 * A row is X(name, result, parameters), and every builtin takes the instance first. One that
 * fails traps, and so does not return. A result of kind OBJECT is a traced reference. */
#ifndef INGOT_ABI_BUILTINS_H
#define INGOT_ABI_BUILTINS_H

#include <ingot/abi/heap.h>

/* clang-format off */
#define INGOT_CORE_BUILTINS(X, P) \
    /* Unwinds to the innermost call into the group, which returns this status. */ \
    X(trap, NEVER, P(U32, ingot_status)) \
    /* Likewise with `pending`: an exception, or what a host function raised. */ \
    X(unwind, NEVER, ) \
    /* Steps of instantiation, in order. Imports are bound first, if there are any to bind. */ \
    X(bind_imports, VOID, ) \
    X(memory_new, VOID, P(WORD, const ingot_memory_info *)) \
    X(table_new, VOID, P(WORD, const ingot_table_info *) P(WORD, void *)) \
    /* Copies a run of active segments (first, count) to their addresses, and drops each. */ \
    X(data_apply, VOID, P(U32, uint32_t) P(U32, uint32_t)) \
    /* Growth returns the old size in pages or elements, or UINT64_MAX. */ \
    X(memory_grow, U64, P(WORD, ingot_memory *) P(U64, uint64_t)) \
    X(table_grow, U64, P(WORD, ingot_table *) P(WORD, void *) P(U64, uint64_t)) \
    /* memmove and memset on ranges that are in bounds. A long one can be interrupted. */ \
    X(move_bytes, VOID, P(WORD, uint8_t *) P(WORD, const uint8_t *) P(WORD, uintptr_t)) \
    X(fill_bytes, VOID, P(WORD, uint8_t *) P(U32, uint32_t) P(WORD, uintptr_t)) \
    /* Likewise on table elements: (to, from or value, count). */ \
    X(move_elements, VOID, P(WORD, void **) P(WORD, void *const *) P(WORD, uintptr_t)) \
    X(fill_elements, VOID, P(WORD, void **) P(WORD, void *) P(WORD, uintptr_t)) \
    /* Copies items (segment, first, count) to elements that are in bounds. Traps with TABLE_BOUNDS \
     * if the segment, empty once dropped, lacks them. */ \
    X(copy_segment, VOID, P(WORD, void **) P(U32, uint32_t) P(U32, uint32_t) P(U32, uint32_t)) \
    /* The calls below take arguments in the values and leave results there. They finish any tail \
     * call. An exception stays `pending` if the module has INGOT_CATCHES; otherwise it unwinds. \
     * The first two leave any failure pending if the module is INGOT_TRACEABLE. */ \
    X(call_import, VOID, P(U32, uint32_t) P(WORD, ingot_value *)) \
    X(call_function, VOID, P(WORD, const ingot_function *) P(WORD, ingot_value *)) \
    /* Makes the tail call that is pending; the values receive only its results. The call runs in \
     * `pending_values`, which has room for its arguments and for its results. */ \
    X(finish_tail_call, VOID, P(WORD, ingot_value *)) \
    /* Whether the first type, from any module of the group, is a subtype of the second. */ \
    X(is_subtype, U32, P(WORD, const ingot_type_info *) P(WORD, const ingot_type_info *)) \
    /* A reference as a native import receives it, and one that it returned, checked. */ \
    X(ref_to_host, WORD, P(WORD, void *) P(U32, ingot_type)) \
    X(ref_from_host, WORD, P(WORD, ingot_ref) P(U32, ingot_type)) \
    /* Once the import has returned, for each traced reference that it received. */ \
    X(ref_release, VOID, P(WORD, ingot_ref))

#define INGOT_THREAD_BUILTINS(X, P) \
    /* On an address that is in bounds and aligned: (address, expected, size in bytes, timeout). */ \
    X(atomic_wait, U32, P(WORD, void *) P(U64, uint64_t) P(U32, uint32_t) P(U64, int64_t)) \
    X(atomic_notify, U32, P(WORD, void *) P(U32, uint32_t)) \
    /* Under a lock, for sizes that the CPU lacks: (address, expected, size, replacement). */ \
    X(atomic_compare_exchange, U64, P(WORD, void *) P(U64, uint64_t) P(U32, uint32_t) \
                                    P(U64, uint64_t)) \
    /* In place of memory_new, for a shared memory. */ \
    X(shared_memory_new, VOID, P(WORD, const ingot_memory_info *))

#define INGOT_GC_BUILTINS(X, P) \
    /* An object of (type, length), with only its header and length set. This and the next collect. */ \
    X(allocate, OBJECT, P(WORD, const ingot_type_info *) P(U32, uint32_t)) \
    /* An exnref for the exception that is pending. */ \
    X(capture_exception, OBJECT, ) \
    /* After a reference is stored at this place in an object that is INGOT_WATCHED. */ \
    X(remember, VOID, P(WORD, ingot_object *) P(WORD, void **)) \
    /* These write (array, first, count), from a value or a source that is in bounds as well. */ \
    X(array_fill, VOID, INGOT_ARRAY_RUN(P) P(WORD, const ingot_value *)) \
    X(array_copy, VOID, INGOT_ARRAY_RUN(P) P(WORD, const ingot_array *) P(U32, uint32_t)) \
    X(array_copy_data, VOID, INGOT_ARRAY_RUN(P) P(WORD, const uint8_t *)) \
    X(array_copy_segment, VOID, INGOT_ARRAY_RUN(P) P(U32, uint32_t) P(U32, uint32_t))
#define INGOT_ARRAY_RUN(P) P(WORD, ingot_array *) P(U32, uint32_t) P(U32, uint32_t)
/* clang-format on */

#define INGOT_BUILTINS(X, P) \
    INGOT_CORE_BUILTINS(X, P) INGOT_THREAD_BUILTINS(X, P) INGOT_GC_BUILTINS(X, P)

#define INGOT_RESULT_NEVER _Noreturn void
#define INGOT_RESULT_VOID void
#define INGOT_RESULT_U32 uint32_t
#define INGOT_RESULT_U64 uint64_t
#define INGOT_RESULT_WORD void *
#define INGOT_RESULT_OBJECT void *
#define INGOT_PARAMETER(kind, type) , type
#define INGOT_DECLARE_BUILTIN(name, result, parameters) \
    INGOT_RESULT_##result ingot_rt_##name(ingot_instance *parameters);
INGOT_BUILTINS(INGOT_DECLARE_BUILTIN, INGOT_PARAMETER)

enum {
#define INGOT_BUILTIN_INDEX(name, result, parameters) INGOT_BUILTIN_##name,
    INGOT_BUILTINS(INGOT_BUILTIN_INDEX, INGOT_PARAMETER) INGOT_BUILTIN_COUNT
#undef INGOT_BUILTIN_INDEX
};

/* The typed exports of an object call these two from the host's side, with room in `values` for
 * the arguments and for the results. The first serves a function of the module itself that has no
 * references in its type and leaves no tail call pending, and the second any other. Both refuse an
 * instance of another module. */
ingot_status ingot_rt_enter(ingot_instance *, const ingot_type_info *, ingot_code, ingot_value *);
ingot_status ingot_rt_enter_export(ingot_instance *, const ingot_descriptor *,
                                   uint32_t export_index, ingot_value *);

#endif
