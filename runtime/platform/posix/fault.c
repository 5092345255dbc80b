/* The fault handler on POSIX systems. It does not jump out: it points the thread at
 * ingot_fault_trap and returns, so the kernel restores the signal mask and stack, whoever's handler
 * called this one. */
#include "platform/platform.h"

#if INGOT_GUARD_PAGES

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ucontext.h>

/* The program counter, the stack pointer and the first argument, in an mcontext_t. */
#if defined(__APPLE__) && defined(__x86_64__)
#define REGISTERS(m) &(m)->__ss.__rip, &(m)->__ss.__rsp, &(m)->__ss.__rdi
#elif defined(__APPLE__) && defined(__aarch64__)
#define REGISTERS(m) &(m)->__ss.__pc, &(m)->__ss.__sp, &(m)->__ss.__x[0]
#elif defined(__x86_64__)
#define REGISTERS(m) &(m).gregs[REG_RIP], &(m).gregs[REG_RSP], &(m).gregs[REG_RDI]
#elif defined(__aarch64__)
#define REGISTERS(m) &(m).pc, &(m).sp, &(m).regs[0]
#elif defined(__riscv)
#define REGISTERS(m) &(m).__gregs[0], &(m).__gregs[2], &(m).__gregs[10]
#elif defined(__s390x__)
#define REGISTERS(m) &(m).psw.addr, &(m).gregs[15], &(m).gregs[2]
#elif defined(__powerpc64__)
#define REGISTERS(m) &(m).gp_regs[32], &(m).gp_regs[1], &(m).gp_regs[3]
#else
#error "the fault handler does not know this CPU's registers"
#endif

typedef uintptr_t __attribute__((may_alias)) word;

/* Beyond any red zone, and enough for the save area that a callee may expect above its frame. */
enum { STACK_GAP = 512 };

static const int signals[] = {SIGSEGV, SIGBUS};
static struct sigaction previous[2];
static bool is_installed;

static bool claim(const siginfo_t *info, ucontext_t *context) {
    void *registers[] = {REGISTERS(context->uc_mcontext)};
    word *pc = registers[0];
    word *sp = registers[1];
    ingot_instance *instance = ingot_fault_owner(*pc, *sp, (uintptr_t)info->si_addr);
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
static void pass_on(int number, siginfo_t *info, void *context) {
    struct sigaction *kept = &previous[number == signals[1]];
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

static void handle(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    if (info->si_code <= 0 || !claim(info, context))
        pass_on(number, info, context);
    errno = saved_errno;
}

static void install(void) {
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigemptyset(&action.sa_mask);
    is_installed = true;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (sigaction(signals[i], NULL, &previous[i]) != 0 ||
            sigaction(signals[i], &action, NULL) != 0)
            is_installed = false;
}

bool ingot_platform_catch_faults(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    return is_installed;
}

#endif
