/* Asks the platform which CPU features it has. Each branch below defines FEATURES, and read_words,
 * which leaves a word all ones if the platform cannot tell. */
#include "platform/platform.h"

#include <ingot/abi/cpu.h>

#if (defined(__x86_64__) || defined(__i386__)) && defined(__GNUC__)

#include <cpuid.h>
#include <stdatomic.h>

#define FEATURES INGOT_X86_FEATURES
typedef uint32_t cpu_word;
enum {
    CPUID_1_ECX,
    CPUID_7_EBX,
    CPUID_7_ECX,
    CPUID_7_EDX,
    CPUID_7_1_EAX,
    CPUID_7_1_EDX,
    CPUID_EXTENDED_ECX,
    WORD_COUNT
};

/* Intel's manual, volume 1, 14.3 and 15.2: wider registers also need the system to save them. Every
 * feature that uses them implies avx or avx512f, so clearing those two is enough. */
static void drop_unsaved_registers(cpu_word *words) {
    enum { OSXSAVE = 1 << 27, AVX = 1 << 28, AVX512F = 1 << 16, YMM = 0x6, ZMM = 0xE6 };
    unsigned saved = 0;
    if (words[CPUID_1_ECX] & OSXSAVE)
        __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    if ((saved & YMM) != YMM)
        words[CPUID_1_ECX] &= ~(cpu_word)AVX;
    if ((saved & ZMM) != ZMM)
        words[CPUID_7_EBX] &= ~(cpu_word)AVX512F;
}

static void ask_cpuid(cpu_word *words) {
    unsigned other;
    unsigned last_subleaf = 0;
    __get_cpuid(1, &other, &other, &words[CPUID_1_ECX], &other);
    __get_cpuid_count(7, 0, &last_subleaf, &words[CPUID_7_EBX], &words[CPUID_7_ECX],
                      &words[CPUID_7_EDX]);
    if (last_subleaf >= 1)
        __get_cpuid_count(7, 1, &words[CPUID_7_1_EAX], &other, &other, &words[CPUID_7_1_EDX]);
    __get_cpuid(0x80000001, &other, &other, &words[CPUID_EXTENDED_ECX], &other);
    drop_unsaved_registers(words);
}

/* A hypervisor takes longer over one cpuid than the runtime over a whole instance. */
static void read_words(cpu_word *words) {
    static _Atomic cpu_word known_words[WORD_COUNT];
    static atomic_bool known;
    if (!atomic_load(&known)) {
        ask_cpuid(words);
        for (int i = 0; i < WORD_COUNT; i++)
            atomic_store(&known_words[i], words[i]);
        atomic_store(&known, true);
    }
    for (int i = 0; i < WORD_COUNT; i++)
        words[i] = atomic_load(&known_words[i]);
}

#elif defined(__linux__) && INGOT_HOSTED

#include <sys/auxv.h>
#include <unistd.h>

#if defined(__aarch64__)
#define FEATURES INGOT_AARCH64_FEATURES
#elif defined(__arm__)
#define FEATURES INGOT_ARM_FEATURES
#elif defined(__riscv)
#define FEATURES INGOT_RISCV64_FEATURES
#elif defined(__s390x__)
#define FEATURES INGOT_S390X_FEATURES
#elif defined(__powerpc64__)
#define FEATURES INGOT_PPC64LE_FEATURES
#endif
typedef unsigned long cpu_word;
enum { HWCAP, HWCAP2, HWPROBE, WORD_COUNT };

static void read_words(cpu_word *words) {
    words[HWCAP] = getauxval(AT_HWCAP);
    words[HWCAP2] = getauxval(AT_HWCAP2);
#ifdef __riscv
    /* riscv_hwprobe came with Linux 6.4, and older C libraries lack its header. */
    enum { SYSCALL_HWPROBE = 258, KEY_EXTENSIONS = 4 };
    struct {
        long key;
        cpu_word value;
    } pair = {KEY_EXTENSIONS, 0};
    bool answered = syscall(SYSCALL_HWPROBE, &pair, 1L, 0L, NULL, 0L) == 0 && pair.key != -1;
    words[HWPROBE] = answered ? pair.value : ~(cpu_word)0;
#endif
}

#elif !INGOT_HOSTED && (defined(__arm__) || defined(__riscv))

/* A macro that is not defined is turned into its own name, which is longer than any number. */
#define TEXT_OF(value) #value
#define IS_DEFINED(macro) (sizeof TEXT_OF(macro) != sizeof #macro)

typedef unsigned cpu_word;
enum { FIRMWARE, WORD_COUNT };

#ifdef __arm__
#define FEATURES INGOT_CORTEX_M_FEATURES
#define FIRMWARE_BITS                                                   \
    ((__ARM_ARCH_ISA_THUMB >= 2) | IS_DEFINED(__ARM_FEATURE_DSP) << 1 | \
     IS_DEFINED(__ARM_FP) << 2 | (__ARM_ARCH >= 8) << 3 | IS_DEFINED(__ARM_FEATURE_MVE) << 4)
#else
#define FEATURES INGOT_RISCV32_FEATURES
#define FIRMWARE_BITS                                                                           \
    (IS_DEFINED(__riscv_div) | IS_DEFINED(__riscv_atomic) << 1 |                                \
     IS_DEFINED(__riscv_compressed) << 2 | IS_DEFINED(__riscv_flen) << 3 |                      \
     IS_DEFINED(__riscv_d) << 4 | IS_DEFINED(__riscv_zba) << 5 | IS_DEFINED(__riscv_zbb) << 6 | \
     IS_DEFINED(__riscv_zbs) << 7)
#endif

static void read_words(cpu_word *words) {
    words[FIRMWARE] = FIRMWARE_BITS;
}

#endif

#ifdef FEATURES

const char *ingot_cpu_missing_feature(unsigned long long required) {
#define ROW(name, word, bit) {name, word, bit},
    static const struct {
        const char *name;
        uint8_t word, bit;
    } rows[] = {FEATURES(ROW)};
    cpu_word words[WORD_COUNT] = {0};
    read_words(words);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++, required >>= 1)
        if ((required & 1) && !(words[rows[i].word] >> rows[i].bit & 1))
            return rows[i].name;
    return NULL;
}

#else

const char *ingot_cpu_missing_feature(unsigned long long required) {
    (void)required;
    return NULL;
}

#endif
