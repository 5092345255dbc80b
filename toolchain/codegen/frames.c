#include "codegen/frames.h"

#include "codegen/idle_passes.h"
#include "codegen/printer.h"
#include "lower/blob.h"
#include "lower/trail.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define SET(b, record, at, member, value) \
    blob_set(b, at, (b)->unit->plan->layout.record.member, value)

/* Bytes, and where in them the assembler is to put distances in the code. */
typedef struct table {
    blob blob;
    VECTOR(code_patch) patches;
} table;

static void patch(table *out, uint64_t record, field member, size_t run) {
    VECTOR_PUSH(out->patches, (code_patch){record + member.offset, run, false});
}

/* The frame table */

static ingot_frame_row row_of(const code_run *run, int64_t word) {
    const frame_shape *frame = &run->frame;
    int64_t size = frame->size / word, slot = frame->is_saved ? frame->return_slot / word : 0;
    uint8_t flags = has_text_attribute(run->function, GUEST_NAME) ? 0 : INGOT_ROW_GENERATED;
    if (frame->is_unknown || size < 0 || size > UINT16_MAX || slot < INT8_MIN || slot > INT8_MAX)
        return (ingot_frame_row){.flags = flags | INGOT_ROW_UNKNOWN};
    return (ingot_frame_row){0, (uint16_t)size, (int8_t)slot,
                             frame->is_saved ? flags : flags | INGOT_ROW_IN_REGISTER};
}

static void write_frame_table(table *out, const code_run *runs, size_t count) {
    const plan *p = out->blob.unit->plan;
    const layout *records = &p->layout;
    blob_reserve(&out->blob, records->frame_table.record_size, 1);
    if (!count)
        return;
    VECTOR_PUSH(out->patches, (code_patch){records->frame_table.code.offset, 0, true});
    patch(out, 0, records->frame_table.code_size, count);
    uint32_t written = 0;
    ingot_frame_row last = {0};
    for (size_t i = 0; i < count; i++) {
        ingot_frame_row row = row_of(&runs[i], p->target->pointer_size);
        if (i && row.size == last.size && row.return_slot == last.return_slot &&
            row.flags == last.flags)
            continue;
        uint64_t at = blob_reserve(&out->blob, records->frame_row.record_size, 1);
        patch(out, at, records->frame_row.start, i);
        SET(&out->blob, frame_row, at, size, row.size);
        SET(&out->blob, frame_row, at, return_slot, (uint8_t)row.return_slot);
        SET(&out->blob, frame_row, at, flags, row.flags);
        last = row;
        written++;
    }
    SET(&out->blob, frame_table, 0, row_count, written);
}

/* The code map. Until its parts have their sizes, a text is known by its offset among the texts and
 * a place by its number from 1. For either, 0 is none. */

typedef struct entry {
    size_t run;
    uint32_t place, name;
} entry;

typedef struct map_writer {
    unit *unit;
    VECTOR(entry) entries;
    VECTOR(ingot_map_place) places;
    text texts;
    map known; /* places by their locations, and texts by LLVM's own copies, which are unique */
} map_writer;

static uint32_t add_text(map_writer *w, const char *bytes, size_t size) {
    uintptr_t at = (uintptr_t)map_get(&w->known, map_address(bytes));
    if (!at && size) {
        at = w->texts.count;
        text_append(&w->texts, bytes, size);
        text_append(&w->texts, "", 1);
        map_put(&w->known, map_address(bytes), (void *)at);
    }
    return (uint32_t)at;
}

static uint32_t add_file(map_writer *w, LLVMMetadataRef file) {
    uintptr_t at = (uintptr_t)map_get(&w->known, map_address(file));
    if (!at) {
        unsigned size;
        const char *path = LLVMDIFileGetFilename(file, &size);
        at = w->texts.count;
        text_append_printable(&w->texts, path, size);
        text_append(&w->texts, "", 1);
        map_put(&w->known, map_address(file), (void *)at);
    }
    return (uint32_t)at;
}

static uint32_t add_place(map_writer *w, LLVMMetadataRef location) {
    uintptr_t known = location ? (uintptr_t)map_get(&w->known, map_address(location)) : 0;
    if (known || !location)
        return (uint32_t)known;
    ingot_map_place place = {.caller = add_place(w, LLVMDILocationGetInlinedAt(location)),
                             .offset = location_discriminator(location)};
    size_t size;
    const char *name = location_function_name(location, &size);
    place.function = add_text(w, name, size);
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    if (file != w->unit->module_file && LLVMDILocationGetLine(location)) {
        place.file = add_file(w, file);
        place.line = LLVMDILocationGetLine(location);
        place.column = LLVMDILocationGetColumn(location);
    }
    VECTOR_PUSH(w->places, place);
    map_put(&w->known, map_address(location), (void *)w->places.count);
    return (uint32_t)w->places.count;
}

static void add_entry(map_writer *w, const code_run *runs, size_t index) {
    entry next = {.run = index, .place = add_place(w, runs[index].location)};
    const char *name = text_attribute(runs[index].function, GUEST_NAME);
    if (!next.place && name)
        next.name = add_text(w, name, strlen(name));
    if (!index || next.place != VECTOR_LAST(w->entries).place ||
        next.name != VECTOR_LAST(w->entries).name)
        VECTOR_PUSH(w->entries, next);
}

static uint64_t place_offset(const layout *records, uint64_t places, uint32_t number) {
    return number ? places + ((uint64_t)(number - 1) * records->map_place.record_size) : 0;
}

static void write_parts(const map_writer *w, table *out, size_t run_count) {
    const layout *records = &w->unit->plan->layout;
    blob *b = &out->blob;
    uint64_t start = blob_reserve(b, records->code_map.record_size, 1);
    uint64_t places =
        records->code_map.record_size + (w->entries.count * records->map_entry.record_size);
    uint64_t texts = places + (w->places.count * records->map_place.record_size);
    memcpy(b->bytes.items + start, INGOT_CODE_MAP_MAGIC, records->code_map.magic.size);
    SET(b, code_map, start, one, 1);
    SET(b, code_map, start, size, texts + w->texts.count);
    patch(out, start, records->code_map.code_size, run_count);
    SET(b, code_map, start, module, texts + 1);
    SET(b, code_map, start, entry_count, w->entries.count);
    SET(b, code_map, start, texts, texts);
    VECTOR_EACH (each, w->entries) {
        uint64_t at = blob_reserve(b, records->map_entry.record_size, 1);
        patch(out, at, records->map_entry.start, each->run);
        SET(b, map_entry, at, place,
            each->name ? texts + each->name : place_offset(records, places, each->place));
    }
    VECTOR_EACH (each, w->places) {
        uint64_t at = blob_reserve(b, records->map_place.record_size, 1);
        SET(b, map_place, at, function, texts + each->function);
        SET(b, map_place, at, file, each->file ? texts + each->file : 0);
        SET(b, map_place, at, line, each->line);
        SET(b, map_place, at, column, each->column);
        SET(b, map_place, at, offset, each->offset);
        SET(b, map_place, at, caller, place_offset(records, places, each->caller));
    }
    blob_append(b, w->texts.items, w->texts.count);
}

static void write_code_map(table *out, const code_run *runs, size_t count) {
    map_writer w = {.unit = out->blob.unit};
    text_append(&w.texts, "", 1);
    add_text(&w, w.unit->plan->prefix, strlen(w.unit->plan->prefix));
    for (size_t i = 0; i < count; i++)
        add_entry(&w, runs, i);
    write_parts(&w, out, count);
    VECTOR_FREE(w.entries);
    VECTOR_FREE(w.places);
    text_free(&w.texts);
    map_free(&w.known);
}

/* Frees the table. */
static void print_table(printer *out, table *contents, const char *symbol) {
    printer_add(out, &(printer_data){symbol, INGOT_CODE_MAP_SECTION, contents->blob.bytes.items,
                                     contents->blob.bytes.count, contents->patches.items,
                                     contents->patches.count});
    text_free(&contents->blob.bytes);
    VECTOR_FREE(contents->patches);
}

static void add_tables(void *data, printer *out, const code_run *runs, size_t count) {
    unit *u = data;
    const plan *p = u->plan;
    if (!(p->flags & INGOT_TRACEABLE))
        return;
    bool has_map = count && !p->options->strip;
    table loaded = {.blob.unit = u};
    write_frame_table(&loaded, runs, count);
    if (has_map && p->target->hosted) {
        blob_link(&loaded.blob, 0, p->layout.frame_table.map, loaded.blob.bytes.count);
        write_code_map(&loaded, runs, count);
    } else if (has_map) {
        table unloaded = {.blob.unit = u};
        write_code_map(&unloaded, runs, count);
        print_table(out, &unloaded, NULL);
    }
    text symbol = frame_table_symbol(p, u->partition);
    print_table(out, &loaded, symbol.items);
    text_free(&symbol);
}

LLVMMemoryBufferRef emit_with_frames(unit *u, LLVMTargetMachineRef machine,
                                     LLVMCodeGenFileType type) {
    const plan *p = u->plan;
    /* Arm's back end always describes frames, and other targets have unwind tables. */
    bool needs_cfi = p->flags & INGOT_TRACEABLE && p->target->arch == ARCH_RISCV32;
    idle_passes idle = find_idle_passes(u);
    return printer_emit(machine, u->module,
                        &(printer_request){type, HOST_SIDE, needs_cfi, p->options->debug_info,
                                           idle.names, add_tables, u});
}
