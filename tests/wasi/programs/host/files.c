/* Directories: what a host grants, and that a guest stays inside them. */
#include "fixture.h"

#include "checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void open_file_limit(const char *name) {
    ingot_wasi_options grants = usual_grants();
    grants.max_open_files = 8;
    run_granted(&grants, name);
}

static void expect_refusal(ingot_wasi_options grants, ingot_status status, const char *words) {
    ingot_wasi *wasi;
    ingot_error error;
    CHECK(ingot_wasi_new(&grants, &wasi, &error) == status && error.status == status && !wasi);
    CHECK_SAYING(error.message, strstr(error.message, words));
}

static void bad_grants(const char *name) {
    (void)name;
    const ingot_wasi_directory missing = {.host_path = "no\033such"},
                               file = {.host_path = "outside/secret"}, unnamed = {0};
    expect_refusal((ingot_wasi_options){.directories = &missing, .directory_count = 1},
                   INGOT_SYSTEM_ERROR, "'no?such': it does not exist");
    expect_refusal((ingot_wasi_options){.directories = &file, .directory_count = 1},
                   INGOT_SYSTEM_ERROR, "it is not a directory");
    expect_refusal((ingot_wasi_options){.directories = &unnamed, .directory_count = 1},
                   INGOT_BAD_ARGUMENT, "NULL");
    expect_refusal((ingot_wasi_options){.max_open_files = 2}, INGOT_BAD_ARGUMENT, "at least 3");
    expect_refusal((ingot_wasi_options){.streams[1].kind = INGOT_WASI_CALLBACK}, INGOT_BAD_ARGUMENT,
                   "stdout");
    ingot_wasi_options grants = {.socket_count = 1};
    open_pipe(&grants);
    grants.sockets = &grants.streams[0].handle;
    expect_refusal(grants, INGOT_SYSTEM_ERROR, "it is not a socket");
    close_pipe();
}

typedef struct heap {
    long until_failure;
    size_t in_use;
} heap;

static void *resize(void *data, void *block, size_t old_size, size_t new_size) {
    heap *counts = data;
    if (new_size && counts->until_failure-- == 0)
        return NULL;
    counts->in_use += new_size - old_size;
    free(block); /* WASI never resizes in place */
    return new_size ? malloc(new_size) : NULL;
}

static void short_of_memory(const char *name) {
    make_file("box/file", "");
    heap counts = {-1, 0};
    long failing = 0;
    for (; counts.until_failure < 0; failing++) {
        counts.until_failure = failing;
        ingot_wasi_options grants = usual_grants();
        grants.allocator = (ingot_allocator){resize, &counts};
        guest running = {0};
        ingot_status status = ingot_wasi_new(&grants, &running.wasi, NULL);
        CHECK(status == INGOT_OK || status == INGOT_OUT_OF_MEMORY);
        if (status == INGOT_OK) {
            CHECK(!ingot_instance_new(&checks_module, &(ingot_options){.wasi = running.wasi},
                                      &running.instance, NULL));
            CHECK(call_test(running.instance, name) == INGOT_OK);
        }
        end_guest(running);
        CHECK(counts.in_use == 0);
    }
    CHECK(failing > 20);
}

const test file_tests[] = {{"transfers", run_usual},
                           {"appending", run_usual},
                           {"sizes_and_times", run_usual},
                           {"names", run_usual},
                           {"listing", run_usual},
                           {"descriptors", run_usual},
                           {"open_file_limit", open_file_limit},
                           {"bad_grants", bad_grants},
                           {"short_of_memory", short_of_memory},
                           {"dots", run_usual},
                           {"read_only", run_usual},
                           {"bad_pointers", run_usual},
#ifdef _WIN32
                           {"windows_names", run_usual},
#endif
                           {0}};
