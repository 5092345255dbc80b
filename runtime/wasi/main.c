/* The `main` of a stand-alone program: the one part of the runtime that prints. */
#include "command.h"
#include "system.h"

#include <ingot/backtrace.h>
#include <ingot/profile.h>
#include <ingot/wasi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WRITABLE_LIST, READ_ONLY_LIST, VARIABLE_LIST, LIST_COUNT };

/* What the user grants through the environment. */
typedef struct grants {
    char *lists[LIST_COUNT];
    ingot_wasi_directory *directories;
    char **variables;
    size_t directory_count, variable_count;
} grants;

/* Cuts the next item that is not empty from the list. */
static char *next_item(char **list) {
    if (!*list)
        return NULL;
    char *item = *list + strspn(*list, ";");
    *list = strchr(item, ';');
    if (*list)
        *(*list)++ = '\0';
    return *item ? item : NULL;
}

static void add_directories(grants *granted, char *list, bool read_only) {
    for (char *item = next_item(&list); item; item = next_item(&list)) {
        char *separator = strstr(item, "::");
        if (separator)
            *separator = '\0';
        granted->directories[granted->directory_count++] =
            (ingot_wasi_directory){item, separator ? separator + 2 : NULL, read_only};
    }
}

static bool add_variable(grants *granted, const char *item) {
    bool complete = strchr(item, '=');
    char *value = complete ? NULL : ingot_sys_variable(item);
    if (!complete && !value)
        return true;
    size_t size = strlen(item) + (value ? strlen(value) : 0) + sizeof "=";
    char *variable = malloc(size);
    if (variable) {
        (void)snprintf(variable, size, "%s%s%s", item, value ? "=" : "", value ? value : "");
        granted->variables[granted->variable_count++] = variable;
    }
    free(value);
    return variable;
}

static bool read_grants(grants *granted) {
    static const char *const names[] = {"INGOT_DIRS", "INGOT_READ_ONLY_DIRS", "INGOT_ENV"};
    size_t most = 1;
    for (size_t i = 0; i < LIST_COUNT; i++) {
        granted->lists[i] = ingot_sys_variable(names[i]);
        most += granted->lists[i] ? strlen(granted->lists[i]) / 2 + 1 : 0;
    }
    granted->directories = calloc(most, sizeof *granted->directories);
    granted->variables = (char **)calloc(most, sizeof *granted->variables);
    if (!granted->directories || !granted->variables)
        return false;
    add_directories(granted, granted->lists[WRITABLE_LIST], false);
    add_directories(granted, granted->lists[READ_ONLY_LIST], true);
    char *list = granted->lists[VARIABLE_LIST];
    for (const char *item = next_item(&list); item; item = next_item(&list))
        if (!add_variable(granted, item))
            return false;
    return true;
}

static void free_grants(grants *granted) {
    for (size_t i = 0; i < LIST_COUNT; i++)
        free(granted->lists[i]);
    for (size_t i = 0; i < granted->variable_count; i++)
        free(granted->variables[i]);
    free((void *)granted->variables);
    free(granted->directories);
}

/* With no `bytes`, it only measures. */
typedef struct profile_buffer {
    char *bytes;
    size_t size;
} profile_buffer;

static bool add_to_buffer(void *data, const void *bytes, size_t size) {
    profile_buffer *buffer = data;
    if (buffer->bytes)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

/* Appends it in one write, so that runs add up even if they end at once. */
static bool save_profile(const ingot_instance *instance) {
    profile_buffer measured = {0};
    if (ingot_profile_write(instance, add_to_buffer, &measured) != INGOT_OK)
        return true;
    char *path = ingot_sys_variable("INGOT_PROFILE_OUT");
    if (!path)
        return true;
    profile_buffer buffer = {malloc(measured.size), 0};
    FILE *file = buffer.bytes ? fopen(path, "ab") : NULL;
    bool saved = file && setvbuf(file, NULL, _IONBF, 0) == 0 &&
                 ingot_profile_write(instance, add_to_buffer, &buffer) == INGOT_OK &&
                 fwrite(buffer.bytes, buffer.size, 1, file) == 1;
    saved = file && fclose(file) == 0 && saved;
    free(buffer.bytes);
    free(path);
    return saved;
}

static ingot_status record_backtraces(ingot_instance *instance) {
    (void)ingot_record_backtraces(instance, ingot_user_data(instance));
    return INGOT_OK;
}

/* Not every failure is recorded, so the backtrace may be that of an earlier one. */
static void print_backtrace(const ingot_backtrace *trace, const char *problem) {
    size_t size = ingot_backtrace_format(trace, NULL, 0) + 1;
    char *lines = strcmp(problem, ingot_status_text(trace->status)) == 0 ? malloc(size) : NULL;
    if (lines && ingot_backtrace_format(trace, lines, size))
        (void)fputs(lines, stderr);
    free(lines);
}

static int run(const ingot_module *module, const ingot_wasi_options *options,
               ingot_backtrace *trace, ingot_error *error, const char **problem) {
    ingot_wasi *wasi;
    ingot_instance *instance;
    ingot_status status = ingot_wasi_new(options, &wasi, error);
    if (status == INGOT_OK)
        status = ingot_instance_new(
            module,
            &(ingot_options){.user_data = trace, .wasi = wasi, .prepare = record_backtraces},
            &instance, error);
    int code;
    if (status == INGOT_OK) {
        code = command_run(instance, problem);
        if (!save_profile(instance) && !*problem) {
            *problem = "cannot write the file that INGOT_PROFILE_OUT names";
            code = COMMAND_FAILED;
        }
        ingot_instance_free(instance);
    } else if (status == INGOT_EXIT) {
        code = error->exit_code;
    } else {
        *problem = error->message;
        code = command_code_of_failure(status);
    }
    ingot_wasi_free(wasi);
    return code;
}

int ingot_wasi_main(const ingot_module *module, int argc, char **argv) {
    const ingot_wasi_stream inherited = {.kind = INGOT_WASI_INHERIT};
    grants granted = {0};
    ingot_site sites[INGOT_USUAL_SITES];
    ingot_backtrace trace = {.sites = sites, .capacity = INGOT_USUAL_SITES};
    ingot_error error;
    const char *problem = NULL;
    int code = COMMAND_FAILED;
    argv = ingot_sys_arguments(&argc, argv);
    if (argv && read_grants(&granted)) {
        const ingot_wasi_options options = {.arguments = (const char *const *)argv,
                                            .argument_count = (size_t)argc,
                                            .environment = (const char *const *)granted.variables,
                                            .environment_count = granted.variable_count,
                                            .streams = {inherited, inherited, inherited},
                                            .directories = granted.directories,
                                            .directory_count = granted.directory_count,
                                            .max_open_files = UINT32_MAX};
        code = run(module, &options, &trace, &error, &problem);
    } else {
        problem = ingot_status_text(INGOT_OUT_OF_MEMORY);
    }
    free_grants(&granted);
    if (problem)
        (void)fprintf(stderr, "%s: %s: %s\n", ingot_module_name(module),
                      code == COMMAND_TRAPPED ? "trap" : "error", problem);
    if (problem && code == COMMAND_TRAPPED)
        print_backtrace(&trace, problem);
    return code;
}
