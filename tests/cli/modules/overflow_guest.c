/* Each export takes about as many bytes of its stack as it is told to, in a way of its own. */
#define EXPORT(name) __attribute__((export_name(#name), noinline))
#define FRAME 96

static volatile int initialized = 7;
static volatile char zero_filled[4096];

static int touch(volatile char *bytes) {
    bytes[0] = 1;
    return bytes[0] + initialized + zero_filled[sizeof zero_filled - 1];
}

static int (*volatile opaque_touch)(volatile char *) = touch;

EXPORT(recursion) int recursion(int size) { /* NOLINT(misc-no-recursion) */
    volatile char bytes[FRAME];
    return (size > 0 ? recursion(size - FRAME) : 0) + opaque_touch(bytes);
}

EXPORT(array) int array(int size) {
    volatile char bytes[size];
    return opaque_touch(bytes);
}

/* Like the next, it calls nothing, and so never writes the stack pointer back. */
EXPORT(leaf_array) int leaf_array(int size) {
    volatile char bytes[size];
    bytes[0] = 9;
    return bytes[0] - 1;
}

__attribute__((noinline)) static int leaf(int at) {
    volatile char bytes[FRAME];
    bytes[at] = 9;
    return bytes[at] - 1;
}

EXPORT(red_zone) int red_zone(int size) {
    volatile char bytes[size - FRAME];
    bytes[0] = 0;
    return leaf(bytes[0]) + bytes[0];
}

/* Addresses that are made from the frame's, and lie nowhere near the stack. */
EXPORT(arithmetic) int arithmetic(int offset) {
    volatile char bytes[16];
    unsigned long address = (unsigned long)bytes;
    bytes[0] = (address - 0x1000000) % (unsigned)offset < (unsigned)offset;
    return bytes[0] + (address - (unsigned)offset != 0);
}
