/* The way into a group and the way out: the stack limit, traps and tail calls.
 *
 * Every call from the host or from another module makes an activation. Whatever unwinds lands in
 * the innermost one, and is returned as a status. */
#include "core/frames.h"

/* A local's address must be on the real stack, where AddressSanitizer would not leave it. */
#define ON_REAL_STACK __attribute__((no_sanitize_address))

#if INGOT_HOSTED
#ifdef __GLIBC__
#define TLS_MODEL __attribute__((tls_model("initial-exec")))
#else
#define TLS_MODEL
#endif

/* Never reused, unlike a thread's stack or its id. */
static _Thread_local uintptr_t this_thread TLS_MODEL;

static uintptr_t name_this_thread(void) {
    static uintptr_t threads;
    if (!this_thread)
        this_thread = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    return this_thread;
}
#endif

/* The group's fuel is in whichever instance ran last. */
static void switch_to(ingot_group *group, ingot_instance *instance) {
    group->activation->running = instance;
    if (group->fuel_holder != instance) {
        instance->fuel = group->fuel_holder->fuel;
        group->fuel_holder = instance;
    }
}

void ingot_rt_unwind(ingot_instance *instance) {
    ingot_group *group = ingot_group_of(instance);
    switch_to(group, instance);
    INGOT_LONG_JUMP(group->activation->jump);
}

void ingot_rt_trap(ingot_instance *instance, ingot_status status) {
    instance->pending = status;
    ingot_rt_unwind(instance);
}

void ingot_trap_on_trail(ingot_instance *instance, ingot_status status) {
    if (instance->descriptor->flags & INGOT_TRACEABLE && ingot_trail_of(instance)->record)
        ingot_trail_of(instance)->record(instance, status);
    ingot_rt_trap(instance, status);
}

void ingot_run_tail_calls(ingot_instance *instance, ingot_value *values) {
    while (instance->pending == INGOT_TAIL_CALL) {
        const ingot_function *function = instance->pending_target;
        ingot_value *arguments = instance->pending_values;
        instance->pending = INGOT_OK;
        instance = ingot_function_owner(function);
        switch_to(ingot_group_of(instance), instance);
        ingot_group_of(instance)->activation->frames = instance->frames;
        INGOT_AT(ingot_invoke, function->type->invoke)(function->context, function->code,
                                                       arguments);
        if (instance->pending == INGOT_OK && function->type->result_count)
            memmove(values, arguments, function->type->result_count * sizeof *values);
    }
}

static INGOT_NOINLINE ingot_status leave(const ingot_activation *activation) {
    ingot_instance *last = activation->running;
    ingot_group *group = ingot_group_of(last);
    last->frames = activation->frames;
    ingot_status status = last->pending;
    last->pending = INGOT_OK;
    if (status != INGOT_OK) {
        group->thrown = status == INGOT_EXCEPTION ? last->pending_target : NULL;
        group->payload = last->pending_values;
    }

    INGOT_STORE(group->activation, activation->outer);
    if (activation->outer) {
        switch_to(group, activation->outer->running);
    } else if (status == INGOT_TRAP_INTERRUPTED) {
        INGOT_EACH_MEMBER (member, group)
            INGOT_STORE(member->interrupted, 0);
    }
    return status;
}

static INGOT_NOINLINE ON_REAL_STACK ingot_status run(ingot_instance *instance, ingot_invoke *invoke,
                                                     ingot_code code, ingot_value *values,
                                                     ingot_finisher *finish) {
    ingot_group *group = ingot_group_of(instance);
    ingot_activation activation;
    activation.outer = group->activation;
    activation.frames = instance->frames;
    INGOT_STORE(group->activation, &activation);
    switch_to(group, instance);
    if (!INGOT_SET_JUMP(activation.jump)) {
        invoke(ingot_context(instance), code, values);
        if (INGOT_HOSTED && INGOT_LIKELY(instance->pending == INGOT_OK && !activation.outer)) {
            /* The call may have joined another group. */
            INGOT_STORE(ingot_group_of(instance)->activation, NULL);
            return INGOT_OK;
        }
        if (finish)
            finish(instance, values);
    }
    ingot_status status = leave(&activation);
    ingot_extension *extension = ingot_private_of(instance)->extension;
    if (INGOT_HOSTED && status != INGOT_OK && extension && extension->failed)
        return extension->failed(extension, instance, status);
    return status;
}

void ingot_set_window(ingot_group *group, const ingot_window *window) {
    group->window = *window;
    INGOT_EACH_MEMBER (member, group)
        member->stack_limit = window->limit;
}

static bool holds(ingot_stack stack, uintptr_t address) {
    return address - stack.low < stack.size;
}

static ingot_window find_window(const ingot_group *group, uintptr_t sp) {
    ingot_stack stack = group->stated_stack;
    if (!holds(stack, sp))
        stack = ingot_platform_stack();
    ingot_window window = {.low = stack.low};
    if (!holds(stack, sp)) {
        size_t size = group->max_stack ? group->max_stack : INGOT_UNKNOWN_STACK;
        stack = (ingot_stack){sp > size ? sp - size : 0, size};
        window.low = 0;
    }

    size_t kept = group->host_stack;
    if (!kept) {
        kept = stack.size / 4;
        kept = kept < INGOT_LEAST_HOST_STACK ? INGOT_LEAST_HOST_STACK : kept;
        kept = kept > INGOT_MOST_HOST_STACK ? INGOT_MOST_HOST_STACK : kept;
    }
    window.high = stack.low + stack.size;
    window.limit = stack.low + kept + group->stack_reserve;
    if (group->max_stack && sp > group->max_stack && sp - group->max_stack > window.limit)
        window.limit = sp - group->max_stack;
#if INGOT_HOSTED
    window.thread = name_this_thread();
#endif
    return window;
}

static INGOT_NOINLINE ingot_status enter_new_window(ingot_instance *instance, ingot_invoke *invoke,
                                                    ingot_code code, ingot_value *values,
                                                    ingot_finisher *finish) {
    ingot_group *group = ingot_group_of(instance);
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    ingot_window outer = group->window;
    ingot_window window = find_window(group, sp);
    bool is_nested = group->activation != NULL;
    if (is_nested && window.low == outer.low && sp < outer.high)
        window = outer;
    if (sp <= window.limit)
        return INGOT_TRAP_STACK_EXHAUSTED;

    ingot_set_window(group, &window);
    ingot_status status = run(instance, invoke, code, values, finish);
    group = ingot_group_of(instance);
    if (is_nested)
        ingot_set_window(group, &outer);
    else if (INGOT_HOSTED && (!window.low || group->max_stack))
        group->window.high = 0; /* it was measured from this call */
    return status;
}

static inline __attribute__((always_inline)) bool is_in_window(const ingot_window *window) {
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
#if INGOT_HOSTED
    if (window->thread != this_thread)
        return false;
#endif
    return sp > window->limit && sp < window->high;
}

ingot_status ingot_enter(ingot_instance *instance, ingot_invoke *invoke, ingot_code code,
                         ingot_value *values, ingot_finisher *finish) {
    /* Without an OS a window is found in less code than it takes to keep one. */
    if (INGOT_HOSTED && INGOT_LIKELY(is_in_window(&ingot_group_of(instance)->window)))
        return run(instance, invoke, code, values, finish);
    return enter_new_window(instance, invoke, code, values, finish);
}

ingot_status ingot_rt_enter(ingot_instance *instance, const ingot_type_info *type, ingot_code code,
                            ingot_value *values) {
    if (!instance || instance->descriptor != ingot_type_descriptor(type))
        return INGOT_BAD_ARGUMENT;
    return ingot_enter(instance, INGOT_AT(ingot_invoke, type->invoke), code, values, NULL);
}
