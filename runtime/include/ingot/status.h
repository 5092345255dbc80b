/* How a call ends. A trap's text is the wording of the WebAssembly spec tests. */
#ifndef INGOT_STATUS_H
#define INGOT_STATUS_H

#include <stdint.h>

#define INGOT_TRAPS(X)                                     \
    X(UNREACHABLE, "unreachable")                          \
    X(MEMORY_BOUNDS, "out of bounds memory access")        \
    X(TABLE_BOUNDS, "out of bounds table access")          \
    X(ARRAY_BOUNDS, "out of bounds array access")          \
    X(UNDEFINED_ELEMENT, "undefined element")              \
    X(UNINITIALIZED_ELEMENT, "uninitialized element")      \
    X(CALL_TYPE, "indirect call type mismatch")            \
    X(DIVIDE_BY_ZERO, "integer divide by zero")            \
    X(INTEGER_OVERFLOW, "integer overflow")                \
    X(INVALID_CONVERSION, "invalid conversion to integer") \
    X(STACK_EXHAUSTED, "call stack exhausted")             \
    X(GUEST_STACK, "guest stack overflow")                 \
    X(NULL_REFERENCE, "null reference")                    \
    X(NULL_FUNCTION, "null function reference")            \
    X(NULL_STRUCT, "null structure reference")             \
    X(NULL_ARRAY, "null array reference")                  \
    X(NULL_I31, "null i31 reference")                      \
    X(NULL_EXCEPTION, "null exception reference")          \
    X(CAST, "cast failure")                                \
    X(UNALIGNED_ATOMIC, "unaligned atomic")                \
    X(UNSHARED_WAIT, "expected shared memory")             \
    X(HEAP_EXHAUSTED, "heap exhausted")                    \
    X(INTERRUPTED, "interrupted")                          \
    X(OUT_OF_FUEL, "out of fuel")                          \
    X(HOST, "trap raised by the host")

#define INGOT_FAILURES(X)                               \
    X(EXCEPTION, "uncaught exception")                  \
    X(EXIT, "guest exited")                             \
    X(OUT_OF_MEMORY, "out of memory")                   \
    X(UNLINKABLE, "cannot bind imports")                \
    X(INCOMPATIBLE, "module does not fit this runtime") \
    X(BAD_IMAGE, "not a usable image")                  \
    X(BAD_ARGUMENT, "bad argument")                     \
    X(SYSTEM_ERROR, "system error")

typedef int32_t ingot_status;

enum {
    INGOT_OK,
#define INGOT_TRAP_STATUS(name, text) INGOT_TRAP_##name,
    INGOT_TRAPS(INGOT_TRAP_STATUS)
#undef INGOT_TRAP_STATUS
#define INGOT_FAILURE_STATUS(name, text) INGOT_##name,
        INGOT_FAILURES(INGOT_FAILURE_STATUS)
#undef INGOT_FAILURE_STATUS
            INGOT_STATUS_COUNT
};

static inline int ingot_is_trap(ingot_status status) {
    return status > INGOT_OK && status < INGOT_EXCEPTION;
}

#endif
