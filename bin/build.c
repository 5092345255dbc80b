#include "build.h"

#include "installation.h"
#include "jobs.h"

bool build_output(const input *file, const settings *chosen, output_kind kind, text *bytes,
                  text *header, diagnostic *error) {
    compile_options options = settings_acquire_jobs(chosen, &file->module);
    output result = {0};
    bool built = output_build(&file->module, kind, &options, &result, error);
    jobs_release();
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
    compile_options options = settings_acquire_jobs(chosen, &file->module);
    bool built = executable_build(&file->module, &options, &linking, bytes, error);
    jobs_release();
    text_free(&runtimes);
    return built || fail_within(error, "%s", file->path);
}
