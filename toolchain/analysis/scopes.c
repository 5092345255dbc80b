/* Finds the functions in a guest's DWARF, the calls inlined into them, and the code of each. */
#include "analysis/dwarf.h"
#include "analysis/names.h"

#include <string.h>

/* How far a name is looked for through origins and namespaces, and how deep calls may be inlined.
 */
enum { MAX_HOPS = 24, MAX_INLINED_DEPTH = 400 };
enum { MAX_LINKAGE_NAME = 4096 };

enum {
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_structure_type = 0x13,
    DW_TAG_union_type = 0x17,
    DW_TAG_inlined_subroutine = 0x1D,
    DW_TAG_subprogram = 0x2E,
    DW_TAG_namespace = 0x39
};

enum {
    DW_RLE_end_of_list,
    DW_RLE_base_addressx,
    DW_RLE_startx_endx,
    DW_RLE_startx_length,
    DW_RLE_offset_pair,
    DW_RLE_base_address,
    DW_RLE_start_end,
    DW_RLE_start_length
};

/* An entry that can give a name, or be part of one. Entries are known by their offsets. */
typedef struct entity {
    wasm_name name;        /* its bytes are NULL if only `origin` has it */
    const char *full_name; /* once it is needed */
    wasm_name linkage_name;
    uint64_t origin, parent;
} entity;

typedef struct found_scope {
    source_scope *scope;
    uint64_t entity;
} found_scope;

/* In offsets of the module. */
typedef struct scope_range {
    uint32_t start, end;
    size_t order; /* a scope is found after those that it is within */
    const source_scope *scope;
} scope_range;

typedef struct walk {
    dwarf_reader *reader;
    scope_reader *found;
    uint64_t entity;     /* that the entries at hand are within, or 0 */
    source_scope *scope; /* likewise, or NULL */
    unsigned depth;      /* of that scope */
} walk;

static void add_range(const walk *at, uint64_t start, uint64_t end) {
    wasm_range code = at->reader->module->code;
    size_t order = at->found->ranges.count;
    if (!was_dropped(at->reader, start) && start < end && end <= wasm_range_size(code))
        VECTOR_PUSH(at->found->ranges, (scope_range){code.start + (uint32_t)start,
                                                     code.start + (uint32_t)end, order, at->scope});
}

/* Before version 5. */
static void read_range_pairs(const walk *at, wasm_cursor list, uint64_t base) {
    unsigned size = at->reader->unit.address_size;
    while (take_steps(at->reader, 1)) {
        uint64_t first = cursor_fixed(&list, size);
        uint64_t second = cursor_fixed(&list, size);
        if (!first && !second)
            return;
        if (first == UINT64_MAX >> (64 - 8 * size))
            base = second;
        else
            add_range(at, base + first, base + second);
    }
}

static uint64_t read_address(dwarf_reader *r, wasm_cursor *list, bool is_index) {
    return is_index ? dwarf_address(r, (dwarf_value){VALUE_ADDRESS_INDEX, dwarf_number(list)})
                    : cursor_fixed(list, r->unit.address_size);
}

static void read_range_list(const walk *at, wasm_cursor list, uint64_t base) {
    dwarf_reader *r = at->reader;
    for (uint8_t kind; (kind = cursor_byte(&list)) != DW_RLE_end_of_list && take_steps(r, 1);) {
        bool is_index = kind < DW_RLE_offset_pair;
        uint64_t start = kind == DW_RLE_offset_pair ? base + dwarf_number(&list)
                                                    : read_address(r, &list, is_index);
        switch (kind) {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address: base = start; break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end: add_range(at, start, read_address(r, &list, is_index)); break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length: add_range(at, start, start + dwarf_number(&list)); break;
        case DW_RLE_offset_pair: add_range(at, start, base + dwarf_number(&list)); break;
        default: dwarf_fail(r, "a range has an unknown form");
        }
    }
}

static void read_ranges(const walk *at, const dwarf_entry *entry) {
    dwarf_reader *r = at->reader;
    const dwarf_entry *root = &r->unit.root;
    if (entry->ranges.kind) {
        uint64_t base = dwarf_address(r, root->low_pc), offset = entry->ranges.number;
        if (entry->ranges.kind == VALUE_RANGES_INDEX)
            offset = root->rnglists_base.number +
                     dwarf_table_item(r, DEBUG_RNGLISTS, root->rnglists_base, offset, 4);
        if (r->unit.version < 5)
            read_range_pairs(at, dwarf_cursor(r, DEBUG_RANGES, offset), base);
        else
            read_range_list(at, dwarf_cursor(r, DEBUG_RNGLISTS, offset), base);
    } else if (entry->low_pc.kind && entry->high_pc.kind) {
        uint64_t start = dwarf_address(r, entry->low_pc), end = dwarf_address(r, entry->high_pc);
        add_range(at, start, entry->high_pc.kind == VALUE_NUMBER ? start + end : end);
    }
}

static void enter_entity(walk *at, const dwarf_entry *entry) {
    dwarf_value origin =
        entry->abstract_origin.kind ? entry->abstract_origin : entry->specification;
    entity *made = ARENA_NEW(&at->found->storage, entity, 1);
    made->name = dwarf_text(at->reader, entry->name, MAX_FUNCTION_NAME + 1);
    made->linkage_name = dwarf_text(at->reader, entry->linkage_name, MAX_LINKAGE_NAME);
    made->origin = origin.kind == VALUE_ENTRY ? origin.number : 0;
    made->parent = at->entity;
    at->entity = entry->offset;
    map_put(&at->found->entities, at->entity, made);
}

static void enter_scope(walk *at, const dwarf_entry *entry) {
    dwarf_reader *r = at->reader;
    source_scope *made = ARENA_NEW(&r->result->storage, source_scope, 1);
    made->name = "";
    made->parent = entry->tag == DW_TAG_inlined_subroutine ? at->scope : NULL;
    if (made->parent && unit_file(r, entry->call_file.number, &made->call.file)) {
        made->call.line = (uint32_t)entry->call_line.number;
        made->call.column = (uint32_t)entry->call_column.number;
    }
    at->scope = made;
    at->depth = made->parent ? at->depth + 1 : 0;
    if (at->depth > MAX_INLINED_DEPTH)
        dwarf_fail(r, "its inlined calls nest too deeply");
    size_t ranges = at->found->ranges.count;
    read_ranges(at, entry);
    /* Most functions are only declared, and need no name. */
    if (at->found->ranges.count > ranges)
        VECTOR_PUSH(at->found->scopes, (found_scope){made, at->entity});
}

/* Returns the walk for the entry's children. */
static walk read_entry(walk at, const dwarf_entry *entry) {
    switch (entry->tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
        enter_entity(&at, entry);
        enter_scope(&at, entry);
        break;
    case DW_TAG_namespace:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type: enter_entity(&at, entry); break;
    }
    return at;
}

void scopes_read_unit(dwarf_reader *r, scope_reader *found) {
    VECTOR(walk) open = {0};
    VECTOR_PUSH(open, (walk){.reader = r, .found = found});
    for (dwarf_entry entry; open.count && dwarf_next_entry(r, &entry);) {
        walk within = read_entry(VECTOR_LAST(open), &entry);
        if (entry.has_children)
            VECTOR_PUSH(open, within);
        else if (!entry.tag)
            open.count--;
    }
    VECTOR_FREE(open);
}

/* The entity that has the name of this one, or NULL. */
static entity *named_origin(const scope_reader *found, uint64_t offset) {
    entity *origin = map_get(&found->entities, offset);
    for (int hops = 0; origin && !origin->name.bytes; hops++)
        origin = hops < MAX_HOPS ? map_get(&found->entities, origin->origin) : NULL;
    return origin;
}

/* What has no name, such as a lambda or an anonymous namespace, is left out. */
static void spell(const scope_reader *found, uint64_t offset, int hops, text *out) {
    const entity *own = map_get(&found->entities, offset), *named = named_origin(found, offset);
    if (!own || hops > MAX_HOPS)
        return;
    spell(found, (named ? named : own)->parent, hops + 1, out);
    if (!named || out->count > MAX_FUNCTION_NAME)
        return;
    if (out->count)
        text_printf(out, "::");
    text_append(out, named->name.bytes, named->name.size);
}

static void name_scope(const scope_reader *found, const found_scope *each, arena *owner) {
    entity *named = named_origin(found, each->entity);
    if (!named)
        return;
    const entity *own = map_get(&found->entities, each->entity);
    each->scope->linkage_name = own->linkage_name.size ? own->linkage_name : named->linkage_name;
    if (!named->full_name) {
        text name = {0};
        spell(found, each->entity, 0, &name);
        named->full_name = printable_name(&name, owner);
        text_free(&name);
    }
    each->scope->name = named->full_name;
}

static int compare_ranges(const void *a, const void *b) {
    const scope_range *x = a, *y = b;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

/* Ranges nest, so those that are open form a stack. One that does not nest is cut to fit. */
static void flatten(scope_reader *found, source_lines *result) {
    VECTOR(scope_range) open = {0};
    VECTOR_PUSH(found->ranges, (scope_range){UINT32_MAX, UINT32_MAX, SIZE_MAX, NULL});
    qsort(found->ranges.items, found->ranges.count, sizeof(scope_range), compare_ranges);
    VECTOR_EACH (next, found->ranges) {
        while (open.count && VECTOR_LAST(open).end <= next->start) {
            uint32_t end = VECTOR_POP(open).end;
            VECTOR_PUSH(result->scopes,
                        (scope_change){end, open.count ? VECTOR_LAST(open).scope : NULL});
        }
        if (open.count && next->end > VECTOR_LAST(open).end)
            next->end = VECTOR_LAST(open).end;
        VECTOR_PUSH(open, *next);
        VECTOR_PUSH(result->scopes, (scope_change){next->start, next->scope});
    }
    VECTOR_FREE(open);
}

void scopes_finish(dwarf_reader *r, scope_reader *found) {
    VECTOR_EACH (each, found->scopes)
        name_scope(found, each, &r->result->storage);
    flatten(found, r->result);
    VECTOR_FREE(found->scopes);
    VECTOR_FREE(found->ranges);
    map_free(&found->entities);
    arena_free(&found->storage);
}

const source_scope *source_scope_at(const source_lines *lines, uint32_t offset) {
    const scope_change *last = lines->scopes.items;
    for (size_t count = lines->scopes.count; count > 1; count -= count / 2)
        if (last[count / 2].offset <= offset)
            last += count / 2;
    return last && last->offset <= offset ? last->scope : NULL;
}

const source_scope *source_scope_of_function(const source_lines *lines,
                                             const wasm_function *function) {
    const source_scope *scope = source_scope_at(lines, function->entry_offset);
    while (scope && scope->parent)
        scope = scope->parent;
    return scope;
}
