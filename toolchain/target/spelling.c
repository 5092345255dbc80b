#include "target/spelling.h"

#include "support/nearest.h"

#include <fnmatch.h>
#include <string.h>

/* Words are matched as shell patterns, and the first match counts. */
static const struct {
    const char *pattern;
    spelling meaning;
} architectures[] = {
    {"@(x86_64|amd64|x64)", {.family = FAMILY_X86_64}},
    {"@(i[3-6]86|x86)", {.family = FAMILY_I686}},
    {"@(aarch64?(v8)|arm64)", {.family = FAMILY_AARCH64}},
    {"@(arm|thumb)v6?(s)m", {.family = FAMILY_CORTEX_M, .profile = M_V6}},
    {"@(arm|thumb)v7m", {.family = FAMILY_CORTEX_M, .profile = M_V7}},
    {"@(arm|thumb)v7em", {.family = FAMILY_CORTEX_M, .profile = M_V7E}},
    {"@(arm|thumb)v8m.base", {.family = FAMILY_CORTEX_M, .profile = M_V8_BASE}},
    {"@(arm|thumb)v8?(.1)m.main", {.family = FAMILY_CORTEX_M, .profile = M_V8_MAIN}},
    {"@(arm|thumb)v7neon", {.family = FAMILY_ARM, .neon = true}},
    {"@(arm|thumb)?(v7?(a|l|hl|ve)|hf)", {.family = FAMILY_ARM}},
    {"riscv64*([a-z])", {.family = FAMILY_RISCV64}},
    {"riscv32*([a-z])", {.family = FAMILY_RISCV32}},
    {"s390x", {.family = FAMILY_S390X}},
    {"@(powerpc64le|ppc64le|ppc64el)", {.family = FAMILY_PPC64LE}},
};

static const struct {
    const char *pattern;
    spelling meaning;
} words[] = {
    {"linux", {.system = SYSTEM_LINUX}},
    {"@(windows|win32)", {.system = SYSTEM_WINDOWS}},
    {"mingw32", {.system = SYSTEM_WINDOWS, .libc = LIBC_GNU}},
    {"msvc*([0-9.])", {.system = SYSTEM_WINDOWS, .libc = LIBC_MSVC}},
    {"@(darwin|macos|macosx)*([0-9.])", {.system = SYSTEM_MACOS}},
    {"android*([0-9])", {.system = SYSTEM_LINUX, .libc = LIBC_ANDROID}},
    {"gnu?(llvm)", {.libc = LIBC_GNU}},
    {"musl", {.libc = LIBC_MUSL}},
    {"gnueabi", {.libc = LIBC_GNU, .floats = FLOATS_SOFT}},
    {"gnueabihf", {.libc = LIBC_GNU, .floats = FLOATS_HARD}},
    {"eabi", {.system = SYSTEM_NONE, .floats = FLOATS_SOFT}},
    {"eabihf", {.system = SYSTEM_NONE, .floats = FLOATS_HARD}},
    {"elf", {.system = SYSTEM_NONE}},
};

/* These say nothing. "none" is a vendor in arm-none-linux-gnueabihf, and a system if none follows.
 */
static const char vendors[] =
    "@(|unknown|pc|w64|apple|ibm|redhat|suse|alpine|amazon|poky|oe|buildroot|openwrt|conda|"
    "zephyr|esp|none)";

static bool matches(const char *pattern, const char *word) {
    return fnmatch(pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool spelling_apply_word(spelling *wanted, const char *word) {
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!matches(words[i].pattern, word))
            continue;
        const spelling *meaning = &words[i].meaning;
        wanted->system = wanted->system ? wanted->system : meaning->system;
        wanted->libc = meaning->libc ? meaning->libc : wanted->libc;
        wanted->floats = meaning->floats ? meaning->floats : wanted->floats;
        return !meaning->system || meaning->system == wanted->system;
    }
    return false;
}

static bool read_architecture(const char *word, spelling *result) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (!matches(architectures[i].pattern, word))
            continue;
        *result = architectures[i].meaning;
        if (matches("riscv???*", word))
            result->isa = word + strlen("riscv32");
        return true;
    }
    return false;
}

bool spelling_read(const char *triple, arena *owner, spelling *result) {
    enum { LONGEST_TRIPLE = 100 };
    size_t length = strlen(triple);
    if (length > LONGEST_TRIPLE)
        return false;
    char *rest = arena_copy(owner, triple, length);
    const char *architecture = strsep(&rest, "-");
    if (!read_architecture(architecture, result))
        return false;
    bool says_none = false;
    for (const char *word; (word = strsep(&rest, "-"));) {
        says_none |= matches("none", word);
        if (!matches(vendors, word) && !spelling_apply_word(result, word))
            return false;
    }
    if (says_none && !result->system)
        result->system = SYSTEM_NONE;
    /* GCC has one triple for every Cortex-M. */
    if (result->system == SYSTEM_NONE && matches("@(arm|thumb)", architecture))
        result->family = FAMILY_CORTEX_M;
    return true;
}

static bool fits(unsigned wanted, unsigned offered) {
    return !wanted || wanted == offered;
}

const target_row *spelling_find_row(const spelling *wanted, arena *owner) {
    for (const target_row *row = target_rows; row < target_rows + target_row_count; row++) {
        spelling offered;
        if (spelling_read(row->name, owner, &offered) && wanted->family == offered.family &&
            fits(wanted->system, offered.system) && fits(wanted->libc, offered.libc) &&
            fits(wanted->floats, offered.floats) && fits(wanted->profile, offered.profile))
            return row;
    }
    return NULL;
}

const char *spelling_nearest_row(const char *triple, arena *owner) {
    spelling wanted;
    bool readable = spelling_read(triple, owner, &wanted);
    nearest search = {.misspelled = triple};
    const char *name = NULL;
    for (const target_row *row = target_rows; row < target_rows + target_row_count; row++) {
        spelling offered;
        if (readable && spelling_read(row->name, owner, &offered) &&
            offered.family != wanted.family)
            continue;
        /* The user may have meant the long form, with a vendor. */
        nearest_consider(&search, row->name);
        nearest_consider(&search, row->triple);
        if (search.best == row->name || search.best == row->triple)
            name = row->name;
    }
    return name;
}
