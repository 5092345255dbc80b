/* ingot package */
#include "build.h"
#include "commands.h"
#include "installation.h"
#include "package/contents.h"
#include "package/release.h"
#include "package_runtime.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { KEY_EMIT = SETTINGS_NEXT_KEY, KEY_VERSION, KEY_TOOLCHAIN, KEY_STATIC };

typedef enum package_kind { KIND_LIBRARY, KIND_EXECUTABLE, KIND_IMAGE } package_kind;
static const char *const kind_names[] = {"library", "executable", "image"};

static const cli_option release_options[] = {
    {'o', "output", "DIR", "the release's folder (default: dist)"},
    {KEY_EMIT, "emit", "KIND",
     "archive: a library with its header and runtime (the default)\n"
     "exe: a program; aot: an image"},
    {KEY_VERSION, "version", "X.Y.Z", "the release's own version (default: 0.0.0)"},
    {KEY_TOOLCHAIN, "toolchain", "FILE",
     "a CMake toolchain file, which gives the target its CPU and\n"
     "ABI, and builds its runtime"},
    {KEY_STATIC, "static", NULL, "link the C library into a program"},
    {0}};

static const cli_syntax syntax = {
    .usage = "package [OPTIONS] MODULE.wasm [--target TRIPLE [OPTIONS]]...",
    .description =
        "Makes a release: an archive for each target, manifest.json and SHA256SUMS. Options\n"
        "before the first --target are for every target; later ones are for the one they follow.",
    .groups = (const cli_group[]){{"Release", release_options},
                                  {"Module", settings_module_options},
                                  {"Code", settings_code_options},
                                  {"Target", settings_target_options},
                                  {0}},
    .examples =
        "  ingot package calc.wasm --target x86_64-linux-gnu --target aarch64-linux-gnu\n"
        "  ingot package calc.wasm --target thumbv7em-none-eabihf --toolchain m7.cmake -Os\n"
        "  ingot package tool.wasm --emit exe --static --version 1.4.0 -o release\n"};

/* An option that each target may have its own value of. Target 0 stands for all. */
typedef struct target_option {
    unsigned target;
    int key;
    const char *value;
} target_option;

typedef struct package_request {
    const char *folder, *version, *name;
    package_kind kind;
    VECTOR(target_option) options;
    unsigned target_count;
    text sdk;
    input file;
} package_request;

/* One target's archive in the making. */
typedef struct target_job {
    const package_request *request;
    unsigned number;
    settings settings;
    const char *toolchain;
    bool link_statically, cpu_named;
    package_runtime runtime;
    package_facts facts;
    tarball files;
} target_job;

static bool is_version(const char *value) {
    size_t length = strlen(value);
    return length && strspn(value, "0123456789.") == length && value[0] != '.' &&
           value[length - 1] != '.' && !strstr(value, "..");
}

static void apply_option(void *data, int key, const char *value) {
    package_request *request = data;
    if (key == 'o') {
        request->folder = cli_string(value);
    } else if (key == KEY_EMIT) {
        request->kind = (package_kind)cli_choice(value, "archive|exe|aot");
    } else if (key == KEY_VERSION) {
        if (!is_version(value))
            report_usage("--version takes numbers and dots, such as 1.4.0, and not '%s'", value);
        request->version = value;
    } else {
        settings alone = SETTINGS_DEFAULT; /* refuses a bad value while its option is known */
        if (key < SETTINGS_NEXT_KEY)
            settings_apply(&alone, key, value);
        request->target_count += alone.request.triple != NULL;
        if (alone.options.name)
            request->name = value;
        else
            VECTOR_PUSH(request->options, (target_option){request->target_count, key, value});
        settings_free(&alone);
    }
}

static void apply_target_options(target_job *job) {
    VECTOR_EACH (option, job->request->options) {
        if (option->target != 0 && option->target != job->number)
            continue;
        if (option->key == KEY_TOOLCHAIN)
            job->toolchain = option->value;
        else if (option->key == KEY_STATIC)
            job->link_statically = true;
        else
            settings_apply(&job->settings, option->key, option->value);
    }
    job->settings.options.name = job->request->name;
}

/* What the toolchain says comes first, so that the user's options can refine it. */
static bool adopt_toolchain(target_job *job, diagnostic *error) {
    settings *chosen = &job->settings;
    settings_free(chosen);
    *chosen = SETTINGS_DEFAULT;
    target derived;
    if (!package_runtime_build(&job->runtime, job->request->sdk.items, job->toolchain, error) ||
        !package_runtime_target(&job->runtime, chosen, &derived, error))
        return false;
    apply_target_options(job);
    if (!target_resolve(&chosen->request, &chosen->storage, &chosen->target, error) ||
        strcmp(derived.name, chosen->target.name) != 0 ||
        derived.float_abi != chosen->target.float_abi) {
        *error = (diagnostic){0};
        return fail(error, "%s builds for %s, which does not go with --target %s and its options",
                    job->toolchain, derived.name, chosen->request.triple);
    }
    return true;
}

static bool resolve_target(target_job *job, diagnostic *error) {
    const package_request *request = job->request;
    apply_target_options(job);
    job->cpu_named = job->settings.request.cpu != NULL;
    if (job->link_statically && (request->kind != KIND_EXECUTABLE || job->toolchain))
        report_usage("--static is for --emit exe; a toolchain file has link options of its own");
    if (job->toolchain && !adopt_toolchain(job, error))
        return false;
    settings_resolve(&job->settings, request->file.path);
    if (request->kind == KIND_LIBRARY && !job->toolchain &&
        !package_runtime_find(&job->runtime, request->sdk.items, &job->settings.target, error))
        return false;
    job->facts = (package_facts){request->sdk.items, request->name, request->version,
                                 &job->settings.target, text_string(&job->runtime.system_libs)};
    return true;
}

static text *add_file(target_job *job, const char *path) {
    return &contents_add(&job->files, &job->facts, path)->bytes;
}

static bool add_module(target_job *job, output_kind kind, const char *path, diagnostic *error) {
    text header = {0};
    bool built = build_output(&job->request->file, &job->settings, kind, add_file(job, path),
                              &header, error);
    *add_file(job, "include/@name@.h") = header;
    return built;
}

static bool add_program(target_job *job, diagnostic *error) {
    const input *file = &job->request->file;
    bool windows = job->settings.target.format == FORMAT_COFF;
    text *program = add_file(job, windows ? "bin/@name@.exe" : "bin/@name@");
    VECTOR_LAST(job->files).executable = true;
    if (!job->toolchain)
        return build_executable(file, &job->settings,
                                (executable_options){.link_statically = job->link_statically},
                                program, error);
    text object = {0};
    bool built = build_output(file, &job->settings, OUTPUT_OBJECT, &object, NULL, error) &&
                 package_runtime_link(&job->runtime, job->request->name, &object, program, error);
    text_free(&object);
    return built;
}

static bool add_files(target_job *job, diagnostic *error) {
    if (job->request->kind == KIND_IMAGE)
        return add_module(job, OUTPUT_IMAGE, "@name@.aot", error);
    if (!contents_add_licence(&job->files, &job->facts, error))
        return false;
    if (job->request->kind == KIND_EXECUTABLE)
        return add_program(job, error);
    return package_runtime_read(&job->runtime, "libingot.a", add_file(job, "lib/libingot.a"),
                                error) &&
           contents_add_build_files(&job->files, &job->facts, error) &&
           add_module(job, OUTPUT_ARCHIVE, "lib/lib@name@.a", error);
}

static bool package_target(const package_request *request, unsigned number, release *result,
                           diagnostic *error) {
    target_job job = {.request = request, .number = number, .settings = SETTINGS_DEFAULT};
    text stem = {0};
    bool done = resolve_target(&job, error) && add_files(&job, error);
    if (done) {
        text_printf(&stem, "%s-%s-%s", request->name, request->version, job.settings.target.name);
        if (job.cpu_named)
            text_printf(&stem, "-%s", job.settings.request.cpu);
        done = release_add(result, stem.items, &job.settings.options, &job.files, error);
    }
    text_free(&stem);
    tarball_free(&job.files);
    package_runtime_free(&job.runtime);
    settings_free(&job.settings);
    return done;
}

/* With its parents. */
static bool make_folder(const char *folder, diagnostic *error) {
    text path = {0};
    bool made = true;
    for (const char *next = folder; made && *next; next++) {
        text_append(&path, next, 1);
        if ((next[1] == '/' || next[1] == '\0') && mkdir(path.items, 0777) != 0 && errno != EEXIST)
            made = fail(error, "cannot make the folder %s: %s", path.items, strerror(errno));
    }
    text_free(&path);
    return made;
}

int package_command(int argc, char **argv) {
    package_request request = {.folder = "dist", .version = "0.0.0"};
    const char *path =
        input_operand(argc, argv, cli_parse(&syntax, argc, argv, apply_option, &request));
    arena storage = {0};
    diagnostic error = {0};
    if (!request.name)
        request.name = output_name_from_path(path, &storage);
    if (!output_check_name(request.name, &error))
        report_usage("%s", error.message);

    release result = {.name = request.name,
                      .version = request.version,
                      .kind = kind_names[request.kind],
                      .wasm = &request.file.bytes};
    bool done = installation_prefix(&request.sdk, &error) &&
                input_read(&request.file, path, &error) && input_validate(&request.file, &error);
    /* With no --target there is one, this machine. */
    for (unsigned number = request.target_count > 0; done && number <= request.target_count;
         number++)
        done = package_target(&request, number, &result, &error);
    done = done && make_folder(request.folder, &error) &&
           release_write(&result, request.folder, &error);

    release_free(&result);
    input_free(&request.file);
    text_free(&request.sdk);
    VECTOR_FREE(request.options);
    arena_free(&storage);
    return done ? EXIT_SUCCESS : report(&error);
}
