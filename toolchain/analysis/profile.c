#include "analysis/profile.h"

#include "support/endian.h"
#include "support/map.h"

#include <ingot/profile.h>
#include <inttypes.h>
#include <string.h>

enum {
    MAGIC_SIZE = sizeof INGOT_PROFILE_MAGIC - 1,
    HEADER_SIZE = MAGIC_SIZE + 8,
    RECORD_SIZE = 20
};

/* The letter that stands for the instruction in a function's shape, or 0 if it has no counter. */
static char letter_of(wasm_opcode opcode) {
    switch (opcode) {
    case OP_IF: return 'i';
    case OP_ELSE: return 'e';
    case OP_LOOP: return 'l';
    case OP_END:
    case OP_DELEGATE: return 'x';
    case OP_CATCH:
    case OP_CATCH_ALL: return 'h';
    case OP_BR_TABLE: return 't';
    case OP_BR_IF:
    case OP_BR_ON_NULL:
    case OP_BR_ON_NON_NULL:
    case OP_BR_ON_CAST:
    case OP_BR_ON_CAST_FAIL: return 'b';
    case OP_CALL:
    case OP_CALL_INDIRECT:
    case OP_CALL_REF: return 'c';
    default: return 0;
    }
}

uint32_t counters_of(const wasm_instruction *instruction) {
    if (instruction->opcode == OP_BR_TABLE)
        return instruction->list.count + 1;
    return letter_of(instruction->opcode) != 0;
}

static uint64_t counters_in(const char *record) {
    return integer_read(record + 2 * sizeof(uint64_t), sizeof(uint32_t), false);
}

static uint64_t size_of_record(const char *record) {
    return RECORD_SIZE + counters_in(record) * sizeof(uint64_t);
}

/* Appends the records of the profile at `*at`, and moves past it. */
static bool read_profile(text *records, const char **at, const char *end, diagnostic *error) {
    if (end - *at < HEADER_SIZE || memcmp(*at, INGOT_PROFILE_MAGIC, MAGIC_SIZE) != 0)
        return fail(error, "this is not a profile; make one with `ingot run --profile-out`");
    uint64_t version = integer_read(*at + MAGIC_SIZE, sizeof(uint32_t), false);
    if (version != INGOT_PROFILE_VERSION)
        return fail(error,
                    "the profile has format version %" PRIu64
                    ", and this Ingot reads version %d; upgrade it",
                    version, INGOT_PROFILE_VERSION);
    uint64_t count = integer_read(*at + MAGIC_SIZE + sizeof(uint32_t), sizeof(uint32_t), false);
    for (*at += HEADER_SIZE; count; count--, *at += size_of_record(*at)) {
        if (end - *at < RECORD_SIZE || (uint64_t)(end - *at) < size_of_record(*at))
            return fail(error, "the profile is cut short; write it again");
        text_append(records, *at, size_of_record(*at));
    }
    return true;
}

bool profile_add(profile *merged, const void *bytes, size_t size, diagnostic *error) {
    size_t before = merged->records.count;
    const char *at = bytes, *end = at + size;
    do {
        if (!read_profile(&merged->records, &at, end, error)) {
            merged->records.count = before;
            return false;
        }
    } while (at < end);
    return true;
}

static void measure(counted_function *function, const wasm_module *module, wasm_range body,
                    text *scratch) {
    scratch->count = 0;
    function->counter_count = 1;
    wasm_cursor cursor = wasm_cursor_at(module, body);
    for (wasm_instruction next; wasm_decode(&cursor, &next);) {
        char letter = letter_of(next.opcode);
        if (letter)
            text_append(scratch, &letter, 1);
        function->counter_count += counters_of(&next);
    }
    function->shape = hash_bytes(scratch->items, scratch->count);
}

/* Static functions of different files can share a name, so each takes the next free identity. */
static void identify(counted_function *function, wasm_name name, map *last_named) {
    uint64_t hash = hash_bytes(name.bytes, name.size);
    const counted_function *namesake = map_get(last_named, hash);
    function->identity = namesake ? namesake->identity + 1 : hash;
    map_put(last_named, hash, function);
}

static void add_counts(counted_function *function, const char *record, arena *owner) {
    if (!function ||
        function->shape != integer_read(record + sizeof(uint64_t), sizeof(uint64_t), false) ||
        function->counter_count != counters_in(record))
        return;
    if (!function->counts)
        function->counts = ARENA_NEW(owner, uint64_t, function->counter_count);
    for (uint32_t i = 0; i < function->counter_count; i++) {
        uint64_t count =
            integer_read(record + RECORD_SIZE + i * sizeof(uint64_t), sizeof(uint64_t), false);
        if (__builtin_add_overflow(function->counts[i], count, &function->counts[i]))
            function->counts[i] = UINT64_MAX;
    }
}

counted_function *profile_match(const profile *merged, const wasm_module *module, arena *owner) {
    counted_function *functions = ARENA_NEW(owner, counted_function, module->function_count);
    map last_named = {0}, by_identity = {0};
    text scratch = {0};
    for (uint32_t i = module->imported[INGOT_KIND_FUNCTION]; i < module->function_count; i++) {
        measure(&functions[i], module, module->functions[i].body, &scratch);
        identify(&functions[i], module->functions[i].name, &last_named);
        map_put(&by_identity, functions[i].identity, &functions[i]);
    }
    for (size_t at = 0; merged && at < merged->records.count;
         at += size_of_record(merged->records.items + at)) {
        const char *record = merged->records.items + at;
        add_counts(map_get(&by_identity, integer_read(record, sizeof(uint64_t), false)), record,
                   owner);
    }
    text_free(&scratch);
    map_free(&last_named);
    map_free(&by_identity);
    return functions;
}
