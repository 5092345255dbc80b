#include "cli.h"

#include "support/nearest.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 30 };

static const cli_option help_option = {'h', "help", NULL, "show this help"};

/* The option that is being handled, for messages. */
static const char *current_name;

static void print_option(const cli_option *option) {
    int width = option->key < CLI_LONG_ONLY ? printf("  -%c, ", option->key) : printf("      ");
    width += printf("--%s%s%s", option->name, option->value ? " " : "",
                    option->value ? option->value : "");
    if (width >= HELP_COLUMN - 1)
        width = printf("\n") - 1;
    for (const char *line = option->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - width, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static _Noreturn void print_help(const cli_syntax *syntax) {
    printf("Usage: ingot %s\n\n%s\n", syntax->usage, syntax->description);
    for (const cli_group *group = syntax->groups; group && group->options; group++) {
        if (group->title)
            printf("\n%s:\n", group->title);
        for (const cli_option *option = group->options; option->key; option++)
            if (option->help)
                print_option(option);
    }
    printf("\nExamples:\n%s", syntax->examples);
    exit(report_output_flushed(EXIT_SUCCESS));
}

typedef struct getopt_tables {
    VECTOR(struct option) names;
    text letters;
} getopt_tables;

static void add_option(getopt_tables *tables, const cli_option *option) {
    VECTOR_PUSH(tables->names,
                (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                option->key});
    if (option->key < CLI_LONG_ONLY)
        text_printf(&tables->letters, "%c%s", option->key, option->value ? ":" : "");
}

static const char *name_of_key(const getopt_tables *tables, int key) {
    const struct option *option = tables->names.items;
    while (option->name && option->val != key)
        option++;
    return option->name;
}

static _Noreturn void refuse_option(const getopt_tables *tables, char **argv) {
    const char *known = name_of_key(tables, optopt);
    if (known)
        report_usage("--%s takes no value", known);
    /* getopt has not passed a word with letters left in it, such as a C compiler's -target. */
    const char *word = optopt ? argv[optind] : argv[optind - 1];
    if (optopt && !(word && word[0] == '-' && word[1] == optopt))
        report_usage("unknown option -%c", optopt);
    char spelled[64];
    snprintf(spelled, sizeof spelled, "%.*s", (int)strcspn(word, "="), word);
    nearest search = {.misspelled = spelled + strspn(spelled, "-")};
    for (const struct option *option = tables->names.items; option->name; option++)
        nearest_consider(&search, option->name);
    if (!nearest_is_close(&search))
        report_usage("unknown option %s", spelled);
    report_usage("unknown option %s; the nearest is --%s", spelled, search.best);
}

int cli_parse(const cli_syntax *syntax, int argc, char **argv, cli_handler *handle,
              void *settings) {
    getopt_tables tables = {0};
    text_printf(&tables.letters, syntax->options_first ? "+:" : ":");
    add_option(&tables, &help_option);
    for (const cli_group *group = syntax->groups; group && group->options; group++)
        for (const cli_option *option = group->options; option->key; option++)
            add_option(&tables, option);
    VECTOR_PUSH(tables.names, (struct option){0});

    optind = 0;
    for (int index = -1, key;
         (key = getopt_long(argc, argv, tables.letters.items, tables.names.items, &index)) != -1;
         index = -1) {
        if (key == '?')
            refuse_option(&tables, argv);
        if (key == ':')
            report_usage("%s needs a value", argv[optind - 1]);
        if (key == help_option.key)
            print_help(syntax);
        current_name = index < 0 ? name_of_key(&tables, key) : tables.names.items[index].name;
        handle(settings, key, optarg);
    }
    VECTOR_FREE(tables.names);
    text_free(&tables.letters);
    return optind;
}

unsigned cli_choice(const char *value, const char *choices) {
    unsigned position = 0;
    for (const char *choice = choices; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(value, choice, length) == 0)
            return position;
        choice += length + (choice[length] == '|');
    }
    report_usage("--%s cannot be '%s'; use %s", current_name, value, choices);
}

/* Returns where the digits end, or NULL. */
static const char *read_digits(const char *value, uint64_t *number) {
    char *rest;
    errno = 0;
    *number = strtoull(value, &rest, 10);
    return isdigit((unsigned char)*value) && !errno ? rest : NULL;
}

uint64_t cli_number(const char *value, uint64_t least, uint64_t most) {
    uint64_t number;
    const char *rest = read_digits(value, &number);
    if (!rest || *rest || number < least || number > most)
        report_usage("--%s cannot be '%s'; use a whole number from %" PRIu64 " to %" PRIu64,
                     current_name, value, least, most);
    return number;
}

uint64_t cli_size(const char *value) {
    static const char units[] = "KMG";
    uint64_t number;
    const char *rest = read_digits(value, &number);
    const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    rest = unit ? rest + 1 : rest;
    if (!rest || (*rest && strcasecmp(rest, "B") != 0 && (!unit || strcasecmp(rest, "iB") != 0)) ||
        !number || number > UINT64_MAX >> shift)
        report_usage("--%s cannot be '%s'; use a size in bytes, such as 65536, 64K, 16M or 1G",
                     current_name, value);
    return number << shift;
}

uint64_t cli_duration(const char *value) {
    char *rest;
    double nanoseconds = strtod(value, &rest) * 1e9;
    if ((*rest && strcmp(rest, "s") != 0) || !(nanoseconds >= 1 && nanoseconds < 0x1p62))
        report_usage("--%s cannot be '%s'; use seconds, such as 10 or 0.5", current_name, value);
    return (uint64_t)nanoseconds;
}

const char *cli_string(const char *value) {
    if (!*value)
        report_usage("--%s cannot be empty", current_name);
    return value;
}

bool cli_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    return length >= strlen(extension) &&
           strcasecmp(path + length - strlen(extension), extension) == 0;
}
