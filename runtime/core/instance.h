/* What the runtime keeps for an instance and for its group, and the core's inner interfaces.
 *
 * An instance's private record stands directly before it. Each record has room for a group; all
 * members of a group point to the one in their first member. Only the thread that is using a group
 * changes it, and it holds the platform's lock to change the membership. */
#ifndef INGOT_CORE_INSTANCE_H
#define INGOT_CORE_INSTANCE_H

#include "core/error.h"
#include "core/module.h"
#include "platform/jump.h"
#include "platform/platform.h"

#include <ingot/abi/builtins.h>

#include <string.h>

#define INGOT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INGOT_NOINLINE __attribute__((noinline))

/* For a word that another thread may read or write. It orders nothing. */
#if INGOT_HOSTED
#define INGOT_LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define INGOT_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#else
#define INGOT_LOAD(place) (*(volatile __typeof__(place) *)&(place))
#define INGOT_STORE(place, value) (*(volatile __typeof__(place) *)&(place) = (value))
#endif

/* The address that a REL field which is not null refers to. */
#define INGOT_AT(type, field) ((type *)((uintptr_t)&(field) + (uintptr_t)(intptr_t)(field)))

/* A call into a group that has not returned. It lives on the native stack. */
typedef struct ingot_activation {
    struct ingot_activation *outer;
    ingot_instance *running;
    ingot_frame *frames; /* those that `running` had before this call */
    ingot_jump_buffer jump;
} ingot_activation;

/* While the stack pointer is between `limit` and `high` on this thread, the stack limit holds. */
typedef struct ingot_window {
    uintptr_t limit, high;
    uintptr_t low; /* the end of the stack, or 0 if that is not known */
#if INGOT_HOSTED
    uintptr_t thread;
#endif
} ingot_window;

typedef struct ingot_heap ingot_heap;

typedef struct ingot_group {
    ingot_activation *activation; /* the innermost */
    ingot_instance *fuel_holder;
    ingot_window window;
    ingot_instance *first;
    size_t handles;
    ingot_heap *heap; /* set by runtime/gc */
    /* ingot_match_type once it has two members, so that only a program that joins any links it. */
    ingot_status (*match_type)(ingot_instance *, const ingot_type_info *, const ingot_type_info *);

    ingot_stack stated_stack;
    size_t max_stack, host_stack; /* 0 for the default */
    size_t stack_reserve;         /* the largest of its modules' */

    const ingot_tag *thrown; /* what the last call that failed threw, or NULL */
    ingot_value *payload;
    int32_t exit_code;
} ingot_group;

/* Where an instance's storage comes from: the free part of a block if `high` is set, or else the
 * allocator if that is set, or else the platform. */
typedef struct ingot_storage {
    ingot_allocator allocator;
    uint8_t *low, *high;
} ingot_storage;

/* The head of a block that is freed with its instance. */
typedef struct ingot_attachment {
    struct ingot_attachment *next;
    const void *key[2];
    size_t size;
} ingot_attachment;

/* What instantiation needs while it lasts. */
typedef struct ingot_setup {
    const ingot_options *options;
    ingot_instance *parent; /* for ingot_instance_spawn */
    ingot_error_facts *facts;
} ingot_setup;

typedef struct ingot_private {
    _Alignas(INGOT_INSTANCE_ALIGNMENT) ingot_group own_group;
    const ingot_module *module;
    ingot_setup *setup;
    void *allocation; /* that holds this record; NULL if a reservation does */
    ingot_storage storage;
    ingot_attachment *attachments;
    void (*free_extras)(ingot_instance *);
    size_t memory_budget, table_budget; /* what it may still take, in bytes and in elements */
    size_t max_heap;
    bool stress_heap;
    ingot_extension *extension;
    void *user_data;
    void *sleeper; /* under the lock, during a wait */
#if INGOT_HOSTED
    struct ingot_private *earlier, *later; /* under the lock: the queue of deadlines */
    uint64_t deadline;
    bool has_had_deadline;
    bool is_sharer;
    struct ingot_private *next_sharer; /* under the lock: the users of shared guarded memories */
#endif
    ingot_instance *next; /* in the group */
    ingot_group *group;
} ingot_private;

static inline ingot_private *ingot_private_of(const ingot_instance *instance) {
    return (ingot_private *)instance - 1;
}

static inline ingot_instance *ingot_instance_of(ingot_private *record) {
    return (ingot_instance *)(record + 1);
}

static inline ingot_group *ingot_group_of(const ingot_instance *instance) {
    return ingot_private_of(instance)->group;
}

#define INGOT_EACH_MEMBER(member, group) \
    for (ingot_instance *member = (group)->first; member; (member) = ingot_private_of(member)->next)

static inline void *ingot_state(const ingot_instance *instance, uint32_t offset) {
    return (uint8_t *)instance + offset;
}

/* The memory, table, global or tag with this state and these flags. */
static inline void *ingot_locate(const ingot_instance *instance, uint32_t state, uint32_t flags) {
    void *place = ingot_state(instance, state);
    return flags & INGOT_INDIRECT ? *(void **)place : place;
}

static inline void *ingot_context(const ingot_instance *instance) {
    return INGOT_GUARD_PAGES ? ingot_state(instance, instance->descriptor->context_offset)
                             : (void *)instance;
}

/* Element `index` of one of a descriptor's lists. */
#define INGOT_DEFINE_LIST(name, type, field)                                                     \
    static inline const type *ingot_##name(const ingot_descriptor *descriptor, uint32_t index) { \
        return INGOT_AT(const type, descriptor->field) + index;                                  \
    }
INGOT_DEFINE_LIST(type_at, ingot_type_info, types)
INGOT_DEFINE_LIST(import_info_at, ingot_import_info, imports)
INGOT_DEFINE_LIST(export_info_at, ingot_export_info, exports)
INGOT_DEFINE_LIST(function_info_at, ingot_function_info, functions)
INGOT_DEFINE_LIST(table_info_at, ingot_table_info, tables)
INGOT_DEFINE_LIST(memory_info_at, ingot_memory_info, memories)
INGOT_DEFINE_LIST(global_info_at, ingot_global_info, globals)
INGOT_DEFINE_LIST(tag_info_at, ingot_tag_info, tags)
INGOT_DEFINE_LIST(element_info_at, ingot_element_info, elements)
INGOT_DEFINE_LIST(data_info_at, ingot_data_info, data)
INGOT_DEFINE_LIST(section_info_at, ingot_section_info, sections)
#undef INGOT_DEFINE_LIST

static inline const ingot_descriptor *ingot_type_descriptor(const ingot_type_info *type) {
    return INGOT_AT(const ingot_descriptor, type->descriptor);
}

static inline ingot_signature ingot_type_signature(const ingot_type_info *type) {
    return (ingot_signature){INGOT_AT(const ingot_type, type->members),
                             (uint32_t)(type->member_count - type->result_count),
                             type->result_count};
}

static inline ingot_instance *ingot_function_owner(const ingot_function *function) {
    uint32_t offset = INGOT_GUARD_PAGES ? ingot_type_descriptor(function->type)->context_offset : 0;
    return (ingot_instance *)((uint8_t *)function->context - offset);
}

static inline ingot_memory *ingot_memory_at(const ingot_instance *instance, uint32_t index) {
    const ingot_memory_info *info = ingot_memory_info_at(instance->descriptor, index);
    return ingot_locate(instance, info->state, info->flags);
}

static inline ingot_table *ingot_table_at(const ingot_instance *instance, uint32_t index) {
    const ingot_table_info *info = ingot_table_info_at(instance->descriptor, index);
    return ingot_locate(instance, info->state, info->flags);
}

/* Whether the instance allocates the table's elements: it is neither imported nor constant. */
static inline bool ingot_owns_elements(const ingot_table_info *info) {
    return !(info->flags & (INGOT_INDIRECT | INGOT_CONSTANT));
}

static inline void *ingot_global_at(const ingot_instance *instance, uint32_t index) {
    const ingot_global_info *info = ingot_global_info_at(instance->descriptor, index);
    return ingot_locate(instance, info->state, info->flags);
}

static inline ingot_tag *ingot_tag_at(const ingot_instance *instance, uint32_t index) {
    const ingot_tag_info *info = ingot_tag_info_at(instance->descriptor, index);
    return ingot_locate(instance, info->state, info->flags);
}

static inline bool ingot_is_a(ingot_extern item, ingot_kind kind) {
    return item.owner && item.kind == kind;
}

/* storage.c. New bytes are zero, and blocks are aligned to 8. */

static inline ingot_storage ingot_storage_for(const ingot_options *options) {
    ingot_storage storage = {options->allocator, NULL, NULL};
    if (options->block) {
        size_t skipped = -(uintptr_t)options->block & 7;
        size_t size = options->block_size > skipped ? options->block_size - skipped : 0;
        storage.low = (uint8_t *)options->block + skipped;
        storage.high = storage.low + (size & ~(size_t)7);
    }
    return storage;
}

/* As realloc. A block serves memories from its low end, so that the last can grow in place. */
void *ingot_resize(ingot_storage *storage, void *block, size_t old_size, size_t new_size,
                   bool is_memory);

static inline void *ingot_allocate(ingot_instance *instance, size_t size) {
    return ingot_resize(&ingot_private_of(instance)->storage, NULL, 0, size, false);
}

static inline void ingot_deallocate(ingot_instance *instance, void *block, size_t size) {
    ingot_resize(&ingot_private_of(instance)->storage, block, size, 0, false);
}

/* Zeroed storage that lasts as long as the instance, and the way to find it again. */
void *ingot_attach(ingot_instance *instance, const void *key, const void *subkey, size_t size);
void *ingot_attached(const ingot_instance *instance, const void *key, const void *subkey);

/* instance.c */

/* Allocates an instance with zeroed state, in a group of its own; or returns NULL. */
ingot_instance *ingot_instance_place(const ingot_module *module, ingot_setup *setup,
                                     ingot_storage *storage);

ingot_status ingot_instantiate(const ingot_module *module, const ingot_options *options,
                               ingot_instance **instance, ingot_error *error,
                               ingot_instance *parent);

/* Frees an instance's tables, attachments and shared memories. Whatever makes one of those puts
 * this in `free_extras`, so that a program which makes none does not link it. */
void ingot_free_extras(ingot_instance *instance);

/* Ends instantiation, or a reset, from a builtin. */
_Noreturn void ingot_refuse(ingot_instance *instance, ingot_status status, uint32_t cause,
                            uint32_t index);

/* spawn.c */

/* Makes an instance of the parent's module for another thread, in a group of its own. It has the
 * parent's host functions and shared memories; any other import is refused. Of the options, those
 * for imports are ignored, and the allocator, user data and limits default to the parent's. It
 * takes an eighth of the parent's fuel. The start function runs, and _initialize does not. */
ingot_status ingot_instance_spawn(ingot_instance *parent, const ingot_options *options,
                                  ingot_instance **instance, ingot_error *error);

/* call.c */

/* Makes the tail calls that are pending. It is passed as an argument so that a program whose
 * exports leave none does not link it. */
typedef void ingot_finisher(ingot_instance *instance, ingot_value *values);
ingot_finisher ingot_run_tail_calls;

/* Calls into the instance, and catches whatever ends the call. */
ingot_status ingot_enter(ingot_instance *instance, ingot_invoke *invoke, ingot_code code,
                         ingot_value *values, ingot_finisher *finish);

/* The same for a function, whose references are as guests hold them. */
static inline ingot_status ingot_enter_function(const ingot_function *function,
                                                ingot_value *values) {
    return ingot_enter(ingot_function_owner(function),
                       INGOT_AT(ingot_invoke, function->type->invoke), function->code, values,
                       ingot_run_tail_calls);
}

void ingot_set_window(ingot_group *group, const ingot_window *window);

/* As ingot_rt_trap, with a backtrace: after a fault, or in a builtin that lower/trail.c wraps. */
_Noreturn void ingot_trap_on_trail(ingot_instance *instance, ingot_status status);

/* group.c */

/* Makes the two groups one. Fails if they are in calls on different stacks. */
bool ingot_join(ingot_instance *instance, ingot_instance *other);

/* control.c, deadline.c: under the lock. */
void ingot_interrupt_group(ingot_group *group);
void ingot_cancel_deadline(ingot_private *record);

/* function.c */

/* The reference to one of the descriptor's `functions`. */
const ingot_function *ingot_function_at(ingot_instance *instance, uint32_t index);

/* table.c */

/* Empties the table, and keeps its storage for the table_new that follows. */
void ingot_table_reset(ingot_table *table);

/* reflect.c */

bool ingot_same_signature(const ingot_signature *a, const ingot_signature *b);

#endif
