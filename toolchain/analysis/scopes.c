/* Finds the functions in a guest's DWARF, the calls inlined into them, and the code of each. */
#include "analysis/dwarf.h"
#include "analysis/names.h"
#include "wasm/cursor.h"

#include <libdwarf/dwarf.h>
#include <string.h>

/* How deep entries may nest, and how far a name is looked for through origins and namespaces. */
enum { MAX_DEPTH = 400, MAX_HOPS = 24 };

enum { WORD = 4 }; /* the size of an address, and of an offset */

/* An entry that can give a name, or be part of one. Entries are known by their offsets. */
typedef struct entity {
    const char *name;         /* or NULL, if only `origin` has it */
    const char *full_name;    /* once it is needed */
    const char *linkage_name; /* or NULL */
    Dwarf_Off origin, parent;
} entity;

typedef struct found_scope {
    source_scope *scope;
    Dwarf_Off entity;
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
    unsigned depth;
    Dwarf_Off entity;    /* that the entries at hand are within, or 0 */
    source_scope *scope; /* likewise, or NULL */
} walk;

/* An attribute that cannot be read counts as absent. */
static bool succeeded(dwarf_reader *r, int outcome) {
    if (outcome == DW_DLV_ERROR) {
        dwarf_dealloc_error(r->dwarf, r->problem);
        r->problem = NULL;
    }
    return outcome == DW_DLV_OK;
}

/* A constant or a reference; or 0. */
static Dwarf_Unsigned number_of(dwarf_reader *r, Dwarf_Die entry, Dwarf_Half name,
                                int (*read)(Dwarf_Attribute, Dwarf_Unsigned *, Dwarf_Error *)) {
    Dwarf_Attribute attribute;
    Dwarf_Unsigned value;
    if (!succeeded(r, dwarf_attr(entry, name, &attribute, &r->problem)))
        return 0;
    bool is_read = succeeded(r, read(attribute, &value, &r->problem));
    dwarf_dealloc_attribute(attribute);
    return is_read ? value : 0;
}

static void add_range(const walk *at, Dwarf_Addr start, Dwarf_Addr end) {
    wasm_range code = at->reader->module->code;
    size_t order = at->found->ranges.count;
    if (!was_dropped(at->reader, start) && start < end && end <= wasm_range_size(code))
        VECTOR_PUSH(at->found->ranges, (scope_range){code.start + (uint32_t)start,
                                                     code.start + (uint32_t)end, order, at->scope});
}

/* libdwarf can read range lists, but its version in Debian 12 hangs or crashes on damaged ones. */

static wasm_cursor cursor_into(const walk *at, wasm_range section, uint64_t offset,
                               wasm_fault *fault) {
    section.start +=
        offset < wasm_range_size(section) ? (uint32_t)offset : wasm_range_size(section);
    wasm_cursor cursor = wasm_cursor_at(at->reader->module, section);
    cursor.fault = fault;
    return cursor;
}

/* DWARF 4, section 2.17.3. */
static bool read_old_list(const walk *at, wasm_cursor list) {
    for (Dwarf_Addr base = at->found->base; take_steps(at->reader, 1);) {
        uint64_t start = cursor_fixed(&list, WORD), end = cursor_fixed(&list, WORD);
        if (!cursor_ok(&list) || (!start && !end))
            return cursor_ok(&list);
        if (start == UINT32_MAX)
            base = end;
        else
            add_range(at, base + start, base + end);
    }
    return false;
}

static Dwarf_Addr read_address(const walk *at, Dwarf_Die entry, wasm_cursor *list, bool by_index) {
    dwarf_reader *r = at->reader;
    if (!by_index)
        return cursor_fixed(list, WORD);
    Dwarf_Addr address;
    return succeeded(r,
                     dwarf_debug_addr_index_to_addr(entry, cursor_u32(list), &address, &r->problem))
               ? address
               : UINT32_MAX;
}

/* DWARF 5, section 2.17.3. */
static bool read_list(const walk *at, Dwarf_Die entry, wasm_cursor list) {
    for (Dwarf_Addr base = at->found->base, start; take_steps(at->reader, 1);) {
        uint8_t kind = cursor_byte(&list);
        bool by_index = kind < DW_RLE_offset_pair;
        switch (cursor_ok(&list) ? kind : DW_RLE_end_of_list) {
        case DW_RLE_end_of_list: return cursor_ok(&list);
        case DW_RLE_base_addressx:
        case DW_RLE_base_address: base = read_address(at, entry, &list, by_index); break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            start = read_address(at, entry, &list, by_index);
            add_range(at, start, read_address(at, entry, &list, by_index));
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            start = read_address(at, entry, &list, by_index);
            add_range(at, start, start + cursor_u32(&list));
            break;
        case DW_RLE_offset_pair:
            start = base + cursor_u32(&list);
            add_range(at, start, base + cursor_u32(&list));
            break;
        default: return false;
        }
    }
    return false;
}

static bool read_range_list(const walk *at, Dwarf_Die entry, Dwarf_Attribute ranges) {
    dwarf_reader *r = at->reader;
    const scope_reader *found = at->found;
    Dwarf_Half form, version, offset_size;
    Dwarf_Unsigned key;
    if (dwarf_whatform(ranges, &form, &r->problem) ||
        dwarf_get_version_of_die(entry, &version, &offset_size) ||
        (form == DW_FORM_rnglistx ? dwarf_formudata : dwarf_global_formref)(ranges, &key,
                                                                            &r->problem))
        return false;
    wasm_fault fault = {0};
    if (version < 5)
        return read_old_list(at, cursor_into(at, found->old_lists, key, &fault));
    if (form == DW_FORM_rnglistx) {
        wasm_cursor offset =
            cursor_into(at, found->lists, found->list_offsets + (key * WORD), &fault);
        key = found->list_offsets + cursor_fixed(&offset, WORD);
    }
    return read_list(at, entry, cursor_into(at, found->lists, key, &fault));
}

static bool read_ranges(const walk *at, Dwarf_Die entry) {
    dwarf_reader *r = at->reader;
    Dwarf_Attribute ranges;
    if (succeeded(r, dwarf_attr(entry, DW_AT_ranges, &ranges, &r->problem))) {
        bool ok = read_range_list(at, entry, ranges);
        dwarf_dealloc_attribute(ranges);
        return ok;
    }
    Dwarf_Addr start, end;
    Dwarf_Half form;
    enum Dwarf_Form_Class kind;
    if (succeeded(r, dwarf_lowpc(entry, &start, &r->problem)) &&
        succeeded(r, dwarf_highpc_b(entry, &end, &form, &kind, &r->problem)))
        add_range(at, start, kind == DW_FORM_CLASS_CONSTANT ? start + end : end);
    return true;
}

static bool enter_entity(walk *at, Dwarf_Die entry) {
    dwarf_reader *r = at->reader;
    entity *made = ARENA_NEW(&at->found->storage, entity, 1);
    made->parent = at->entity;
    char *name;
    if (succeeded(r, dwarf_diename(entry, &name, &r->problem)))
        made->name = name;
    else if (!(made->origin = number_of(r, entry, DW_AT_abstract_origin, dwarf_global_formref)))
        made->origin = number_of(r, entry, DW_AT_specification, dwarf_global_formref);
    if (succeeded(r, dwarf_die_text(entry, DW_AT_linkage_name, &name, &r->problem)))
        made->linkage_name = name;
    if (dwarf_dieoffset(entry, &at->entity, &r->problem))
        return false;
    map_put(&at->found->entities, at->entity, made);
    return true;
}

static bool enter_scope(walk *at, Dwarf_Die entry, bool is_inlined) {
    dwarf_reader *r = at->reader;
    source_scope found = {.parent = is_inlined ? at->scope : NULL};
    if (found.parent &&
        unit_file(r, number_of(r, entry, DW_AT_call_file, dwarf_formudata), &found.call.file)) {
        found.call.line = (uint32_t)number_of(r, entry, DW_AT_call_line, dwarf_formudata);
        found.call.column = (uint32_t)number_of(r, entry, DW_AT_call_column, dwarf_formudata);
    }
    at->scope = memcpy(ARENA_NEW(&r->result->storage, source_scope, 1), &found, sizeof found);
    size_t ranges = at->found->ranges.count;
    if (!read_ranges(at, entry))
        return false;
    /* Most functions are only declared, and need no name. */
    at->scope->name = "";
    if (at->found->ranges.count > ranges)
        VECTOR_PUSH(at->found->scopes, (found_scope){at->scope, at->entity});
    return true;
}

static bool read_children(walk at, Dwarf_Die parent);

static bool read_entry(walk at, Dwarf_Die entry) {
    Dwarf_Half tag;
    if (dwarf_tag(entry, &tag, &at.reader->problem))
        return false;
    switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
        return enter_entity(&at, entry) &&
               enter_scope(&at, entry, tag == DW_TAG_inlined_subroutine) &&
               read_children(at, entry);
    case DW_TAG_namespace:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type: return enter_entity(&at, entry) && read_children(at, entry);
    case DW_TAG_lexical_block: return read_children(at, entry);
    default: return true;
    }
}

static bool read_children(walk at, Dwarf_Die parent) {
    dwarf_reader *r = at.reader;
    if (++at.depth > MAX_DEPTH) {
        r->steps_left = -1;
        return false;
    }
    Dwarf_Die entry, next = NULL;
    int outcome = dwarf_child(parent, &entry, &r->problem);
    for (; outcome == DW_DLV_OK; entry = next) {
        outcome = take_steps(r, 1) && read_entry(at, entry)
                      ? dwarf_siblingof_b(r->dwarf, entry, true, &next, &r->problem)
                      : DW_DLV_ERROR;
        dwarf_dealloc_die(entry);
    }
    return outcome == DW_DLV_NO_ENTRY;
}

scope_reader scopes_begin(dwarf_reader *r) {
    return (scope_reader){.old_lists = debug_section(r, ".debug_ranges"),
                          .lists = debug_section(r, ".debug_rnglists")};
}

bool scopes_read_unit(dwarf_reader *r, scope_reader *found, Dwarf_Die unit) {
    if (!succeeded(r, dwarf_lowpc(unit, &found->base, &r->problem)))
        found->base = 0;
    found->list_offsets = number_of(r, unit, DW_AT_rnglists_base, dwarf_global_formref);
    return read_children((walk){.reader = r, .found = found}, unit);
}

/* The entity that has the name of this one, or NULL. */
static entity *named_origin(const scope_reader *found, Dwarf_Off offset) {
    entity *origin = map_get(&found->entities, offset);
    for (int hops = 0; origin && !origin->name; hops++)
        origin = hops < MAX_HOPS ? map_get(&found->entities, origin->origin) : NULL;
    return origin;
}

/* What has no name, such as a lambda or an anonymous namespace, is left out. */
static void spell(const scope_reader *found, Dwarf_Off offset, int hops, text *out) {
    const entity *own = map_get(&found->entities, offset), *named = named_origin(found, offset);
    if (!own || hops > MAX_HOPS)
        return;
    spell(found, (named ? named : own)->parent, hops + 1, out);
    if (!named || out->count > MAX_FUNCTION_NAME)
        return;
    if (out->count)
        text_printf(out, "::");
    text_append(out, named->name, strnlen(named->name, MAX_FUNCTION_NAME + 1));
}

static void name_scope(const scope_reader *found, const found_scope *each, arena *owner) {
    entity *named = named_origin(found, each->entity);
    if (!named)
        return;
    const entity *own = map_get(&found->entities, each->entity);
    each->scope->linkage_name = own->linkage_name ? own->linkage_name : named->linkage_name;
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
