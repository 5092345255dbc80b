/* The fault handler on POSIX systems. It does not jump out: it points the thread at
 * ingot_fault_trap and returns, so the kernel restores the signal mask and stack, whoever's handler
 * called this one.
 *
 * A host may install a handler of its own later, and that may or may not chain. So each
 * instantiation puts this one back in front. Every such layer has its own entry point, which knows
 * whom to pass a fault to, so no chain can become a loop. */
#include "platform/platform.h"

#if INGOT_GUARD_PAGES

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ucontext.h>

/* The program counter, the stack pointer, the first argument and any link register, in an
 * mcontext_t. */
#if defined(__APPLE__) && defined(__x86_64__)
#define REGISTERS(m) &(m)->__ss.__rip, &(m)->__ss.__rsp, &(m)->__ss.__rdi
#elif defined(__APPLE__) && defined(__aarch64__)
#define REGISTERS(m) &(m)->__ss.__pc, &(m)->__ss.__sp, &(m)->__ss.__x[0], &(m)->__ss.__lr
#elif defined(__x86_64__)
#define REGISTERS(m) &(m).gregs[REG_RIP], &(m).gregs[REG_RSP], &(m).gregs[REG_RDI]
#elif defined(__aarch64__)
#define REGISTERS(m) &(m).pc, &(m).sp, &(m).regs[0], &(m).regs[30]
#elif defined(__riscv)
#define REGISTERS(m) &(m).__gregs[0], &(m).__gregs[2], &(m).__gregs[10], &(m).__gregs[1]
#elif defined(__s390x__)
#define REGISTERS(m) &(m).psw.addr, &(m).gregs[15], &(m).gregs[2], &(m).gregs[14]
#elif defined(__powerpc64__)
#define REGISTERS(m) &(m).gp_regs[32], &(m).gp_regs[1], &(m).gp_regs[3], &(m).gp_regs[36]
#else
#error "the fault handler does not know this CPU's registers"
#endif

typedef uintptr_t __attribute__((may_alias)) word;

/* Beyond any red zone, and enough for the save area that a callee may expect above its frame. */
enum { STACK_GAP = 512 };

enum { LAYERS = 4 };

/* Only macOS reports a fault on a protected page as a bus error. */
static const int signals[] = {
    SIGSEGV,
#ifdef __APPLE__
    SIGBUS,
#endif
};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

static struct chain {
    struct sigaction previous[LAYERS];
    size_t layers; /* under the lock */
} chains[SIGNAL_COUNT];

static bool claim(const siginfo_t *info, ucontext_t *context) {
    void *registers[4] = {REGISTERS(context->uc_mcontext)};
    word *pc = registers[0];
    word *sp = registers[1];
    const word *link = registers[3];
    ingot_instance *instance =
        ingot_fault_owner(*pc, *sp, link ? *link : 0, (uintptr_t)info->si_addr);
    if (!instance)
        return false;
    *pc = (uintptr_t)ingot_fault_trap;
    *sp = (*sp - STACK_GAP) & ~(uintptr_t)15;
    *(word *)registers[2] = (uintptr_t)instance;
#if defined(__x86_64__)
    *sp -= sizeof(void *); /* where a return address would be */
#elif defined(__powerpc64__)
    context->uc_mcontext.gp_regs[12] = *pc; /* from which the callee finds its TOC */
#endif
    return true;
}

/* Does what the kernel would have done with the earlier action. */
static void pass_on(struct sigaction *kept, int number, siginfo_t *info, void *context) {
    struct sigaction action = *kept;
    bool is_fault = info->si_code > 0;
    if (action.sa_handler == SIG_IGN && !is_fault)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        /* A fault happens again, at its own instruction. */
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (!is_fault)
            (void)raise(number);
        return;
    }

    if ((unsigned)action.sa_flags & (unsigned)SA_RESETHAND)
        kept->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void handle(size_t layer, int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    if (info->si_code <= 0 || !claim(info, context))
        pass_on(&chains[number == SIGSEGV ? 0 : SIGNAL_COUNT - 1].previous[layer], number, info,
                context);
    errno = saved_errno;
}

#define DEFINE_ENTRY(layer)                                                 \
    static void entry_##layer(int number, siginfo_t *info, void *context) { \
        handle(layer, number, info, context);                               \
    }
DEFINE_ENTRY(0)
DEFINE_ENTRY(1)
DEFINE_ENTRY(2)
DEFINE_ENTRY(3)
static void (*const entries[LAYERS])(int, siginfo_t *, void *) = {entry_0, entry_1, entry_2,
                                                                  entry_3};

static size_t layer_of(const struct sigaction *action) {
    size_t layer = 0;
    while (layer < LAYERS && action->sa_sigaction != entries[layer])
        layer++;
    return layer;
}

/* A host that saves and restores a handler with signal() loses its flags. */
static bool is_in_front(int number, struct sigaction *present) {
    return sigaction(number, NULL, present) == 0 && layer_of(present) < LAYERS &&
           present->sa_flags & SA_SIGINFO;
}

static bool install(int number, struct chain *chain) {
    struct sigaction present = {0};
    if (is_in_front(number, &present))
        return true;
    size_t layer = layer_of(&present);
    if (layer == LAYERS) {
        layer = 0;
        while (layer < chain->layers && chain->previous[layer].sa_handler != present.sa_handler)
            layer++;
        if (layer == LAYERS)
            return true; /* the host's handler stays in front, and must chain */
        chain->previous[layer] = present;
        chain->layers += layer == chain->layers;
    }
    struct sigaction action = {.sa_sigaction = entries[layer],
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigemptyset(&action.sa_mask);
    return sigaction(number, &action, NULL) == 0;
}

bool ingot_platform_catch_faults(void) {
    bool is_installed = true;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction present;
        if (is_in_front(signals[i], &present))
            continue;
        ingot_platform_lock();
        is_installed &= install(signals[i], &chains[i]);
        ingot_platform_unlock();
    }
    return is_installed;
}

#endif
