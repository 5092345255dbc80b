/* A round-robin scheduler for any Cortex-M, standing in for an RTOS. */
#ifndef SCHEDULER_H
#define SCHEDULER_H

#include <stddef.h>

/* `stack` is its lowest address. It and the size must be multiples of 8. */
void task_add(void (*body)(void *), void *argument, void *stack, size_t stack_size);

/* Switches task at every tick, until all have returned. */
void tasks_run(void);

/* How many switches there have been. */
unsigned task_switches(void);

/* The tick's handler, by the name that picolibc's vector table refers to. */
void arm_systick_isr(void);

#endif
