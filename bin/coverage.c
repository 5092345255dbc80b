/* ingot coverage */
#include "inspect/coverage.h"
#include "commands.h"
#include "input.h"
#include "settings.h"
#include "support/files.h"

enum { KEY_SKIP_MISSING = CLI_LONG_ONLY };

typedef struct coverage_request {
    const char *output;
    bool skip_missing;
} coverage_request;

static const cli_option options[] = {
    {'o', "output", "FILE", "the tracefile (default: the standard output)"},
    {KEY_SKIP_MISSING, "skip-missing", NULL,
     "leave out source files that are not here, such as the C library's"},
    {0}};

static const cli_syntax syntax = {
    .usage = "coverage [OPTIONS] MODULE.wasm PROFILE...",
    .description =
        "Writes an LCOV tracefile of the functions, lines and branches that the profiles\n"
        "counted, added together. The module must have been built with -g.",
    .groups = (const cli_group[]){{"Options", options}, {0}},
    .examples = "  ingot coverage tests.wasm tests.profile --skip-missing -o tests.info\n"
                "  genhtml --branch-coverage --demangle-cpp tests.info -o report\n"};

static void apply_option(void *data, int key, const char *value) {
    coverage_request *request = data;
    if (key == KEY_SKIP_MISSING)
        request->skip_missing = true;
    else
        request->output = cli_string(value);
}

int coverage_command(int argc, char **argv) {
    coverage_request request = {.output = "-"};
    int first = cli_parse(&syntax, argc, argv, apply_option, &request);
    const char *output = request.output;
    if (argc - first < 2)
        report_usage("name a module, and then at least one profile");
    for (int i = first; i < argc; i++)
        if (files_are_same(output, argv[i]))
            report_usage("%s is an input; name another file for the output", output);

    input file = {0};
    profile counts = {0};
    text tracefile = {0};
    diagnostic error = {0};
    bool ok = input_read(&file, argv[first], &error) && input_validate(&file, &error);
    for (int i = first + 1; ok && i < argc; i++)
        ok = input_add_profile(&counts, argv[i], &error);
    ok = ok &&
         (coverage_report(&file.module, &counts, request.skip_missing, &tracefile, &error) ||
          fail_within(&error, "%s", file.path)) &&
         files_write(&(file_contents){output, &tracefile, false}, 1, &error);
    text_free(&tracefile);
    text_free(&counts.records);
    input_free(&file);
    return ok ? EXIT_SUCCESS : report(&error);
}
