/* Task 0 is main(). The tick's handler saves a task's registers on that task's own stack. */
#include "scheduler.h"

#include <stdint.h>

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)

#ifdef __ARM_FP
#define WITH_FPU(instruction) instruction "\n"
#else
#define WITH_FPU(instruction)
#endif

enum { MAX_TASKS = 3, CYCLES_PER_TICK = 10000, SYSTICK_ON = 7, THUMB_STATE = 1 << 24 };
#define RETURN_TO_THREAD 0xFFFFFFF9U

/* What the handler pushes, and then what the CPU pushed before it. */
typedef struct frame {
#ifdef __ARM_FP
    uint32_t s16_to_s31[16];
#endif
    uint32_t r8_to_r11[4], padding, r4_to_r7[4], exception_return;
    uintptr_t r0, r1, r2, r3, r12, lr, pc, status;
} frame;

static struct {
    frame *saved;
    volatile int finished;
} tasks[MAX_TASKS];
static unsigned task_count = 1, current;
static volatile unsigned switches;

static void finish(void) {
    for (;;)
        tasks[current].finished = 1;
}

void task_add(void (*body)(void *), void *argument, void *stack, size_t stack_size) {
    frame *first = (frame *)((char *)stack + stack_size) - 1;
    *first = (frame){.exception_return = RETURN_TO_THREAD,
                     .r0 = (uintptr_t)argument,
                     .lr = (uintptr_t)finish,
                     .pc = (uintptr_t)body & ~(uintptr_t)1,
                     .status = THUMB_STATE};
    tasks[task_count++].saved = first;
}

__attribute__((used)) static frame *switch_task(frame *saved) {
    tasks[current].saved = saved;
    current = (current + 1) % task_count;
    switches++;
    return tasks[current].saved;
}

__attribute__((naked)) void arm_systick_isr(void) {
    /* clang-format off */
    __asm__("push {r4-r7, lr}\n"
            "mov r0, r8; mov r1, r9; mov r2, r10; mov r3, r11\n"
            "push {r0-r4}\n"
            WITH_FPU("vpush {s16-s31}")
            "mov r0, sp\n"
            "bl switch_task\n"
            "mov sp, r0\n"
            WITH_FPU("vpop {s16-s31}")
            "pop {r0-r4}\n"
            "mov r8, r0; mov r9, r1; mov r10, r2; mov r11, r3\n"
            "pop {r4-r7, pc}");
    /* clang-format on */
}

void tasks_run(void) {
    SYSTICK_RELOAD = CYCLES_PER_TICK; /* NOLINT(clang-analyzer-core.FixedAddressDereference) */
    SYSTICK_CONTROL = SYSTICK_ON;
    for (unsigned i = 1; i < task_count; i++)
        while (!tasks[i].finished) {
        }
    SYSTICK_CONTROL = 0;
}

unsigned task_switches(void) {
    return switches;
}
