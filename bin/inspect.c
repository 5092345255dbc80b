/* ingot inspect. The text is the JSON report laid out for reading, so the two never disagree. */
#include "inspect/inspect.h"

#include "backtrace.h"
#include "build.h"
#include "commands.h"

#include <stdio.h>
#include <string.h>

enum { KEY_JSON = SETTINGS_NEXT_KEY, KEY_ALL, KEY_RESOLVE };
enum { SHOWN_FUNCTIONS = 20, SHOWN_NAME_SIZE = 86 };

/* In bytes of code. A larger module takes a while to compile, so an option must ask for that. */
enum { QUICK_TO_COMPILE = 256 << 10 };

typedef struct inspect_settings {
    bool json, all;
    const char *sites;
    bool compile; /* one of the compiler's options was given */
    settings compiler;
} inspect_settings;

static const cli_option options[] = {
    {KEY_JSON, "json", NULL, "print the whole report as JSON"},
    {KEY_ALL, "all", NULL, "list every type and function, with whole names"},
    {KEY_RESOLVE, "resolve", "TEXT",
     "print only where each site in a backtrace is, such as\napp+0x1a4; FILE may also be linked "
     "firmware"},
    {0}};

static const cli_syntax syntax = {
    .usage = "inspect [OPTIONS] FILE",
    .description =
        "Describes a module, or an object, archive or image that was compiled from one.\n"
        "A module is compiled, with the options below, to find its native code, RAM and stack.",
    .groups = (const cli_group[]){{"Options", options},
                                  {"Module", settings_module_options},
                                  {"Code", settings_code_options},
                                  {"Target", settings_target_options},
                                  {0}},
    .examples = "  ingot inspect app.wasm\n"
                "  ingot inspect app.wasm -Os --target thumbv7em-none-eabihf\n"
                "  ingot inspect app.o --all\n"
                "  ingot inspect app.aot --json\n"};

static void apply_option(void *data, int key, const char *value) {
    inspect_settings *chosen = data;
    switch (key) {
    case KEY_JSON: chosen->json = true; break;
    case KEY_ALL: chosen->all = true; break;
    case KEY_RESOLVE: chosen->sites = value; break;
    default: chosen->compile = true; settings_apply(&chosen->compiler, key, value);
    }
}

static void print_value(const json_t *value) {
    if (json_is_string(value)) {
        text printable = {0};
        text_append_printable(&printable, json_string_value(value), json_string_length(value));
        fputs(text_string(&printable), stdout);
        text_free(&printable);
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            fputs(i ? ", " : "", stdout);
            print_value(json_array_get(value, i));
        }
        fputs(json_array_size(value) ? "" : "none", stdout);
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "yes" : "no", stdout);
    } else {
        printf("%.0f", json_number_value(value));
    }
}

static void print_field(const char *before, const json_t *object, const char *key,
                        const char *after) {
    if (!json_object_get(object, key))
        return;
    fputs(before, stdout);
    print_value(json_object_get(object, key));
    fputs(after, stdout);
}

static void print_summary(const json_t *report) {
    const json_t *facts = json_object_get(report, "target");
    const json_t *versions = json_object_get(report, "versions");
    const json_t *ram = json_object_get(report, "ram");
    print_field("Format:        ", report, "format", "");
    print_field(", version ", versions, "image_format", "");
    print_field(", ", report, "size", " bytes\n");
    print_field("Name:          ", report, "name", "\n");
    print_field("Features:      ", report, "features", "\n");
    print_field("Machine:       ", facts, "machine", "\n");
    print_field("CPU features:  ", facts, "cpu_features", "\n");
    print_field("Float ABI:     ", facts, "float_abi", "\n");
    print_field("Bounds:        ", facts, "bounds", "\n");
    print_field("Imports:       ", facts, "imports", "\n");
    print_field("Interruptible: ", facts, "interruptible", "\n");
    print_field("Fuel:          ", facts, "fuel", "\n");
    print_field("Fingerprint:   ", versions, "fingerprint",
                json_is_true(json_object_get(versions, "fits_this_runtime"))
                    ? "\n"
                    : ", which is another version's; compile it again to use it with this one\n");
    print_field("Code:          ", report, "code_size", " bytes\n");
    print_field("Native code:   ", report, "native_code_size", " bytes\n");
    fputs(ram ? "RAM:           " : "", stdout);
    print_field("", ram, "total", " bytes: ");
    print_field("", ram, "state", " of state, ");
    print_field("", ram, "memory",
                json_object_get(ram, "total") ? " of memory" : " bytes of memory");
    print_field(", ", ram, "table_elements", " table elements\n");
    print_field("Stack reserve: ", json_object_get(report, "stack"), "reserve", " bytes\n");
    if (ram && !json_object_get(report, "stack"))
        puts(facts ? "Stack:         not recorded; compile it with -g and no --strip, or inspect "
                     "the .wasm"
                   : "Stack:         known once it is compiled; add -O2, or --target");
}

static void print_entity(const json_t *entity, size_t position) {
    (void)position;
    printf("  %-9s", json_string_value(json_object_get(entity, "kind")));
    print_field("", entity, "module", ".");
    print_field("", entity, "name", ": ");
    print_field("", entity, "type", "");
}

static void print_type(const json_t *type, size_t position) {
    printf("%9zu  ", position);
    print_value(type);
}

static void print_sized(const json_t *item, size_t position) {
    (void)position;
    printf("%9.0f  ", json_number_value(json_object_get(item, "size")));
    if (json_object_get(item, "name"))
        print_field("", item, "name", "");
    else
        print_field("function ", item, "index", "");
}

/* The name of a C++ template's instance can fill a screen. */
static void print_sized_briefly(const json_t *item, size_t position) {
    const json_t *name = json_object_get(item, "name");
    if (json_string_length(name) <= SHOWN_NAME_SIZE) {
        print_sized(item, position);
        return;
    }
    size_t size = SHOWN_NAME_SIZE;
    while ((json_string_value(name)[size] & 0xc0) == 0x80) /* inside a UTF-8 character */
        size--;
    json_t *brief = json_pack("{sO ss%+}", "size", json_object_get(item, "size"), "name",
                              json_string_value(name), size, "...");
    print_sized(brief, position);
    json_decref(brief);
}

static void print_bound(const json_t *bound, size_t position) {
    (void)position;
    const char *cause = json_string_value(json_object_get(bound, "unbounded"));
    if (cause)
        fputs("unbounded", stdout);
    else
        printf("%9.0f", json_number_value(json_object_get(bound, "bytes")));
    print_field("  ", bound, "name", ": ");
    print_field("", bound, "compiled", " in ");
    if (cause)
        fputs(strcmp(cause, "recursion") == 0 ? "recursion in " : "an indirect call in ", stdout);
    const json_t *chain = json_object_get(bound, "chain");
    for (size_t i = 0; i < json_array_size(chain); i++) {
        fputs(i ? " > " : "", stdout);
        print_value(json_array_get(chain, i));
    }
    if (json_is_true(json_object_get(bound, "calls_imports")))
        fputs(", plus imports", stdout);
}

static void print_list(const json_t *report, const char *key, const char *title, size_t most,
                       void (*print)(const json_t *item, size_t position)) {
    const json_t *list = json_object_get(report, key);
    size_t count = json_array_size(list);
    if (count && most)
        printf("\n%s:\n", title);
    for (size_t i = 0; i < count && i < most; i++) {
        print(json_array_get(list, i), i);
        putchar('\n');
    }
    if (count > most && most)
        printf("  and %zu more, which --all lists\n", count - most);
}

static void print_functions(const json_t *report, const char *key, const char *title, bool all) {
    print_list(report, key, title, all ? SIZE_MAX : SHOWN_FUNCTIONS,
               all ? print_sized : print_sized_briefly);
}

static void print_text(const json_t *report, bool all) {
    print_summary(report);
    print_list(report, "imports", "Imports", SIZE_MAX, print_entity);
    print_list(report, "exports", "Exports", SIZE_MAX, print_entity);
    print_list(report, "types", "Types", all ? SIZE_MAX : 0, print_type);
    print_list(report, "custom_sections", "Custom sections, in bytes", SIZE_MAX, print_sized);
    print_list(json_object_get(report, "stack"), "exports", "Native stack at worst, in bytes",
               SIZE_MAX, print_bound);
    print_functions(report, "native_functions", "Native functions, in bytes", all);
    print_functions(report, "functions", "Functions, in bytes", all);
}

static bool add_native(input *file, settings *compiler, json_t *found, diagnostic *error) {
    settings_resolve(compiler, file->path);
    text object = {0};
    json_t *native = input_validate(file, error) &&
                             build_output(file, compiler, OUTPUT_OBJECT, &object, NULL, error)
                         ? inspect(object.items, object.count, error)
                         : NULL;
    if (native)
        inspect_add_native(found, native);
    json_decref(native);
    text_free(&object);
    return native != NULL;
}

/* A module that the compiler refuses can still be described, unless compiling was asked for. */
static json_t *make_report(input *file, inspect_settings *chosen, diagnostic *error) {
    json_t *found = inspect(file->bytes.items, file->bytes.count, error);
    if (!found) {
        fail_within(error, "%s", file->path);
        return NULL;
    }
    bool is_compiled = json_object_get(found, "target");
    if (is_compiled && chosen->compile)
        settings_refuse(file->path);
    bool is_small = json_integer_value(json_object_get(found, "code_size")) <= QUICK_TO_COMPILE;
    if (is_compiled || !(chosen->compile || is_small) ||
        add_native(file, &chosen->compiler, found, error))
        return found;
    if (!chosen->compile) {
        report_message("warning: %s", error->message);
        return found;
    }
    json_decref(found);
    return NULL;
}

int inspect_command(int argc, char **argv) {
    inspect_settings chosen = {.compiler = SETTINGS_DEFAULT};
    int first = cli_parse(&syntax, argc, argv, apply_option, &chosen);
    if (chosen.sites && (chosen.json || chosen.compile))
        report_usage("--resolve takes no other option");
    if (chosen.sites)
        return backtrace_resolve(input_operand(argc, argv, first), chosen.sites);
    input file = {0};
    diagnostic error = {0};
    json_t *found = input_read(&file, input_operand(argc, argv, first), &error)
                        ? make_report(&file, &chosen, &error)
                        : NULL;
    input_free(&file);
    settings_free(&chosen.compiler);
    if (!found)
        return report(&error);
    if (chosen.json) {
        /* Escaping all but ASCII keeps the C1 controls from a terminal too. */
        json_dumpf(found, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
    } else {
        print_text(found, chosen.all);
    }
    json_decref(found);
    return EXIT_SUCCESS;
}
