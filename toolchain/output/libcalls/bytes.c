/* Copying and filling. Long runs of guest memory go to the runtime instead. */
#include "libcalls.h"

void *memmove(void *to, const void *from, size_t size) {
    unsigned char *out = to;
    const unsigned char *in = from;
    if ((uintptr_t)out - (uintptr_t)in >= size)
        while (size--)
            *out++ = *in++;
    else
        while (size--)
            out[size] = in[size];
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
    for (unsigned char *out = to; size--;)
        *out++ = (unsigned char)byte;
    return to;
}

#ifdef __arm__

void __aeabi_memmove(void *to, const void *from, size_t size) {
    memmove(to, from, size);
}

void __aeabi_memset(void *to, size_t size, int byte) {
    memset(to, byte, size);
}

void __aeabi_memclr(void *to, size_t size) {
    memset(to, 0, size);
}

#define ALIAS(name, original) __typeof__(original) name __attribute__((alias(#original)));
#define ALIGNED_FORMS(name, original) ALIAS(name##4, original) ALIAS(name##8, original)
ALIAS(__aeabi_memcpy, __aeabi_memmove)
ALIGNED_FORMS(__aeabi_memcpy, __aeabi_memmove)
ALIGNED_FORMS(__aeabi_memmove, __aeabi_memmove)
ALIGNED_FORMS(__aeabi_memset, __aeabi_memset)
ALIGNED_FORMS(__aeabi_memclr, __aeabi_memclr)

#endif

#ifdef _WIN64

/* Windows commits a stack page by page. This touches each page of a frame of rax bytes, and may
 * change only r10 and r11. */
__attribute__((naked)) void __chkstk(void) {
    __asm__("   lea 8(%rsp), %r10\n"
            "   mov %r10, %r11\n"
            "   sub %rax, %r11\n"
            "1: sub $4096, %r10\n"
            "   cmp %r11, %r10\n"
            "   cmovb %r11, %r10\n"
            "   testb $0, (%r10)\n"
            "   cmp %r11, %r10\n"
            "   jne 1b\n"
            "   ret\n");
}

#endif
