/* What a backtrace is made from. Each unit of an INGOT_TRACEABLE module has a frame table, by which
 * the stack is walked, and may have a code map, which names what the walk finds. */
#ifndef INGOT_ABI_FRAMES_H
#define INGOT_ABI_FRAMES_H

#include <ingot/abi/image.h>
#include <ingot/abi/state.h>

/* Adds the guest's frames to the backtrace, from the trail on. The status is that of a failure
 * which starts here, or INGOT_OK for a pending one that is passing through. */
typedef void ingot_recorder(ingot_instance *instance, ingot_status status);

/* Where control last left guest code. It directly follows the ingot_instance. */
#define INGOT_TRAIL_FIELDS(F)                                                               \
    F(WORD, uintptr_t, pc)                                                                  \
    F(WORD, uintptr_t, sp)            /* 0 unless a builtin is running, or after a fault */ \
    F(WORD, uintptr_t, link)          /* the link register, after a fault */                \
    F(WORD, ingot_recorder *, record) /* null until the host asks */                        \
    F(WORD, struct ingot_backtrace *, backtrace)

/* The rows follow it, in order of `start`. */
#define INGOT_FRAME_TABLE_FIELDS(F) \
    F(REL, char, code)              \
    F(U32, uint32_t, code_size)     \
    F(REL, uint8_t, map)            \
    F(U32, uint32_t, row_count)

enum {
    INGOT_ROW_GENERATED = 1 << 0,   /* the function is not the guest's own, and is not shown */
    INGOT_ROW_IN_REGISTER = 1 << 1, /* the return address has not been saved */
    INGOT_ROW_UNKNOWN = 1 << 2      /* the frame cannot be described, so a walk ends here */
};

/* Holds for each call and guest access from `start` bytes into the code, up to the next row. A
 * function's first row starts where it does. Distances are in words. */
#define INGOT_FRAME_ROW_FIELDS(F)                                            \
    F(U32, uint32_t, start)                                                  \
    F(U16, uint16_t, size)     /* from the stack pointer to the caller's */  \
    F(U8, int8_t, return_slot) /* from the caller's to the return address */ \
    F(U8, uint8_t, flags)

#define INGOT_CODE_MAP_MAGIC "\177ingotmp"
/* Holds the maps of firmware, and takes no room on the device. */
#define INGOT_CODE_MAP_SECTION ".ingot_map"

/* A map is its header, entries, places and texts. It needs no relocation, so that `ingot inspect`
 * can read it from any file: a reference is an offset from its start, and 0 is none. Texts are
 * printable, and end in NUL. */
#define INGOT_CODE_MAP_FIELDS(F)                                     \
    F(U64, uint64_t, magic)                                          \
    F(U32, uint32_t, one) /* shows the byte order */                 \
    F(U32, uint32_t, size)                                           \
    F(U32, uint32_t, code_size)                                      \
    F(U32, uint32_t, module) /* its name, and that of its version */ \
    F(U32, uint32_t, entry_count)                                    \
    F(U32, uint32_t, texts)

/* Holds from `start` to the next entry. `place` is an ingot_map_place, or only a function's name if
 * it is among the texts. */
#define INGOT_MAP_ENTRY_FIELDS(F) F(U32, uint32_t, start) F(U32, uint32_t, place)

#define INGOT_MAP_PLACE_FIELDS(F)                   \
    F(U32, uint32_t, function)                      \
    F(U32, uint32_t, file)                          \
    F(U32, uint32_t, line)                          \
    F(U32, uint32_t, column)                        \
    F(U32, uint32_t, offset) /* in the wasm file */ \
    F(U32, uint32_t, caller) /* the earlier place that this was inlined at */

#define INGOT_FRAME_RECORDS(R)               \
    R(trail, INGOT_TRAIL_FIELDS)             \
    R(frame_table, INGOT_FRAME_TABLE_FIELDS) \
    R(frame_row, INGOT_FRAME_ROW_FIELDS)     \
    R(code_map, INGOT_CODE_MAP_FIELDS)       \
    R(map_entry, INGOT_MAP_ENTRY_FIELDS)     \
    R(map_place, INGOT_MAP_PLACE_FIELDS)

INGOT_FRAME_RECORDS(INGOT_DECLARE_RECORD)
INGOT_FRAME_RECORDS(INGOT_DEFINE_RECORD)

/* A word of a map that may be misaligned, and for another CPU. */
static inline uint32_t ingot_map_word(const uint8_t *map, size_t at) {
    uint32_t word = ingot_image_word(map + at);
    return map[offsetof(ingot_code_map, one)] ? word : __builtin_bswap32(word);
}

#endif
