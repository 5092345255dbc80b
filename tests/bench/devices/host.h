/* The program around a guest. One of the host_*.c files joins the two. */
#ifndef HOST_H
#define HOST_H

#include <stdint.h>

uint32_t sample(void);

/* Instantiates the guest and runs it. Returns its digest, or 0 after any failure. */
uint32_t host_run(uint32_t rounds);

#endif
