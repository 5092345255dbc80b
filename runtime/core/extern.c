/* Tables, memories, globals and tags that the host makes. Each belongs to an instance of a module
 * that is built here and defines nothing else, so the rest of the core sees no difference. */
#include "core/heap.h"
#include "core/memory.h"

typedef struct host_state {
    ingot_instance instance;
    union {
        _Alignas(INGOT_INSTANCE_ALIGNMENT) ingot_value global;
        ingot_table table;
        ingot_memory memory;
        ingot_tag tag;
    } item;
} host_state;

typedef struct host_module {
    ingot_attachment attachment;
    ingot_module handle;
    ingot_descriptor descriptor;
    union {
        ingot_table_info table;
        ingot_memory_info memory;
        ingot_global_info global;
        ingot_tag_info tag;
    } info;
    ingot_type_info type;
    uint32_t type_order;
    ingot_type members[];
} host_module;

enum { ITEM_STATE = offsetof(host_state, item), MOST_MEMBERS = 1000 };

static void refer(int32_t *field, const void *target) {
    *field = (int32_t)((const char *)target - (const char *)field);
}

static bool is_abstract_value(ingot_type type) {
    uint32_t code = ingot_type_code(type);
    if (code >= INGOT_V128 && code <= INGOT_I32)
        return type == code;
    return code >= INGOT_EXN && code <= INGOT_NOEXN && (type & ~(ingot_type)INGOT_NULLABLE) == code;
}

static uint64_t address_limit(const ingot_extern_type *type) {
    uint64_t most = type->address64 ? UINT64_MAX : UINT32_MAX;
    return type->kind == INGOT_KIND_TABLE || type->byte_pages ? most : (most >> 16) + 1;
}

static uint64_t maximum_of(const ingot_extern_type *type) {
    return type->has_maximum ? type->maximum : address_limit(type);
}

static bool is_valid(const ingot_extern_type *type) {
    bool has_limits = type->minimum <= maximum_of(type) && maximum_of(type) <= address_limit(type);
    switch (type->kind) {
    case INGOT_KIND_TABLE:
        return has_limits && !type->shared && is_abstract_value(type->value) &&
               ingot_type_is_ref(type->value);
    case INGOT_KIND_MEMORY: return has_limits && (type->has_maximum || !type->shared);
    case INGOT_KIND_GLOBAL: return is_abstract_value(type->value & ~(ingot_type)INGOT_MUTABLE);
    case INGOT_KIND_TAG:
        for (uint32_t i = 0; i < type->signature.param_count; i++)
            if (!is_abstract_value(type->signature.types[i]))
                return false;
        return !type->signature.result_count && type->signature.param_count <= MOST_MEMBERS;
    default: return false;
    }
}

static uint16_t limit_flags(const ingot_extern_type *type) {
    return (uint16_t)((type->has_maximum ? INGOT_HAS_MAXIMUM : 0) |
                      (type->address64 ? INGOT_ADDRESS_64 : 0) |
                      (type->shared ? INGOT_SHARED | INGOT_INDIRECT : 0));
}

static void describe_tag(host_module *module, const ingot_signature *signature) {
    ingot_descriptor *descriptor = &module->descriptor;
    module->info.tag = (ingot_tag_info){.state = ITEM_STATE};
    module->type = (ingot_type_info){.supertype = INGOT_NO_INDEX,
                                     .group_size = 1,
                                     .member_count = (uint16_t)signature->param_count,
                                     .form = INGOT_FUNC,
                                     .final = 1};
    for (uint32_t i = 0; i < signature->param_count; i++) {
        module->members[i] = signature->types[i];
        module->type.has_refs |= (uint8_t)ingot_type_is_ref(signature->types[i]);
    }
    refer(&module->type.descriptor, descriptor);
    refer(&module->type.members, module->members);
    refer(&descriptor->types, &module->type);
    refer(&descriptor->type_order, &module->type_order);
    refer(&descriptor->tags, &module->info);
    descriptor->type_count = descriptor->tag_count = 1;
}

static void describe(host_module *module, const ingot_extern_type *type, bool is_guarded) {
    ingot_descriptor *descriptor = &module->descriptor;
    module->handle.descriptor = descriptor;
    descriptor->magic = INGOT_DESCRIPTOR_MAGIC;
    descriptor->fingerprint = INGOT_FINGERPRINT;
    descriptor->float_abi = INGOT_FLOAT_ABI;
    descriptor->instance_size = sizeof(host_state);
    descriptor->main_memory = INGOT_NO_INDEX;
    if (type->kind == INGOT_KIND_TABLE) {
        module->info.table = (ingot_table_info){type->minimum, maximum_of(type), ITEM_STATE,
                                                limit_flags(type), type->value};
        refer(&descriptor->tables, &module->info);
        descriptor->table_count = 1;
    } else if (type->kind == INGOT_KIND_MEMORY) {
        module->info.memory =
            (ingot_memory_info){type->minimum, maximum_of(type), ITEM_STATE,
                                (uint16_t)(limit_flags(type) | (is_guarded ? INGOT_GUARDED : 0)),
                                type->byte_pages ? 0 : 16};
        refer(&descriptor->memories, &module->info);
        descriptor->memory_count = 1;
        descriptor->main_memory = 0;
    } else if (type->kind == INGOT_KIND_GLOBAL) {
        module->info.global = (ingot_global_info){.state = ITEM_STATE, .type = type->value};
        refer(&descriptor->globals, &module->info);
        descriptor->global_count = 1;
        descriptor->roots_state = ITEM_STATE;
        descriptor->root_count = (uint32_t)ingot_type_is_ref(type->value);
    } else {
        describe_tag(module, &type->signature);
    }
}

static void initialize(void *context, ingot_code code, ingot_value *initial) {
    (void)code;
    host_state *state = context;
    ingot_instance *instance = &state->instance;
    const ingot_descriptor *descriptor = instance->descriptor;
    if (descriptor->memory_count) {
        const ingot_memory_info *info = ingot_memory_info_at(descriptor, 0);
        (info->flags & INGOT_SHARED ? ingot_rt_shared_memory_new : ingot_rt_memory_new)(instance,
                                                                                        info);
    } else if (descriptor->table_count) {
        const ingot_table_info *info = ingot_table_info_at(descriptor, 0);
        ingot_rt_table_new(instance, info, NULL);
        void *value = ingot_rt_ref_from_host(instance, initial->ref, info->type);
        if (value)
            ingot_rt_fill_elements(instance, state->item.table.elements, value,
                                   state->item.table.size);
    } else if (descriptor->global_count) {
        if (descriptor->root_count)
            initial->ref = ingot_rt_ref_from_host(instance, initial->ref,
                                                  ingot_global_info_at(descriptor, 0)->type);
        state->item.global = *initial;
    } else {
        state->item.tag.type = ingot_type_at(descriptor, 0);
    }
}

static ingot_status make(const ingot_extern_type *type, ingot_value initial, ingot_setup *setup,
                         bool is_guarded, ingot_instance **owner) {
    uint32_t members = type->kind == INGOT_KIND_TAG ? type->signature.param_count : 0;
    size_t size = sizeof(host_module) + (members * sizeof(ingot_type));
    ingot_storage storage = ingot_storage_for(setup->options);
    host_module *module = ingot_resize(&storage, NULL, 0, size, false);
    if (!module)
        return INGOT_OUT_OF_MEMORY;
    module->attachment.size = size;
    describe(module, type, is_guarded);

    ingot_instance *instance = ingot_instance_place(&module->handle, setup, &storage);
    if (!instance) {
        ingot_resize(&storage, module, size, 0, false);
        return INGOT_OUT_OF_MEMORY;
    }
    ingot_private *record = ingot_private_of(instance);
    record->attachments = &module->attachment;
    record->free_extras = ingot_free_extras;
    record->setup = setup;
    ingot_status status = ingot_enter(instance, initialize, NULL, &initial, NULL);
    record->setup = NULL;
    if (status == INGOT_OK)
        *owner = instance;
    else
        ingot_instance_free(instance);
    return status;
}

ingot_status ingot_extern_new(const ingot_extern_type *type, const ingot_value *initial,
                              const ingot_options *options, ingot_extern *item) {
    *item = (ingot_extern){.kind = type->kind};
    if (!is_valid(type))
        return INGOT_BAD_ARGUMENT;
    const ingot_options defaults = {0};
    ingot_error_facts facts = {0};
    ingot_setup setup = {.options = options ? options : &defaults, .facts = &facts};
    ingot_value value = initial ? *initial : (ingot_value){.v128 = {{0}}};

    /* A guarded memory suits code in either bounds mode; a checked one needs no address space. */
    bool is_guarded = INGOT_GUARD_PAGES && type->kind == INGOT_KIND_MEMORY && !type->address64 &&
                      !type->byte_pages && !setup.options->block;
    ingot_status status = make(type, value, &setup, is_guarded, &item->owner);
    if (facts.cause == INGOT_CAUSE_ADDRESS_SPACE)
        status = make(type, value, &setup, false, &item->owner);
    return status;
}
