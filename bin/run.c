/* ingot run */
#include "build.h"
#include "codegen/store.h"
#include "commands.h"
#include "guest.h"

#include <ingot/image.h>

#include <string.h>
#include <unistd.h>

enum {
    KEY_INVOKE = SETTINGS_NEXT_KEY,
    KEY_DIR,
    KEY_READ_ONLY_DIR,
    KEY_ENV,
    KEY_TIMEOUT,
    KEY_FUEL,
    KEY_MAX_MEMORY,
    KEY_NO_CACHE,
    KEY_PERF_MAP,
    KEY_PROFILE_OUT
};

static const cli_option guest_options[] = {
    {KEY_INVOKE, "invoke", "NAME", "call this export with ARGS, and print its results"},
    {KEY_DIR, "dir", "HOST[::GUEST]", "let the guest read and write in a folder"},
    {KEY_READ_ONLY_DIR, "read-only-dir", "HOST[::GUEST]", "let it only read there"},
    {KEY_PROFILE_OUT, "profile-out", "FILE", "write a profile of the run, for --profile-use"},
    {KEY_PERF_MAP, "perf-map", NULL, "name the guest's functions to perf, in /tmp/perf-PID.map"},
    {KEY_ENV, "env", "NAME[=VALUE]", "set a variable, or pass on this process's"},
    {0}};

static const cli_option limit_options[] = {
    {KEY_TIMEOUT, "timeout", "SECONDS", "trap after this long"},
    {KEY_FUEL, "fuel", "N", "trap after about this many instructions"},
    {KEY_MAX_MEMORY, "max-memory", "SIZE", "the most memory that the guest may have, such as 64M"},
    {0}};

static const cli_option cache_options[] = {
    {KEY_NO_CACHE, "no-cache", NULL, "neither read nor write the cache (~/.cache/ingot)"}, {0}};

static const cli_syntax syntax = {
    .usage = "run [OPTIONS] MODULE.wasm|IMAGE.aot [ARGS...]",
    .description =
        "Compiles a module for this CPU and runs it, or runs an image. The guest has the\n"
        "standard streams, and only the folders and variables that it is given.\n"
        "Options stand before the file; all that follows it belongs to the guest.\n\n"
        "The exit status is the guest's own, or 134 if it traps.",
    .groups = (const cli_group[]){{"Guest", guest_options},
                                  {"Limits", limit_options},
                                  {"Code (for a module)", settings_code_options},
                                  {NULL, cache_options},
                                  {0}},
    .examples = "  ingot run --dir . grep.wasm -n needle notes.txt\n"
                "  ingot run --invoke add calc.wasm 2 3\n"
                "  ingot run --timeout 5 --max-memory 64M --read-only-dir data::/data job.wasm\n",
    .options_first = true};

typedef struct run_request {
    settings settings;
    guest_request guest;
    bool no_cache, perf_map;
    bool compile; /* one of the compiler's options was given */
} run_request;

static void add_directory(run_request *request, const char *value, bool read_only) {
    const char *separator = strstr(value, "::");
    size_t length = separator ? (size_t)(separator - value) : strlen(value);
    if (!length || (separator && !separator[2]))
        report_usage("'%s' names no folder; use HOST or HOST::GUEST", value);
    if (!separator && strchr(value, ':') && access(value, F_OK) != 0)
        report_usage("there is no folder '%s'; HOST::GUEST has two colons", value);
    char *host = arena_copy(&request->settings.storage, value, length);
    VECTOR_PUSH(request->guest.directories,
                (ingot_wasi_directory){host, separator ? separator + 2 : NULL, read_only});
}

/* A variable that is given twice has its last value. */
static void add_variable(guest_request *guest, const char *value) {
    size_t length = strcspn(value, "=");
    if (!length)
        report_usage("--env cannot be '%s'; use NAME=VALUE or NAME", value);
    const char *assignment = value[length] ? value : NULL;
    for (char **own = environ; !assignment && *own; own++)
        if (strncmp(*own, value, length) == 0 && (*own)[length] == '=')
            assignment = *own;
    if (!assignment)
        return;
    VECTOR_EACH (earlier, guest->environment) {
        if (strncmp(*earlier, assignment, length + 1) == 0) {
            *earlier = assignment;
            return;
        }
    }
    VECTOR_PUSH(guest->environment, assignment);
}

static void apply_option(void *data, int key, const char *value) {
    run_request *request = data;
    guest_request *guest = &request->guest;
    switch (key) {
    case KEY_INVOKE: guest->function = value; break;
    case KEY_DIR:
    case KEY_READ_ONLY_DIR: add_directory(request, value, key == KEY_READ_ONLY_DIR); break;
    case KEY_ENV: add_variable(guest, value); break;
    case KEY_TIMEOUT: guest->timeout = cli_duration(value); break;
    case KEY_FUEL: guest->fuel = cli_number(value, 1, INT64_MAX); break;
    case KEY_MAX_MEMORY: guest->max_memory = cli_size(value); break;
    case KEY_PROFILE_OUT: guest->profile = cli_string(value); break;
    case KEY_PERF_MAP: request->perf_map = true; break;
    case KEY_NO_CACHE: request->no_cache = true; break;
    default: request->compile = true; settings_apply(&request->settings, key, value);
    }
}

/* The XDG Base Directory Specification: a relative path is to be ignored. */
static void find_cache(text *root) {
    const char *cache_home = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache_home && *cache_home == '/')
        text_printf(root, "%s/ingot", cache_home);
    else if (home && *home == '/')
        text_printf(root, "%s/.cache/ingot", home);
}

/* Only a cache that the user named must work: one with no home just compiles each time. */
static bool open_cache(store *cache, compile_options *options, text *root, diagnostic *error) {
    if (options->cache_dir)
        return store_open(cache, options->cache_dir, error);
    diagnostic ignored = {0};
    find_cache(root);
    if (root->count && store_open(cache, root->items, &ignored))
        options->cache_dir = root->items;
    return true;
}

/* The loader has a checksum of its own, so a cached image is mapped where it lies. */
static bool load_cached(const store *cache, store_key key, ingot_image *image) {
    text path = {0};
    bool loaded = store_locate(cache, key, &path) &&
                  ingot_image_load_file(path.items, image, NULL) == INGOT_OK;
    text_free(&path);
    return loaded;
}

static bool find_or_compile(input *file, const settings *chosen, store *cache, ingot_image *image,
                            diagnostic *error) {
    llvm_blake3_hasher hasher = store_key_begin(&chosen->options);
    store_key_add(&hasher, file->bytes.items, file->bytes.count);
    if (chosen->options.profile)
        store_key_add(&hasher, chosen->profile.records.items, chosen->profile.records.count);
    store_key key = store_key_end(&hasher);
    if (load_cached(cache, key, image))
        return true;

    text bytes = {0};
    ingot_error refusal;
    bool loaded = input_validate(file, error) &&
                  build_output(file, chosen, OUTPUT_IMAGE, &bytes, NULL, error) &&
                  (ingot_image_load(bytes.items, bytes.count, image, &refusal) == INGOT_OK ||
                   fail(error, "%s: %s", file->path, refusal.message));
    if (loaded)
        store_put(cache, key, &bytes);
    text_free(&bytes);
    return loaded;
}

static bool load_module(run_request *request, const char *path, ingot_image *image,
                        diagnostic *error) {
    settings *chosen = &request->settings;
    if (!chosen->request.cpu)
        chosen->request.cpu = "native";
    chosen->options.interruptible = request->guest.timeout != 0;
    chosen->options.count = request->guest.profile != NULL;
    chosen->options.fuel = request->guest.fuel != 0;
    chosen->options.program = true;
    if (request->no_cache)
        chosen->options.cache_dir = NULL;
    settings_resolve(chosen, path);

    input file = {0};
    store cache = {0};
    text root = {0};
    bool loaded = input_read(&file, path, error) &&
                  (request->no_cache || open_cache(&cache, &chosen->options, &root, error)) &&
                  find_or_compile(&file, chosen, &cache, image, error);
    store_close(&cache);
    text_free(&root);
    input_free(&file);
    return loaded;
}

static bool load_image(const char *path, ingot_image *image, diagnostic *error) {
    ingot_error refusal;
    return ingot_image_load_file(path, image, &refusal) == INGOT_OK ||
           fail(error, "%s: %s", path, refusal.message);
}

int run_command(int argc, char **argv) {
    run_request request = {.settings = SETTINGS_DEFAULT};
    int first = cli_parse(&syntax, argc, argv, apply_option, &request);
    if (first == argc)
        report_usage("no module to run");
    const char *path = argv[first];
    request.guest.words = (const char *const *)argv + first;
    request.guest.word_count = (size_t)(argc - first);

    bool is_image = cli_has_extension(path, ".aot");
    if (is_image && request.compile)
        settings_refuse(path);

    ingot_image image = {0};
    diagnostic error = {0};
    bool loaded =
        is_image ? load_image(path, &image, &error) : load_module(&request, path, &image, &error);
    ingot_error refusal;
    if (loaded && request.perf_map && ingot_image_show_perf(&image, &refusal) != INGOT_OK)
        loaded = fail(&error, "%s", refusal.message);
    report_faults_end();
    int status = loaded ? guest_run(ingot_image_module(&image), &request.guest) : report(&error);
    ingot_image_unload(&image);
    VECTOR_FREE(request.guest.directories);
    VECTOR_FREE(request.guest.environment);
    settings_free(&request.settings);
    return status;
}
