/* The loader, on images made through the compiler's library. */
#include "output/output.h"

#include <ingot/abi/descriptor.h>
#include <ingot/abi/image.h>
#include <ingot/image.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

/* (func (export "f") (result i32) (i32.const 42)), with room for a memory section. */
#define MODULE(memory) \
    "\0asm\1\0\0\0\1\5\1\x60\0\1\x7f\3\2\1\0" memory "\7\5\1\1f\0\0\n\6\1\4\0\x41\x2a\x0b"
static const char plain_wasm[] = MODULE("");
static const char shared_memory_wasm[] = MODULE("\5\4\1\3\1\1");

enum { ROOM = 1 << 16 };

static text compile(const char *wasm, size_t size) {
    arena storage = {0};
    target host;
    diagnostic error = {0};
    text image = {0};
    const compile_options options = {.target = &host, .name = "test", .jobs = 1};
    assert_true(target_resolve(&(target_request){0}, &storage, &host, &error));
    assert_true(output_image_from_wasm(wasm, size, &options, &image, &error));
    arena_free(&storage);
    return image;
}

static void assert_runs(const ingot_image *image) {
    ingot_instance *instance;
    ingot_value result;
    assert_int_equal(ingot_instance_new(ingot_image_module(image), NULL, &instance, NULL),
                     INGOT_OK);
    assert_int_equal(ingot_call(ingot_export(instance, "f"), &result, 1), INGOT_OK);
    assert_int_equal(result.i32, 42);
    ingot_instance_free(instance);
}

/* Read-only and executable, as flash is. */
static char *flash_with(const text *bytes, size_t offset) {
    char *flash = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(flash + offset, bytes->items, bytes->count);
    assert_int_equal(mprotect(flash, ROOM, PROT_READ | PROT_EXEC), 0);
    return flash;
}

static void a_copy_outlives_its_bytes(void **state) {
    (void)state;
    text bytes = compile(plain_wasm, sizeof plain_wasm - 1);
    ingot_image image;
    assert_int_equal(ingot_image_load(bytes.items, bytes.count, &image, NULL), INGOT_OK);
    text_free(&bytes);
    assert_runs(&image);
    ingot_image_unload(&image);
    ingot_image_unload(&image);
}

static void it_runs_in_place_at_any_aligned_address(void **state) {
    (void)state;
    text bytes = compile(plain_wasm, sizeof plain_wasm - 1);
    size_t alignment = ingot_image_word((uint8_t *)bytes.items + INGOT_IMAGE_ALIGNMENT_AT);
    const size_t offsets[] = {0, 3 * alignment, 4};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char *flash = flash_with(&bytes, offsets[i]);
        ingot_image image;
        ingot_status status = ingot_image_in_place(flash + offsets[i], ROOM / 2, &image, NULL);
        assert_int_equal(status, offsets[i] % alignment ? INGOT_BAD_ARGUMENT : INGOT_OK);
        if (status == INGOT_OK)
            assert_runs(&image);
        munmap(flash, ROOM);
    }
    text_free(&bytes);
}

static void builtins_beyond_the_core_are_opt_in(void **state) {
    (void)state;
    text bytes = compile(shared_memory_wasm, sizeof shared_memory_wasm - 1);
    char *flash = flash_with(&bytes, 0);
    ingot_image image;
    ingot_error error;
    assert_int_equal(ingot_image_in_place(flash, ROOM, &image, &error), INGOT_INCOMPATIBLE);
    assert_non_null(strstr(error.message, "ingot_image_in_place_full"));
    assert_int_equal(ingot_image_in_place_full(flash, ROOM, &image, &error), INGOT_OK);
    assert_runs(&image);
    munmap(flash, ROOM);
    text_free(&bytes);
}

static void every_truncation_and_flipped_bit_is_refused(void **state) {
    (void)state;
    text bytes = compile(plain_wasm, sizeof plain_wasm - 1);
    uint8_t *raw = (uint8_t *)bytes.items;
    ingot_image image;
    for (size_t size = 0; size < bytes.count; size++)
        assert_int_equal(ingot_image_load(raw, size, &image, NULL), INGOT_BAD_IMAGE);
    for (size_t bit = 0; bit < 8 * bytes.count; bit++) {
        raw[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_int_equal(ingot_image_in_place(raw, bytes.count, &image, NULL), INGOT_BAD_IMAGE);
        raw[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    text_free(&bytes);
}

static void another_runtimes_image_is_refused_with_the_reason(void **state) {
    (void)state;
    const struct {
        size_t field;
        const char *reason;
    } changes[] = {{offsetof(ingot_descriptor, fingerprint), "recompile"},
                   {offsetof(ingot_descriptor, float_abi), "soft-float"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        text bytes = compile(plain_wasm, sizeof plain_wasm - 1);
        uint8_t *raw = (uint8_t *)bytes.items;
        memset(raw + ingot_image_word(raw + INGOT_IMAGE_DESCRIPTOR_AT) + changes[i].field, 0, 4);
        ingot_image_set_word(raw + INGOT_IMAGE_CHECKSUM_AT, ingot_image_checksum(raw, bytes.count));
        ingot_image image;
        ingot_error error;
        assert_int_equal(ingot_image_load(raw, bytes.count, &image, &error), INGOT_INCOMPATIBLE);
        assert_non_null(strstr(error.message, changes[i].reason));
        text_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_outlives_its_bytes),
        cmocka_unit_test(it_runs_in_place_at_any_aligned_address),
        cmocka_unit_test(builtins_beyond_the_core_are_opt_in),
        cmocka_unit_test(every_truncation_and_flipped_bit_is_refused),
        cmocka_unit_test(another_runtimes_image_is_refused_with_the_reason)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
