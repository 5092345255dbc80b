/* Makes and frees instances. Most of instantiation is the module's own `initialize`, which calls
 * back for what it needs. An instance that fails part of the way is freed like any other: its state
 * starts as zero, and a group that it has joined keeps it. */
#include "core/heap.h"
#include "core/memory.h"

#include <ingot/abi/cpu.h>

#include <float.h>

static bool has_default_float_mode(void) {
#if INGOT_HOSTED || defined(__ARM_FP) || defined(__riscv_flen)
    /* Both products lie between 0 and the least subnormal, one nearer to each. */
    volatile float least = FLT_TRUE_MIN;
    volatile float up = least * 0.75F;
    volatile float down = least * 0.25F;
    union {
        float value;
        uint32_t bits;
    } rounded[2] = {{up}, {down}};
    return rounded[0].bits == 1 && rounded[1].bits == 0;
#else
    return true;
#endif
}

uint32_t ingot_find_misfit(const ingot_descriptor *descriptor, ingot_error_facts *facts) {
    if (descriptor->magic != INGOT_DESCRIPTOR_MAGIC)
        return INGOT_CAUSE_NOT_A_MODULE;
    facts->index = descriptor->fingerprint;
    if (descriptor->fingerprint != INGOT_FINGERPRINT)
        return INGOT_CAUSE_FINGERPRINT;
    facts->index = descriptor->float_abi;
    if (descriptor->float_abi != INGOT_FLOAT_ABI)
        return INGOT_CAUSE_FLOAT_ABI;
    if (!INGOT_GUARD_PAGES && descriptor->flags & INGOT_USES_GUARD_PAGES)
        return INGOT_CAUSE_NO_GUARD_PAGES;
#if INGOT_HOSTED
    if (descriptor->cpu_features) {
        facts->subject = ingot_cpu_missing_feature(descriptor->cpu_features);
        if (facts->subject)
            return INGOT_CAUSE_CPU_FEATURE;
    }
#endif
    return INGOT_CAUSE_NONE;
}

static size_t allocation_size(const ingot_descriptor *descriptor) {
    return sizeof(ingot_private) + descriptor->instance_size + INGOT_INSTANCE_ALIGNMENT - 8;
}

#if INGOT_GUARD_PAGES
/* Through one, a function could outlive a failed instantiation and find data that was not yet due.
 */
static bool imports_a_table(const ingot_descriptor *descriptor) {
    return descriptor->table_count && ingot_table_info_at(descriptor, 0)->flags & INGOT_INDIRECT;
}
#endif

static ingot_instance *allocate(const ingot_descriptor *descriptor, ingot_setup *setup,
                                ingot_storage *storage) {
#if INGOT_GUARD_PAGES
    if (descriptor->context_offset) {
        /* The instance stands in the header of memory 0's reservation. */
        const ingot_memory_info *memory = ingot_memory_info_at(descriptor, 0);
        uint8_t *base = ingot_reserve(sizeof(ingot_private) + descriptor->context_offset,
                                      memory->minimum << memory->page_size_log2,
                                      imports_a_table(descriptor) ? NULL : descriptor);
        if (!base)
            setup->facts->cause = INGOT_CAUSE_ADDRESS_SPACE;
        return base ? (ingot_instance *)(base - descriptor->context_offset) : NULL;
    }
#endif
    (void)setup;
    void *allocation = ingot_resize(storage, NULL, 0, allocation_size(descriptor), false);
    if (!allocation)
        return NULL;
    ingot_private *record =
        (ingot_private *)(((uintptr_t)allocation + INGOT_INSTANCE_ALIGNMENT - 1) &
                          ~(uintptr_t)(INGOT_INSTANCE_ALIGNMENT - 1));
    record->allocation = allocation;
    return ingot_instance_of(record);
}

static void apply_options(ingot_instance *instance, const ingot_options *options) {
    ingot_private *record = ingot_private_of(instance);
    record->user_data = options->user_data;
    record->memory_budget = options->max_memory ? options->max_memory : SIZE_MAX;
    record->table_budget =
        options->max_table_elements ? options->max_table_elements : INGOT_DEFAULT_TABLE_ELEMENTS;
    record->max_heap =
        options->max_heap || options->block ? options->max_heap : options->max_memory;
    record->stress_heap = options->stress_heap;
    instance->fuel = (int64_t)options->fuel > 0 ? (int64_t)options->fuel : INT64_MAX;

    ingot_group *group = record->group = &record->own_group;
    group->first = group->fuel_holder = instance;
    group->handles = 1;
    group->stated_stack = (ingot_stack){(uintptr_t)options->stack, options->stack_size};
    group->max_stack = options->max_stack;
    group->host_stack = options->host_stack;
    group->stack_reserve = instance->descriptor->stack_reserve;
}

/* Each version needs all the features of the one before. */
static const ingot_descriptor *best_version(const ingot_descriptor *descriptor) {
#if INGOT_HOSTED
    while (descriptor->better) {
        const ingot_descriptor *better = INGOT_AT(const ingot_descriptor, descriptor->better);
        if (ingot_cpu_missing_feature(better->cpu_features))
            break;
        descriptor = better;
    }
#endif
    return descriptor;
}

ingot_instance *ingot_instance_place(const ingot_module *module, ingot_setup *setup,
                                     ingot_storage *storage) {
    const ingot_descriptor *descriptor = best_version(module->descriptor);
    ingot_instance *instance = allocate(descriptor, setup, storage);
    if (!instance)
        return NULL;
    instance->builtins = module->builtins;
    instance->descriptor = descriptor;
    ingot_private_of(instance)->module = module;
    ingot_private_of(instance)->storage = *storage;
    apply_options(instance, setup->options);
    return instance;
}

static ingot_status initialize(ingot_instance *instance, ingot_setup *setup) {
    ingot_private *record = ingot_private_of(instance);
    ingot_extension *extension = (ingot_extension *)setup->options->wasi;
    record->extension = extension;
    ingot_status status = INGOT_OK;
    if (extension && extension->attach)
        status = extension->attach(extension, instance);
    if (status != INGOT_OK)
        record->extension = NULL;
    else if (setup->options->prepare)
        status = setup->options->prepare(instance);
    if (status != INGOT_OK)
        return status;

    /* Values of any kind tell `initialize` to leave out a reactor's _initialize. */
    record->setup = setup;
    status = ingot_enter(instance, INGOT_AT(ingot_invoke, instance->descriptor->initialize), NULL,
                         (ingot_value *)setup->parent, NULL);
    record->setup = NULL;
    return status;
}

static uint32_t find_obstacle(const ingot_descriptor *descriptor, const ingot_setup *setup) {
    uint32_t misfit = ingot_find_misfit(descriptor, setup->facts);
    if (misfit)
        return misfit;
    if (descriptor->flags & INGOT_USES_FLOATS && !has_default_float_mode())
        return INGOT_CAUSE_FLOAT_MODE;
    if (setup->options->fuel && !(descriptor->flags & INGOT_METERS_FUEL))
        return INGOT_CAUSE_NO_FUEL;
    return INGOT_CAUSE_NONE;
}

static ingot_status make(const ingot_module *module, ingot_setup *setup, ingot_instance **made) {
    const ingot_descriptor *descriptor = module->descriptor;
    setup->facts->module = module;
    setup->facts->cause = find_obstacle(descriptor, setup);
    if (setup->facts->cause)
        return INGOT_INCOMPATIBLE;
    setup->facts->cause = setup->options->block ? INGOT_CAUSE_SMALL_BLOCK : INGOT_CAUSE_STATUS;
#if INGOT_GUARD_PAGES
    if (descriptor->flags & INGOT_USES_GUARD_PAGES && !ingot_platform_catch_faults())
        return INGOT_SYSTEM_ERROR;
#endif
    ingot_storage storage = ingot_storage_for(setup->options);
    *made = ingot_instance_place(module, setup, &storage);
    return *made ? initialize(*made, setup) : INGOT_OUT_OF_MEMORY;
}

ingot_status ingot_instantiate(const ingot_module *module, const ingot_options *options,
                               ingot_instance **instance, ingot_error *error,
                               ingot_instance *parent) {
    ingot_error_facts unread;
    ingot_setup setup = {options, parent, error ? &error->facts : &unread};
    ingot_instance *made = NULL;
    ingot_status status = make(module, &setup, &made);
    if (error) {
        error->status = status;
        error->exit_code = made ? ingot_group_of(made)->exit_code : 0;
    }
    *instance = status == INGOT_OK ? made : NULL;
    if (status != INGOT_OK)
        ingot_instance_free(made);
    return status;
}

ingot_status ingot_instance_create(const ingot_module *module, const ingot_options *options,
                                   ingot_instance **instance, ingot_error *error) {
    ingot_options defaults;
    if (!options)
        options = memset(&defaults, 0, sizeof defaults);
    return ingot_instantiate(module, options, instance, error, NULL);
}

void ingot_refuse(ingot_instance *instance, ingot_status status, uint32_t cause, uint32_t index) {
    ingot_setup *setup = ingot_private_of(instance)->setup;
    if (setup) {
        setup->facts->cause = cause;
        setup->facts->index = index;
    }
    ingot_rt_trap(instance, status);
}

static void free_memory(ingot_instance *instance, const ingot_memory_info *info) {
    ingot_memory *memory = ingot_state(instance, info->state);
#if INGOT_GUARD_PAGES
    if (info->flags & INGOT_GUARDED) {
        if (memory->base && memory->base != ingot_context(instance))
            ingot_reservation_free(memory->base);
        return;
    }
#endif
    ingot_deallocate(instance, memory->base, memory->capacity);
}

void ingot_free_extras(ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    for (uint32_t i = 0; i < descriptor->memory_count; i++) {
        if (ingot_memory_info_at(descriptor, i)->flags & INGOT_SHARED) {
            ingot_shared_memory *shared = (ingot_shared_memory *)ingot_memory_at(instance, i);
            if (shared)
                shared->release(shared);
        }
    }
    for (uint32_t i = 0; i < descriptor->table_count; i++) {
        const ingot_table_info *info = ingot_table_info_at(descriptor, i);
        if (ingot_owns_elements(info)) {
            ingot_table *table = ingot_state(instance, info->state);
            ingot_deallocate(instance, (void *)table->elements, table->capacity * sizeof(void *));
        }
    }
    /* Last, since the descriptor of a host's extern is one of them. */
    for (ingot_attachment *next = ingot_private_of(instance)->attachments, *each; (each = next);) {
        next = each->next;
        ingot_deallocate(instance, each, each->size);
    }
}

static void free_member(ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    ingot_private *record = ingot_private_of(instance);
    size_t size = allocation_size(descriptor);
    void *context = ingot_context(instance);
    for (uint32_t i = 0; i < descriptor->memory_count; i++)
        if (!(ingot_memory_info_at(descriptor, i)->flags & INGOT_INDIRECT))
            free_memory(instance, ingot_memory_info_at(descriptor, i));
    if (record->free_extras)
        record->free_extras(instance);
#if INGOT_GUARD_PAGES
    if (!record->allocation) {
        ingot_reservation_free(context);
        return;
    }
#endif
    (void)context;
    ingot_deallocate(instance, record->allocation, size);
}

/* Afterwards no other thread can reach the instance. */
static void retire(ingot_instance *instance) {
    ingot_private *record = ingot_private_of(instance);
#if INGOT_HOSTED
    if (record->has_had_deadline) {
        ingot_platform_lock();
        ingot_cancel_deadline(record);
        ingot_platform_unlock();
    }
#endif
#if INGOT_GUARD_PAGES
    if (record->is_sharer)
        ingot_remove_sharer(record);
#endif
    (void)record;
}

void ingot_instance_free(ingot_instance *instance) {
    if (!instance)
        return;
    ingot_group *group = ingot_group_of(instance);
    if (--group->handles)
        return;
    INGOT_EACH_MEMBER (member, group)
        retire(member);
    INGOT_EACH_MEMBER (member, group) {
        ingot_extension *extension = ingot_private_of(member)->extension;
        if (extension && extension->detach)
            extension->detach(extension, member);
    }
    if (group->heap)
        group->heap->collector->free(group->heap);
    for (ingot_instance *next = group->first, *member; (member = next);) {
        next = ingot_private_of(member)->next;
        free_member(member);
    }
}

const ingot_module *ingot_instance_module(const ingot_instance *instance) {
    return ingot_private_of(instance)->module;
}

void *ingot_user_data(const ingot_instance *instance) {
    return ingot_private_of(instance)->user_data;
}

void ingot_set_user_data(ingot_instance *instance, void *data) {
    ingot_private_of(instance)->user_data = data;
}

struct ingot_wasi *ingot_instance_wasi(const ingot_instance *instance) {
    return (struct ingot_wasi *)ingot_private_of(instance)->extension;
}
