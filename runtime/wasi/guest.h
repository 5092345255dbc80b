/* Access to a guest's memory. Another thread may change a shared memory at any moment, so each
 * value is read once, through these functions, and only the copy is checked and used. They work on
 * any byte order and alignment. A call checks where its results go before it has any effect. */
#ifndef INGOT_WASI_GUEST_H
#define INGOT_WASI_GUEST_H

#include "preview1.h"

#include <ingot/abi/wasi.h>
#include <ingot/ingot.h>

/* NULL if any of the bytes is out of bounds. */
static inline uint8_t *guest_bytes(ingot_instance *instance, int32_t address, uint64_t size) {
    return ingot_view(instance, (uint32_t)address, size);
}

static inline uint32_t guest_load32(const volatile uint8_t *bytes) {
    uint32_t value = 0;
    for (unsigned i = 0; i < 4; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

static inline uint64_t guest_load64(const volatile uint8_t *bytes) {
    return guest_load32(bytes) | (uint64_t)guest_load32(bytes + 4) << 32;
}

static inline void guest_store32(uint8_t *bytes, uint32_t value) {
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline void guest_store64(uint8_t *bytes, uint64_t value) {
    guest_store32(bytes, (uint32_t)value);
    guest_store32(bytes + 4, (uint32_t)(value >> 32));
}

/* An iovec is {u32 address, u32 size}. A call looks at no more of them than the guest's IOV_MAX. */
enum { GUEST_VECTOR_SIZE = 8, GUEST_MAX_VECTORS = 1024 };

static inline const uint8_t *guest_vectors(ingot_instance *instance, int32_t address,
                                           int32_t count) {
    return guest_bytes(instance, address, (uint64_t)(uint32_t)count * GUEST_VECTOR_SIZE);
}

/* The bytes of one, or NULL. */
static inline uint8_t *guest_vector(ingot_instance *instance, const uint8_t *vector,
                                    uint32_t *size) {
    *size = guest_load32(vector + 4);
    return guest_bytes(instance, (int32_t)guest_load32(vector), *size);
}

/* An fdstat is {u8 type, u16 flags, u64 rights, u64 inherited}. */
static inline wasi_errno guest_put_fdstat(ingot_instance *instance, int32_t address, uint8_t type,
                                          uint32_t flags, wasi_rights rights,
                                          wasi_rights inherited) {
    const uint32_t words[] = {type | flags << 16, 0, rights, 0, inherited, 0};
    uint8_t *out = guest_bytes(instance, address, sizeof words);
    if (!out)
        return WASI_EFAULT;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        guest_store32(out + 4 * i, words[i]);
    return WASI_OK;
}

static inline wasi_errno guest_put32(ingot_instance *instance, int32_t address, uint32_t value) {
    uint8_t *out = guest_bytes(instance, address, 4);
    if (out)
        guest_store32(out, value);
    return out ? WASI_OK : WASI_EFAULT;
}

static inline wasi_errno guest_put64(ingot_instance *instance, int32_t address, uint64_t value) {
    uint8_t *out = guest_bytes(instance, address, 8);
    if (out)
        guest_store64(out, value);
    return out ? WASI_OK : WASI_EFAULT;
}

#endif
