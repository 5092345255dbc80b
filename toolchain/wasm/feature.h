/* The proposals that a module can use. All are always accepted; the set only says which it does. */
#ifndef WASM_FEATURE_H
#define WASM_FEATURE_H

#include <stdbool.h>
#include <stdint.h>

#define WASM_FEATURES(X)                                \
    X(MVP, "mvp")                                       \
    X(SIGN_EXTENSION, "sign-extension")                 \
    X(SATURATING_CONVERSIONS, "saturating-conversions") \
    X(MULTI_VALUE, "multi-value")                       \
    X(BULK_MEMORY, "bulk-memory")                       \
    X(REFERENCE_TYPES, "reference-types")               \
    X(SIMD, "simd")                                     \
    X(RELAXED_SIMD, "relaxed-simd")                     \
    X(TAIL_CALLS, "tail-calls")                         \
    X(TYPED_REFERENCES, "typed-references")             \
    X(GC, "gc")                                         \
    X(EXCEPTIONS, "exceptions")                         \
    X(LEGACY_EXCEPTIONS, "legacy-exceptions")           \
    X(MEMORY64, "memory64")                             \
    X(MULTI_MEMORY, "multi-memory")                     \
    X(EXTENDED_CONST, "extended-const")                 \
    X(THREADS, "threads")                               \
    X(CUSTOM_PAGE_SIZES, "custom-page-sizes")           \
    X(WIDE_ARITHMETIC, "wide-arithmetic")               \
    X(BRANCH_HINTS, "branch-hints")

typedef enum wasm_feature {
#define WASM_FEATURE_ID(id, text) WASM_FEATURE_##id,
    WASM_FEATURES(WASM_FEATURE_ID)
#undef WASM_FEATURE_ID
        WASM_FEATURE_COUNT
} wasm_feature;

typedef uint32_t wasm_features;
#define WASM_FEATURE_BIT(id) ((wasm_features)1 << WASM_FEATURE_##id)

/* Those that can allocate objects. */
#define WASM_HEAP_FEATURES \
    (WASM_FEATURE_BIT(GC) | WASM_FEATURE_BIT(EXCEPTIONS) | WASM_FEATURE_BIT(LEGACY_EXCEPTIONS))

extern const char *const wasm_feature_names[WASM_FEATURE_COUNT];

static inline bool wasm_features_have(wasm_features set, wasm_feature feature) {
    return (set >> feature & 1) != 0;
}

#endif
