/* wasi-libc has no setjmp. Duktape jumps only to throw, and the benchmark's script never does. */
#ifndef BENCH_SETJMP_H
#define BENCH_SETJMP_H

typedef int jmp_buf[1];
#define setjmp(buffer) 0
#define longjmp(buffer, value) __builtin_trap()

#endif
