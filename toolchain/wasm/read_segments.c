/* The sections that hold contents: elements, code and data. */
#include "wasm/reader.h"

#include <inttypes.h>

/* The flags of a segment. The second bit has one meaning when it is active and one when not. */
enum { NOT_ACTIVE = 1, HAS_INDEX = 2, DECLARATIVE = 2, HAS_EXPRESSIONS = 4 };

/* The table or memory that an active segment initialises. */
static bool read_destination(wasm_cursor *cursor, uint32_t flags, ingot_kind kind,
                             uint32_t *index) {
    *index = flags & HAS_INDEX ? cursor_u32(cursor) : 0;
    if (*index >= wasm_count_of_kind(cursor->module, kind))
        cursor_fail(cursor, "unknown %s %" PRIu32, wasm_kind_names[kind], *index);
    return cursor_ok(cursor);
}

static ingot_type read_element_type(wasm_cursor *cursor, uint32_t flags) {
    bool stated = flags & (NOT_ACTIVE | HAS_INDEX);
    if (flags & HAS_EXPRESSIONS)
        return stated ? cursor_reference_type(cursor) : INGOT_FUNCREF;
    if (stated && cursor_byte(cursor) != 0)
        cursor_fail(cursor, "malformed element kind");
    return INGOT_FUNC;
}

static uint32_t lone_function(const wasm_module *module, wasm_range expression) {
    wasm_cursor cursor = wasm_cursor_at(module, expression);
    wasm_instruction first;
    bool lone =
        wasm_decode(&cursor, &first) && first.opcode == OP_REF_FUNC && cursor_left(&cursor) == 1;
    return lone ? first.index : WASM_NO_INDEX;
}

static void read_items(reader *r, wasm_cursor *cursor, uint32_t flags, wasm_element *segment) {
    segment->item_count = cursor_count(cursor, 0, WASM_MAX_SEGMENT_ELEMENTS, "elements");
    wasm_element_item *items =
        ARENA_NEW(&r->module->storage, wasm_element_item, segment->item_count);
    segment->items = items;
    for (uint32_t i = 0; i < segment->item_count && cursor_ok(cursor); i++) {
        if (!(flags & HAS_EXPRESSIONS)) {
            items[i].function = read_referenced_function(r, cursor);
            continue;
        }
        items[i].expression = read_constant(r, cursor, segment->type);
        if (cursor_ok(cursor))
            items[i].function = lone_function(r->module, items[i].expression);
    }
}

static void read_element_segment(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    wasm_element *segment = APPEND(module, elements, element_count);
    uint32_t flags = cursor_u32(cursor);
    if (flags > (NOT_ACTIVE | HAS_INDEX | HAS_EXPRESSIONS))
        cursor_fail(cursor, "malformed elements segment kind");
    if (flags)
        module->features |= WASM_FEATURE_BIT(BULK_MEMORY);
    if (flags & NOT_ACTIVE)
        segment->mode = flags & DECLARATIVE ? WASM_DECLARATIVE : WASM_PASSIVE;
    else if (read_destination(cursor, flags, INGOT_KIND_TABLE, &segment->table))
        segment->offset = read_constant(r, cursor, module->tables[segment->table].limits.address);
    segment->type = read_element_type(cursor, flags);
    if (flags & HAS_EXPRESSIONS)
        note_type(module, segment->type);
    if (segment->mode == WASM_ACTIVE && cursor_ok(cursor) &&
        !wasm_is_subtype(module, segment->type, module->tables[segment->table].element))
        cursor_fail(cursor, "type mismatch: table %" PRIu32 " cannot hold this segment's elements",
                    segment->table);
    read_items(r, cursor, flags, segment);
}

void read_element_section(reader *r, wasm_cursor *cursor) {
    uint32_t count = cursor_count(cursor, 0, WASM_MAX_SEGMENTS, "element segments");
    for (uint32_t i = 0; i < count && cursor_ok(cursor); i++)
        read_element_segment(r, cursor);
}

/* Locals stay in runs, because a few bytes can declare a million of them. */
static void read_locals(wasm_module *module, wasm_cursor *cursor, wasm_function *function) {
    uint32_t run_count = cursor_count(cursor, 0, WASM_MAX_LOCALS, "locals");
    wasm_local_run *runs = ARENA_NEW(&module->storage, wasm_local_run, run_count);
    uint64_t total = module->types[function->type].param_count;
    for (uint32_t i = 0; i < run_count && cursor_ok(cursor); i++) {
        total += cursor_u32(cursor);
        if (total > WASM_MAX_LOCALS)
            cursor_fail(cursor, "too many locals: the limit is %d", WASM_MAX_LOCALS);
        runs[i] = (wasm_local_run){(uint32_t)total, cursor_value_type(cursor)};
        note_type(module, runs[i].type);
    }
    function->local_runs = runs;
    function->local_run_count = run_count;
    function->local_count = (uint32_t)total;
}

void read_code_section(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    uint32_t start = wasm_cursor_offset(cursor);
    module->code = (wasm_range){start, start + cursor_left(cursor)};
    uint32_t first = module->imported[INGOT_KIND_FUNCTION];
    r->body_count = cursor_u32(cursor);
    if (r->body_count != module->function_count - first)
        cursor_fail(cursor, "function and code section have inconsistent lengths");
    for (uint32_t i = first; i < module->function_count && cursor_ok(cursor); i++) {
        wasm_function *function = &module->functions[i];
        wasm_cursor body = cursor_enter(cursor);
        if (cursor_left(&body) > WASM_MAX_FUNCTION_SIZE)
            cursor_fail(&body, "the function is too large: the limit is %d bytes",
                        WASM_MAX_FUNCTION_SIZE);
        function->entry_offset = wasm_cursor_offset(&body);
        read_locals(module, &body, function);
        function->body = cursor_take(&body, cursor_left(&body));
        if (!cursor_ok(cursor))
            r->function = i;
    }
}

void read_data_count_section(reader *r, wasm_cursor *cursor) {
    r->declared_data_count = cursor_u32(cursor);
    r->module->has_data_count = true;
    r->module->features |= WASM_FEATURE_BIT(BULK_MEMORY);
}

static void read_data_segment(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    wasm_data *segment = APPEND(module, data, data_count);
    uint32_t flags = cursor_u32(cursor);
    if (flags > HAS_INDEX)
        cursor_fail(cursor, "malformed data segment kind");
    if (flags)
        module->features |= WASM_FEATURE_BIT(BULK_MEMORY);
    if (flags & NOT_ACTIVE)
        segment->mode = WASM_PASSIVE;
    else if (read_destination(cursor, flags, INGOT_KIND_MEMORY, &segment->memory))
        segment->offset =
            read_constant(r, cursor, module->memories[segment->memory].limits.address);
    segment->contents = cursor_sized(cursor);
}

void read_data_section(reader *r, wasm_cursor *cursor) {
    uint32_t count = cursor_count(cursor, 0, WASM_MAX_SEGMENTS, "data segments");
    for (uint32_t i = 0; i < count && cursor_ok(cursor); i++)
        read_data_segment(r, cursor);
}
