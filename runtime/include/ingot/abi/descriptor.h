/* The constant description of a compiled module. It holds no addresses, so it needs no relocation.
 * A field named `state` is a byte offset from the ingot_instance; see state.h. */
#ifndef INGOT_ABI_DESCRIPTOR_H
#define INGOT_ABI_DESCRIPTOR_H

#include <ingot/abi/record.h>

#define INGOT_DESCRIPTOR_MAGIC 0x746f676eu

enum {
    INGOT_USES_GUARD_PAGES = 1 << 0,
    INGOT_BINDS_AT_RUN_TIME = 1 << 1,
    INGOT_CATCHES = 1 << 2, /* an exception returns to its code as `pending`, without unwinding */
    INGOT_INTERRUPTIBLE = 1 << 3,
    INGOT_METERS_FUEL = 1 << 4,
    INGOT_USES_FLOATS = 1 << 5,
    INGOT_TRACEABLE = 1 << 6 /* it has the tables and the trail of frames.h */
};

enum { INGOT_FLOAT_ABI_SOFT, INGOT_FLOAT_ABI_SINGLE, INGOT_FLOAT_ABI_HARD };

/* `magic` and `fingerprint` keep their places in every version. */
#define INGOT_DESCRIPTOR_FIELDS(F)                                                                 \
    F(U32, uint32_t, magic)                                                                        \
    F(U32, uint32_t, fingerprint)                                                                  \
    F(U64, uint64_t, cpu_features) /* bits that the CPU must have */                               \
    /* If not 0, names the addresses and bytes of the first run that data_apply is given. */       \
    F(U64, uint64_t, data_hash_low)                                                                \
    F(U64, uint64_t, data_hash_high)                                                               \
    /* A reset zeroes the state from here on. Bindings, functions, memories, tables and pointers   \
     * to imports stand before it. */                                                              \
    F(U32, uint32_t, reset_state)                                                                  \
    F(U32, uint32_t, flags)                                                                        \
    F(U32, uint32_t, float_abi)                                                                    \
    F(U32, uint32_t, instance_size) /* the ingot_instance and the state after it */                \
    /* If not 0, memory 0 must start this far after the instance, and its base is the context. */  \
    F(U32, uint32_t, context_offset)                                                               \
    /* The stack that this module may use beyond `stack_limit`, runtime and imports aside. */      \
    F(U32, uint32_t, stack_reserve)                                                                \
    F(U32, uint32_t, main_memory) /* the one exported as "memory", else 0, else INGOT_NO_INDEX */  \
    F(U32, uint32_t, roots_state) /* an array of references for the collector to trace */          \
    F(U32, uint32_t, root_count)                                                                   \
    F(U32, uint32_t, functions_state) /* an ingot_function for each of `functions` */              \
    F(U32, uint32_t, dropped_state)   /* a byte for each of `data`, then for each of `elements` */ \
    F(REL, ingot_invoke,                                                                           \
      initialize) /* the rest of instantiation; without _initialize if given `values` */           \
    F(U32, uint32_t, counters_state) /* the 64-bit counters of all of `counted`, or 0 */           \
    F(REL, ingot_descriptor, better) /* the same module, for a CPU with more features */           \
    F(REL, char, name)                                                                             \
    F(REL, char, code_start) /* with guard pages, a range that holds only guest code */            \
    F(REL, char, code_end)                                                                         \
    F(REL, int32_t, frame_tables) /* a REL to that of each unit, and then null */                  \
    F(REL, uint32_t, type_order)  /* indices into `types`, in the order of definition */           \
    INGOT_DESCRIPTOR_LIST(F, ingot_type_info, types, type_count)                                   \
    INGOT_DESCRIPTOR_LIST(F, ingot_import_info, imports, import_count)                             \
    INGOT_DESCRIPTOR_LIST(F, ingot_export_info, exports, export_count)                             \
    INGOT_DESCRIPTOR_LIST(F, ingot_function_info, functions, function_count)                       \
    INGOT_DESCRIPTOR_LIST(F, ingot_table_info, tables, table_count)                                \
    INGOT_DESCRIPTOR_LIST(F, ingot_memory_info, memories, memory_count)                            \
    INGOT_DESCRIPTOR_LIST(F, ingot_global_info, globals, global_count)                             \
    INGOT_DESCRIPTOR_LIST(F, ingot_tag_info, tags, tag_count)                                      \
    INGOT_DESCRIPTOR_LIST(F, ingot_element_info, elements, element_count)                          \
    INGOT_DESCRIPTOR_LIST(F, ingot_data_info, data, data_count)                                    \
    INGOT_DESCRIPTOR_LIST(F, ingot_section_info, sections, section_count)                          \
    INGOT_DESCRIPTOR_LIST(F, ingot_counted_info, counted, counted_count)

#define INGOT_DESCRIPTOR_LIST(F, type, items, count) F(REL, type, items) F(U32, uint32_t, count)

/* A defined type. No two in a module are equal, and the subtypes of each follow it directly, so a
 * subtype test within a module is a range test on the address. Every type index in a descriptor,
 * those inside an ingot_type too, is a position in `types`. */
#define INGOT_TYPE_INFO_FIELDS(F)                                                       \
    F(REL, ingot_descriptor, descriptor)                                                \
    F(REL, ingot_type, members)   /* parameters and then results, or fields */          \
    F(REL, ingot_invoke, invoke)  /* set if one of `functions` has this type */         \
    F(U32, uint32_t, supertype)   /* or INGOT_NO_INDEX */                               \
    F(U32, uint32_t, group_start) /* its recursion group, as a range of `type_order` */ \
    F(U32, uint32_t, group_size)                                                        \
    F(U16, uint16_t, member_count)                                                      \
    F(U16, uint16_t, result_count)                                                      \
    F(U8, uint8_t, form) /* INGOT_FUNC, INGOT_STRUCT or INGOT_ARRAY */                  \
    F(U8, uint8_t, final)                                                               \
    F(U8, uint8_t, has_refs)

/* Names may hold NUL, and one more follows each. `index` is into the list that `kind` names. */
#define INGOT_IMPORT_INFO_FIELDS(F) \
    F(REL, char, module)            \
    F(U32, uint32_t, module_size)   \
    F(REL, char, name)              \
    F(U32, uint32_t, name_size)     \
    F(U32, ingot_kind, kind)        \
    F(U32, uint32_t, index)

#define INGOT_EXPORT_INFO_FIELDS(F) \
    F(REL, char, name)              \
    F(U32, uint32_t, name_size)     \
    F(U32, ingot_kind, kind)        \
    F(U32, uint32_t, index)

/* The imported functions, then those that can be referred to at run time. `code` and `invoke` may
 * be null for an import that nothing refers to. */
#define INGOT_FUNCTION_INFO_FIELDS(F) \
    F(REL, ingot_code, code)          \
    F(U32, uint32_t, type)            \
    F(U32, uint32_t, binding_state) /* the ingot_binding of an import bound at run time, or 0 */

enum {
    INGOT_INDIRECT = 1 << 0, /* imported or shared: `state` holds a pointer to the thing */
    INGOT_HAS_MAXIMUM = 1 << 1,
    INGOT_ADDRESS_64 = 1 << 2,
    INGOT_SHARED = 1 << 3,
    INGOT_GUARDED = 1 << 4, /* the code relies on INGOT_GUARDED_SPAN */
    INGOT_CONSTANT = 1 << 5 /* a table that is compiled into the code, and has no state */
};

/* A guarded memory never moves, and faults on any access between its end and this offset. */
#define INGOT_GUARD_SIZE (UINT64_C(1) << 28)
#define INGOT_GUARDED_SPAN ((UINT64_C(1) << 32) + INGOT_GUARD_SIZE)

/* Without INGOT_HAS_MAXIMUM, `maximum` is the most that the address type allows. */
#define INGOT_TABLE_INFO_FIELDS(F) \
    F(U64, uint64_t, minimum)      \
    F(U64, uint64_t, maximum)      \
    F(U32, uint32_t, state)        \
    F(U32, uint32_t, flags)        \
    F(U32, ingot_type, type)

#define INGOT_MEMORY_INFO_FIELDS(F)          \
    F(U64, uint64_t, minimum) /* in pages */ \
    F(U64, uint64_t, maximum)                \
    F(U32, uint32_t, state)                  \
    F(U16, uint16_t, flags)                  \
    F(U16, uint16_t, page_size_log2)

/* Only imported and exported globals are listed. Each has the natural size of its type. */
#define INGOT_GLOBAL_INFO_FIELDS(F) \
    F(U32, uint32_t, state)         \
    F(U32, uint32_t, flags)         \
    F(U32, ingot_type, type)

#define INGOT_TAG_INFO_FIELDS(F) \
    F(U32, uint32_t, state)      \
    F(U32, uint32_t, flags)      \
    F(U32, uint32_t, type)

/* The items are indices into `functions`, with INGOT_NO_INDEX for null; or, if `functions` is
 * null, references that `initialize` leaves at `state`. */
#define INGOT_ELEMENT_INFO_FIELDS(F) \
    F(REL, uint32_t, functions)      \
    F(U32, uint32_t, state)          \
    F(U32, uint32_t, count)

/* `memory` and `address` are set for the active segments that data_apply is given. */
#define INGOT_DATA_INFO_FIELDS(F) \
    F(REL, uint8_t, bytes)        \
    F(U32, uint32_t, size)        \
    F(U32, uint32_t, memory)      \
    F(U32, uint32_t, address)

/* A custom section that --keep-section named. */
#define INGOT_SECTION_INFO_FIELDS(F) \
    F(REL, char, name)               \
    F(U32, uint32_t, name_size)      \
    F(REL, uint8_t, bytes)           \
    F(U32, uint32_t, size)

/* A function as a profile knows it. */
#define INGOT_COUNTED_INFO_FIELDS(F) \
    F(U64, uint64_t, identity)       \
    F(U64, uint64_t, shape)          \
    F(U32, uint32_t, counter_count)

#define INGOT_DESCRIPTOR_RECORDS(R)              \
    R(counted_info, INGOT_COUNTED_INFO_FIELDS)   \
    R(descriptor, INGOT_DESCRIPTOR_FIELDS)       \
    R(type_info, INGOT_TYPE_INFO_FIELDS)         \
    R(import_info, INGOT_IMPORT_INFO_FIELDS)     \
    R(export_info, INGOT_EXPORT_INFO_FIELDS)     \
    R(function_info, INGOT_FUNCTION_INFO_FIELDS) \
    R(table_info, INGOT_TABLE_INFO_FIELDS)       \
    R(memory_info, INGOT_MEMORY_INFO_FIELDS)     \
    R(global_info, INGOT_GLOBAL_INFO_FIELDS)     \
    R(section_info, INGOT_SECTION_INFO_FIELDS)   \
    R(tag_info, INGOT_TAG_INFO_FIELDS)           \
    R(element_info, INGOT_ELEMENT_INFO_FIELDS)   \
    R(data_info, INGOT_DATA_INFO_FIELDS)

INGOT_DESCRIPTOR_RECORDS(INGOT_DECLARE_RECORD)
INGOT_DESCRIPTOR_RECORDS(INGOT_DEFINE_RECORD)

/* Calls `code` with the arguments in `values`, and leaves the results there. This is the only way
 * into a module: its own convention is private. */
typedef void ingot_invoke(void *context, ingot_code code, ingot_value *values);

#endif
