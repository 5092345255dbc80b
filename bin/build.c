#include "build.h"

#include "analysis/guest_stack.h"
#include "analysis/lines.h"
#include "installation.h"
#include "jobs.h"
#include "progress.h"

/* In bytes of code. For less, a build's other jobs need the jobserver's tokens more. */
enum { WORTH_THREADS = 4096 };

static void warn_if_stale(const input *file, const profile *used) {
    const wasm_module *module = &file->module;
    if (!used)
        return;
    arena storage = {0};
    const counted_function *functions = profile_match(used, module, &storage);
    uint32_t first = module->imported[INGOT_KIND_FUNCTION], stale = 0;
    for (uint32_t i = first; i < module->function_count; i++)
        stale += !functions[i].counts;
    arena_free(&storage);
    if (stale)
        report_message("warning: %s: the profile is out of date for %u of %u functions, which are "
                       "compiled without it; make it again",
                       file->path, stale, module->function_count - first);
}

/* A stack that cannot be found at all is the compiler's to refuse. */
static void warn_if_stack_is_unsure(const input *file, const compile_options *options) {
    guest_stack stack;
    diagnostic ignored = {0};
    if (options->check_guest_stack &&
        guest_stack_find(&file->module, options->guest_stack_size, &stack, &ignored) &&
        !stack.exact)
        report_message(
            "warning: %s does not say where its stack ends, so an overflow may overwrite "
            "zero-filled data before it traps; give --guest-stack-size, which is 64K "
            "unless it was linked with another",
            file->path);
}

/* What `clang -c` writes is a valid module, but with no exports and with addresses unrelocated. */
static void warn_if_unlinked(const input *file) {
    const wasm_module *module = &file->module;
    if (module->import_count && wasm_name_is(module->imports[0].name, "__linear_memory"))
        report_message("warning: %s is an object that has not been linked; make a module of it "
                       "with wasm-ld, or leave -c out",
                       file->path);
}

static compile_options begin_build(const input *file, const settings *chosen, source_lines *lines) {
    warn_if_unlinked(file);
    warn_if_stale(file, chosen->options.profile);
    warn_if_stack_is_unsure(file, &chosen->options);
    compile_options options = chosen->options;
    diagnostic problem = {0};
    if (options.debug_info && !source_lines_read(&file->module, lines, &problem))
        report_message("warning: %s: %s, so its lines are offsets in the module", file->path,
                       problem.message);
    options.lines = lines;
    if (!options.jobs)
        options.jobs = wasm_range_size(file->module.code) < WORTH_THREADS ? 1 : jobs_acquire();
    options.progress = progress_update;
    progress_begin();
    return options;
}

static void end_build(source_lines *lines) {
    source_lines_free(lines);
    progress_end();
    jobs_release();
}

bool build_output(const input *file, const settings *chosen, output_kind kind, text *bytes,
                  text *header, diagnostic *error) {
    source_lines lines = {0};
    compile_options options = begin_build(file, chosen, &lines);
    output result = {0};
    bool built = output_build(&file->module, kind, &options, &result, error);
    end_build(&lines);
    if (built && header)
        output_header(&file->module, kind, &options, &result, header);
    *bytes = result.bytes;
    return built || fail_within(error, "%s", file->path);
}

bool build_executable(const input *file, const settings *chosen, executable_options linking,
                      text *bytes, diagnostic *error) {
    text runtimes = {0};
    if (!installation_prefix(&runtimes, error))
        return false;
    text_printf(&runtimes, "/lib/ingot");
    linking.runtimes = runtimes.items;
    source_lines lines = {0};
    compile_options options = begin_build(file, chosen, &lines);
    bool built = executable_build(&file->module, &options, &linking, bytes, error);
    end_build(&lines);
    text_free(&runtimes);
    return built || fail_within(error, "%s", file->path);
}
