/* wasi-threads. The host's instance is the leader, and each spawned thread has an instance of its
 * own on the same shared memory. The first trap, exit or interrupt of any of them interrupts all
 * the others. The leader's call then waits for them, and returns that first cause.
 *
 * The crew is under the runtime's lock, because an interrupt arrives with that lock held. */
#include "context.h"

#include "core/frames.h"

#define STACK_SIZE (sizeof(void *) * 1024 * 1024)

enum { MAX_THREAD_ID = 0x1FFFFFFF };

struct wasi_thread {
    sys_thread system;
    ingot_wasi *wasi;
    wasi_thread *next;
    ingot_instance *instance; /* from before its start function runs until it is freed */
    void *user_data;
    ingot_recorder *record; /* the parent's, if that keeps backtraces */
    int32_t id, argument;
    bool joinable, finished;
};

static const ingot_type entry_types[] = {INGOT_I32, INGOT_I32};
static const ingot_expected_export entry = {
    "wasi_thread_start", sizeof "wasi_thread_start" - 1, 0, {entry_types, 2, 0}};

/* Such a module is always compiled as interruptible. */
static bool spawns_threads(const ingot_instance *instance) {
    if (!ingot_wait_is_interruptible(instance))
        return false;
    ingot_item import;
    for (uint32_t i = 0; ingot_module_import(ingot_instance_module(instance), i, &import); i++)
        if (strcmp(import.module, INGOT_WASI_THREADS_MODULE) == 0 &&
            strcmp(import.name, INGOT_WASI_THREAD_SPAWN) == 0)
            return true;
    return false;
}

static wasi_crew *crew_of(ingot_extension *extension) {
    return &((ingot_wasi *)extension)->crew;
}

static ingot_trail trail_or_none(const ingot_instance *instance) {
    return instance->descriptor->flags & INGOT_TRACEABLE ? *ingot_trail_of(instance)
                                                         : (ingot_trail){0};
}

/* If there are two, and the source is of that status. */
static void copy_backtrace(ingot_backtrace *to, const ingot_backtrace *from, ingot_status status) {
    if (!to || !from || from->status != status)
        return;
    to->count = from->count < to->capacity ? from->count : to->capacity;
    to->status = status;
    to->is_cut_short = from->is_cut_short || to->count < from->count;
    to->outer = 0;
    for (uint32_t i = 0; i < to->count; i++)
        to->sites[i] = from->sites[i];
}

/* The next three are called under the lock. */

static wasi_thread *thread_of(const wasi_crew *crew, const ingot_instance *instance) {
    wasi_thread *thread = crew->threads;
    while (thread && thread->instance != instance)
        thread = thread->next;
    return thread;
}

static void unlink_thread(wasi_crew *crew, const wasi_thread *thread) {
    wasi_thread **link = &crew->threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
}

static void stop(wasi_crew *crew, const ingot_instance *initiator, ingot_status cause) {
    if (crew->cause)
        return;
    crew->cause = cause;
    crew->exit_code = cause == INGOT_EXIT ? ingot_exit_code(initiator) : 0;
    crew->backtrace = (ingot_backtrace){.sites = crew->sites, .capacity = INGOT_USUAL_SITES};
    if (initiator != crew->leader)
        copy_backtrace(&crew->backtrace, trail_or_none(initiator).backtrace, cause);
    for (const wasi_thread *thread = crew->threads; thread; thread = thread->next)
        if (thread->instance)
            ingot_interrupt_group(ingot_group_of(thread->instance));
    if (initiator != crew->leader)
        ingot_interrupt_group(ingot_group_of(crew->leader));
}

static void discard(wasi_thread *thread) {
    ingot_platform_lock();
    unlink_thread(&thread->wasi->crew, thread);
    ingot_platform_unlock();
    ingot_context_deallocate(thread->wasi, thread, 1, sizeof *thread);
}

/* A thread that is not joinable yet, or no longer, is in the hands of one that is, or of the
 * caller. So joining all that are leaves none. */
static void join_threads(wasi_crew *crew, bool only_finished) {
    for (;;) {
        ingot_platform_lock();
        wasi_thread *thread = crew->threads;
        while (thread && !(thread->joinable && (thread->finished || !only_finished)))
            thread = thread->next;
        if (thread)
            thread->joinable = false;
        ingot_platform_unlock();
        if (!thread)
            return;
        ingot_sys_join_thread(&thread->system);
        discard(thread);
    }
}

/* Threads divide the leader's limits, or they would multiply them. A share is never 0, which would
 * mean no limit. */
static void share_limits(wasi_crew *crew, ingot_instance *leader) {
    const ingot_private *record = ingot_private_of(leader);
    size_t threads = ingot_instance_wasi(leader)->max_threads;
    crew->memory_share = (record->memory_budget - 1) / threads + 1;
    crew->table_share = (record->table_budget - 1) / threads + 1;
    crew->heap_share = record->max_heap ? (record->max_heap - 1) / threads + 1 : 0;
}

/* A spawned instance arrives with its thread in place of the user's data. */
static ingot_status attach(ingot_extension *extension, ingot_instance *instance) {
    if (!spawns_threads(instance))
        return INGOT_OK;
    wasi_crew *crew = crew_of(extension);
    ingot_status status = INGOT_OK;
    ingot_platform_lock();
    wasi_thread *thread = crew->threads;
    while (thread && thread != ingot_user_data(instance))
        thread = thread->next;
    if (thread && crew->cause) {
        status = INGOT_TRAP_INTERRUPTED;
    } else if (thread) {
        thread->instance = instance;
        ingot_set_user_data(instance, thread->user_data);
    } else if (crew->leader) {
        status = INGOT_BAD_ARGUMENT;
    } else {
        crew->leader = instance;
        crew->lacks_memory = true;
        share_limits(crew, instance);
    }
    ingot_platform_unlock();
    return status;
}

static bool is_leader(wasi_crew *crew, const ingot_instance *instance) {
    return atomic_load(&crew->leader) == instance;
}

static void detach(ingot_extension *extension, ingot_instance *instance) {
    wasi_crew *crew = crew_of(extension);
    if (is_leader(crew, NULL))
        return;
    ingot_platform_lock();
    wasi_thread *thread = thread_of(crew, instance);
    if (thread)
        thread->instance = NULL;
    if (is_leader(crew, instance))
        stop(crew, instance, INGOT_TRAP_INTERRUPTED);
    ingot_platform_unlock();
    if (!is_leader(crew, instance))
        return;

    join_threads(crew, false);
    ingot_instance_free(crew->memory.owner);
    ingot_platform_lock();
    crew->memory.owner = crew->leader = NULL;
    crew->cause = INGOT_OK;
    crew->spare_fuel = 0;
    crew->lacks_memory = false;
    ingot_platform_unlock();
}

static void interrupt(ingot_extension *extension, ingot_instance *instance) {
    wasi_crew *crew = crew_of(extension);
    if (is_leader(crew, instance) && crew->running)
        stop(crew, instance, INGOT_TRAP_INTERRUPTED);
}

static ingot_status failed(ingot_extension *extension, ingot_instance *instance,
                           ingot_status status) {
    wasi_crew *crew = crew_of(extension);
    if (is_leader(crew, NULL) || status == INGOT_EXCEPTION)
        return status;
    ingot_platform_lock();
    if (is_leader(crew, instance) || thread_of(crew, instance))
        stop(crew, instance, status);
    ingot_platform_unlock();
    if (!is_leader(crew, instance))
        return status;

    join_threads(crew, false);
    ingot_group *group = ingot_group_of(instance);
    ingot_platform_lock();
    status = crew->cause;
    group->exit_code = crew->exit_code;
    copy_backtrace(trail_or_none(instance).backtrace, &crew->backtrace, status);
    if (!group->activation)
        crew->cause = INGOT_OK;
    ingot_platform_unlock();
    return status;
}

/* The convention leaves it to the host to make the shared memory that the module imports. */
static bool resolve(void *extension, const ingot_item *wanted, ingot_import *definition) {
    wasi_crew *crew = crew_of(extension);
    if (wanted->type.kind != INGOT_KIND_MEMORY || !wanted->type.shared ||
        !atomic_exchange(&crew->lacks_memory, false))
        return ingot_wasi_resolve(NULL, wanted, definition);
    const ingot_private *leader = ingot_private_of(crew->leader);
    const ingot_options options = {.allocator = leader->storage.allocator,
                                   .max_memory = leader->memory_budget};
    ingot_status status = ingot_extern_new(&wanted->type, NULL, &options, &crew->memory);
    if (status != INGOT_OK)
        ingot_rt_trap(crew->leader, status);
    definition->value = crew->memory;
    return true;
}

const ingot_extension ingot_crew_extension = {resolve, attach, detach, interrupt, failed};

/* A new thread's fuel comes out of its parent's, so the parent first collects what finished threads
 * have left. */
static void collect_fuel(wasi_crew *crew, ingot_instance *parent) {
    ingot_platform_lock();
    (void)ingot_set_fuel(parent, ingot_fuel(parent) + crew->spare_fuel);
    crew->spare_fuel = 0;
    ingot_platform_unlock();
}

static void run(sys_thread *system) {
    wasi_thread *thread = (wasi_thread *)system;
    wasi_crew *crew = &thread->wasi->crew;
    ingot_instance *instance = thread->instance;
    ingot_site sites[INGOT_USUAL_SITES];
    ingot_backtrace backtrace = {.sites = sites, .capacity = INGOT_USUAL_SITES};
    if (thread->record)
        *ingot_trail_of(instance) =
            (ingot_trail){.record = thread->record, .backtrace = &backtrace};
    ingot_value values[] = {{.i32 = thread->id}, {.i32 = thread->argument}};
    ingot_status status = ingot_call_expected(instance, &entry, values);
    ingot_platform_lock();
    if (status != INGOT_OK)
        stop(crew, instance, status);
    else if (instance->descriptor->flags & INGOT_METERS_FUEL)
        crew->spare_fuel += ingot_fuel(instance);
    ingot_platform_unlock();
    ingot_instance_free(instance);
    ingot_platform_lock();
    thread->finished = true;
    crew->running--;
    ingot_platform_unlock();
}

static bool has_id(const wasi_crew *crew, int32_t id) {
    for (const wasi_thread *thread = crew->threads; thread; thread = thread->next)
        if (thread->id == id)
            return true;
    return false;
}

static bool enlist(wasi_thread *thread) {
    wasi_crew *crew = &thread->wasi->crew;
    ingot_platform_lock();
    bool has_room = !crew->cause && crew->running < thread->wasi->max_threads;
    if (has_room) {
        do
            crew->last_id = crew->last_id % MAX_THREAD_ID + 1;
        while (has_id(crew, crew->last_id));
        thread->id = crew->last_id;
        thread->next = crew->threads;
        crew->threads = thread;
        crew->running++;
    }
    ingot_platform_unlock();
    return has_room;
}

/* The start function runs here, on the parent's stack. */
static bool start(ingot_instance *parent, wasi_thread *thread) {
    ingot_stack stack = ingot_group_of(parent)->stated_stack;
    const ingot_options options = {.user_data = thread,
                                   .wasi = thread->wasi,
                                   .max_memory = thread->wasi->crew.memory_share,
                                   .max_table_elements = thread->wasi->crew.table_share,
                                   .max_heap = thread->wasi->crew.heap_share,
                                   .stack = (void *)stack.low,
                                   .stack_size = stack.size};
    ingot_instance *instance;
    if (ingot_instance_spawn(parent, &options, &instance, NULL) != INGOT_OK)
        return false;
    if (ingot_sys_start_thread(&thread->system, STACK_SIZE))
        return true;
    ingot_instance_free(instance);
    return false;
}

int32_t ingot_wasi_thread_spawn(ingot_instance *instance, int32_t argument) {
    ingot_wasi *wasi = ingot_instance_wasi(instance);
    if (!wasi || !spawns_threads(instance) ||
        ingot_module_check(ingot_instance_module(instance), &entry, 1, NULL) != INGOT_OK)
        return -WASI_ENOTSUP;
    join_threads(&wasi->crew, true);
    collect_fuel(&wasi->crew, instance);

    wasi_thread *thread = ingot_context_allocate(wasi, 1, sizeof *thread);
    if (!thread)
        return -WASI_EAGAIN;
    *thread = (wasi_thread){.system = {.run = run},
                            .wasi = wasi,
                            .user_data = ingot_user_data(instance),
                            .record = trail_or_none(instance).record,
                            .argument = argument};
    if (!enlist(thread)) {
        ingot_context_deallocate(wasi, thread, 1, sizeof *thread);
        return -WASI_EAGAIN;
    }
    int32_t id = thread->id;
    bool started = start(instance, thread);
    ingot_platform_lock();
    thread->joinable = started;
    wasi->crew.running -= !started;
    ingot_platform_unlock();
    if (!started)
        discard(thread);
    return started ? id : -WASI_EAGAIN;
}
