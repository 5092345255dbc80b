/* ingot compile */
#include "build.h"
#include "codegen/trace.h"
#include "commands.h"
#include "inspect/stack.h"
#include "support/files.h"
#include "time_report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_EMIT = SETTINGS_NEXT_KEY,
    KEY_FORMAT,
    KEY_HEADER,
    KEY_STACK_USAGE,
    KEY_STATIC,
    KEY_SYSROOT,
    KEY_CC,
    KEY_TIME_REPORT,
    KEY_TIME_TRACE
};

typedef struct emit_kind {
    output_kind output;
    bool executable, printable;
    const char *extensions[2]; /* the first is the default */
} emit_kind;

#define EMIT_NAMES "obj|archive|aot|llvm-ir|llvm-bc|asm|exe"
static const emit_kind emit_kinds[] = {{OUTPUT_OBJECT, false, false, {".o", ".obj"}},
                                       {OUTPUT_ARCHIVE, false, false, {".a", ".lib"}},
                                       {OUTPUT_IMAGE, false, false, {".aot", NULL}},
                                       {OUTPUT_LLVM_IR, false, true, {".ll", NULL}},
                                       {OUTPUT_LLVM_BITCODE, false, false, {".bc", NULL}},
                                       {OUTPUT_ASSEMBLY, false, true, {".s", ".asm"}},
                                       {OUTPUT_OBJECT, true, false, {"", ".exe"}}};

static const cli_option output_options[] = {
    {'o', "output", "FILE", "- for the standard output (default: after the input)"},
    {KEY_EMIT, "emit", "KIND",
     "obj (.o), archive (.a), aot (.aot), exe, llvm-ir (.ll),\n"
     "llvm-bc (.bc) or asm (.s) (default: by the extension)"},
    {KEY_FORMAT, "format", "KIND", NULL},
    {KEY_HEADER, "header", "FILE", "also write the module's C header"},
    {KEY_STACK_USAGE, "stack-usage", "FILE", "also write each function's frame size, as GCC's .su"},
    {0}};

static const cli_option executable_options_list[] = {
    {KEY_STATIC, "static", NULL, "link the C library into the program"},
    {KEY_SYSROOT, "sysroot", "DIR", "where the target's C library is"},
    {KEY_CC, "cc", "PROGRAM", "the C compiler that links (default: cc, TRIPLE-gcc, clang)"},
    {0}};

static const cli_option timing_options[] = {
    {KEY_TIME_REPORT, "time-report", NULL,
     "show the time by phase and pass, and the slowest functions"},
    {KEY_TIME_TRACE, "time-trace", "FILE", "write a trace for Perfetto or chrome://tracing"},
    {0}};

static const cli_syntax syntax = {
    .usage = "compile [OPTIONS] MODULE.wasm",
    .description = "Compiles a WebAssembly module to native code.",
    .groups = (const cli_group[]){{"Output", output_options},
                                  {"Module", settings_module_options},
                                  {"Code", settings_code_options},
                                  {"Target", settings_target_options},
                                  {"Programs (--emit exe)", executable_options_list},
                                  {"Compile time", timing_options},
                                  {0}},
    .examples =
        "  ingot compile calc.wasm -o calc.o --header calc.h\n"
        "  ingot compile plugin.wasm -o plugin.aot --interruptible\n"
        "  ingot compile tool.wasm --emit exe --static --target aarch64-linux-gnu -o tool\n"
        "  ingot compile filter.wasm -Os --target thumbv7em-none-eabihf --max-memory 64K\n"};

typedef struct compile_request {
    settings settings;
    const emit_kind *kind;
    const char *output, *header, *stack_usage, *trace;
    bool time_report;
    executable_options linking;
    text default_output, notes;
} compile_request;

static void apply_option(void *data, int key, const char *value) {
    compile_request *request = data;
    switch (key) {
    case 'o': request->output = cli_string(value); break;
    case KEY_EMIT: request->kind = &emit_kinds[cli_choice(value, EMIT_NAMES)]; break;
    /* wamrc's names, at the positions of the kinds that they mean. */
    case KEY_FORMAT:
        request->kind = &emit_kinds[cli_choice(value, "object|archive|aot|llvmir-opt")];
        break;
    case KEY_HEADER: request->header = cli_string(value); break;
    case KEY_STACK_USAGE:
        request->stack_usage = cli_string(value);
        request->settings.options.notes = &request->notes;
        break;
    case KEY_STATIC: request->linking.link_statically = true; break;
    case KEY_SYSROOT: request->linking.sysroot = cli_string(value); break;
    case KEY_CC: request->linking.compiler = cli_string(value); break;
    case KEY_TIME_REPORT: request->time_report = true; break;
    case KEY_TIME_TRACE: request->trace = cli_string(value); break;
    default: settings_apply(&request->settings, key, value);
    }
}

static const emit_kind *kind_of_path(const char *path) {
    for (const emit_kind *kind = emit_kinds; kind < emit_kinds + COUNT_OF(emit_kinds); kind++)
        for (size_t i = 0; i < COUNT_OF(kind->extensions); i++)
            if (kind->extensions[i] && *kind->extensions[i] &&
                cli_has_extension(path, kind->extensions[i]))
                return kind;
    if (strcmp(path, "/dev/null") == 0)
        return &emit_kinds[0];
    report_usage(
        "the name %s does not say what to make; end it in .o, .a or .aot, or add --emit %s", path,
        EMIT_NAMES);
}

/* In the current folder, as a C compiler would put it. */
static const char *default_output(compile_request *request, const char *path) {
    if (strcmp(path, "-") == 0)
        report_usage("name the output with -o when the input is the standard input");
    const char *file = basename(path);
    const char *extension = strrchr(file, '.');
    bool windows = request->kind->executable && request->settings.target.format == FORMAT_COFF;
    text_printf(&request->default_output, "%.*s%s",
                (int)(extension && extension > file ? (size_t)(extension - file) : strlen(file)),
                file, request->kind->extensions[windows]);
    return request->default_output.items;
}

static void complete_request(compile_request *request, const char *path) {
    if (!request->kind)
        request->kind = request->output ? kind_of_path(request->output) : &emit_kinds[0];
    settings_resolve(&request->settings, path);
    if (!request->output)
        request->output = default_output(request, path);

    const emit_kind *kind = request->kind;
    if (kind->output == OUTPUT_IMAGE && request->settings.imports_linked)
        report_usage("an image binds its imports at run time; leave out --imports link");
    if (kind->executable && request->header)
        report_usage("a program has no header; leave out --header");
    if (request->stack_usage && (kind->printable || kind->output == OUTPUT_LLVM_BITCODE))
        report_usage("--stack-usage is for machine code; emit an object, image or program");
    if (!kind->executable && request->linking.link_statically)
        report_usage("--static is for programs; add --emit exe");
    if (!kind->printable && strcmp(request->output, "-") == 0 && isatty(STDOUT_FILENO))
        report_usage("the output is binary, and the standard output is a terminal; name a file");
}

static bool collide(const char *first, const char *second) {
    return files_are_same(first, second) || (strcmp(first, "-") == 0 && strcmp(second, "-") == 0);
}

static bool check_outputs(const compile_request *request, const char *path, diagnostic *error) {
    const char *outputs[] = {request->output, request->header, request->stack_usage,
                             request->trace};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (!outputs[i])
            continue;
        if (files_are_same(outputs[i], strcmp(path, "-") == 0 ? "/dev/stdin" : path))
            return fail(error, "the output %s is the input; name another file", outputs[i]);
        VECTOR_EACH (used, request->settings.profile_paths)
            if (files_are_same(outputs[i], *used))
                return fail(error, "the output %s is a profile in use; name another file",
                            outputs[i]);
        if (!file_check_writable(outputs[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (outputs[j] && collide(outputs[i], outputs[j]))
                return fail(error, "two outputs are both %s; name a file for each", outputs[i]);
    }
    return true;
}

static bool compile_file(const compile_request *request, const input *file, diagnostic *error) {
    const emit_kind *kind = request->kind;
    text bytes = {0};
    text header = {0};
    text stack_usage = {0};
    file_contents files[3] = {{request->output, &bytes, kind->executable}};
    size_t count = 1;
    if (request->header)
        files[count++] = (file_contents){request->header, &header, false};
    if (request->stack_usage)
        files[count++] = (file_contents){request->stack_usage, &stack_usage, false};
    bool built = kind->executable
                     ? build_executable(file, &request->settings, request->linking, &bytes, error)
                     : build_output(file, &request->settings, kind->output, &bytes,
                                    request->header ? &header : NULL, error);
    stack_usage_write(&request->notes, file->path, &stack_usage);
    trace_begin(TRACE_WRITE);
    bool written = built && files_write(files, count, error);
    trace_end();
    text_free(&bytes);
    text_free(&header);
    text_free(&stack_usage);
    return written;
}

static void receive_trace(void *trace, const char *json, size_t size) {
    text_append(trace, json, size);
}

static bool report_time(const compile_request *request, diagnostic *error) {
    text trace = {0};
    text summary = {0};
    trace_finish(receive_trace, &trace);
    if (request->time_report)
        time_report(&trace, request->settings.options.name, &summary);
    fputs(text_string(&summary), stderr);
    bool written =
        !request->trace || files_write(&(file_contents){request->trace, &trace, false}, 1, error);
    text_free(&trace);
    text_free(&summary);
    return written;
}

int compile_command(int argc, char **argv) {
    compile_request request = {.settings = SETTINGS_DEFAULT};
    const char *path =
        input_operand(argc, argv, cli_parse(&syntax, argc, argv, apply_option, &request));
    complete_request(&request, path);

    input file = {0};
    diagnostic error = {0};
    bool timed = request.time_report || request.trace;
    if (timed)
        trace_start();
    trace_begin(TRACE_READ);
    bool done = input_read(&file, path, &error) && check_outputs(&request, path, &error) &&
                input_validate(&file, &error);
    trace_end();
    done =
        done && compile_file(&request, &file, &error) && (!timed || report_time(&request, &error));
    input_free(&file);
    text_free(&request.default_output);
    text_free(&request.notes);
    settings_free(&request.settings);
    return done ? EXIT_SUCCESS : report(&error);
}
