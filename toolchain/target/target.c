/* Resolves a request in four steps: the triple picks a row, the CPU and features are checked
 * against LLVM's tables, the ABI against the features, and the facts follow from all three. */
#include "target/target.h"

#include "support/text.h"
#include "target/catalog.h"
#include "target/spelling.h"

#include <ingot/abi/descriptor.h>

#include <fnmatch.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

typedef struct resolver {
    const target_request *request;
    const char *triple; /* as the user wrote it */
    arena *owner;
    diagnostic *error;
    spelling wanted;
    const target_row *row;
    const char *cpu;
    text features;   /* each entry is followed by a comma */
    catalog enabled; /* by `cpu` and `features` */
    bool float_instructions_wanted;
} resolver;

static bool is(const char *string, const char *expected) {
    return string && strcmp(string, expected) == 0;
}

static bool has(const resolver *r, const char *feature) {
    return catalog_enables(&r->enabled, feature);
}

static void apply_features(resolver *r) {
    VECTOR_FREE(r->enabled);
    r->enabled = catalog_of_features(r->row->triple, r->cpu, text_string(&r->features));
}

static bool is_riscv(const resolver *r) {
    return r->wanted.family == FAMILY_RISCV32 || r->wanted.family == FAMILY_RISCV64;
}

static bool names_riscv_isa(const char *cpu) {
    return cpu && (strncmp(cpu, "rv32", 4) == 0 || strncmp(cpu, "rv64", 4) == 0);
}

/* The words of --target-abi that choose a row. RISC-V's are checked once the features are known. */
static bool apply_abi_word(resolver *r) {
    const char *abi = r->request->abi;
    if (!abi || is_riscv(r))
        return true;
    bool arm = target_families[r->wanted.family].arch == ARCH_ARM;
    r->float_instructions_wanted = is(abi, "softfp");
    if (arm && (is(abi, "hard") || is(abi, "eabihf")))
        r->wanted.floats = FLOATS_HARD;
    else if (arm && (is(abi, "soft") || is(abi, "softfp") || is(abi, "eabi")))
        r->wanted.floats = FLOATS_SOFT;
    else if (!spelling_apply_word(&r->wanted, abi))
        return fail(r->error, "%s has no ABI '%s'; %s", r->triple, abi,
                    arm ? "use soft, softfp or hard" : "leave --target-abi out");
    return true;
}

static bool refuse_triple(const resolver *r) {
    if (fnmatch("wasm*", r->triple, 0) == 0)
        return fail(r->error,
                    "the target is the machine that is to run the module, and not %s; `ingot "
                    "targets` lists them",
                    r->triple);
    if (fnmatch("cortex-*", r->triple, 0) == 0)
        return fail(r->error,
                    "%s is a CPU; name it with --cpu, after a target from `ingot targets`",
                    r->triple);
    return fail(r->error, "unknown target '%s'; the nearest is %s, and `ingot targets` lists all",
                r->triple, spelling_nearest_row(r->triple, r->owner));
}

static bool choose_row(resolver *r) {
    if (!spelling_read(r->triple, r->owner, &r->wanted))
        return refuse_triple(r);
    /* GCC's riscv64-unknown-elf builds for both widths, and -march chooses. */
    if (is_riscv(r) && names_riscv_isa(r->request->cpu)) {
        r->wanted.isa = r->request->cpu + strlen("rv32");
        if (r->wanted.system == SYSTEM_NONE && r->request->cpu[2] == '3')
            r->wanted.family = FAMILY_RISCV32;
        if ((r->request->cpu[2] == '3') != (r->wanted.family == FAMILY_RISCV32))
            return fail(r->error, "%s does not have the word size of %s", r->request->cpu,
                        r->triple);
    }
    if (!apply_abi_word(r))
        return false;

    /* A Cortex-M's row is settled later, by its CPU. */
    spelling rough = r->wanted;
    if (rough.profile)
        rough.floats = FLOATS_ANY;
    r->row = spelling_find_row(&rough, r->owner);
    if (!r->row)
        return fail(r->error, "%s%s%s is not a supported target; the nearest is %s", r->triple,
                    r->request->abi ? " with the ABI " : "", r->request->abi ? r->request->abi : "",
                    spelling_nearest_row(r->triple, r->owner));
    return true;
}

static bool add_feature(resolver *r, char sign, const char *name) {
    if (!catalog_find(&r->enabled, name))
        return fail(r->error,
                    "%s has no feature '%s'; the nearest is %c%s, and `ingot targets %s` lists all",
                    r->row->name, name, sign, catalog_nearest(&r->enabled, name), r->row->name);
    text_printf(&r->features, "%c%s,", sign, name);
    return true;
}

static bool add_features(resolver *r, const char *list) {
    char *rest = arena_copy(r->owner, list, strlen(list));
    for (const char *entry; (entry = strsep(&rest, ", "));) {
        bool has_sign = *entry == '+' || *entry == '-';
        if (*entry && !add_feature(r, *entry == '-' ? '-' : '+', entry + has_sign))
            return false;
    }
    return true;
}

/* An ISA string is single letters, and then longer names that underscores set apart. Any of them
 * may be followed by a version, such as 2p1. */
static bool add_riscv_extensions(resolver *r, const char *isa) {
    while (*(isa += strspn(isa, "_"))) {
        size_t length = strchr("zsx", *isa) ? strcspn(isa, "_") : 1;
        char *name = arena_copy(r->owner, isa, length);
        isa += length;
        if (length == 1 && *isa >= '0' && *isa <= '9')
            isa += strspn(isa, "0123456789p");
        else if (length > 3 && name[length - 2] == 'p' && strchr("0123456789", name[length - 1]))
            name[length - 3] = '\0';
        if (!(is(name, "g") ? add_features(r, "m,a,f,d,zifencei") : add_feature(r, '+', name)))
            return false;
    }
    return true;
}

static bool host_matches(const resolver *r) {
    spelling host;
    return spelling_read(INGOT_HOST_TRIPLE, r->owner, &host) && host.family == r->wanted.family;
}

static void use_host_cpu(resolver *r) {
    char *cpu = LLVMGetHostCPUName();
    char *features = LLVMGetHostCPUFeatures();
    /* LLVM calls a CPU that it does not know "generic", which on x86 has no 64-bit mode. */
    r->cpu = is(cpu, "generic") ? r->row->cpu : arena_copy(r->owner, cpu, strlen(cpu));
    if (*features)
        text_printf(&r->features, "%s,", features);
    LLVMDisposeMessage(features);
    LLVMDisposeMessage(cpu);
}

static bool check_cpu_name(resolver *r, const char *cpu) {
    catalog cpus = catalog_of_cpus(r->row->triple);
    bool known =
        catalog_find(&cpus, cpu) ||
        fail(r->error, "%s has no CPU '%s'; the nearest is %s, and `ingot targets %s` lists all%s",
             r->row->name, cpu, catalog_nearest(&cpus, cpu), r->row->name,
             r->request->triple ? "" : "; for another machine, add --target");
    VECTOR_FREE(cpus);
    return known;
}

static bool choose_cpu(resolver *r) {
    const char *cpu = r->request->cpu;
    r->cpu = r->row->cpu;
    apply_features(r);
    if (is(cpu, "native")) {
        if (!host_matches(r))
            return fail(r->error, "--cpu native means this machine, which is not %s; name the CPU",
                        r->row->name);
        use_host_cpu(r);
    } else if (cpu && !is(cpu, "generic") && !is(cpu, r->row->cpu) &&
               !(is_riscv(r) && names_riscv_isa(cpu))) {
        if (!check_cpu_name(r, cpu))
            return false;
        r->cpu = arena_copy(r->owner, cpu, strlen(cpu));
    } else if (!r->wanted.isa && !(cpu && r->wanted.family == FAMILY_CORTEX_M) &&
               !add_features(r, r->row->features)) {
        return false;
    }
    if ((r->wanted.isa && !add_riscv_extensions(r, r->wanted.isa)) ||
        (r->wanted.neon && !add_feature(r, '+', "neon")))
        return false;
    /* Some cores are tuned to compute scalar floats with NEON, which flushes denormals. */
    if (r->wanted.family == FAMILY_ARM)
        text_printf(&r->features, "-neonfp,");
    if (r->request->features && !add_features(r, r->request->features))
        return false;
    apply_features(r);
    return true;
}

static bool check_family(resolver *r) {
    const target_family *family = &target_families[r->wanted.family];
    const char *edited = r->request->features ? " with these --features" : "";
    for (const char *const *name = family->needed; *name; name++)
        if (!has(r, *name))
            return fail(r->error,
                        "%s needs the feature '%s', which the CPU %s lacks%s; its baseline "
                        "CPU is %s",
                        r->row->name, *name, r->cpu, edited, r->row->cpu);
    VECTOR_EACH (feature, r->enabled)
        for (const char *const *pattern = family->forbidden; feature->enabled && *pattern;
             pattern++)
            if (fnmatch(*pattern, feature->name, 0) == 0)
                return fail(r->error, "%s cannot have the feature '%s', which the CPU %s has%s",
                            r->row->name, feature->name, r->cpu, edited);
    return true;
}

static m_profile profile_of_cpu(const resolver *r) {
    if (has(r, "acquire-release"))
        return has(r, "thumb2") ? M_V8_MAIN : M_V8_BASE;
    if (has(r, "thumb2"))
        return has(r, "dsp") ? M_V7E : M_V7;
    return M_V6;
}

static bool settle_cortex_m(resolver *r, target *result) {
    bool hard = r->wanted.floats == FLOATS_HARD;
    r->wanted.floats = hard ? FLOATS_HARD : FLOATS_SOFT;
    r->wanted.profile = profile_of_cpu(r);
    const target_row *row = spelling_find_row(&r->wanted, r->owner);
    if (!row || (hard && (!has(r, "vfp2sp") || has(r, "soft-float"))))
        return fail(r->error,
                    "the hard-float ABI needs an FPU, and %s has none%s; use --target-abi "
                    "soft, or a CPU such as cortex-m4",
                    r->cpu, r->request->features ? " with these --features" : "");
    if (!has(r, "v7") && (has(r, "fpregs") || has(r, "thumb2")))
        return fail(r->error, "%s has neither Thumb-2 nor an FPU; leave them out of --features",
                    r->cpu);
    r->row = row;
    if (!hard && !r->float_instructions_wanted) {
        text_printf(&r->features, "+soft-float,-fpregs,");
        apply_features(r);
    }
    result->float_abi = hard ? INGOT_FLOAT_ABI_HARD : INGOT_FLOAT_ABI_SOFT;
    result->atomic_size = r->wanted.profile == M_V6 ? 0 : 4;
    if (!has(r, "thumb2"))
        result->tail_call_arguments = 0;
    return true;
}

static bool settle_riscv(resolver *r, target *result) {
    static const struct {
        const char *name, *needs, *library;
        family_id family;
        uint32_t float_abi;
    } abis[] = {
        {"lp64d", "d", "riscv64", FAMILY_RISCV64, INGOT_FLOAT_ABI_HARD},
        {"ilp32d", "d", "riscv32-double", FAMILY_RISCV32, INGOT_FLOAT_ABI_HARD},
        {"ilp32f", "f", "riscv32-single", FAMILY_RISCV32, INGOT_FLOAT_ABI_SINGLE},
        {"ilp32", "32bit", "riscv32", FAMILY_RISCV32, INGOT_FLOAT_ABI_SOFT},
    };
    const char *wanted = r->request->abi;
    for (size_t i = 0; i < COUNT_OF(abis); i++) {
        bool possible = has(r, abis[i].needs);
        if (abis[i].family != r->wanted.family || !(wanted ? is(wanted, abis[i].name) : possible))
            continue;
        if (!possible)
            return fail(r->error, "the ABI %s needs the '%s' extension; add --features +%s", wanted,
                        abis[i].needs, abis[i].needs);
        result->abi = abis[i].name;
        result->float_abi = abis[i].float_abi;
        result->library = has(r, "m") ? abis[i].library : NULL;
        result->atomic_size = has(r, "a") ? result->pointer_size : 0;
        return true;
    }
    return fail(r->error, "%s has no ABI '%s'; use %s", r->row->name, wanted,
                r->wanted.family == FAMILY_RISCV64 ? "lp64d" : "ilp32, ilp32f or ilp32d");
}

static bool choose_protection(resolver *r, target *result) {
    const char *list = r->request->protection;
    if (!list || is(list, "none"))
        return true;
    bool x86 = target_is_x86(result);
    if (!x86 && result->arch != ARCH_AARCH64)
        return fail(r->error, "%s has no branch protection; leave it out", r->row->name);
    char *rest = arena_copy(r->owner, list, strlen(list));
    for (const char *word; (word = strsep(&rest, "+"));) {
        bool both = is(word, "standard") || is(word, "full");
        bool branches = both || is(word, "bti") || is(word, "branch");
        bool returns = both || is(word, "pac-ret") || is(word, "return");
        if (!branches && !returns)
            return fail(r->error, "unknown branch protection '%s'; use none, standard, %s", word,
                        x86 ? "branch or return" : "bti or pac-ret");
        result->branch_protection |= branches;
        result->return_protection |= returns;
    }
    return true;
}

static void derive_facts(const resolver *r, target *result) {
    const target_family *family = &target_families[r->wanted.family];
    spelling row;
    if (!spelling_read(r->row->name, r->owner, &row))
        abort();
    result->name = r->row->name;
    result->machine = r->row->machine;
    if (!is_riscv(r))
        result->library = r->row->library;
    result->triple = r->row->triple;
    result->cpu = r->cpu;
    result->features = arena_copy(r->owner, text_string(&r->features),
                                  r->features.count - (r->features.count > 0));
    result->format = row.system == SYSTEM_WINDOWS ? FORMAT_COFF
                     : row.system == SYSTEM_MACOS ? FORMAT_MACHO
                                                  : FORMAT_ELF;
    if (row.system == SYSTEM_WINDOWS)
        result->tail_call_arguments = 4;
    result->indirect_tail_calls = result->tail_call_arguments && family->arch != ARCH_PPC64LE;
    result->big_endian = family->arch == ARCH_S390X;
    result->hosted = row.system != SYSTEM_NONE;
    target_switch pic = r->request->position_independent;
    result->position_independent =
        result->format != FORMAT_ELF || (pic ? pic == SWITCH_ON : result->hosted);
    result->whole_stores = family->arch == ARCH_X86_64 || family->arch == ARCH_I686;
    result->floats_as_integers = family->arch == ARCH_I686;
    result->rounds_floats = family->arch == ARCH_AARCH64 || has(r, "sse4.1");
    result->fuses_floats = family->arch == ARCH_AARCH64 || has(r, "fma");
    result->ssse3 = has(r, "ssse3");
    result->vector_unit = has(r, family->vector_feature);
    result->masks_faults = has(r, "avx512f");
    result->vector_size = has(r, "avx512bw") ? 64 : has(r, "avx2") ? 32 : 16 * result->vector_unit;
    result->vectors_flush_to_zero = family->arch == ARCH_ARM;
    for (unsigned bit = 0; family->checked[bit]; bit++)
        result->cpu_features |= (uint64_t)has(r, family->checked[bit]) << bit;
}

static bool resolve(resolver *r, target *result) {
    if (!choose_row(r) || !choose_cpu(r) || !check_family(r))
        return false;
    const target_family *family = &target_families[r->wanted.family];
    *result = (target){.abi = "",
                       .arch = family->arch,
                       .float_abi = INGOT_FLOAT_ABI_HARD,
                       .pointer_size = family->pointer_size,
                       .atomic_size = 8,
                       .tail_call_arguments = family->tail_call_arguments};
    if ((r->wanted.family == FAMILY_CORTEX_M && !settle_cortex_m(r, result)) ||
        (is_riscv(r) && !settle_riscv(r, result)) || !choose_protection(r, result))
        return false;
    derive_facts(r, result);
    return true;
}

static bool resolve_one(const target_request *request, arena *owner, target *result,
                        diagnostic *error) {
    resolver r = {.request = request,
                  .triple = request->triple ? request->triple : INGOT_HOST_TRIPLE,
                  .owner = owner,
                  .error = error};
    bool resolved = resolve(&r, result);
    VECTOR_FREE(r.enabled);
    text_free(&r.features);
    return resolved;
}

static bool check_next_version(const target *version, const target *next, diagnostic *error) {
    if (!version->hosted || version->format == FORMAT_MACHO || version->arch == ARCH_RISCV64)
        return fail(error, "a program cannot rely on %s to tell what its CPU has; name one CPU",
                    version->name);
    if (next->cpu_features == version->cpu_features ||
        (version->cpu_features & ~next->cpu_features))
        return fail(
            error,
            "each CPU in the list must add features to the one before, and %s does not to %s",
            next->cpu, version->cpu);
    return true;
}

bool target_resolve(const target_request *request, arena *owner, target *result,
                    diagnostic *error) {
    target_request one = *request;
    char *cpus = request->cpu ? arena_copy(owner, request->cpu, strlen(request->cpu)) : NULL;
    one.cpu = strsep(&cpus, ",");
    if (!resolve_one(&one, owner, result, error))
        return false;
    for (target *last = result; cpus;) {
        target *next = ARENA_NEW(owner, target, 1);
        one.cpu = strsep(&cpus, ",");
        if (!resolve_one(&one, owner, next, error) || !check_next_version(last, next, error))
            return false;
        last->better = next;
        last = next;
    }
    return true;
}

bool target_for_image(const target *source, target *result, diagnostic *error) {
    if (!source->machine)
        return fail(error, "%s has no images, as it runs only signed code; link an object instead",
                    source->name);
    if (!source->library)
        return fail(error, "an image for %s needs the 'm' extension; add it, or link an object",
                    source->name);
    *result = *source;
    result->position_independent = true;
    if (source->format == FORMAT_COFF) {
        result->triple = "x86_64-pc-windows-elf";
        result->format = FORMAT_ELF;
    }
    return true;
}

bool target_is_host(const target *candidate) {
    arena scratch = {0};
    spelling host;
    const target_row *row = spelling_read(INGOT_HOST_TRIPLE, &scratch, &host)
                                ? spelling_find_row(&host, &scratch)
                                : NULL;
    arena_free(&scratch);
    return row && is(row->name, candidate->name);
}
