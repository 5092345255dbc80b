/* Reads the binary format's small parts. No other code moves a pointer through the input.
 *
 * Failure is sticky: the first fault is kept, the cursor jumps to its end, and each later read
 * gives zero. So a caller asks whether a read failed only before it relies on the value. */
#ifndef WASM_CURSOR_H
#define WASM_CURSOR_H

#include "wasm/instruction.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define COLD __attribute__((cold))
#define ALWAYS_INLINE __attribute__((always_inline)) inline

typedef struct wasm_fault {
    bool happened;
    uint32_t offset;
    char reason[512];
} wasm_fault;

/* Records a fault at the cursor, unless there is one already. Returns false. */
COLD bool cursor_fail(wasm_cursor *cursor, const char *format, ...) PRINTF_LIKE(2);
COLD bool cursor_fail_truncated(wasm_cursor *cursor);

/* Turns a fault into a diagnostic. `function` may be WASM_NO_INDEX. Returns false. */
bool wasm_report(const wasm_module *module, const wasm_fault *fault, uint32_t function,
                 diagnostic *error);

static inline bool cursor_ok(const wasm_cursor *cursor) {
    return !cursor->fault || !cursor->fault->happened;
}

static inline uint32_t cursor_left(const wasm_cursor *cursor) {
    return (uint32_t)(cursor->end - cursor->at);
}

static inline uint8_t cursor_peek(const wasm_cursor *cursor) {
    return cursor->at < cursor->end ? *cursor->at : 0;
}

static inline uint8_t cursor_byte(wasm_cursor *cursor) {
    if (LIKELY(cursor->at < cursor->end))
        return *cursor->at++;
    cursor_fail_truncated(cursor);
    return 0;
}

/* Consumes the next byte if it is `expected`. */
static inline bool cursor_accept(wasm_cursor *cursor, uint8_t expected) {
    if (cursor->at == cursor->end || *cursor->at != expected)
        return false;
    cursor->at++;
    return true;
}

/* An LEB128 integer of at most `bits` bits, extended to 64. */
uint64_t cursor_leb(wasm_cursor *cursor, unsigned bits, bool is_signed);

static ALWAYS_INLINE uint64_t cursor_integer(wasm_cursor *cursor, unsigned bits, bool is_signed) {
    const uint8_t *at = cursor->at;
    /* Any value of up to four bytes fits, so only the longer ones need their last byte checked. */
    if (LIKELY(cursor->end - at >= 4)) {
        uint64_t value = 0;
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++) {
            value |= (uint64_t)(at[i] & 0x7F) << (7 * i);
            if (at[i] < 0x80) {
                uint64_t sign = (uint64_t)is_signed << (7 * i + 6);
                cursor->at = at + i + 1;
                return (value ^ sign) - sign;
            }
        }
    }
    return cursor_leb(cursor, bits, is_signed);
}

static ALWAYS_INLINE uint32_t cursor_u32(wasm_cursor *cursor) {
    return (uint32_t)cursor_integer(cursor, 32, false);
}

/* A little-endian integer of `size` bytes. */
uint64_t cursor_fixed(wasm_cursor *cursor, unsigned size);

/* Passes over `size` bytes, or over a size and that many bytes, and says where they were. */
wasm_range cursor_take(wasm_cursor *cursor, uint32_t size);
wasm_range cursor_sized(wasm_cursor *cursor);

/* A cursor over the next sized part, such as a section, which shares this one's fault. */
wasm_cursor cursor_enter(wasm_cursor *cursor);

/* Fails if any of a part is left unread. */
void cursor_finish(wasm_cursor *cursor);

/* The length of a vector of `what`, of which there are `existing` already and at most `limit`.
 * Each item takes a byte or more, so it is safe to allocate for the result. */
uint32_t cursor_count(wasm_cursor *cursor, uint32_t existing, uint32_t limit, const char *what);

/* Reads an index of `what`, and fails unless it is below `count`. */
bool cursor_index(wasm_cursor *cursor, uint32_t count, const char *what, uint32_t *index);

wasm_name cursor_name(wasm_cursor *cursor);

/* These give canonical indices. */
uint32_t cursor_type_index(wasm_cursor *cursor);
ingot_type cursor_heap_type(wasm_cursor *cursor);
ingot_type cursor_value_type(wasm_cursor *cursor);
ingot_type cursor_reference_type(wasm_cursor *cursor);
wasm_block_type cursor_block_type(wasm_cursor *cursor);
bool cursor_mutability(wasm_cursor *cursor);

#endif
