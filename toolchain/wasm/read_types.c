/* The type section. Two types are equal if they stand at the same place in recursion groups that
 * are spelt alike, with references inside a group counted from its start. A group that repeats an
 * earlier one becomes a copy of it, so that only canonical indices are ever stored. */
#include "wasm/reader.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>

enum { RECURSION_GROUP = 0x4E, FINAL_SUBTYPE = 0x4F, OPEN_SUBTYPE = 0x50 };
enum { ARRAY_FORM = 0x5E, STRUCT_FORM = 0x5F, FUNCTION_FORM = 0x60 };

/* A group's structure as words, which are the same for equal groups and only for them. */
typedef struct spelling {
    uint32_t group_start;
    size_t length;
    uint32_t words[];
} spelling;

typedef struct type_reader {
    wasm_module *module;
    wasm_cursor *cursor;
    void *groups; /* a tsearch tree of spellings: unlike a hash table, it has no bad input */
    arena spellings;
    VECTOR(uint32_t) words; /* the members of one type, or the spelling of one group */
} type_reader;

static ingot_type read_field(wasm_cursor *cursor) {
    ingot_type type = cursor_accept(cursor, INGOT_I8)    ? INGOT_I8
                      : cursor_accept(cursor, INGOT_I16) ? INGOT_I16
                                                         : cursor_value_type(cursor);
    return cursor_mutability(cursor) ? type | INGOT_MUTABLE : type;
}

static void read_members(type_reader *r, uint32_t count, ingot_type (*read)(wasm_cursor *)) {
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(r->words, read(r->cursor));
}

static void read_composite(type_reader *r, wasm_type *type) {
    wasm_cursor *cursor = r->cursor;
    r->words.count = 0;
    if (cursor_accept(cursor, FUNCTION_FORM)) {
        type->form = INGOT_FUNC;
        type->param_count = cursor_count(cursor, 0, WASM_MAX_PARAMS, "parameters");
        read_members(r, type->param_count, cursor_value_type);
        read_members(r, cursor_count(cursor, 0, WASM_MAX_RESULTS, "results"), cursor_value_type);
    } else if (cursor_accept(cursor, STRUCT_FORM)) {
        type->form = INGOT_STRUCT;
        read_members(r, cursor_count(cursor, 0, WASM_MAX_FIELDS, "fields"), read_field);
    } else if (cursor_accept(cursor, ARRAY_FORM)) {
        type->form = INGOT_ARRAY;
        read_members(r, 1, read_field);
    } else {
        cursor_fail(cursor, "malformed definition type 0x%02x", cursor_byte(cursor));
    }
    type->member_count = (uint32_t)r->words.count;
    ingot_type *members = ARENA_NEW(&r->module->storage, ingot_type, type->member_count);
    for (size_t i = 0; i < r->words.count; i++)
        members[i] = r->words.items[i];
    type->members = members;
}

static void read_supertype(type_reader *r, uint32_t index) {
    wasm_type *types = r->module->types;
    uint32_t supertype;
    if (!cursor_count(r->cursor, 0, 1, "supertypes") ||
        !cursor_index(r->cursor, index, "type", &supertype))
        return;
    types[index].supertype = types[supertype].canonical;
    types[index].depth = types[supertype].depth + 1;
    if (types[index].depth > WASM_MAX_SUBTYPE_DEPTH)
        cursor_fail(r->cursor, "type %" PRIu32 " has too many supertypes: the limit is %d", index,
                    WASM_MAX_SUBTYPE_DEPTH);
}

static void read_subtype(type_reader *r, uint32_t index) {
    wasm_type *type = &r->module->types[index];
    type->final = !cursor_accept(r->cursor, OPEN_SUBTYPE);
    if (!type->final || cursor_accept(r->cursor, FINAL_SUBTYPE))
        read_supertype(r, index);
    read_composite(r, type);
}

/* A reference to a later type of the group was read before that type's form was known. */
static void complete(wasm_module *module, wasm_type *type) {
    ingot_type *members = (ingot_type *)type->members;
    type->defaultable = true;
    for (uint32_t i = 0; i < type->member_count; i++) {
        if (members[i] & INGOT_DEFINED)
            members[i] |= module->types[ingot_type_index(members[i])].form;
        type->defaultable &= wasm_is_defaultable(members[i]);
        note_type(module, members[i]);
    }
    if (type->form != INGOT_FUNC || !type->final || type->depth || type->group_size > 1)
        module->features |= WASM_FEATURE_BIT(GC);
    if (type->form == INGOT_FUNC && type->member_count - type->param_count > 1)
        module->features |= WASM_FEATURE_BIT(MULTI_VALUE);
}

static void spell_member(type_reader *r, ingot_type member, uint32_t group_start) {
    bool inside = (member & INGOT_DEFINED) && ingot_type_index(member) >= group_start;
    VECTOR_PUSH(r->words, inside);
    VECTOR_PUSH(r->words, inside ? member - (group_start << INGOT_TYPE_INDEX_SHIFT) : member);
}

static spelling *spell_group(type_reader *r, uint32_t start) {
    const wasm_module *module = r->module;
    r->words.count = 0;
    for (uint32_t index = start; index < module->type_count; index++) {
        const wasm_type *type = &module->types[index];
        VECTOR_PUSH(r->words, type->form << 1 | type->final);
        VECTOR_PUSH(r->words, type->param_count << 16 | type->member_count);
        spell_member(r, type->depth ? wasm_reference_to(module, type->supertype) : 0, start);
        for (uint32_t i = 0; i < type->member_count; i++)
            spell_member(r, type->members[i], start);
    }
    size_t size = r->words.count * sizeof(uint32_t);
    spelling *group = arena_allocate(&r->spellings, 1, sizeof *group + size);
    *group = (spelling){start, r->words.count};
    if (size)
        memcpy(group->words, r->words.items, size);
    return group;
}

static int compare_spellings(const void *left, const void *right) {
    const spelling *a = left;
    const spelling *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->words, b->words, a->length * sizeof *a->words);
}

static uint32_t first_equal_group(type_reader *r, uint32_t start) {
    spelling **found = (spelling **)tsearch(spell_group(r, start), &r->groups, compare_spellings);
    if (!found)
        out_of_memory_handler();
    return found ? (*found)->group_start : start;
}

static bool member_refines(const wasm_module *module, ingot_type sub, ingot_type super) {
    return (sub | super) & INGOT_MUTABLE ? sub == super : wasm_is_subtype(module, sub, super);
}

static bool refines(const wasm_module *module, const wasm_type *sub, const wasm_type *super) {
    if (sub->form != super->form || sub->param_count != super->param_count ||
        sub->member_count < super->member_count ||
        (sub->member_count > super->member_count && sub->form != INGOT_STRUCT))
        return false;
    for (uint32_t i = 0; i < super->member_count; i++)
        if (i < super->param_count ? !member_refines(module, super->members[i], sub->members[i])
                                   : !member_refines(module, sub->members[i], super->members[i]))
            return false;
    return true;
}

static void check_supertype(type_reader *r, uint32_t index) {
    const wasm_type *type = &r->module->types[index];
    if (type->supertype == WASM_NO_INDEX)
        return;
    const wasm_type *super = &r->module->types[type->supertype];
    if (super->final || !refines(r->module, type, super))
        cursor_fail(r->cursor, "sub type %" PRIu32 " %s super type %" PRIu32, index,
                    super->final ? "has the final" : "does not match its", type->supertype);
}

static void read_group(type_reader *r) {
    wasm_module *module = r->module;
    uint32_t start = module->type_count;
    uint32_t size = 1;
    if (cursor_accept(r->cursor, RECURSION_GROUP))
        size = cursor_count(r->cursor, start, WASM_MAX_TYPES, "types");
    else if (start == WASM_MAX_TYPES)
        cursor_fail(r->cursor, "too many types: the limit is %d", WASM_MAX_TYPES);
    for (uint32_t i = 0; i < size; i++)
        *APPEND(module, types, type_count) = (wasm_type){.supertype = WASM_NO_INDEX,
                                                         .group_start = start,
                                                         .group_size = size,
                                                         .canonical = start + i};
    for (uint32_t i = 0; i < size && cursor_ok(r->cursor); i++)
        read_subtype(r, start + i);
    if (!size || !cursor_ok(r->cursor))
        return;
    for (uint32_t i = 0; i < size; i++)
        complete(module, &module->types[start + i]);

    uint32_t original = first_equal_group(r, start);
    if (original != start)
        memcpy(&module->types[start], &module->types[original], size * sizeof(wasm_type));
    else
        for (uint32_t i = 0; i < size; i++)
            check_supertype(r, start + i);
}

static void keep_spelling(void *owned_by_arena) {
    (void)owned_by_arena;
}

void read_type_section(reader *r, wasm_cursor *cursor) {
    type_reader types = {.module = r->module, .cursor = cursor};
    uint32_t count = cursor_count(cursor, 0, WASM_MAX_TYPES, "types");
    for (uint32_t i = 0; i < count && cursor_ok(cursor); i++)
        read_group(&types);
    tdestroy(types.groups, keep_spelling);
    arena_free(&types.spellings);
    VECTOR_FREE(types.words);
}
