/* The driver: finds the subcommand and runs it. */
#include "commands.h"
#include "report.h"
#include "support/memory.h"
#include "support/nearest.h"

#include <ingot/version.h>

#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND_ROW(name, summary) {#name, summary, name##_command},
    COMMANDS(COMMAND_ROW)
#undef COMMAND_ROW
};

static void print_help(FILE *stream) {
    fputs("Usage: ingot COMMAND [OPTIONS]\n\n"
          "Ingot compiles WebAssembly ahead of time into native code.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  ingot run app.wasm\n"
          "  ingot compile calc.wasm -o calc.o --header calc.h\n"
          "  ingot compile app.wasm --emit exe -o app\n\n"
          "`ingot COMMAND --help` lists a command's options, and `ingot --version` the version.\n",
          stream);
}

static bool is_any(const char *word, const char *name, const char *option, const char *letter) {
    return strcmp(word, name) == 0 || strcmp(word, option) == 0 || strcmp(word, letter) == 0;
}

static int run_subcommand(int argc, char **argv) {
    nearest search = {.misspelled = argv[0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0) {
            report_faults(commands[i].name);
            return commands[i].run(argc, argv);
        }
        nearest_consider(&search, commands[i].name);
    }
    if (argv[0][0] == '-' || strchr(argv[0], '.'))
        report_usage("a command, such as compile or run, must come before %s", argv[0]);
    if (!nearest_is_close(&search))
        report_usage("unknown command '%s'", argv[0]);
    report_usage("unknown command '%s'; the nearest is %s", argv[0], search.best);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (is_any(argv[1], "version", "--version", "-V")) {
        printf("ingot %s (LLVM %s, runtime fingerprint %08x)\n", INGOT_VERSION, LLVM_VERSION_STRING,
               INGOT_FINGERPRINT);
        return EXIT_SUCCESS;
    }
    if (!is_any(argv[1], "help", "--help", "-h"))
        return run_subcommand(argc - 1, argv + 1);
    if (argc > 2)
        return run_subcommand(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    return report_output_flushed(dispatch(argc, argv));
}
