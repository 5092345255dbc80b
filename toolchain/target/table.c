#include "target/table.h"

#include <ingot/abi/cpu.h>
#include <ingot/abi/descriptor.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FEATURE_NAME(name, word, bit) name,
#define CHECKED(FEATURES) ((const char *const[]){FEATURES(FEATURE_NAME) NULL})

const target_family target_families[FAMILY_COUNT] = {
    [FAMILY_X86_64] = {ARCH_X86_64, 8, 6, "sse2", NAMES("64bit", "64bit-mode", "sse2"),
                       NAMES("16bit-mode", "32bit-mode", "soft-float", "tagged-globals"),
                       CHECKED(INGOT_X86_FEATURES)},
    /* Without SSE2, floats would be computed in x87's wider format. */
    [FAMILY_I686] = {ARCH_I686, 4, 0, "sse2", NAMES("32bit-mode", "sse2", "x87", "cx8"),
                     NAMES("16bit-mode", "64bit-mode", "soft-float", "tagged-globals", "lvi-*"),
                     CHECKED(INGOT_X86_FEATURES)},
    [FAMILY_AARCH64] = {ARCH_AARCH64, 8, 8, "neon", NAMES("fp-armv8"),
                        NAMES("outline-atomics", "reserve-x[1-7]"),
                        CHECKED(INGOT_AARCH64_FEATURES)},
    [FAMILY_ARM] = {ARCH_ARM, 4, 4, "neon", NAMES("aclass", "v7", "vfp3d16"),
                    NAMES("soft-float", "neonfp", "noarm"), CHECKED(INGOT_ARM_FEATURES)},
    [FAMILY_CORTEX_M] = {ARCH_ARM, 4, 4, "mve", NAMES("mclass", "thumb-mode", "v6m"), NAMES("neon"),
                         CHECKED(INGOT_CORTEX_M_FEATURES)},
    [FAMILY_RISCV64] = {ARCH_RISCV64, 8, 8, "v", NAMES("64bit", "m", "a", "d"),
                        NAMES("32bit", "e", "zfinx", "reserve-x[12]", "zc[ef]", "zcm[pt]", "zilsd",
                              "xwchc"),
                        CHECKED(INGOT_RISCV64_FEATURES)},
    [FAMILY_RISCV32] = {ARCH_RISCV32, 4, 8, "v", NAMES("32bit"),
                        NAMES("64bit", "e", "zfinx", "reserve-x[12]"),
                        CHECKED(INGOT_RISCV32_FEATURES)},
    /* The fifth argument register is one that a callee must preserve. */
    [FAMILY_S390X] = {ARCH_S390X, 8, 4, "vector", NAMES("fp-extension"), NAMES("soft-float"),
                      CHECKED(INGOT_S390X_FEATURES)},
    [FAMILY_PPC64LE] = {ARCH_PPC64LE, 8, 8, "vsx", NAMES("64bit-support", "power8-vector"),
                        NAMES("spe", "aix*"), CHECKED(INGOT_PPC64LE_FEATURES)},
};

/* clang-format off */
const target_row target_rows[] = {
    {"x86_64-linux-gnu", "x86_64-unknown-linux-gnu", "x86-64", "",
     "x86_64", "x86_64", TIER_HOSTED, "Linux on x86-64"},
    {"x86_64-linux-musl", "x86_64-unknown-linux-musl", "x86-64", "",
     "x86_64", "x86_64", TIER_HOSTED, "Linux on x86-64, with musl"},
    {"aarch64-linux-gnu", "aarch64-unknown-linux-gnu", "generic", "",
     "aarch64", "aarch64", TIER_HOSTED, "Linux on 64-bit Arm"},
    {"arm-linux-gnueabihf", "armv7-unknown-linux-gnueabihf", "generic", "+vfp3d16,-d32,-neon",
     "arm", "arm", TIER_HOSTED, "Linux on ARMv7, hard-float"},
    {"riscv64-linux-gnu", "riscv64-unknown-linux-gnu", "generic-rv64", "+m,+a,+f,+d,+c,+zifencei",
     "riscv64", "riscv64", TIER_HOSTED, "Linux on RV64GC"},
    {"i686-linux-gnu", "i686-unknown-linux-gnu", "pentium4", "",
     "i686", "i686", TIER_HOSTED, "Linux on 32-bit x86 with SSE2"},
    {"s390x-linux-gnu", "s390x-unknown-linux-gnu", "z196", "",
     "s390x", "s390x", TIER_HOSTED, "Linux on IBM Z, big-endian"},
    {"powerpc64le-linux-gnu", "powerpc64le-unknown-linux-gnu", "pwr8", "",
     "ppc64le", "ppc64le", TIER_HOSTED, "Linux on POWER8 and later"},
    {"x86_64-w64-mingw32", "x86_64-w64-windows-gnu", "x86-64", "",
     "x86_64-windows", "x86_64-windows", TIER_HOSTED, "Windows on x86-64, with MinGW-w64"},

    {"thumbv6m-none-eabi", "thumbv6m-unknown-none-eabi", "cortex-m0", "",
     "cortex-m", "thumbv6m", TIER_BARE_METAL, "Cortex-M0, M0+ and M1"},
    {"thumbv7em-none-eabihf", "thumbv7em-unknown-none-eabihf", "cortex-m4", "",
     "cortex-m", "thumbv7em-hard", TIER_BARE_METAL, "Cortex-M4F and M7, hard-float"},
    {"riscv32-none-elf", "riscv32-unknown-none-elf", "generic-rv32", "+m,+a,+c",
     "riscv32", "riscv32", TIER_BARE_METAL, "RV32IMAC and other 32-bit RISC-V cores"},

    {"thumbv7m-none-eabi", "thumbv7m-unknown-none-eabi", "cortex-m3", "",
     "cortex-m", "thumbv7m", TIER_BUILD_ONLY, "Cortex-M3"},
    {"thumbv7em-none-eabi", "thumbv7em-unknown-none-eabi", "cortex-m4", "",
     "cortex-m", "thumbv7m", TIER_BUILD_ONLY, "Cortex-M4 and M7, soft-float"},
    {"thumbv8m.base-none-eabi", "thumbv8m.base-unknown-none-eabi", "cortex-m23", "",
     "cortex-m", "thumbv6m", TIER_BUILD_ONLY, "Cortex-M23"},
    {"thumbv8m.main-none-eabi", "thumbv8m.main-unknown-none-eabi", "cortex-m33", "-dsp",
     "cortex-m", "thumbv7m", TIER_BUILD_ONLY, "Cortex-M33 and later, soft-float"},
    {"thumbv8m.main-none-eabihf", "thumbv8m.main-unknown-none-eabihf", "cortex-m33", "-dsp",
     "cortex-m", "thumbv7em-hard", TIER_BUILD_ONLY, "Cortex-M33 and later, hard-float"},
    {"aarch64-linux-musl", "aarch64-unknown-linux-musl", "generic", "",
     "aarch64", "aarch64", TIER_BUILD_ONLY, "Linux on 64-bit Arm, with musl"},
    {"aarch64-linux-android", "aarch64-unknown-linux-android21", "generic", "",
     "aarch64", "aarch64", TIER_BUILD_ONLY, "Android on 64-bit Arm"},
    {"x86_64-pc-windows-msvc", "x86_64-pc-windows-msvc", "x86-64", "",
     "x86_64-windows", "x86_64-windows", TIER_BUILD_ONLY, "Windows on x86-64, with the MSVC ABI"},
    {"arm64-apple-macos", "arm64-apple-macosx11.0.0", "apple-m1", "",
     NULL, NULL, TIER_BUILD_ONLY, "macOS on Apple silicon"},
    {"x86_64-apple-macos", "x86_64-apple-macosx10.13.0", "core2", "",
     NULL, NULL, TIER_BUILD_ONLY, "macOS on x86-64"},
};
/* clang-format on */

const size_t target_row_count = COUNT_OF(target_rows);

const char *float_abi_name(uint32_t abi) {
    static const char *const names[] = {[INGOT_FLOAT_ABI_SOFT] = "soft",
                                        [INGOT_FLOAT_ABI_SINGLE] = "single",
                                        [INGOT_FLOAT_ABI_HARD] = "hard"};
    return names[abi % COUNT_OF(names)];
}
