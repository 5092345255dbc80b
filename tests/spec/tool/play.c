/* Runs the player on a bundle, in a process of its own and under a time limit. */
#include "bundle.h"
#include "support/files.h"
#include "tool/run.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the status as a shell would report it. */
static int run_player(const run *self, const text *bundle, const char *path, text *output) {
    text log = {0};
    text_printf(&log, "%s.log", path);
    VECTOR(const char *) command = {0};
    VECTOR_PUSH(command, "timeout");
    VECTOR_PUSH(command, "--kill-after=5");
    VECTOR_PUSH(command, "60");
    for (char **word = self->settings->player; *word; word++)
        VECTOR_PUSH(command, *word);
    VECTOR_PUSH(command, path);
    VECTOR_PUSH(command, NULL);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.items, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    diagnostic error = {0};
    pid_t child;
    int status = -1;
    if (files_write(&(file_contents){path, bundle, false}, 1, &error) &&
        posix_spawnp(&child, "timeout", &files, NULL, (char **)command.items, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&files);
    if (!file_read(log.items, SIZE_MAX, output, &error))
        printf("%s\n", error.message);
    text_free(&log);
    VECTOR_FREE(command);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Passes the player's own messages on, and returns whether it reached its tally. */
static bool relay(run *self, text *output) {
    bool finished = false;
    char *rest = output->items;
    for (char *line; rest && (line = strtok_r(rest, "\r\n", &rest));) {
        unsigned long passed, failed, did_not_fit;
        /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion,cert-err34-c) */
        if (sscanf(line, BUNDLE_TALLY, &passed, &failed, &did_not_fit) == 3) {
            self->tally->passed += passed;
            self->tally->failed += failed;
            self->tally->did_not_fit += did_not_fit;
            finished = true;
        } else {
            printf("%s%s\n", line, self->with_constants ? " (with constant operands)" : "");
        }
    }
    return finished;
}

static uint32_t find_crash(const run *self, text *bundle, const char *path) {
    text output = {0};
    bundle->items[0] = true;
    run_player(self, bundle, path, &output);
    uint32_t line = 0;
    for (const char *at = text_string(&output); (at = strstr(at, BUNDLE_TRACE));) {
        at += strlen(BUNDLE_TRACE);
        line = (uint32_t)strtoul(at, NULL, 10);
    }
    text_free(&output);
    return line;
}

void play_bundle(run *self, text *bundle) {
    enum { TIMED_OUT = 124 };
    const char *slash = strrchr(self->path, '/');
    text path = {0}, output = {0};
    text_printf(&path, "%s/%s.%ld%s.bundle", self->settings->folder, slash ? slash + 1 : self->path,
                (long)getpid(), self->with_constants ? ".constants" : "");
    unsigned long failed_before = self->tally->failed;
    int status = run_player(self, bundle, path.items, &output);
    if (!relay(self, &output) || (status != 0 && self->tally->failed == failed_before)) {
        *self->line = find_crash(self, bundle, path.items);
        if (status == TIMED_OUT)
            run_fail(self, "the player ran out of time");
        else
            run_fail(self, "the player crashed, with status %d", status);
    }
    text_free(&path);
    text_free(&output);
}
