/* A library for a small device: one export, one import, and no C library beyond mem*. */
#ifndef GUEST_H
#define GUEST_H

#include <stdint.h>

#ifdef __wasm__
__attribute__((import_module("env"), import_name("sample")))
#endif
uint32_t sample(void);

/* Does its work that many times, and returns a digest of the results. */
uint32_t run(uint32_t rounds);

#endif
