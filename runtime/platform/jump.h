/* The long jump that carries a trap. It must run no unwinder and save no signal mask. */
#ifndef INGOT_PLATFORM_JUMP_H
#define INGOT_PLATFORM_JUMP_H

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define INGOT_THREAD_SANITIZER
#endif
#endif
#ifdef __SANITIZE_THREAD__
#define INGOT_THREAD_SANITIZER
#endif

/* The builtin saves three words. Clang has a sound one only for x86, and ThreadSanitizer follows
 * only the C library's. */
#if !defined(INGOT_THREAD_SANITIZER) && \
    (!defined(__clang__) || defined(__x86_64__) || defined(__i386__))
typedef void *ingot_jump_buffer[5];
#define INGOT_SET_JUMP(buffer) __builtin_setjmp(buffer)
#define INGOT_LONG_JUMP(buffer) __builtin_longjmp(buffer, 1)
#else
#include <setjmp.h>
typedef jmp_buf ingot_jump_buffer;
#if defined(INGOT_FREESTANDING) || defined(_WIN32)
#define INGOT_SET_JUMP(buffer) setjmp(buffer)
#define INGOT_LONG_JUMP(buffer) longjmp(buffer, 1)
#else
#define INGOT_SET_JUMP(buffer) _setjmp(buffer)
#define INGOT_LONG_JUMP(buffer) _longjmp(buffer, 1)
#endif
#endif

#endif
