/* Runs scripts on any target, each in a process of its own, and prints their totals. */
#include "codegen/codegen.h"
#include "tool/run.h"

#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: spec [OPTION...] SCRIPT.json|FOLDER... [-- PLAYER...]\n"
    "  -O0 -O1 -O2 -O3 -Os, -g, --bounds guard|check, --target TRIPLE, --cpu NAME, --features "
    "LIST\n"
    "                 as for `ingot compile`\n"
    "  --verify       run LLVM's verifier\n"
    "  --constants    run the assertions again, with their operands compiled in\n"
    "  --keep FOLDER  leave the bundles there, to run the player under a debugger\n"
    "  -j COUNT       scripts at a time\n"
    "  PLAYER         the command that runs a bundle, if not this machine's spec-player\n";

typedef struct request {
    settings settings;
    target_request target;
    const char *bounds;
    bool constants;
    size_t jobs;
    glob_t scripts;
} request;

void run_fail(run *self, const char *format, ...) {
    printf("%s:%u: ", text_string(&self->name), *self->line);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("%s\n", self->with_constants ? " (with constant operands)" : "");
    self->tally->failed++;
}

static void run_script(const request *wanted, const char *path, progress *result) {
    for (int pass = 0; pass <= wanted->constants; pass++) {
        run self = {
            &wanted->settings, path, pass, {0}, pass ? &result->with_constants : &result->plain,
            &result->line};
        text_printf(&self.name, "%s", path);
        text bundle = {0};
        if (script_to_bundle(&self, &bundle))
            play_bundle(&self, &bundle);
        text_free(&bundle);
        text_free(&self.name);
    }
}

static void run_scripts(const request *wanted, progress *results) {
    size_t count = wanted->scripts.gl_pathc;
    pid_t *workers = ALLOCATE(pid_t, count);
    for (size_t started = 0, ended = 0; ended < count;) {
        if (started < count && started - ended < wanted->jobs) {
            workers[started] = fork();
            if (workers[started] == 0) {
                run_script(wanted, wanted->scripts.gl_pathv[started], &results[started]);
                _exit(EXIT_SUCCESS);
            }
            started++;
            continue;
        }
        int status = -1;
        pid_t worker = wait(&status);
        size_t i = started - 1;
        while (i > 0 && workers[i] != worker)
            i--;
        if (status != 0) {
            printf("%s: the compiler crashed on the module at line %u of the source\n",
                   wanted->scripts.gl_pathv[i], results[i].line);
            results[i].plain.failed++;
        }
        ended++;
    }
    free(workers);
}

static void add_tally(tally *total, const tally *part) {
    total->passed += part->passed;
    total->failed += part->failed;
    total->did_not_fit += part->did_not_fit;
    total->superseded += part->superseded;
}

static void print_tally(const char *title, const tally *total) {
    printf("%s: %lu passed, %lu failed", title, total->passed, total->failed);
    if (total->did_not_fit)
        printf(", %lu skipped (do not fit in RAM or address space)", total->did_not_fit);
    if (total->superseded)
        printf(", %lu skipped (superseded)", total->superseded);
    printf("\n");
}

static bool report(const request *wanted, const progress *results) {
    progress total = {0};
    for (size_t i = 0; i < wanted->scripts.gl_pathc; i++) {
        tally both = results[i].plain;
        add_tally(&both, &results[i].with_constants);
        if (both.failed || both.did_not_fit)
            print_tally(wanted->scripts.gl_pathv[i], &both);
        add_tally(&total.plain, &results[i].plain);
        add_tally(&total.with_constants, &results[i].with_constants);
    }
    print_tally("commands", &total.plain);
    if (wanted->constants)
        print_tally("with constant operands", &total.with_constants);
    return total.plain.passed && !total.plain.failed && !total.with_constants.failed;
}

/* A folder stands for the scripts in it and in the folders just below. */
static bool add_scripts(glob_t *scripts, const char *path) {
    size_t before = scripts->gl_pathc;
    text literal = {0};
    for (const char *at = path; *at; at++)
        text_printf(&literal, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    const char *const suffixes[] = {"/*.json", "/*/*.json", ""};
    for (size_t i = 0; i < COUNT_OF(suffixes) && (*suffixes[i] || scripts->gl_pathc == before);
         i++) {
        text pattern = {0};
        text_printf(&pattern, "%s%s", text_string(&literal), suffixes[i]);
        glob(pattern.items, scripts->gl_pathc ? GLOB_APPEND : 0, NULL, scripts);
        text_free(&pattern);
    }
    text_free(&literal);
    if (scripts->gl_pathc == before)
        printf("there is no script at %s\n", path);
    return scripts->gl_pathc > before;
}

static bool parse_arguments(int count, char **words, request *wanted) {
    static const struct option options[] = {
        {"target", required_argument, NULL, 't'},   {"cpu", required_argument, NULL, 'c'},
        {"features", required_argument, NULL, 'f'}, {"bounds", required_argument, NULL, 'b'},
        {"keep", required_argument, NULL, 'k'},     {"verify", no_argument, NULL, 'v'},
        {"constants", no_argument, NULL, 'n'},      {0}};
    static const char levels[] = "0123s";
    for (int letter; (letter = getopt_long(count, words, "-O:j:g", options, NULL)) != -1;) {
        switch (letter) {
        case 't': wanted->target.triple = optarg; break;
        case 'c': wanted->target.cpu = optarg; break;
        case 'f': wanted->target.features = optarg; break;
        case 'b': wanted->bounds = optarg; break;
        case 'k': wanted->settings.folder = optarg; break;
        case 'g': wanted->settings.compile.debug_info = true; break;
        case 'v': wanted->settings.compile.verify = true; break;
        case 'n': wanted->constants = true; break;
        case 'j': wanted->jobs = strtoul(optarg, NULL, 10); break;
        case 'O':
            if (strlen(optarg) != 1 || !strchr(levels, *optarg))
                return false;
            wanted->settings.compile.optimization =
                (optimization)(strchr(levels, *optarg) - levels);
            break;
        default:
            if (letter != 1 || !add_scripts(&wanted->scripts, optarg))
                return false;
        }
    }
    if (optind < count)
        wanted->settings.player = words + optind;
    return wanted->scripts.gl_pathc && wanted->jobs &&
           (strcmp(wanted->bounds, "guard") == 0 || strcmp(wanted->bounds, "check") == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(int count, char **words) {
    static char *own_player[] = {SPEC_PLAYER, NULL};
    static request wanted = {
        .settings = {.compile = {.name = "spec", .optimization = OPTIMIZE_2, .jobs = 1},
                     .player = own_player},
        .bounds = "guard",
        .jobs = 1};
    static arena strings;
    static target machine;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!parse_arguments(count, words, &wanted)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    diagnostic error = {0};
    if (!target_resolve(&wanted.target, &strings, &machine, &error)) {
        fprintf(stderr, "spec: %s\n", error.message);
        return EXIT_USAGE;
    }
    wanted.settings.compile.target = &machine;
    wanted.settings.compile.guard_pages =
        strcmp(wanted.bounds, "guard") == 0 && target_can_guard(&machine);

    static char temporary[] = "/tmp/ingot-spec-XXXXXX";
    progress *results = mmap(NULL, wanted.scripts.gl_pathc * sizeof *results,
                             PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED || !mkdtemp(temporary)) {
        perror("spec");
        return EXIT_FAILURE;
    }
    wanted.settings.cache = temporary;
    if (!wanted.settings.folder)
        wanted.settings.folder = temporary;
    run_scripts(&wanted, results);
    nftw(temporary, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return report(&wanted, results) ? EXIT_SUCCESS : EXIT_FAILURE;
}
