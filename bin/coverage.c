/* ingot coverage */
#include "output/coverage.h"
#include "commands.h"
#include "input.h"
#include "settings.h"
#include "support/files.h"

static const cli_option options[] = {
    {'o', "output", "FILE", "the tracefile (default: the standard output)"}, {0}};

static const cli_syntax syntax = {
    .usage = "coverage [OPTIONS] MODULE.wasm PROFILE...",
    .description =
        "Writes an LCOV tracefile of the functions, lines and branches that the profiles\n"
        "counted, added together. The module must have been built with -g.",
    .groups = (const cli_group[]){{"Options", options}, {0}},
    .examples = "  ingot coverage tests.wasm tests.profile -o tests.info\n"
                "  genhtml --branch-coverage tests.info -o report\n"};

static void apply_option(void *output, int key, const char *value) {
    (void)key;
    *(const char **)output = cli_string(value);
}

int coverage_command(int argc, char **argv) {
    const char *output = "-";
    int first = cli_parse(&syntax, argc, argv, apply_option, (void *)&output);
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
         (coverage_report(&file.module, &counts, &tracefile, &error) ||
          fail_within(&error, "%s", file.path)) &&
         files_write(&(file_contents){output, &tracefile, false}, 1, &error);
    text_free(&tracefile);
    text_free(&counts.records);
    input_free(&file);
    return ok ? EXIT_SUCCESS : report(&error);
}
