/* What compiled code reads and writes at run time. An instance is an ingot_instance followed by
 * the module's state, `instance_size` bytes in all, zeroed and aligned to 16. Whatever else the
 * runtime keeps for an instance stands before it. */
#ifndef INGOT_ABI_STATE_H
#define INGOT_ABI_STATE_H

#include <ingot/abi/descriptor.h>

#define INGOT_INSTANCE_ALIGNMENT 16

/* A value of `pending`: the function that returned wants `pending_target` called in its place. */
#define INGOT_TAIL_CALL (-1)

#define INGOT_INSTANCE_FIELDS(F)                                                                   \
    F(WORD, uintptr_t, stack_limit)                                                                \
    /* INGOT_OK, or why a call returned without its results: INGOT_TAIL_CALL, INGOT_EXCEPTION, or  \
     * a status that a host function raised. */                                                    \
    F(U32, ingot_status, pending)                                                                  \
    F(U32, uint32_t, interrupted) /* any thread may set it; only INGOT_INTERRUPTIBLE code polls */ \
    F(WORD, const void *,                                                                          \
      pending_target) /* the ingot_function to call, or the ingot_tag thrown */                    \
    F(WORD, ingot_value *, pending_values) /* its arguments or payload */                          \
    F(U64, int64_t, fuel) /* INGOT_METERS_FUEL code subtracts, and traps below zero */             \
    F(WORD, const ingot_code *, builtins) /* for an image: the table of builtins.h */              \
    F(WORD, const ingot_descriptor *, descriptor)                                                  \
    F(WORD, struct ingot_frame *, frames) /* the innermost; see heap.h */                          \
    /* Compiled code allocates from this range, and calls the runtime if it is too short. */       \
    F(WORD, uintptr_t, heap_top)                                                                   \
    F(WORD, uintptr_t, heap_limit)

/* A function reference points to one of these, in the instance that defines the function. Each is
 * filled when first needed, by the runtime or by compiled code. */
#define INGOT_FUNCTION_FIELDS(F)           \
    F(WORD, const ingot_type_info *, type) \
    F(WORD, ingot_code, code)              \
    F(WORD, void *, context)

/* An import bound at run time. Compiled code calls `native` if it is set, as it would the C
 * function of a linked import, and otherwise the builtin call_import. */
#define INGOT_BINDING_FIELDS(F)                                                                   \
    F(WORD, ingot_code, native)                                                                   \
    F(WORD, const ingot_function *, guest) /* set if the import is another instance's function */ \
    F(WORD, ingot_code, callback)                                                                 \
    F(WORD, void *, data)

/* A memory stays put if it is guarded, shared or has no room to grow. */
#define INGOT_MEMORY_FIELDS(F)                                               \
    F(WORD, uint8_t *, base)                                                 \
    F(WORD, uintptr_t, size) /* in bytes */                                  \
    F(WORD, const ingot_memory_info *, info)                                 \
    F(WORD, uintptr_t, capacity)     /* allocated, and zero beyond `size` */ \
    F(WORD, ingot_instance *, owner) /* null if it is shared */

#define INGOT_TABLE_FIELDS(F)               \
    F(WORD, void **, elements)              \
    F(WORD, uintptr_t, size)                \
    F(WORD, const ingot_table_info *, info) \
    F(WORD, uintptr_t, capacity)            \
    F(WORD, ingot_instance *, owner)

/* A tag's identity is its address. `initialize` fills it. */
#define INGOT_TAG_FIELDS(F) F(WORD, const ingot_type_info *, type)

#define INGOT_STATE_RECORDS(R)         \
    R(instance, INGOT_INSTANCE_FIELDS) \
    R(function, INGOT_FUNCTION_FIELDS) \
    R(binding, INGOT_BINDING_FIELDS)   \
    R(memory, INGOT_MEMORY_FIELDS)     \
    R(table, INGOT_TABLE_FIELDS)       \
    R(tag, INGOT_TAG_FIELDS)

INGOT_STATE_RECORDS(INGOT_DECLARE_RECORD)
INGOT_STATE_RECORDS(INGOT_DEFINE_RECORD)

/* The low bits of a reference that is not a function: 00 a heap object or null, x1 an i31, 10 a
 * value of the host's. */
enum { INGOT_REF_TAG_MASK = 3, INGOT_REF_I31 = 1, INGOT_REF_HOST = 2 };

#endif
