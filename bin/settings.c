#include "settings.h"

#include "input.h"
#include "jobs.h"
#include "wasm/module.h"

#include <string.h>

enum {
    KEY_BOUNDS = CLI_LONG_ONLY,
    KEY_BOUNDS_CHECKS,
    KEY_CPU,
    KEY_FEATURES,
    KEY_CACHE_DIR,
    KEY_VERIFY,
    KEY_STRIP,
    KEY_BACKTRACE,
    KEY_PROFILE_USE,
    KEY_PROFILE_GENERATE,
    KEY_TARGET,
    KEY_ABI,
    KEY_PIC,
    KEY_NO_PIC,
    KEY_PROTECTION,
    KEY_NAME,
    KEY_IMPORTS,
    KEY_INTERRUPTIBLE,
    KEY_FUEL,
    KEY_CHECK_GUEST_STACK,
    KEY_GUEST_STACK_SIZE,
    KEY_KEEP_SECTION,
    KEY_MAX_MEMORY
};

/* The hidden options are wamrc's spellings. */
const cli_option settings_code_options[] = {
    {'O', "opt-level", "LEVEL", "0, 1, 2, 3, or s for small code (default: 2)"},
    {'g', "debug", NULL, "keep source lines, for backtraces and debuggers"},
    {KEY_STRIP, "strip", NULL, "leave out the names of functions, and undo -g"},
    {'j', "jobs", "N", "threads to compile on (default: the cores allowed)"},
    {KEY_BOUNDS, "bounds", "MODE",
     "guard: guard pages, the default on 64-bit Linux and Windows\n"
     "check: explicit compares, and no signal handler"},
    {KEY_BOUNDS_CHECKS, "bounds-checks", "0|1", NULL},
    {KEY_CHECK_GUEST_STACK, "check-guest-stack", NULL,
     "trap when C, C++ or Rust overflows its stack in linear memory"},
    {KEY_GUEST_STACK_SIZE, "guest-stack-size", "SIZE",
     "the same, for a stack that was linked with this size"},
    {KEY_CPU, "cpu", "NAME[,NAME]",
     "a CPU, or native for this machine's; with several, the\n"
     "output has a version for each, and the best that fits runs"},
    {KEY_FEATURES, "features", "+A,-B", "add or remove CPU features"},
    {KEY_FEATURES, "cpu-features", "+A,-B", NULL},
    {KEY_PROFILE_USE, "profile-use", "FILE", "optimise for the runs in a profile; may be repeated"},
    {KEY_CACHE_DIR, "cache-dir", "DIR", "keep compiled code there, and reuse it"},
    {KEY_VERIFY, "verify", NULL, "check the compiler's own IR, and its cache"},
    {0}};

const cli_option settings_target_options[] = {
    {KEY_TARGET, "target", "TRIPLE", "see `ingot targets` (default: this machine)"},
    {KEY_ABI, "target-abi", "ABI", "Arm: soft, softfp or hard; RISC-V: ilp32, ilp32f, ilp32d"},
    {KEY_PIC, "pic", NULL, "position-independent code, the default with an OS"},
    {KEY_NO_PIC, "no-pic", NULL, "code for fixed addresses, the default on bare metal"},
    {KEY_PROTECTION, "branch-protection", "KIND", "AArch64: none, standard, bti or pac-ret"},
    {KEY_PROTECTION, "cf-protection", "KIND", "x86: none, full, branch or return"},
    {0}};

const cli_option settings_module_options[] = {
    {KEY_NAME, "name", "PREFIX", "of the module's C names (default: the input's name)"},
    {KEY_IMPORTS, "imports", "WHEN",
     "link: imports are C functions, the default for objects\n"
     "runtime: imports are bound at instantiation"},
    {KEY_INTERRUPTIBLE, "interruptible", NULL, "let deadlines and other threads stop the guest"},
    {KEY_BACKTRACE, "backtrace", NULL, "add frame tables on bare metal; other targets have them"},
    {KEY_FUEL, "fuel", NULL, "count the guest's work, so that it can be limited"},
    {KEY_PROFILE_GENERATE, "profile-generate", NULL,
     "count what runs, so that a profile can be written"},
    {KEY_PROFILE_GENERATE, "coverage", NULL, "the same, for `ingot coverage`"},
    {KEY_KEEP_SECTION, "keep-section", "NAME",
     "let the host read a custom section; may be repeated"},
    {KEY_MAX_MEMORY, "max-memory", "SIZE", "the most that each memory may grow to, such as 256K"},
    {0}};

/* As in a C compiler, a later list adds to an earlier one. */
static const char *joined_features(settings *chosen, const char *more) {
    const char *earlier = chosen->request.features;
    if (!earlier)
        return more;
    char *joined = ARENA_NEW(&chosen->storage, char, strlen(earlier) + strlen(more) + 2);
    stpcpy(stpcpy(stpcpy(joined, earlier), ","), more);
    return joined;
}

static void add_profile(settings *chosen, const char *path) {
    diagnostic error = {0};
    if (!input_add_profile(&chosen->profile, path, &error))
        exit(report(&error));
    chosen->options.profile = &chosen->profile;
    VECTOR_PUSH(chosen->profile_paths, path);
}

void settings_apply(settings *chosen, int key, const char *value) {
    compile_options *options = &chosen->options;
    target_request *request = &chosen->request;
    switch (key) {
    case 'O':
        options->optimization =
            strcmp(value, "z") == 0 ? OPTIMIZE_SIZE : (optimization)cli_choice(value, "0|1|2|3|s");
        break;
    case 'g': options->debug_info = true; break;
    case 'j': options->jobs = (unsigned)cli_number(value, 1, MOST_JOBS); break;
    case KEY_BOUNDS:
        chosen->bounds = cli_choice(value, "guard|check") ? BOUNDS_CHECK : BOUNDS_GUARD;
        break;
    /* Where guard pages cannot stand in, wamrc's 0 drops the checks. Here they stay. */
    case KEY_BOUNDS_CHECKS:
        chosen->bounds = cli_choice(value, "0|1") ? BOUNDS_CHECK : BOUNDS_DEFAULT;
        break;
    case KEY_CPU: request->cpu = cli_string(value); break;
    case KEY_FEATURES: request->features = joined_features(chosen, value); break;
    case KEY_CACHE_DIR: options->cache_dir = cli_string(value); break;
    case KEY_PROFILE_USE: add_profile(chosen, cli_string(value)); break;
    case KEY_PROFILE_GENERATE: options->count = true; break;
    case KEY_STRIP: options->strip = true; break;
    case KEY_BACKTRACE: options->backtraces = true; break;
    case KEY_VERIFY: options->verify = true; break;
    case KEY_TARGET: request->triple = cli_string(value); break;
    case KEY_ABI: request->abi = cli_string(value); break;
    case KEY_PIC: request->position_independent = SWITCH_ON; break;
    case KEY_NO_PIC: request->position_independent = SWITCH_OFF; break;
    case KEY_PROTECTION: request->protection = cli_string(value); break;
    case KEY_NAME: options->name = cli_string(value); break;
    case KEY_IMPORTS:
        options->runtime_imports = cli_choice(value, "link|runtime");
        chosen->imports_linked = !options->runtime_imports;
        break;
    case KEY_INTERRUPTIBLE: options->interruptible = true; break;
    case KEY_FUEL: options->fuel = true; break;
    case KEY_CHECK_GUEST_STACK: options->check_guest_stack = true; break;
    case KEY_GUEST_STACK_SIZE:
        options->check_guest_stack = true;
        options->guest_stack_size = cli_size(value);
        break;
    case KEY_KEEP_SECTION:
        VECTOR_PUSH(chosen->kept_sections, cli_string(value));
        options->kept_sections = chosen->kept_sections.items;
        options->kept_section_count = chosen->kept_sections.count;
        break;
    case KEY_MAX_MEMORY: options->max_memory = cli_size(value); break;
    default: abort();
    }
}

void settings_resolve(settings *chosen, const char *input) {
    compile_options *options = &chosen->options;
    diagnostic error = {0};
    if (!options->name)
        options->name = output_name_from_path(input, &chosen->storage);
    if (!output_check_name(options->name, &error) ||
        !target_resolve(&chosen->request, &chosen->storage, &chosen->target, &error))
        report_usage("%s", error.message);
    options->debug_info &= !options->strip;
    options->target = &chosen->target;
    options->guard_pages = chosen->bounds != BOUNDS_CHECK && target_can_guard(&chosen->target);
    if (chosen->bounds == BOUNDS_GUARD && !options->guard_pages)
        report_usage("guard pages are for 64-bit Linux and Windows, not %s; use --bounds check",
                     chosen->target.name);
}

void settings_refuse(const char *compiled) {
    report_usage("%s is compiled already; the compiler's options are for a .wasm", compiled);
}

void settings_free(settings *chosen) {
    text_free(&chosen->profile.records);
    VECTOR_FREE(chosen->profile_paths);
    VECTOR_FREE(chosen->kept_sections);
    arena_free(&chosen->storage);
}
