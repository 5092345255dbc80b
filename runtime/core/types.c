/* Compares the types of two modules. Types that refer to no other are compared directly. For the
 * rest, the recursion groups of one module are mapped to those of the other, once and in order of
 * definition, so that each refers only to groups that are already mapped. */
#include "core/types.h"

enum { PLAIN_BITS = (1 << INGOT_TYPE_INDEX_SHIFT) - 1 };

/* One module's types, spelt so that they compare with the other's. */
typedef struct side {
    const ingot_descriptor *descriptor;
    const uint32_t *order;
    uint32_t *position;  /* in `order`, of each type */
    const uint32_t *map; /* to the other module's indices; NULL in that module */
} side;

static const ingot_type_info *type_in_order(const side *module, uint32_t position) {
    return ingot_type_at(module->descriptor, module->order[position]);
}

/* Odd within the group, and even outside it. A type with no counterpart matches no index. */
static uint32_t spell_index(const side *module, const ingot_type_info *user, uint32_t index) {
    if (index == INGOT_NO_INDEX)
        return index;
    uint32_t within = module->position[index] - user->group_start;
    if (within < user->group_size)
        return (2 * within) + 1;
    return 2 * (module->map ? module->map[index] : index);
}

/* A type is a row of words: its shape, its supertype, and two for each member. */
static uint32_t word_count(const ingot_type_info *type) {
    return 3 + (2U * type->member_count);
}

static uint32_t word_at(const side *module, const ingot_type_info *type, uint32_t at) {
    if (at == 0)
        return type->member_count | (uint32_t)type->result_count << 16;
    if (at == 1)
        return type->form | (uint32_t)type->final << 8;
    if (at == 2)
        return spell_index(module, type, type->supertype);
    ingot_type member = INGOT_AT(const ingot_type, type->members)[(at - 3) / 2];
    if (at % 2)
        return member & PLAIN_BITS;
    return member & INGOT_DEFINED ? spell_index(module, type, ingot_type_index(member)) : 0;
}

static uint32_t hash_group(const side *module, uint32_t start, uint32_t seed) {
    uint32_t hash = seed;
    for (uint32_t i = 0; i < type_in_order(module, start)->group_size; i++) {
        const ingot_type_info *type = type_in_order(module, start + i);
        for (uint32_t at = 0; at < word_count(type); at++) {
            hash = (hash ^ word_at(module, type, at)) * (seed | 1);
            hash ^= hash >> 15;
        }
    }
    return hash;
}

static bool same_group(const side *a, uint32_t a_start, const side *b, uint32_t b_start) {
    uint32_t size = type_in_order(a, a_start)->group_size;
    if (size != type_in_order(b, b_start)->group_size)
        return false;
    for (uint32_t i = 0; i < size; i++) {
        const ingot_type_info *x = type_in_order(a, a_start + i);
        const ingot_type_info *y = type_in_order(b, b_start + i);
        for (uint32_t at = 0; at < word_count(x); at++)
            if (word_at(a, x, at) != word_at(b, y, at))
                return false;
    }
    return true;
}

static side open_side(const ingot_descriptor *descriptor, uint32_t *position, const uint32_t *map) {
    side module = {descriptor, INGOT_AT(const uint32_t, descriptor->type_order), position, map};
    for (uint32_t i = 0; i < descriptor->type_count; i++)
        position[module.order[i]] = i;
    return module;
}

/* `slots` is a zeroed hash table. Each slot gets the start of one of the groups of `to`, plus 1. */
static void fill_map(const side *from, const side *to, uint32_t *map, uint32_t *slots,
                     uint32_t slot_count) {
    /* Taken from an address, so that a module cannot be built to collide. */
    uint32_t seed = (uint32_t)((uintptr_t)slots >> 3) * 0x9E3779B1U + 0x85EBCA6BU;
    for (uint32_t start = 0; start < to->descriptor->type_count;) {
        uint32_t slot = hash_group(to, start, seed) % slot_count;
        while (slots[slot])
            slot = (slot + 1) % slot_count;
        slots[slot] = start + 1;
        start += type_in_order(to, start)->group_size;
    }
    for (uint32_t start = 0; start < from->descriptor->type_count;) {
        uint32_t slot = hash_group(from, start, seed) % slot_count;
        while (slots[slot] && !same_group(from, start, to, slots[slot] - 1))
            slot = (slot + 1) % slot_count;
        uint32_t size = type_in_order(from, start)->group_size;
        for (uint32_t i = 0; i < size; i++)
            map[from->order[start + i]] =
                slots[slot] ? to->order[slots[slot] - 1 + i] : INGOT_NO_INDEX;
        start += size;
    }
}

static const uint32_t *find_map(ingot_instance *instance, const ingot_descriptor *from,
                                const ingot_descriptor *to) {
    uint32_t *map = ingot_attached(instance, from, to);
    if (map)
        return map;

    uint32_t slot_count = (2 * to->type_count) + 1;
    size_t size = (from->type_count + to->type_count + (size_t)slot_count) * sizeof(uint32_t);
    uint32_t *scratch = ingot_allocate(instance, size);
    if (!scratch)
        return NULL;
    map = ingot_attach(instance, from, to, from->type_count * sizeof *map);
    if (map) {
        side a = open_side(from, scratch + slot_count, map);
        side b = open_side(to, a.position + from->type_count, NULL);
        fill_map(&a, &b, map, scratch, slot_count);
    }
    ingot_deallocate(instance, scratch, size);
    return map;
}

static bool is_flat(const ingot_type_info *type) {
    const ingot_type *members = INGOT_AT(const ingot_type, type->members);
    ingot_type flags = 0;
    for (uint32_t i = 0; i < type->member_count; i++)
        flags |= members[i];
    return type->group_size == 1 && type->supertype == INGOT_NO_INDEX && !(flags & INGOT_DEFINED);
}

static bool equals_flat(const ingot_type_info *type, const ingot_type_info *flat) {
    ingot_signature own = ingot_type_signature(type);
    ingot_signature members = ingot_type_signature(flat);
    return type->form == flat->form && type->final == flat->final && type->group_size == 1 &&
           type->supertype == INGOT_NO_INDEX && ingot_same_signature(&own, &members);
}

static ingot_status match_own_type(const ingot_type_info *subtype,
                                   const ingot_type_info *supertype) {
    while (subtype != supertype && subtype->supertype != INGOT_NO_INDEX)
        subtype = ingot_type_at(ingot_type_descriptor(subtype), subtype->supertype);
    return subtype == supertype ? INGOT_OK : INGOT_UNLINKABLE;
}

ingot_status ingot_match_type(ingot_instance *instance, const ingot_type_info *subtype,
                              const ingot_type_info *supertype) {
    const ingot_descriptor *from = ingot_type_descriptor(subtype);
    const ingot_descriptor *to = ingot_type_descriptor(supertype);
    const ingot_type_info *target = supertype;
    if (from != to && is_flat(supertype)) {
        while (subtype->supertype != INGOT_NO_INDEX)
            subtype = ingot_type_at(from, subtype->supertype);
        return equals_flat(subtype, supertype) ? INGOT_OK : INGOT_UNLINKABLE;
    }
    if (from != to) {
        const uint32_t *map = find_map(instance, to, from);
        if (!map)
            return INGOT_OUT_OF_MEMORY;
        uint32_t index = map[supertype - ingot_type_at(to, 0)];
        if (index == INGOT_NO_INDEX)
            return INGOT_UNLINKABLE;
        target = ingot_type_at(from, index);
    }
    return match_own_type(subtype, target);
}

static uint32_t bottom_of(uint32_t code) {
    switch (code) {
    case INGOT_FUNC:
    case INGOT_NOFUNC: return INGOT_NOFUNC;
    case INGOT_EXTERN:
    case INGOT_NOEXTERN: return INGOT_NOEXTERN;
    case INGOT_EXN:
    case INGOT_NOEXN: return INGOT_NOEXN;
    default: return INGOT_NONE;
    }
}

ingot_status ingot_match_value(ingot_instance *instance, const ingot_descriptor *from,
                               ingot_type subtype, const ingot_descriptor *to,
                               ingot_type supertype) {
    uint32_t sub = ingot_type_code(subtype);
    uint32_t super = ingot_type_code(supertype);
    if (!ingot_type_is_ref(subtype) || !ingot_type_is_ref(supertype))
        return sub == super ? INGOT_OK : INGOT_UNLINKABLE;
    if (subtype & ~supertype & INGOT_NULLABLE || bottom_of(sub) != bottom_of(super))
        return INGOT_UNLINKABLE;
    if (sub == bottom_of(sub))
        return INGOT_OK;
    if (supertype & INGOT_DEFINED) {
        if (!(subtype & INGOT_DEFINED))
            return INGOT_UNLINKABLE;
        return ingot_match_type(instance, ingot_type_at(from, ingot_type_index(subtype)),
                                ingot_type_at(to, ingot_type_index(supertype)));
    }
    bool fits = sub == super || super == INGOT_ANY || (super == INGOT_EQ && sub != INGOT_ANY);
    return fits ? INGOT_OK : INGOT_UNLINKABLE;
}

uint32_t ingot_rt_is_subtype(ingot_instance *instance, const ingot_type_info *subtype,
                             const ingot_type_info *supertype) {
    ingot_status status = ingot_type_descriptor(subtype) == ingot_type_descriptor(supertype)
                              ? match_own_type(subtype, supertype)
                              : ingot_group_of(instance)->match_type(instance, subtype, supertype);
    if (status == INGOT_OUT_OF_MEMORY)
        ingot_rt_trap(instance, status);
    return status == INGOT_OK;
}
