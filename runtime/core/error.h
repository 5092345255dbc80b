/* Why instantiation failed. The code that fails records a cause; only error.c has the text, so a
 * program that asks for no message links none. */
#ifndef INGOT_CORE_ERROR_H
#define INGOT_CORE_ERROR_H

/* In a text, %t is the status; %x is `index` in hex; %s is `subject`; %i is
 * the import at `index`; %a and %A are the module's and the runtime's float ABI; %F is the
 * runtime's fingerprint; %b is the block that the module needs. */
#define INGOT_CAUSES(X)                                                                          \
    X(STATUS, "%t")                                                                              \
    X(NOT_A_MODULE, "this is not a compiled module")                                             \
    X(FINGERPRINT, "the module has layout %x and this runtime has %F; recompile the module")     \
    X(FLOAT_ABI,                                                                                 \
      "the module has the %a ABI and this runtime has %A; recompile it for this target")         \
    X(FLOAT_MODE, "this thread must round to nearest and not flush to zero")                     \
    X(NO_FUEL, "the module does not count fuel; recompile it with --fuel")                       \
    X(CPU_FEATURE, "this CPU lacks %s; recompile the module for it")                             \
    X(NO_GUARD_PAGES, "this runtime has no guard pages; recompile with --bounds check")          \
    X(ADDRESS_SPACE, "cannot reserve 4 GiB of address space for a memory; raise ulimit -v, "     \
                     "or recompile with --bounds check")                                         \
    X(SMALL_BLOCK, "%t: the block must hold at least %b bytes")                                  \
    X(MEMORY_LIMIT, "%t: the module's memory starts above the limit (max_memory, --max-memory)") \
    X(TABLE_LIMIT, "%t: the module's table starts above the limit (max_table_elements)")         \
    X(UNKNOWN_IMPORT, "unknown import %i")                                                       \
    X(IMPORT_TYPE, "incompatible import type for %i")                                            \
    X(UNGUARDED_IMPORT, "the memory for %i has no guard pages; compile both modules with the "   \
                        "same --bounds")                                                         \
    X(UNSHARED_IMPORT, "a new thread cannot share the import %i")                                \
    X(NOT_ALONE, "the import %i needs ingot_image_in_place_full")                                \
    X(UNKNOWN_EXPORT, "the module does not export %s")                                           \
    X(EXPORT_TYPE, "the export %s does not have the expected type")

enum {
    INGOT_CAUSE_NONE, /* the message is already written */
#define INGOT_CAUSE(name, text) INGOT_CAUSE_##name,
    INGOT_CAUSES(INGOT_CAUSE)
#undef INGOT_CAUSE
};

#if defined(__riscv_float_abi_single)
#define INGOT_FLOAT_ABI INGOT_FLOAT_ABI_SINGLE
#elif defined(__riscv_float_abi_soft) || (defined(__arm__) && !defined(__ARM_PCS_VFP))
#define INGOT_FLOAT_ABI INGOT_FLOAT_ABI_SOFT
#else
#define INGOT_FLOAT_ABI INGOT_FLOAT_ABI_HARD
#endif

#endif
