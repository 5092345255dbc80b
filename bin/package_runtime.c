#include "package_runtime.h"

#include "output/process.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

bool package_runtime_read(const package_runtime *runtime, const char *file, text *bytes,
                          diagnostic *error) {
    text path = {0};
    text_printf(&path, "%s/%s", runtime->folder.items, file);
    bool read = file_read(path.items, SIZE_MAX / 2, bytes, error);
    text_free(&path);
    return read;
}

static void append_variable(const text *pkg_config, const char *line_start, text *value) {
    const char *found = strstr(text_string(pkg_config), line_start);
    const char *start = found ? found + strlen(line_start) : "";
    text_append(value, start, strcspn(start, "\r\n"));
}

static bool read_description(package_runtime *runtime, diagnostic *error) {
    text pkg_config = {0};
    bool read = package_runtime_read(runtime, "pkgconfig/ingot.pc", &pkg_config, error);
    append_variable(&pkg_config, "\ningot_flags=", &runtime->flags);
    append_variable(&pkg_config, "\nsystem_libs=", &runtime->system_libs);
    VECTOR_EACH (letter, runtime->flags)
        if (*letter == ' ')
            *letter = '\0';
    text_free(&pkg_config);
    return read;
}

static void apply_flag(settings *chosen, const char *flag) {
    const cli_option *lists[] = {settings_target_options, settings_code_options};
    const char *name = flag + strspn(flag, "-");
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const cli_option *option = lists[i]; option->key; option++)
            if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
                settings_apply(chosen, option->key, name + length + (name[length] == '='));
}

bool package_runtime_target(const package_runtime *runtime, settings *chosen, target *result,
                            diagnostic *error) {
    for (size_t at = 0; at < runtime->flags.count; at += strlen(runtime->flags.items + at) + 1)
        apply_flag(chosen, runtime->flags.items + at);
    return target_resolve(&chosen->request, &chosen->storage, result, error);
}

/* It must run on the wanted CPU, and link without weakening what the module asks for. */
static bool fits(const target *has, const target *wanted) {
    return strcmp(has->name, wanted->name) == 0 && has->float_abi == wanted->float_abi &&
           (has->cpu_features & ~wanted->cpu_features) == 0 &&
           has->position_independent >= wanted->position_independent &&
           has->branch_protection >= wanted->branch_protection &&
           has->return_protection >= wanted->return_protection;
}

static bool try_prebuilt(package_runtime *runtime, const char *root, const char *name,
                         const target *wanted) {
    package_runtime candidate = {0};
    settings chosen = SETTINGS_DEFAULT;
    diagnostic not_a_runtime = {0};
    text_printf(&candidate.folder, "%s/%s", root, name);
    target has;
    bool found = read_description(&candidate, &not_a_runtime) &&
                 package_runtime_target(&candidate, &chosen, &has, &not_a_runtime) &&
                 fits(&has, wanted);
    settings_free(&chosen);
    if (found)
        *runtime = candidate;
    else
        package_runtime_free(&candidate);
    return found;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

bool package_runtime_find(package_runtime *runtime, const char *sdk, const target *wanted,
                          diagnostic *error) {
    text root = {0};
    text_printf(&root, "%s/lib/ingot", sdk);
    struct dirent **entries = NULL;
    int count = scandir(root.items, &entries, is_visible, alphasort);
    bool found = false;
    for (int i = 0; i < count; i++) {
        found = found || try_prebuilt(runtime, root.items, entries[i]->d_name, wanted);
        free(entries[i]);
    }
    free((void *)entries);
    if (!found)
        fail(error,
             "no runtime in %s fits %s with this CPU, ABI and branch protection; add "
             "--toolchain FILE after its --target, and one is built",
             root.items, wanted->name);
    text_free(&root);
    return found;
}

static bool run_cmake(const char *const *words, size_t count, diagnostic *error) {
    command_line command = {0};
    text printed = {0};
    /* What the user's shell happens to hold must not change a release. */
    COMMAND_ADD(&command, "env", "-u", "CFLAGS", "-u", "LDFLAGS", "-u", "MAKEFLAGS",
                "SOURCE_DATE_EPOCH=0", "cmake");
    command_append(&command, words, count);
    bool ran = process_run(&command, &printed, error);
    text_free(&printed);
    VECTOR_FREE(command);
    return ran;
}
#define RUN_CMAKE(error, ...)                                                                     \
    run_cmake((const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})), \
              error)

bool package_runtime_build(package_runtime *runtime, const char *sdk, const char *toolchain,
                           diagnostic *error) {
    if (!process_is_on_path("cmake"))
        return fail(error, "--toolchain needs cmake, which is not on PATH");
    char *file = realpath(toolchain, NULL);
    if (!file)
        return fail(error, "cannot read %s: %s", toolchain, strerror(errno));
    text source = {0};
    text_printf(&source, "%s/share/ingot/runtime-build", sdk);
    const char *folder = scratch_add(&runtime->scratch, "build", NULL, 0, error);
    if (folder)
        text_printf(&runtime->folder, "%s", folder);
    bool built = folder &&
                 RUN_CMAKE(error, "-S", source.items, "-B", folder, "--toolchain", file) &&
                 RUN_CMAKE(error, "--build", folder, "--target", "ingot_runtime") &&
                 read_description(runtime, error);
    text_free(&source);
    free(file);
    return built || fail_within(error, "cannot build the runtime with %s", toolchain);
}

bool package_runtime_link(package_runtime *runtime, const char *name, const text *object,
                          text *program, diagnostic *error) {
    const char *folder = runtime->folder.items;
    const char *path =
        scratch_add(&runtime->scratch, "module.o", object->items, object->count, error);
    text setting = {0};
    text_printf(&setting, "-DPROGRAM=%s;%s", name, path ? path : "");
    bool linked = path && RUN_CMAKE(error, setting.items, folder) &&
                  RUN_CMAKE(error, "--build", folder, "--target", "program") &&
                  package_runtime_read(runtime, "program.bin", program, error);
    text_free(&setting);
    return linked;
}

void package_runtime_free(package_runtime *runtime) {
    diagnostic ignored = {0};
    if (runtime->scratch.paths.count && runtime->folder.count)
        (void)RUN_CMAKE(&ignored, "-E", "rm", "-rf", runtime->folder.items);
    scratch_remove(&runtime->scratch);
    text_free(&runtime->folder);
    text_free(&runtime->flags);
    text_free(&runtime->system_libs);
}
