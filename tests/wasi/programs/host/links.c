/* Symbolic links and renames on Linux. Each test runs with openat2, and then with that hidden from
 * the runtime: the program is linked with --wrap=syscall. */
#include "fixture.h"

#include "checks.h"

#include <ingot/abi/wasi.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool hides_openat2;

long __real_syscall(long number, ...);

/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls for it */
long __wrap_syscall(long number, ...) {
    if (number == SYS_openat2 && hides_openat2) {
        errno = ENOSYS;
        return -1;
    }
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static void links(const char *name) {
    char *outside = realpath("outside", NULL);
    CHECK(outside && symlink(outside, "box/absolute") == 0);
    free(outside);
    run_usual(name);
}

static atomic_bool racing;

static void *shuffle(void *unused) {
    static const char *const moves[][2] = {{"box/a/b", "outside/b"},  {"box/c", "box/real"},
                                           {"box/link", "box/c"},     {"box/c", "box/link"},
                                           {"box/real", "box/c"},     {"outside/b", "box/a/b"},
                                           {"box/d/c", "box/real"},   {"box/d/link", "box/d/c"},
                                           {"box/d/c", "box/d/link"}, {"box/real", "box/d/c"}};
    while (racing)
        for (size_t i = 0; i < sizeof moves / sizeof *moves; i++)
            CHECK(rename(moves[i][0], moves[i][1]) == 0 && sched_yield() == 0);
    return unused;
}

static void races(const char *name) {
    static const char *const directories[] = {"box/a", "box/a/b", "box/c", "box/d", "box/d/c"};
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
        make_directory(directories[i]);
    make_file("box/a/secret", "decoy");
    make_file("box/c/secret", "decoy");
    make_file("box/d/c/secret", "decoy");
    CHECK(symlink("../outside", "box/link") == 0 && symlink("../../outside", "box/d/link") == 0);
    pthread_t thread;
    racing = true;
    CHECK(pthread_create(&thread, NULL, shuffle, NULL) == 0);
    run_usual(name);
    racing = false;
    CHECK(pthread_join(thread, NULL) == 0);
}

/* What the kernel finds beneath the box: an inode, or a negated errno. */
static int64_t ask_kernel(int box, const char *path, bool follows) {
    enum { BENEATH = 0x08 };
    const uint64_t how[] = {O_PATH | (follows ? 0 : O_NOFOLLOW), 0, BENEATH};
    long fd;
    do /* it gives up on ".." if anything on the machine is renamed meanwhile */
        fd = __real_syscall(SYS_openat2, box, path, how, sizeof how);
    while (fd < 0 && errno == EAGAIN);
    if (fd < 0)
        return -errno;
    struct stat status;
    CHECK(fstat((int)fd, &status) == 0 && close((int)fd) == 0);
    return (int64_t)status.st_ino;
}

static int64_t ask_runtime(ingot_instance *instance, const char *path, bool follows) {
    enum { STATUS_AT = 0, PATH_AT = 64 };
    uint8_t *memory = ingot_view(instance, 0, 256);
    size_t size = strlen(path);
    memcpy(memory + PATH_AT, path, size + 1);
    switch (ingot_wasi_path_filestat_get(instance, 3, follows, PATH_AT, (int32_t)size, STATUS_AT)) {
    case 0: break;
    case 32: return -ELOOP;
    case 44: return -ENOENT;
    case 54: return -ENOTDIR;
    case 76: return -EXDEV;
    default: return 0;
    }
    uint64_t inode = 0;
    for (int i = 7; i >= 0; i--)
        inode = inode << 8 | memory[STATUS_AT + 8 + i];
    return (int64_t)inode;
}

static uint32_t next_random(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

static void random_path(uint32_t *seed, uint32_t most, char *path) {
    static const char *const names[] = {"a", "a", "a", "b",  "f",  "l",
                                        "l", "m", ".", "..", "..", ""};
    path = stpcpy(path, names[next_random(seed) % 11]);
    for (uint32_t count = next_random(seed) % most; count; count--)
        path = stpcpy(stpcpy(path, "/"), names[next_random(seed) % 12]);
}

static void plant_links(int box, uint32_t *seed) {
    static const char *const links[] = {"l", "m", "a/l", "a/m", "a/a/l", "a/b/m", "b/l"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        char target[64];
        random_path(seed, 3, target);
        (void)unlinkat(box, links[i], 0);
        CHECK(symlinkat(target, box, links[i]) == 0);
    }
}

static void random_paths(const char *name) {
    static const char *const directories[] = {"box/a", "box/b", "box/a/a", "box/a/b", "box/a/a/a"};
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
        make_directory(directories[i]);
    make_file("box/f", "");
    make_file("box/a/f", "");
    int box = open("box", O_RDONLY);
    ingot_wasi_options grants = usual_grants();
    guest running = start_guest(&checks_module, &grants, (ingot_options){0});
    uint32_t seed = 1, rounds = ask_kernel(box, ".", true) > 0 ? 20000 : 0;
    if (!rounds)
        (void)printf("%s is skipped: there is no openat2 to compare with\n", name);
    for (uint32_t round = 0; round < rounds; round++) {
        if (round % 200 == 0)
            plant_links(box, &seed);
        char path[64];
        random_path(&seed, 6, path);
        CHECK_SAYING(path, ask_runtime(running.instance, path, round % 2) ==
                               ask_kernel(box, path, round % 2));
    }
    end_guest(running);
    CHECK(close(box) == 0);
}

static void without_openat2(const char *name) {
    for (const test *each = link_tests; each->run != without_openat2; each++) {
        hides_openat2 = true;
        if (strcmp(each->name, name + strlen("stepwise_")) == 0)
            each->run(each->name);
        hides_openat2 = false;
    }
}

const test link_tests[] = {{"links", links},
                           {"long_walks", run_usual},
                           {"races", races},
                           {"random_paths", random_paths},
                           {"stepwise_links", without_openat2},
                           {"stepwise_long_walks", without_openat2},
                           {"stepwise_races", without_openat2},
                           {"stepwise_random_paths", without_openat2},
                           {0}};
