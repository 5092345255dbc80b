#include "report.h"

#include "jobs.h"
#include "support/files.h"

#include <errno.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* In allocation_failure.cpp. */
void llvm_on_allocation_failure(void (*handler)(void));

static const char *running_subcommand;

/* Parts of a message may be escaped already, so backslashes stay as they are. */
static void print_line(const char *format, va_list arguments) {
    char message[sizeof(diagnostic)];
    vsnprintf(message, sizeof message, format, arguments);
    text line = {0};
    text_printf(&line, "ingot: ");
    for (const char *rest = message; *rest;) {
        size_t plain = strcspn(rest, "\\");
        size_t backslashes = strspn(rest + plain, "\\");
        text_append_printable(&line, rest, plain);
        text_append(&line, rest + plain, backslashes);
        rest += plain + backslashes;
    }
    fprintf(stderr, "%s\n", line.items);
    text_free(&line);
}

int report_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int report(const diagnostic *error) {
    return report_message("%s", error->message);
}

void report_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See `ingot %s%s--help`.\n", running_subcommand ? running_subcommand : "",
            running_subcommand ? " " : "");
    exit(EXIT_USAGE);
}

int report_output_flushed(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return report_message("cannot write the standard output: %s", strerror(errno));
}

/* From here on nothing may allocate or lock, and several threads may fail at once. */

static void clean_up(void) {
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (atomic_flag_test_and_set(&ending))
        pause();
    files_remove_temporaries();
    jobs_release();
}

/* Only the first line of `detail`: LLVM may follow it with a dump. */
static _Noreturn void end_with(const char *message, const char *detail) {
    clean_up();
    const struct iovec parts[] = {
        {(char *)message, strlen(message)}, {(char *)detail, strcspn(detail, "\n")}, {"\n", 1}};
    while (writev(STDERR_FILENO, parts, COUNT_OF(parts)) < 0 && errno == EINTR) {
    }
    _exit(EXIT_FAILURE);
}

static _Noreturn void on_out_of_memory(void) {
    end_with("ingot: out of memory; fewer jobs (-j) or a lower -O level need less", "");
}

static _Noreturn void on_llvm_error(const char *reason) {
    end_with("ingot: LLVM cannot compile this module for this target: ", reason);
}

static void on_crash(int number) {
    (void)number;
    end_with("ingot: internal error: the compiler crashed; please report it, with the module", "");
}

/* The signal, raised again, arrives when the handler returns. */
static void on_kill(int number) {
    clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

static struct {
    int number;
    void (*handler)(int);
    bool installed;
} handlers[] = {{SIGINT, on_kill, false},   {SIGTERM, on_kill, false},  {SIGHUP, on_kill, false},
                {SIGQUIT, on_kill, false},  {SIGXCPU, on_kill, false},  {SIGSEGV, on_crash, false},
                {SIGBUS, on_crash, false},  {SIGILL, on_crash, false},  {SIGFPE, on_crash, false},
                {SIGABRT, on_crash, false}, {SIGTRAP, on_crash, false}, {SIGPIPE, SIG_IGN, false},
                {SIGXFSZ, SIG_IGN, false}};

void report_faults(const char *subcommand) {
    running_subcommand = subcommand;
    out_of_memory_handler = on_out_of_memory;
    llvm_on_allocation_failure(on_out_of_memory);
    LLVMInstallFatalErrorHandler(on_llvm_error);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, a child's status is lost */
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        /* What nohup ignores, or a sanitizer handles, stays so. */
        struct sigaction before;
        sigaction(handlers[i].number, NULL, &before);
        handlers[i].installed = before.sa_handler == SIG_DFL;
        if (handlers[i].installed)
            signal(handlers[i].number, handlers[i].handler);
    }
}

void report_faults_end(void) {
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (handlers[i].installed)
            signal(handlers[i].number, SIG_DFL);
}
