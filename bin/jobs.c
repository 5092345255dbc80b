#include "jobs.h"

#include "support/text.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A token is a byte from the jobserver's pipe, and the same byte must go back. */
static struct {
    int pipe;
    volatile ssize_t count;
    char tokens[MOST_JOBS];
} held;

static unsigned allowed_cores(void) {
    cpu_set_t set;
    unsigned cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;

    /* "QUOTA PERIOD", where a quota of "max" reads as 0. */
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    char line[64];
    if (file && fgets(line, sizeof line, file)) {
        char *rest;
        unsigned long quota = strtoul(line, &rest, 10);
        unsigned long period = strtoul(rest, NULL, 10);
        if (quota && period && quota / period < cores)
            cores = (unsigned)((quota + period - 1) / period);
    }
    if (file)
        fclose(file);
    return cores;
}

/* GNU make's manual, "POSIX Jobserver Interaction": the last such option counts, and its value is
 * fifo:PATH, or two inherited descriptors. Returns the pipe, or -1. */
static int open_jobserver(void) {
    static const char option[] = "--jobserver-auth=";
    const char *value = NULL;
    for (const char *rest = getenv("MAKEFLAGS"); rest && (rest = strstr(rest, option));)
        value = rest += strlen(option);
    if (!value)
        return -1;
    /* Opening an inherited pipe afresh lets it be non-blocking for this process alone. */
    text path = {0};
    if (strncmp(value, "fifo:", strlen("fifo:")) == 0)
        text_append(&path, value + strlen("fifo:"), strcspn(value + strlen("fifo:"), " "));
    else
        text_printf(&path, "/proc/self/fd/%.*s", (int)strcspn(value, ","), value);
    struct stat status;
    bool is_pipe = stat(path.items, &status) == 0 && S_ISFIFO(status.st_mode);
    int file = is_pipe ? open(path.items, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    text_free(&path);
    return file;
}

unsigned jobs_acquire(void) {
    unsigned cores = allowed_cores();
    held.pipe = open_jobserver();
    if (held.pipe < 0)
        return cores;
    ssize_t taken = read(held.pipe, held.tokens, cores - 1);
    if (taken <= 0) {
        close(held.pipe);
        return 1;
    }
    held.count = taken;
    return 1 + (unsigned)taken;
}

void jobs_release(void) {
    ssize_t count = held.count;
    held.count = 0;
    if (count > 0 && write(held.pipe, held.tokens, (size_t)count) == count)
        close(held.pipe);
}
