/* Reads code maps, and puts backtraces into words. `ingot inspect` reads its maps here too, and
 * those may be damaged, misaligned or in another byte order: only their `size` is trusted, and that
 * they end in NUL. */
#include <ingot/abi/frames.h>
#include <ingot/backtrace.h>

#include <stdarg.h>
#include <stdio.h>

#define FIELD(map, at, record, name) ingot_map_word(map, (at) + offsetof(record, name))

static const char *text_at(const uint8_t *map, uint32_t at) {
    return at && at < FIELD(map, 0, ingot_code_map, size) ? (const char *)map + at : NULL;
}

static uint32_t first_place(const ingot_site *site) {
    const size_t step = sizeof(ingot_map_entry);
    size_t entry = sizeof(ingot_code_map);
    uint32_t count = FIELD(site->map, 0, ingot_code_map, entry_count);
    if (!count || count > (FIELD(site->map, 0, ingot_code_map, size) - entry) / step)
        return 0;
    for (; count > 1; count -= count / 2)
        if (FIELD(site->map, entry + (count / 2 * step), ingot_map_entry, start) <= site->offset)
            entry += count / 2 * step;
    return FIELD(site->map, entry, ingot_map_entry, place);
}

bool ingot_next_place(const ingot_site *site, ingot_place *place) {
    const uint8_t *map = site->map;
    uint32_t at = place->function ? place->next : map ? first_place(site) : 0;
    if (!at)
        return false;
    if (at >= FIELD(map, 0, ingot_code_map, texts)) {
        *place = (ingot_place){.function = text_at(map, at)};
    } else if (at <= FIELD(map, 0, ingot_code_map, size) - sizeof(ingot_map_place)) {
        uint32_t caller = FIELD(map, at, ingot_map_place, caller);
        uint32_t offset = FIELD(map, at, ingot_map_place, offset);
        *place = (ingot_place){.function = text_at(map, FIELD(map, at, ingot_map_place, function)),
                               .file = text_at(map, FIELD(map, at, ingot_map_place, file)),
                               .line = FIELD(map, at, ingot_map_place, line),
                               .column = FIELD(map, at, ingot_map_place, column),
                               /* A call that the guest's compiler inlined is no instruction. */
                               .offset = offset ? offset : place->offset,
                               .is_inlined = caller != 0,
                               .next = caller < at ? caller : 0};
    } else {
        return false;
    }
    return place->function != NULL;
}

typedef struct writer {
    char *buffer;
    size_t size, length;
    unsigned long number; /* of the next line */
} writer;

static __attribute__((format(printf, 2, 3))) void put(writer *out, const char *format, ...) {
    bool has_room = out->length < out->size;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(has_room ? out->buffer + out->length : NULL,
                           has_room ? out->size - out->length : 0, format, arguments);
    va_end(arguments);
    out->length += length > 0 ? (size_t)length : 0;
}

static void put_position(writer *out, const ingot_site *site) {
    /* The map also says which version of the module this is. */
    const char *name =
        site->map ? text_at(site->map, FIELD(site->map, 0, ingot_code_map, module)) : NULL;
    put(out, "%s+0x%lx", name ? name : site->module, (unsigned long)site->position);
}

static void put_place(writer *out, const ingot_site *site, const ingot_place *place) {
    put(out, "  #%lu %s", out->number++, place->function);
    if (place->file)
        put(out, " at %s:%lu", place->file, (unsigned long)place->line);
    if (place->file && place->column)
        put(out, ":%lu", (unsigned long)place->column);
    put(out, " (");
    if (place->offset)
        put(out, "%s.wasm:0x%lx", site->module, (unsigned long)place->offset);
    else
        put_position(out, site);
    put(out, "%s)\n", place->is_inlined ? ", inlined" : "");
}

static void put_site(writer *out, const ingot_site *site) {
    unsigned long first = out->number;
    for (ingot_place place = {0}; ingot_next_place(site, &place);)
        put_place(out, site, &place);
    if (out->number == first) {
        put(out, "  #%lu ", out->number++);
        put_position(out, site);
        put(out, "\n");
    }
}

size_t ingot_backtrace_format(const ingot_backtrace *backtrace, char *buffer, size_t size) {
    enum { FEWEST_FOLDED = 3 };
    writer out = {.buffer = buffer, .size = size};
    if (size)
        *buffer = '\0';
    for (uint32_t i = 0; i < backtrace->count; i++) {
        const ingot_site *site = &backtrace->sites[i];
        unsigned long first = out.number;
        put_site(&out, site);
        uint32_t repeats = 0;
        while (repeats + 1 < backtrace->count - i && site[repeats + 1].address == site->address)
            repeats++;
        if (repeats >= FEWEST_FOLDED) {
            put(&out, "  ... the same call %lu more times\n", (unsigned long)repeats);
            out.number += (out.number - first) * repeats;
            i += repeats;
        }
    }
    if (backtrace->is_cut_short)
        put(&out, "  ... and more\n");
    return out.length;
}
