/* What the host's tests share. They use only the C library and sockets, so that they run on every
 * hosted target. Each starts in a fresh folder that holds "box", and "outside" with its "secret".
 */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <ingot/wasi.h>

#define CHECK(condition) CHECK_SAYING(#condition, condition)
#define CHECK_SAYING(text, condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, text))
_Noreturn void fail_at(const char *file, int line, const char *text);

#define MILLISECOND UINT64_C(1000000)

typedef struct test {
    const char *name;
    void (*run)(const char *name);
} test;

/* Each list ends with an empty row. */
extern const test file_tests[], link_tests[], stream_tests[], thread_tests[];

typedef struct guest {
    ingot_wasi *wasi;
    ingot_instance *instance;
} guest;

/* Grants "box", and "outside" read-only, with stderr, three arguments and a variable. */
ingot_wasi_options usual_grants(void);

guest start_guest(const ingot_module *module, const ingot_wasi_options *grants,
                  ingot_options options);
void end_guest(guest running);
ingot_status call_test(ingot_instance *instance, const char *name);

/* Runs the guest's test of this name, which must pass. */
void run_granted(const ingot_wasi_options *grants, const char *name);
void run_usual(const char *name);

void make_directory(const char *path);
void make_file(const char *path, const char *text);
bool holds(const char *path, const char *text);
ingot_wasi_handle handle_of(int fd);

/* Makes the input and the output the two ends of a pipe, until close_pipe. */
void open_pipe(ingot_wasi_options *grants);
void close_pipe(void);

#endif
