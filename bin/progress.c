#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MILLISECONDS = 1000 };

static long long started;
static bool watched, drawn;

static long long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

void progress_begin(void) {
    const char *terminal = getenv("TERM");
    /* Jobs under make share one terminal. */
    watched =
        isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0 && !getenv("MAKELEVEL");
    started = milliseconds();
}

/* The cursor stays at the start of the line, so that whatever ends the process writes over it. */
void progress_update(uint64_t done, uint64_t total) {
    static const char bar[] = "==============================";
    const int width = sizeof bar - 1;
    if (!watched || !total || milliseconds() - started < QUIET_MILLISECONDS)
        return;
    int percent = (int)(done * 100 / total);
    fprintf(stderr, "Compiling [%-*.*s] %3d%%\r", width, percent * width / 100, bar, percent);
    drawn = true;
}

void progress_end(void) {
    if (drawn)
        fputs("\033[K", stderr);
    drawn = false;
}
