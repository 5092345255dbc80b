/* Living with the host: its fault handlers, fibers, small stacks, address-space limits and forks.
 */
#include "spinner.h"
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

/* Returns the wait status of a child that runs `body`, without the test library's handlers. */
static int in_child(bool (*body)(void)) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        _exit(body() ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool traps(ingot_instance *basics) {
    return try_call(basics, "load", PAGE, 0, NULL) == INGOT_TRAP_MEMORY_BOUNDS;
}

/* The host has a page that its handler maps on demand. */
static volatile uint8_t *lazy_page;
static volatile sig_atomic_t host_faults;
static struct sigaction displaced;

static void on_fault(int number, siginfo_t *info, void *context) {
    if (info->si_addr == lazy_page) {
        host_faults++;
        mprotect((void *)lazy_page, 1, PROT_READ | PROT_WRITE);
    } else if (displaced.sa_flags & SA_SIGINFO) {
        displaced.sa_sigaction(number, info, context);
    } else {
        _exit(2);
    }
}

static void install_handler(bool chains) {
    static uint8_t signal_stack[PAGE];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGSEGV, &action, chains ? &displaced : NULL);
}

static int32_t touch_lazy_page(ingot_instance *caller, int32_t value) {
    (void)caller;
    lazy_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *lazy_page = 1;
    return value;
}

static bool each_gets_its_own_faults(ingot_instance *basics) {
    host_faults = 0;
    return traps(basics) && call(basics, "ask_host", 1, 0) == 2 && traps(basics) &&
           call(basics, "ask_host", 1, 0) == 2 && host_faults == 2;
}

static bool handler_before(void) {
    install_handler(false);
    return each_gets_its_own_faults(new_basics(touch_lazy_page, DEFAULTS));
}

static bool chaining_handler_after(void) {
    ingot_instance *first = new_basics(touch_lazy_page, DEFAULTS);
    install_handler(true);
    return each_gets_its_own_faults(first) &&
           each_gets_its_own_faults(new_basics(touch_lazy_page, DEFAULTS));
}

static bool selfish_handler_after(void) {
    new_basics(echo, DEFAULTS);
    install_handler(false);
    return each_gets_its_own_faults(new_basics(touch_lazy_page, DEFAULTS));
}

TEST(the_hosts_handler_works_before_and_after) {
    assert_int_equal(in_child(handler_before), 0);
    assert_int_equal(in_child(chaining_handler_after), 0);
    assert_int_equal(in_child(selfish_handler_after), 0);
}

static int32_t read_past_memory(ingot_instance *caller, int32_t unused) {
    (void)unused;
    return ((volatile uint8_t *)ingot_view(caller, 0, PAGE))[PAGE];
}

static bool fault_in_an_import(void) {
    new_basics(echo, DEFAULTS);
    install_handler(true);
    try_call(new_basics(read_past_memory, DEFAULTS), "ask_host", 0, 0, NULL);
    return true;
}

TEST(a_fault_in_host_code_is_not_a_trap) {
    if (!GUARDED)
        skip();
    int status = in_child(fault_in_an_import);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

typedef struct fiber {
    ucontext_t context;
    ingot_instance *basics;
    ingot_status faulted, overflowed;
} fiber;

static ucontext_t scheduler;
static fiber *running;

static int32_t yield(ingot_instance *caller, int32_t value) {
    (void)caller;
    swapcontext(&running->context, &scheduler);
    return value;
}

static void run_fiber(void) {
    fiber *self = running;
    self->faulted = try_call(self->basics, "ask_then_load", PAGE, 0, NULL);
    self->overflowed = basics_descend(self->basics, -1);
}

static void resume(fiber *next) {
    running = next;
    swapcontext(&scheduler, &next->context);
}

/* The stack has an inaccessible page below it. */
static void start_fiber(fiber *self, size_t size, bool is_stated) {
    uint8_t *stack = mmap(NULL, PAGE + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack += PAGE;
    assert_int_equal(mprotect(stack, size, PROT_READ | PROT_WRITE), 0);
    self->basics = new_basics(yield, DEFAULTS);
    if (is_stated)
        ingot_set_stack(self->basics, stack, size);
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    self->context.uc_link = &scheduler;
    makecontext(&self->context, run_fiber, 0);
    resume(self);
}

TEST(calls_on_fibers_interleave) {
    static fiber fibers[3];
    start_fiber(&fibers[0], (size_t)16 * PAGE, true);
    start_fiber(&fibers[1], PAGE / 2, true);
    start_fiber(&fibers[2], PAGE, false);
    int32_t depths[3];
    for (size_t i = 0; i < COUNT(fibers); i++) {
        /* A call from another stack, while the fiber's is suspended, has a limit of its own. */
        assert_status(basics_descend(fibers[i].basics, -1), INGOT_TRAP_STACK_EXHAUSTED);
        assert_ok(basics_store(fibers[i].basics, DEPTH_ADDRESS, 0));
        resume(&fibers[i]);
        assert_status(fibers[i].faulted, INGOT_TRAP_MEMORY_BOUNDS);
        assert_status(fibers[i].overflowed, INGOT_TRAP_STACK_EXHAUSTED);
        depths[i] = call(fibers[i].basics, "load", DEPTH_ADDRESS, 0);
        assert_true(depths[i] > 50);
        ingot_instance_free(fibers[i].basics);
    }
    assert_true(depths[0] > 10 * depths[2]);
}

static void *overflow_and_fault(void *basics) {
    bool is_right = basics_descend(basics, 10) == INGOT_OK &&
                    basics_descend(basics, -1) == INGOT_TRAP_STACK_EXHAUSTED && traps(basics);
    return is_right ? basics : NULL;
}

TEST(an_instance_moves_between_threads_with_small_stacks) {
    /* Each stack is the top of the last, so a limit that was kept would be below it. */
    const size_t most = (size_t)16 * PAGE;
    uint8_t *region = mmap(NULL, most, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    for (size_t size = most; size >= PAGE / 2 && size >= (size_t)PTHREAD_STACK_MIN; size /= 2) {
        assert_int_equal(mprotect(region, most - size, PROT_NONE), 0);
        pthread_attr_t attributes;
        pthread_t thread;
        void *result;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, region + most - size, size);
        assert_int_equal(pthread_create(&thread, &attributes, overflow_and_fault, basics), 0);
        pthread_join(thread, &result);
        pthread_attr_destroy(&attributes);
        assert_non_null(result);
    }
    assert_non_null(overflow_and_fault(basics));
    ingot_instance_free(basics);
    munmap(region, most);
}

static bool with_little_address_space(void) {
    const rlim_t limit = (rlim_t)1 << 30;
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    /* Reservations that were made before the limit are used up first. */
    for (int i = 0; i < 100; i++) {
        ingot_instance *basics;
        ingot_error error;
        if (try_basics(echo, DEFAULTS, &basics, &error) != INGOT_OK)
            return GUARDED && strstr(error.message, "ulimit -v") &&
                   strstr(error.message, "--bounds check");
        if (!traps(basics))
            return false;
    }
    return !GUARDED;
}

TEST(an_address_space_limit_names_the_way_out) {
    if (SANITIZED) /* it cannot work under the limit itself */
        skip();
    assert_int_equal(in_child(with_little_address_space), 0);
}

static ingot_instance *inherited[2];

static bool use_inherited(void) {
    ingot_instance *fresh = new_basics(echo, DEFAULTS);
    return traps(fresh) && traps(inherited[0]) && call(inherited[0], "load", 0, 0) == 5 &&
           basics_store(inherited[0], 0, 6) == INGOT_OK &&
           ingot_set_deadline(inherited[1], 1000000) == INGOT_OK &&
           spinner_spin(inherited[1]) == INGOT_TRAP_INTERRUPTED;
}

static int32_t stay_idle(ingot_instance *caller) {
    (void)caller;
    return 0;
}

TEST(a_child_has_its_own_copy_of_each_instance) {
    ingot_import poll = {"env", "poll", {i32s, 0, 1}, .native = (ingot_native)stay_idle};
    inherited[0] = new_basics(echo, DEFAULTS);
    inherited[1] =
        instantiate(&spinner_module, &(ingot_options){.imports = &poll, .import_count = 1});
    assert_ok(basics_store(inherited[0], 0, 5));
    assert_ok(ingot_set_deadline(inherited[1], UINT64_MAX));
    assert_int_equal(in_child(use_inherited), 0);
    assert_int_equal(call(inherited[0], "load", 0, 0), 5);
    ingot_instance_free(inherited[0]);
    ingot_instance_free(inherited[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_handler_works_before_and_after),
        cmocka_unit_test(a_fault_in_host_code_is_not_a_trap),
        cmocka_unit_test(calls_on_fibers_interleave),
        cmocka_unit_test(an_instance_moves_between_threads_with_small_stacks),
        cmocka_unit_test(an_address_space_limit_names_the_way_out),
        cmocka_unit_test(a_child_has_its_own_copy_of_each_instance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
