/* Loaded modules, under the same API as linked ones and together with them. */
#include "loaded_basics.h"
#include "provider.h"
#include "support.h"

#include <ingot/image.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(a_header_serves_any_module_with_its_exports) {
    ingot_image image;
    ingot_error error;
    assert_ok(ingot_image_load_file(BASICS, &image, NULL));
    assert_ok(loaded_basics_module_check(ingot_image_module(&image), &error));
    assert_status(loaded_basics_module_check(&provider_module, &error), INGOT_UNLINKABLE);

    ingot_import import = host_import(echo);
    const ingot_options options = {.imports = &import, .import_count = 1};
    ingot_instance *instances[] = {instantiate(ingot_image_module(&image), &options),
                                   instantiate(&basics_module, &options),
                                   instantiate(&provider_module, NULL)};
    for (size_t i = 0; i < COUNT(instances); i++) {
        int32_t value = -1;
        ingot_ref old;
        assert_ok(loaded_basics_load(instances[i], 0, &value));
        assert_int_equal(value, 0);
        assert_status(loaded_basics_load(instances[i], PAGE, &value), INGOT_TRAP_MEMORY_BOUNDS);
        assert_status(loaded_basics_keep(instances[i], NULL, &old),
                      i < 2 ? INGOT_OK : INGOT_BAD_ARGUMENT);
        ingot_instance_free(instances[i]);
    }
    ingot_image_unload(&image);
}

static void work_together(const ingot_module *library, const ingot_module *user) {
    ingot_import import = {"lib", .instance = instantiate(library, NULL)};
    ingot_instance *consumer =
        instantiate(user, &(ingot_options){.imports = &import, .import_count = 1});
    assert_int_equal(call(consumer, "work", 21, 0), 5);
    assert_int_equal(call(import.instance, "load", 4, 0), 42);
    assert_int_equal(call(consumer, "count_down", 1000, 0), 77);
    assert_int_equal(call(consumer, "catch", 9, 0), 9);
    assert_status(try_call(consumer, "load", PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    ingot_instance_free(consumer);
    ingot_instance_free(import.instance);
}

TEST(an_image_imports_from_objects_and_images) {
    ingot_image provider;
    ingot_image consumer;
    assert_ok(ingot_image_load_file(PROVIDER, &provider, NULL));
    assert_ok(ingot_image_load_file(CONSUMER, &consumer, NULL));
    work_together(&provider_module, ingot_image_module(&consumer));
    work_together(ingot_image_module(&provider), ingot_image_module(&consumer));
    ingot_image_unload(&consumer);
    ingot_image_unload(&provider);
}

static ingot_status negate(ingot_instance *caller, void *data, ingot_value *values) {
    (void)caller, (void)data;
    values[0].i32 = -values[0].i32;
    return INGOT_OK;
}

TEST(the_small_loader_binds_host_functions_and_names_its_limit) {
    int file = open(BASICS, O_RDONLY);
    if (file < 0)
        abort();
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    close(file);
    ingot_image image;
    assert_ok(ingot_image_in_place(bytes, size, &image, NULL));

    ingot_import import = {"env", "host", {i32s, 1, 1}, .callback = negate};
    const ingot_options options = {.imports = &import, .import_count = 1};
    ingot_instance *basics = instantiate(ingot_image_module(&image), &options);
    assert_int_equal(call(basics, "ask_host", 5, 0), -4);
    assert_ok(ingot_instance_reset(basics));
    assert_int_equal(call(basics, "ask_host", 6, 0), -5);

    import = (ingot_import){"env", "host", .value = ingot_export(basics, "load")};
    assert_refused(ingot_image_module(&image), &options, INGOT_INCOMPATIBLE, "in_place_full");
    import = (ingot_import){"env", .instance = basics};
    assert_refused(ingot_image_module(&image), &options, INGOT_INCOMPATIBLE, "in_place_full");
    ingot_instance_free(basics);
    munmap(bytes, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_serves_any_module_with_its_exports),
        cmocka_unit_test(an_image_imports_from_objects_and_images),
        cmocka_unit_test(the_small_loader_binds_host_functions_and_names_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
