#include "guest.h"

#include "backtrace.h"
#include "report.h"
#include "support/files.h"

#include "values.h"
#include "wasm/module.h"
#include <ingot/backtrace.h>
#include <ingot/profile.h>

#include <inttypes.h>
#include <string.h>

typedef struct guest {
    const guest_request *request;
    const char *path;
    ingot_item function;
    ingot_value *values;
    size_t value_count;
    const char *lacking; /* the option that an image should have been compiled with */
    ingot_backtrace backtrace;
} guest;

static void list_functions(const ingot_module *module, text *out) {
    enum { MOST_LISTED = 12 };
    unsigned listed = 0;
    ingot_item item;
    for (uint32_t i = 0; listed <= MOST_LISTED && ingot_module_export(module, i, &item); i++) {
        if (item.type.kind != INGOT_KIND_FUNCTION)
            continue;
        text_printf(out, listed ? ", " : "--invoke can name ");
        if (listed++ < MOST_LISTED)
            text_append_printable(out, item.name, item.name_size);
        else
            text_printf(out, "and more");
    }
    if (!listed)
        text_printf(out, "it exports no function at all");
}

static bool find_function(const ingot_module *module, guest *running) {
    const char *name = running->request->function ? running->request->function : "_start";
    uint32_t index;
    if (ingot_module_find_export(module, name, strlen(name), &index) &&
        ingot_module_export(module, index, &running->function) &&
        running->function.type.kind == INGOT_KIND_FUNCTION)
        return true;
    text others = {0};
    if (running->request->word_count > 1 && strcmp(running->request->words[1], "--invoke") == 0)
        text_printf(&others, "put --invoke before the file, as all that follows is the guest's");
    else
        list_functions(module, &others);
    report_message("%s exports no function '%s'; %s", running->path, name, others.items);
    text_free(&others);
    return false;
}

static bool parse_arguments(guest *running) {
    const guest_request *request = running->request;
    ingot_signature signature = running->function.type.signature;
    size_t given = request->function ? request->word_count - 1 : 0;
    running->value_count = (size_t)signature.param_count + signature.result_count + 1;
    running->values = ALLOCATE(ingot_value, running->value_count);

    size_t parsed = 0;
    while (
        given == signature.param_count && parsed < given &&
        value_parse(request->words[1 + parsed], signature.types[parsed], &running->values[parsed]))
        parsed++;
    if (given == signature.param_count && parsed == given)
        return true;

    text type = {0};
    if (given == signature.param_count) {
        wasm_describe_type(&type, signature.types[parsed]);
        report_message("argument %zu of %s is '%s', which is not a value of type %s", parsed + 1,
                       running->function.name, request->words[1 + parsed], type.items);
    } else {
        wasm_describe_signature(
            &type, (wasm_signature){signature.types, signature.types + signature.param_count,
                                    signature.param_count, signature.result_count});
        report_message("%s has the type %s, so it takes %" PRIu32 " argument%s and not %zu",
                       running->function.name, type.items, signature.param_count,
                       signature.param_count == 1 ? "" : "s", given);
    }
    text_free(&type);
    return false;
}

/* Before the start function, so that limits and backtraces cover it. */
static ingot_status prepare(ingot_instance *instance) {
    guest *running = ingot_user_data(instance);
    const guest_request *request = running->request;
    (void)ingot_record_backtraces(instance, &running->backtrace);
    ingot_status status = request->fuel ? ingot_set_fuel(instance, request->fuel) : INGOT_OK;
    const char *option = "--fuel";
    if (status == INGOT_OK && request->timeout) {
        status = ingot_set_deadline(instance, request->timeout);
        option = "--interruptible";
    }
    if (status == INGOT_INCOMPATIBLE)
        running->lacking = option;
    return status;
}

static int status_of_failure(const guest *running, ingot_status status, const char *reason) {
    if (running->lacking)
        return report_message("%s cannot be given this limit; compile it with %s", running->path,
                              running->lacking);
    if (!ingot_is_trap(status) && status != INGOT_EXCEPTION)
        return report_message("%s: %s", running->path, reason);
    report_message("%s: trap: %s%s", running->path, reason,
                   status == INGOT_TRAP_INTERRUPTED ? " by --timeout" : "");
    if (running->backtrace.status == status)
        backtrace_print(&running->backtrace, stderr);
    return EXIT_TRAP;
}

static void print_results(const guest *running) {
    ingot_signature signature = running->function.type.signature;
    for (uint32_t i = 0; running->request->function && i < signature.result_count; i++)
        value_print(signature.types[signature.param_count + i], running->values[i]);
}

static bool append_to_text(void *data, const void *bytes, size_t size) {
    text_append(data, bytes, size);
    return true;
}

static bool save_profile(const guest *running, const ingot_instance *instance, diagnostic *error) {
    text bytes = {0};
    bool saved =
        ingot_profile_write(instance, append_to_text, &bytes) == INGOT_OK
            ? files_write(&(file_contents){running->request->profile, &bytes, false}, 1, error)
            : fail(error, "%s keeps no counts; compile it with --profile-generate", running->path);
    text_free(&bytes);
    return saved;
}

static int instantiate_and_call(const ingot_module *module, guest *running, ingot_wasi *wasi) {
    const ingot_options options = {.user_data = running,
                                   .wasi = wasi,
                                   .max_memory = running->request->max_memory,
                                   .prepare = prepare};
    ingot_instance *instance;
    ingot_error error;
    ingot_status status = ingot_instance_new(module, &options, &instance, &error);
    const char *reason = error.message;
    if (status == INGOT_OK) {
        status = ingot_call(ingot_export(instance, running->function.name), running->values,
                            running->value_count);
        reason = ingot_status_text(status);
    }
    int exit_status = EXIT_SUCCESS;
    if (status == INGOT_OK)
        print_results(running);
    else if (status == INGOT_EXIT)
        exit_status = instance ? ingot_exit_code(instance) : error.exit_code;
    else
        exit_status = status_of_failure(running, status, reason);
    diagnostic trouble = {0};
    if (instance && running->request->profile && !save_profile(running, instance, &trouble))
        exit_status = report(&trouble);
    ingot_instance_free(instance);
    return exit_status;
}

static int run_with_wasi(const ingot_module *module, guest *running) {
    const guest_request *request = running->request;
    const ingot_wasi_stream inherited = {.kind = INGOT_WASI_INHERIT};
    const ingot_wasi_options options = {.arguments = request->words,
                                        .argument_count =
                                            request->function ? 1 : request->word_count,
                                        .environment = request->environment.items,
                                        .environment_count = request->environment.count,
                                        .streams = {inherited, inherited, inherited},
                                        .directories = request->directories.items,
                                        .directory_count = request->directories.count,
                                        .max_open_files = UINT32_MAX};
    ingot_wasi *wasi;
    ingot_error error;
    if (ingot_wasi_new(&options, &wasi, &error) != INGOT_OK)
        return report_message("%s", error.message);
    int status = instantiate_and_call(module, running, wasi);
    ingot_wasi_free(wasi);
    return status;
}

int guest_run(const ingot_module *module, const guest_request *request) {
    ingot_site sites[INGOT_USUAL_SITES];
    guest running = {.request = request,
                     .path = request->words[0],
                     .backtrace = {.sites = sites, .capacity = COUNT_OF(sites)}};
    diagnostic error = {0};
    if (request->profile && files_are_same(request->profile, running.path))
        return report_message("%s is the module itself; name another file for the profile",
                              request->profile);
    if (request->profile && !file_check_writable(request->profile, &error))
        return report(&error);
    if (!find_function(module, &running))
        return EXIT_FAILURE;
    int status = parse_arguments(&running) ? run_with_wasi(module, &running) : EXIT_USAGE;
    free(running.values);
    return status;
}
