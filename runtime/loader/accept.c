/* Decides whether bytes are an image that can run here. Nothing is trusted before the checksum
 * holds, and the header is read bytewise, as it may be misaligned. */
#include "core/module.h"
#include "loader/loader.h"
#include "platform/platform.h"

#include <ingot/abi/cpu.h>

/* The names are those of `machine` in the compiler's table of targets. */
#if defined(_WIN64) && (defined(__x86_64__) || defined(_M_X64))
#define MACHINE "x86_64-windows"
#elif defined(__APPLE__)
#define MACHINE "macos"
#elif defined(__x86_64__)
#define MACHINE "x86_64"
#elif defined(__i386__)
#define MACHINE "i686"
#elif defined(__aarch64__)
#define MACHINE "aarch64"
#elif defined(__arm__) && __ARM_ARCH_PROFILE == 'M'
#define MACHINE "cortex-m"
#elif defined(__arm__)
#define MACHINE "arm"
#elif defined(__riscv) && __riscv_xlen == 64
#define MACHINE "riscv64"
#elif defined(__riscv)
#define MACHINE "riscv32"
#elif defined(__s390x__)
#define MACHINE "s390x"
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define MACHINE "ppc64le"
#else
#define MACHINE "an unknown machine"
#endif

ingot_status ingot_loader_fail(ingot_error *error, ingot_status status, const char *message,
                               const char *detail) {
    if (!error)
        return status;
    char *out = error->message;
    const char *last = out + sizeof error->message - 1;
    while (*message && out < last) {
        if (*message != '%')
            *out++ = *message++;
        else if (*detail)
            *out++ = *detail++;
        else
            message++;
    }
    *out = '\0';
    error->status = status;
    error->facts.cause = 0;
    return status;
}

static bool starts_with(const uint8_t *bytes, const char *expected, size_t size) {
    while (size && *bytes++ == (uint8_t)*expected++)
        size--;
    return size == 0;
}

/* What is wrong with the bytes themselves, or NULL. */
static const char *find_damage(const uint8_t *bytes, size_t room) {
    enum { MAGIC_SIZE = sizeof INGOT_IMAGE_MAGIC - 1, NAME_SIZE = MAGIC_SIZE - 2 };
    if (room < NAME_SIZE || !starts_with(bytes, INGOT_IMAGE_MAGIC, NAME_SIZE))
        return "this is not an image";
    if (room < INGOT_IMAGE_HEADER_SIZE)
        return "the image is truncated";
    if (!starts_with(bytes, INGOT_IMAGE_MAGIC, MAGIC_SIZE))
        return "the image was copied as text";
    if (ingot_image_word(bytes + INGOT_IMAGE_VERSION_AT) != INGOT_IMAGE_VERSION)
        return "the image has another format version; recompile it";
    uint32_t size = ingot_image_word(bytes + INGOT_IMAGE_SIZE_AT);
    if (size > room)
        return "the image is truncated";
    uint32_t descriptor = ingot_image_word(bytes + INGOT_IMAGE_DESCRIPTOR_AT);
    if (size < INGOT_IMAGE_HEADER_SIZE + sizeof(ingot_descriptor) ||
        ingot_image_checksum(bytes, size) != ingot_image_word(bytes + INGOT_IMAGE_CHECKSUM_AT) ||
        descriptor > size - sizeof(ingot_descriptor) || descriptor % 8 ||
        ingot_image_word(bytes + INGOT_IMAGE_CODE_AT) > size || bytes[INGOT_IMAGE_HEADER_SIZE - 1])
        return "the image is corrupt";
    return NULL;
}

ingot_status ingot_loader_accept(const uint8_t *bytes, size_t room, const ingot_code *builtins,
                                 uint32_t flags, ingot_image *image, ingot_error *error) {
    *image = (ingot_image){0};
    const char *damage = find_damage(bytes, room);
    if (damage)
        return ingot_loader_fail(error, INGOT_BAD_IMAGE, damage, "");
    const uint8_t *machine = bytes + INGOT_IMAGE_MACHINE_AT;
    if (!starts_with(machine, MACHINE, sizeof MACHINE))
        return ingot_loader_fail(error, INGOT_INCOMPATIBLE,
                                 "the image is for %, and this is " MACHINE, (const char *)machine);
    if ((uintptr_t)bytes & ((ingot_image_word(bytes + INGOT_IMAGE_ALIGNMENT_AT) - 1) | 7))
        return ingot_loader_fail(error, INGOT_BAD_ARGUMENT, "the image is misaligned", "");
    if (ingot_image_word(bytes + INGOT_IMAGE_FLAGS_AT) & ~flags)
        return ingot_loader_fail(error, INGOT_INCOMPATIBLE, "the image needs %",
                                 "ingot_image_in_place_full");

    const ingot_descriptor *descriptor =
        (const void *)(bytes + ingot_image_word(bytes + INGOT_IMAGE_DESCRIPTOR_AT));
    image->module = (ingot_module){descriptor, builtins};
    ingot_error_facts facts = {0};
    facts.cause = ingot_find_misfit(descriptor, &facts);
    if (facts.cause) {
        if (error) {
            error->status = INGOT_INCOMPATIBLE;
            error->facts = facts;
        }
        return INGOT_INCOMPATIBLE;
    }
#if !INGOT_HOSTED
    /* The linker would have told the firmware's builder of such a mismatch in an object. */
    const char *missing = ingot_cpu_missing_feature(descriptor->cpu_features);
    if (missing)
        return ingot_loader_fail(error, INGOT_INCOMPATIBLE, "the image needs the CPU feature %",
                                 missing);
#endif
    return ingot_loader_fail(error, INGOT_OK, "", "");
}
