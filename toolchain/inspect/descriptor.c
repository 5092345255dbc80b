/* Reads a descriptor of either byte order out of a file, trusting none of it, and rebuilds the
 * interface of its module. A descriptor has no pointers, so its layout is the same on every target.
 */
#include "inspect/subject.h"
#include "support/endian.h"

#include <ingot/version.h>

#include <string.h>

typedef struct descriptor_reader {
    subject *found;
    wasm_module *module;
    byte_span constants;
    size_t unspent; /* bytes that lists may still claim, so that overlap cannot multiply work */
    bool damaged;
} descriptor_reader;

uint64_t span_integer(byte_span span, uint64_t offset, size_t size, bool big_endian) {
    bool is_within = offset <= span.size && size <= span.size - offset;
    return is_within ? integer_read(span.bytes + offset, size, big_endian) : 0;
}

static bool is_big_endian(const subject *found) {
    return found->machine->family == FAMILY_S390X;
}

bool is_descriptor(const subject *found, byte_span constants, uint64_t offset) {
    return span_integer(constants, offset, 4, is_big_endian(found)) == INGOT_DESCRIPTOR_MAGIC;
}

static uint64_t integer_at(const descriptor_reader *r, uint64_t offset, size_t size) {
    return span_integer(r->constants, offset, size, is_big_endian(r->found));
}

/* load_NAME(r, list, index) gives one record of a list. Its REL fields become offsets in the span.
 */
#define LOAD_FIELD(kind, type, name)                                                        \
    record.name = (__typeof__(record.name))(integer_at(r, at + offsetof(record_type, name), \
                                                       sizeof record.name) +                \
                                            RELATIVE_##kind * (at + offsetof(record_type, name)));
enum { RELATIVE_U8, RELATIVE_U16 = 0, RELATIVE_U32 = 0, RELATIVE_U64 = 0, RELATIVE_REL = 1 };
#define DEFINE_LOADER(name, FIELDS)                                                         \
    __attribute__((unused)) static ingot_##name load_##name(const descriptor_reader *r,     \
                                                            int32_t list, uint32_t index) { \
        typedef ingot_##name record_type;                                                   \
        uint64_t at = (uint32_t)list + (uint64_t)index * sizeof(record_type);               \
        record_type record = {0};                                                           \
        FIELDS(LOAD_FIELD)                                                                  \
        return record;                                                                      \
    }
INGOT_DESCRIPTOR_RECORDS(DEFINE_LOADER)

/* `count`, if a list of that many items lies within the span; otherwise 0. */
static uint32_t checked_count(descriptor_reader *r, int32_t list, uint32_t count, size_t size) {
    if (count && (uint32_t)list + (uint64_t)count * size > r->constants.size)
        r->damaged = true;
    return r->damaged ? 0 : count;
}

/* Allocates one of the module's arrays for the descriptor's list of the same name. */
#define ALLOCATE_LIST(r, record, items, count)                                                 \
    ((r)->module->count = checked_count(r, (r)->found->descriptor.items,                       \
                                        (r)->found->descriptor.count, sizeof(ingot_##record)), \
     (r)->module->items =                                                                      \
         arena_allocate(&(r)->module->storage, (r)->module->count, sizeof *(r)->module->items))

static uint32_t checked_index(descriptor_reader *r, uint32_t index, uint32_t count) {
    r->damaged |= index >= count;
    return index;
}

static uint32_t spend(descriptor_reader *r, uint32_t count) {
    r->damaged |= count > r->unspent;
    r->unspent -= r->damaged ? 0 : count;
    return count;
}

static wasm_name name_at(descriptor_reader *r, int32_t offset, uint32_t size) {
    if (!checked_count(r, offset, size, 1))
        return (wasm_name){"", 0};
    return (wasm_name){(const char *)r->constants.bytes + (uint32_t)offset, size};
}

static void read_types(descriptor_reader *r) {
    ALLOCATE_LIST(r, type_info, types, type_count);
    for (uint32_t i = 0; i < r->module->type_count; i++) {
        ingot_type_info info = load_type_info(r, r->found->descriptor.types, i);
        uint32_t count =
            checked_count(r, info.members, spend(r, info.member_count), sizeof(ingot_type));
        ingot_type *members = ARENA_NEW(&r->module->storage, ingot_type, count);
        for (uint32_t j = 0; j < count; j++)
            members[j] = (ingot_type)integer_at(r, (uint32_t)info.members + j * sizeof *members,
                                                sizeof *members);
        r->damaged |= info.result_count > count;
        r->module->types[i] = (wasm_type){.form = info.form,
                                          .members = members,
                                          .member_count = count,
                                          .param_count = count - info.result_count,
                                          .supertype = info.supertype,
                                          .canonical = i};
    }
}

static wasm_limits limits_of(uint64_t minimum, uint64_t maximum, uint32_t flags) {
    return (wasm_limits){minimum, maximum, flags & INGOT_HAS_MAXIMUM,
                         flags & INGOT_ADDRESS_64 ? INGOT_I64 : INGOT_I32};
}

static void read_entities(descriptor_reader *r) {
    wasm_module *module = r->module;
    const ingot_descriptor *descriptor = &r->found->descriptor;
    ALLOCATE_LIST(r, function_info, functions, function_count);
    for (uint32_t i = 0; i < module->function_count; i++)
        module->functions[i].type = checked_index(
            r, load_function_info(r, descriptor->functions, i).type, module->type_count);
    ALLOCATE_LIST(r, tag_info, tags, tag_count);
    for (uint32_t i = 0; i < module->tag_count; i++)
        module->tags[i].type =
            checked_index(r, load_tag_info(r, descriptor->tags, i).type, module->type_count);
    ALLOCATE_LIST(r, global_info, globals, global_count);
    for (uint32_t i = 0; i < module->global_count; i++)
        module->globals[i].type = load_global_info(r, descriptor->globals, i).type;
    ALLOCATE_LIST(r, table_info, tables, table_count);
    for (uint32_t i = 0; i < module->table_count; i++) {
        ingot_table_info info = load_table_info(r, descriptor->tables, i);
        module->tables[i].element = info.type;
        module->tables[i].limits = limits_of(info.minimum, info.maximum, info.flags);
        if (!(info.flags & (INGOT_CONSTANT | INGOT_INDIRECT)))
            r->found->table_elements += info.minimum;
    }
    ALLOCATE_LIST(r, memory_info, memories, memory_count);
    for (uint32_t i = 0; i < module->memory_count; i++) {
        ingot_memory_info info = load_memory_info(r, descriptor->memories, i);
        module->memories[i].limits = limits_of(info.minimum, info.maximum, info.flags);
        module->memories[i].page_shift = checked_index(r, info.page_size_log2, 64);
        module->memories[i].shared = info.flags & INGOT_SHARED;
    }
}

static void check_entity(descriptor_reader *r, ingot_kind kind, uint32_t index) {
    checked_index(r, index, kind <= INGOT_KIND_TAG ? wasm_count_of_kind(r->module, kind) : 0);
}

static void read_interface(descriptor_reader *r) {
    wasm_module *module = r->module;
    ALLOCATE_LIST(r, import_info, imports, import_count);
    for (uint32_t i = 0; i < module->import_count; i++) {
        ingot_import_info info = load_import_info(r, r->found->descriptor.imports, i);
        check_entity(r, info.kind, info.index);
        module->imports[i] =
            (wasm_import){name_at(r, info.module, info.module_size),
                          name_at(r, info.name, info.name_size), info.kind, info.index};
        if (!r->damaged && info.kind == INGOT_KIND_MEMORY)
            module->memories[info.index].import = &module->imports[i];
    }
    ALLOCATE_LIST(r, export_info, exports, export_count);
    for (uint32_t i = 0; i < module->export_count; i++) {
        ingot_export_info info = load_export_info(r, r->found->descriptor.exports, i);
        check_entity(r, info.kind, info.index);
        module->exports[i] =
            (wasm_export){name_at(r, info.name, info.name_size), info.kind, info.index};
    }
}

static void read_sections(descriptor_reader *r) {
    const ingot_descriptor *descriptor = &r->found->descriptor;
    wasm_module *module = r->module;
    module->custom_section_count = checked_count(r, descriptor->sections, descriptor->section_count,
                                                 sizeof(ingot_section_info));
    module->custom_sections =
        ARENA_NEW(&module->storage, wasm_custom_section, module->custom_section_count);
    for (uint32_t i = 0; i < module->custom_section_count; i++) {
        ingot_section_info info = load_section_info(r, descriptor->sections, i);
        module->custom_sections[i] =
            (wasm_custom_section){name_at(r, info.name, spend(r, info.name_size)),
                                  {0, checked_count(r, info.bytes, info.size, 1)}};
    }
}

bool read_descriptor(subject *found, byte_span constants, uint64_t offset, diagnostic *error) {
    descriptor_reader r = {found, &found->module, constants, constants.size, false};
    r.damaged = offset > INT32_MAX || !is_descriptor(found, constants, offset);
    found->descriptor = load_descriptor(&r, (int32_t)offset, 0);
    found->understood = found->descriptor.fingerprint == INGOT_FINGERPRINT;
    if (found->understood && checked_count(&r, (int32_t)offset, 1, sizeof(ingot_descriptor))) {
        uint32_t name = (uint32_t)found->descriptor.name;
        if (checked_count(&r, found->descriptor.name, 1, 1))
            found->module.name = name_at(
                &r, found->descriptor.name,
                (uint32_t)strnlen((const char *)constants.bytes + name, constants.size - name));
        read_types(&r);
        read_entities(&r);
        read_interface(&r);
        read_sections(&r);
    }
    return !r.damaged || fail(error, "the description of its module is damaged; compile it again");
}
