/* Runs every test, or those that the arguments name. */
#include "fixture.h"

#include "checks.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define mkdir(path, mode) mkdir(path)
#define pipe(ends) _pipe(ends, 4096, O_BINARY)
#endif

void fail_at(const char *file, int line, const char *text) {
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(1);
}

ingot_wasi_options usual_grants(void) {
    static const char *const arguments[] = {"guest", "", "two words"}, *const variables[] = {
                                                                           "KEY=a=b"};
    static const ingot_wasi_directory directories[] = {{"box", "/box", false},
                                                       {"outside", NULL, true}};
    return (ingot_wasi_options){.arguments = arguments,
                                .argument_count = 3,
                                .environment = variables,
                                .environment_count = 1,
                                .streams[2].kind = INGOT_WASI_INHERIT,
                                .directories = directories,
                                .directory_count = 2};
}

guest start_guest(const ingot_module *module, const ingot_wasi_options *grants,
                  ingot_options options) {
    guest running;
    ingot_error error;
    CHECK_SAYING(error.message, !ingot_wasi_new(grants, &running.wasi, &error));
    options.wasi = running.wasi;
    CHECK_SAYING(error.message, !ingot_instance_new(module, &options, &running.instance, &error));
    return running;
}

void end_guest(guest running) {
    ingot_instance_free(running.instance);
    ingot_wasi_free(running.wasi);
}

ingot_status call_test(ingot_instance *instance, const char *name) {
    return ingot_call(ingot_export(instance, name), NULL, 0);
}

void run_granted(const ingot_wasi_options *grants, const char *name) {
    guest running = start_guest(&checks_module, grants, (ingot_options){0});
    CHECK(call_test(running.instance, name) == INGOT_OK);
    end_guest(running);
}

void run_usual(const char *name) {
    ingot_wasi_options grants = usual_grants();
    run_granted(&grants, name);
}

void make_directory(const char *path) {
    CHECK(mkdir(path, 0777) == 0);
}

void make_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

bool holds(const char *path, const char *text) {
    char found[64] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t size = fread(found, 1, sizeof found, file);
    return fclose(file) == 0 && size == strlen(text) && memcmp(found, text, size) == 0;
}

ingot_wasi_handle handle_of(int fd) {
#ifdef _WIN32
    return _get_osfhandle(fd);
#else
    return fd;
#endif
}

static int pipe_ends[2];

void open_pipe(ingot_wasi_options *grants) {
    CHECK(pipe(pipe_ends) == 0);
    for (int i = 0; i < 2; i++)
        grants->streams[i] =
            (ingot_wasi_stream){.kind = INGOT_WASI_HANDLE, .handle = handle_of(pipe_ends[i])};
}

void close_pipe(void) {
    CHECK(close(pipe_ends[0]) == 0 && close(pipe_ends[1]) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)walk;
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

/* -1 if there is no such directory. */
static int count_entries(const char *path) {
    DIR *directory = opendir(path);
    if (!directory)
        return -1;
    int count = 0;
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory))
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

static void run_test(const test *each) {
    (void)printf("%s\n", each->name);
    (void)fflush(stdout);
    (void)nftw("scratch", remove_entry, 256, FTW_DEPTH | FTW_PHYS); /* musl goes no deeper */
    make_directory("scratch");
    CHECK(chdir("scratch") == 0);
    make_directory("box");
    make_directory("outside");
    make_file("outside/secret", "secret");
    struct stat before, after;
    CHECK(stat("outside/secret", &before) == 0);
    int open_files = count_entries("/proc/self/fd");

    each->run(each->name);

    CHECK(holds("outside/secret", "secret") && count_entries("outside") == 1);
    CHECK(stat("outside/secret", &after) == 0 && after.st_mtime == before.st_mtime);
    CHECK(count_entries(".") == 2 && chdir("..") == 0);
#ifdef __linux__
    CHECK(count_entries("/proc/self/fd") == open_files);
#endif
    (void)open_files;
}

static bool is_chosen(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}

int main(int argc, char **argv) {
#ifdef __linux__
    const test *const lists[] = {file_tests, link_tests, stream_tests, thread_tests};
#else
    const test *const lists[] = {file_tests, stream_tests, thread_tests};
#endif
    int count = 0;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        for (const test *each = lists[i]; each->name; each++) {
            if (is_chosen(each->name, argc, argv)) {
                run_test(each);
                count++;
            }
        }
    }
    return count == 0;
}
