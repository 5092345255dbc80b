/* ingot targets */
#include "cli.h"
#include "commands.h"
#include "target/catalog.h"
#include "target/table.h"

#include <stdio.h>
#include <string.h>

enum { KEY_CPU = CLI_LONG_ONLY, KEY_FEATURES, KEY_ABI };

static const cli_option options[] = {{KEY_CPU, "cpu", "NAME", "describe the target with this CPU"},
                                     {KEY_FEATURES, "features", "+A,-B", "and with these features"},
                                     {KEY_ABI, "target-abi", "ABI", "and with this ABI"},
                                     {0}};

static const cli_syntax syntax = {
    .usage = "targets [OPTIONS] [TRIPLE]",
    .description =
        "Lists the targets. Given one, says what it means and lists its CPUs and features.",
    .groups = (const cli_group[]){{"Options", options}, {0}},
    .examples = "  ingot targets\n"
                "  ingot targets aarch64-linux-gnu\n"
                "  ingot targets arm-none-eabi --cpu cortex-m7 --target-abi hard\n"};

static void apply_option(void *data, int key, const char *value) {
    target_request *request = data;
    *(key == KEY_CPU   ? &request->cpu
      : key == KEY_ABI ? &request->abi
                       : &request->features) = cli_string(value);
}

static void list_targets(void) {
    static const char *const titles[] = {[TIER_HOSTED] = "With an operating system:",
                                         [TIER_BARE_METAL] = "\nBare metal:",
                                         [TIER_BUILD_ONLY] = "\nBuilt by the tests, but not run:"};
    for (size_t i = 0; i < target_row_count; i++) {
        const target_row *row = &target_rows[i];
        if (i == 0 || row->tier != row[-1].tier)
            puts(titles[row->tier]);
        printf("  %-27s%s\n", row->name, row->description);
    }
    puts("\nEach may also be spelled as clang, GCC or Rust does.");
}

/* Only those that this target accepts. */
static void list_cpus(const target *described, arena *scratch) {
    enum { LINE_WIDTH = 100 };
    catalog cpus = catalog_of_cpus(described->triple);
    printf("\nCPUs:");
    size_t column = LINE_WIDTH;
    VECTOR_EACH (cpu, cpus) {
        target resolved;
        diagnostic ignored = {0};
        if (!target_resolve(&(target_request){.triple = described->name, .cpu = cpu->name}, scratch,
                            &resolved, &ignored) ||
            strcmp(resolved.name, described->name) != 0)
            continue;
        if (column + strlen(cpu->name) >= LINE_WIDTH)
            column = (size_t)printf("\n ") - 1;
        column += (size_t)printf(" %s", cpu->name);
    }
    printf("\n");
    VECTOR_FREE(cpus);
}

static void list_features(const target *described) {
    catalog features = catalog_of_features(described->triple, described->cpu, described->features);
    printf("\nFeatures (+ marks those in use):\n");
    VECTOR_EACH (feature, features)
        printf("  %c%-36s %s\n", feature->enabled ? '+' : ' ', feature->name, feature->description);
    VECTOR_FREE(features);
}

static void describe_target(const target_request *request) {
    arena scratch = {0};
    target described;
    diagnostic error = {0};
    if (!target_resolve(request, &scratch, &described, &error))
        report_usage("%s", error.message);
    printf("Target:      %s\nLLVM triple: %s\nCPU:         %s\nFloat ABI:   %s\nBounds:      %s\n"
           "Images:      %s\n",
           described.name, described.triple, described.cpu, float_abi_name(described.float_abi),
           target_can_guard(&described) ? "guard, check" : "check",
           described.library ? "yes" : "no");
    list_cpus(&described, &scratch);
    list_features(&described);
    arena_free(&scratch);
}

int targets_command(int argc, char **argv) {
    target_request request = {0};
    int first = cli_parse(&syntax, argc, argv, apply_option, &request);
    if (first + 1 < argc)
        report_usage("one target at a time: %s follows %s", argv[first + 1], argv[first]);
    request.triple = argv[first];
    if (request.triple || request.cpu || request.features || request.abi)
        describe_target(&request);
    else
        list_targets();
    return EXIT_SUCCESS;
}
