#include "output/executable.h"

#include "analysis/names.h"
#include "output/output.h"
#include "output/process.h"
#include "support/files.h"
#include "wasm/module.h"

#include <string.h>
#include <unistd.h>

typedef struct program_job {
    const compile_options *options;
    const executable_options *linking;
    command_line command;
    scratch_folder folder;
    text runtime, compiler, main;
    diagnostic *error;
} program_job;

static bool check_command(const wasm_module *module, const target *machine, diagnostic *error) {
    if (!machine->hosted)
        return fail(error,
                    "%s has no operating system to run a program; link an object into the "
                    "firmware instead",
                    machine->name);
    const wasm_export *start = wasm_find_export(module, "_start");
    if (!start || start->kind != INGOT_KIND_FUNCTION)
        return fail(error, "the module exports no function _start, so it is a library and not a "
                           "program; compile it to an object instead");
    for (uint32_t i = 0; i < module->import_count; i++) {
        const wasm_import *import = &module->imports[i];
        /* The runtime makes the shared memory of a program with threads. */
        if (is_wasi_import(import) ||
            (import->kind == INGOT_KIND_MEMORY && module->memories[import->index].shared))
            continue;
        text name = {0};
        text_append_printable(&name, import->module.bytes, import->module.size);
        text_printf(&name, ".");
        text_append_printable(&name, import->name.bytes, import->name.size);
        fail(error,
             "the module imports %s, and a program has only WASI; compile it to an object "
             "and link that with code that provides the import",
             name.items);
        text_free(&name);
        return false;
    }
    return true;
}

static bool find_runtime(program_job *job) {
    const char *name = job->options->target->name;
    text_printf(&job->runtime, "%s/%s/libingot.a", job->linking->runtimes, name);
    return access(job->runtime.items, R_OK) == 0 ||
           fail(job->error,
                "this SDK has no runtime for %s at %s; use add_wasm_aot(), which builds "
                "one, or build the SDK with -DINGOT_TARGETS=%s",
                name, job->runtime.items, name);
}

static bool try_compiler(program_job *job, const char *program) {
    if (!process_is_on_path(program))
        return false;
    COMMAND_ADD(&job->command, program);
    return true;
}

static bool find_compiler(program_job *job) {
    const target *machine = job->options->target;
    const char *given = job->linking->compiler;
    text_printf(&job->compiler, "%s-gcc", machine->name);
    if (given)
        COMMAND_ADD(&job->command, given);
    else if ((target_is_host(machine) && try_compiler(job, "cc")) ||
             try_compiler(job, job->compiler.items))
        return true;
    else if (!try_compiler(job, "clang-22") && !try_compiler(job, "clang"))
        return fail(job->error,
                    "linking a program needs a C compiler for %s, and neither %s nor "
                    "clang is on PATH; install one, or name it with --cc",
                    machine->name, job->compiler.items);
    if (strstr(basename(job->command.items[0]), "clang") && !target_is_host(machine))
        COMMAND_ADD(&job->command, "-target", machine->name, "-fuse-ld=lld");
    return true;
}

static void add_link_options(program_job *job) {
    const target *machine = job->options->target;
    bool windows = machine->format == FORMAT_COFF;
    if (job->linking->sysroot)
        COMMAND_ADD(&job->command, "--sysroot", job->linking->sysroot);
    if (job->linking->link_statically)
        COMMAND_ADD(&job->command, "-static");
    else if (!machine->position_independent)
        COMMAND_ADD(&job->command, "-no-pie");
    if (machine->format != FORMAT_MACHO)
        COMMAND_ADD(&job->command, "-Wl,--gc-sections");
    if (windows)
        COMMAND_ADD(&job->command, "-Wl,--no-insert-timestamp", "-lbcrypt", "-lntdll", "-lshell32",
                    "-lws2_32");
    else
        COMMAND_ADD(&job->command, "-pthread", "-lm");
}

static bool link_program(program_job *job, const text *object, text *program) {
    const char *name = job->options->name;
    text_printf(&job->main,
                "extern const struct ingot_module %s_module;\n"
                "int ingot_wasi_main(const struct ingot_module *, int, char **);\n"
                "int main(int argc, char **argv) {\n"
                "    return ingot_wasi_main(&%s_module, argc, argv);\n"
                "}\n",
                name, name);
    const char *paths[] = {
        scratch_add(&job->folder, "main.c", job->main.items, job->main.count, job->error),
        scratch_add(&job->folder, "module.o", object->items, object->count, job->error),
        /* MinGW would add the extension to any other name. */
        scratch_add(&job->folder, "program.exe", NULL, 0, job->error)};
    if (!paths[0] || !paths[1] || !paths[2])
        return false;
    COMMAND_ADD(&job->command, "-O", "-o", paths[2], paths[0], paths[1], job->runtime.items);
    add_link_options(job);
    text printed = {0};
    bool linked = process_run(&job->command, &printed, job->error) &&
                  file_read(paths[2], SIZE_MAX / 2, program, job->error);
    text_free(&printed);
    return linked;
}

bool executable_build(const wasm_module *module, const compile_options *options,
                      const executable_options *linking, text *program, diagnostic *error) {
    program_job job = {.options = options, .linking = linking, .error = error};
    compile_options whole_program = *options;
    whole_program.program = true;
    output object = {0};
    bool built = check_command(module, options->target, error) && find_runtime(&job) &&
                 find_compiler(&job) &&
                 output_build(module, OUTPUT_OBJECT, &whole_program, &object, error) &&
                 link_program(&job, &object.bytes, program);
    scratch_remove(&job.folder);
    VECTOR_FREE(job.command);
    text_free(&object.bytes);
    text_free(&job.runtime);
    text_free(&job.compiler);
    text_free(&job.main);
    return built;
}
