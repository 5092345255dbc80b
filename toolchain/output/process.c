#include "output/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* In lld_entry.cpp. Returns whether the link succeeded, if it returns at all. */
bool lld_link_elf(const char *const *arguments, size_t count);

/* Runs in the child, and returns its exit status. */
typedef int tool_body(command_line *command);

void command_append(command_line *command, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(*command, words[i]);
}

static int run_lld(command_line *command) {
    return !lld_link_elf(command->items, command->count);
}

static int run_program(command_line *command) {
    VECTOR_PUSH(*command, NULL);
    signal(SIGPIPE, SIG_DFL);
    execvp(command->items[0], (char *const *)command->items);
    dprintf(STDERR_FILENO, "cannot start it: %s", strerror(errno));
    return 1;
}

/* Reads both to their ends at once, so that neither can fill and stop the child. */
static void drain(struct pollfd pipes[2], text *collected[2]) {
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (poll(pipes, 2, -1) < 0)
            continue;
        for (int i = 0; i < 2; i++) {
            if (!pipes[i].revents)
                continue;
            char chunk[1 << 16];
            ssize_t moved = read(pipes[i].fd, chunk, sizeof chunk);
            if (moved > 0) {
                text_append(collected[i], chunk, (size_t)moved);
            } else if (moved == 0 || errno != EINTR) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
}

static bool await(pid_t child, const char *tool, text *complaints, diagnostic *error) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return fail(error, "lost track of %s: %s", tool, strerror(errno));
    if (WIFSIGNALED(status))
        return fail(error, "%s was ended by a signal: %s", tool, strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == 0)
        return true;
    while (complaints->count && VECTOR_LAST(*complaints) == '\n')
        complaints->items[--complaints->count] = '\0';
    VECTOR_EACH (character, *complaints)
        if (*character == '\n')
            *character = ' ';
    return fail(error, "%s failed: %s", tool, text_string(complaints));
}

static bool run_child(tool_body *body, command_line command, text *printed, diagnostic *error) {
    const char *tool = command.items[0];
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    pid_t child = pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        __fpurge(stdout); /* lld flushes what the parent has yet to print */
        dup2(out[1], STDOUT_FILENO);
        dup2(err[1], STDERR_FILENO);
        _exit(body(&command));
    }
    int cause = errno;
    close(out[1]);
    close(err[1]);
    text complaints = {0};
    drain((struct pollfd[]){{out[0], POLLIN, 0}, {err[0], POLLIN, 0}},
          (text *[]){printed, &complaints});
    bool succeeded = child > 0 ? await(child, tool, &complaints, error)
                               : fail(error, "cannot start %s: %s", tool, strerror(cause));
    text_free(&complaints);
    return succeeded;
}

bool process_run_lld(const command_line *command, text *printed, diagnostic *error) {
    return run_child(run_lld, *command, printed, error);
}

bool process_run(const command_line *command, text *printed, diagnostic *error) {
    return run_child(run_program, *command, printed, error);
}

bool process_is_on_path(const char *program) {
    bool found = false;
    for (const char *path = getenv("PATH"); path && *path && !found; path += *path == ':') {
        int length = (int)strcspn(path, ":");
        text candidate = {0};
        text_printf(&candidate, "%.*s/%s", length, path, program);
        found = access(candidate.items, X_OK) == 0;
        text_free(&candidate);
        path += length;
    }
    return found;
}
