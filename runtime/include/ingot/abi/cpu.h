/* The CPU features that compiled code may need beyond its architecture's baseline. A feature's bit
 * in `cpu_features` is its position in the list of its architecture.
 *
 * A row is X(LLVM's name, word, bit): where the platform reports it. core/cpu.c reads the words. */
#ifndef INGOT_ABI_CPU_H
#define INGOT_ABI_CPU_H

/* clang-format off */
#define INGOT_X86_FEATURES(X) \
    X("sse3", CPUID_1_ECX, 0) X("ssse3", CPUID_1_ECX, 9) X("cx16", CPUID_1_ECX, 13) \
    X("sse4.1", CPUID_1_ECX, 19) X("sse4.2", CPUID_1_ECX, 20) X("movbe", CPUID_1_ECX, 22) \
    X("popcnt", CPUID_1_ECX, 23) X("pclmul", CPUID_1_ECX, 1) \
    X("avx", CPUID_1_ECX, 28) X("fma", CPUID_1_ECX, 12) X("f16c", CPUID_1_ECX, 29) \
    X("bmi", CPUID_7_EBX, 3) X("avx2", CPUID_7_EBX, 5) X("bmi2", CPUID_7_EBX, 8) \
    X("adx", CPUID_7_EBX, 19) X("avx512f", CPUID_7_EBX, 16) X("avx512dq", CPUID_7_EBX, 17) \
    X("avx512ifma", CPUID_7_EBX, 21) X("avx512cd", CPUID_7_EBX, 28) \
    X("avx512bw", CPUID_7_EBX, 30) X("avx512vl", CPUID_7_EBX, 31) \
    X("avx512vbmi", CPUID_7_ECX, 1) X("avx512vbmi2", CPUID_7_ECX, 6) X("gfni", CPUID_7_ECX, 8) \
    X("avx512vnni", CPUID_7_ECX, 11) X("avx512bitalg", CPUID_7_ECX, 12) \
    X("avx512vpopcntdq", CPUID_7_ECX, 14) X("avx512fp16", CPUID_7_EDX, 23) \
    X("avxvnni", CPUID_7_1_EAX, 4) X("avx512bf16", CPUID_7_1_EAX, 5) \
    X("avxifma", CPUID_7_1_EAX, 23) X("avxvnniint8", CPUID_7_1_EDX, 4) \
    X("avx10.1", CPUID_7_1_EDX, 19) X("egpr", CPUID_7_1_EDX, 21) \
    X("sahf", CPUID_EXTENDED_ECX, 0) X("lzcnt", CPUID_EXTENDED_ECX, 5) \
    X("sse4a", CPUID_EXTENDED_ECX, 6) X("xop", CPUID_EXTENDED_ECX, 11) \
    X("fma4", CPUID_EXTENDED_ECX, 16) X("tbm", CPUID_EXTENDED_ECX, 21)

#define INGOT_AARCH64_FEATURES(X) \
    X("lse", HWCAP, 8) X("fullfp16", HWCAP, 9) X("rdm", HWCAP, 12) X("complxnum", HWCAP, 14) \
    X("rcpc", HWCAP, 15) X("sha3", HWCAP, 17) X("dotprod", HWCAP, 20) X("sve", HWCAP, 22) \
    X("lse2", HWCAP, 25) X("rcpc-immo", HWCAP, 26) X("pauth", HWCAP, 30) X("sve2", HWCAP2, 1) \
    X("fptoint", HWCAP2, 8) X("i8mm", HWCAP2, 13) X("cssc", HWCAP2, 34) X("mops", HWCAP2, 43)

#define INGOT_ARM_FEATURES(X) \
    X("neon", HWCAP, 12) X("vfp4d16sp", HWCAP, 16) X("hwdiv-arm", HWCAP, 17) \
    X("hwdiv", HWCAP, 18) X("d32", HWCAP, 19)

/* A microcontroller has what its firmware was compiled for. */
#define INGOT_CORTEX_M_FEATURES(X) \
    X("thumb2", FIRMWARE, 0) X("dsp", FIRMWARE, 1) X("fpregs", FIRMWARE, 2) \
    X("acquire-release", FIRMWARE, 3) X("mve", FIRMWARE, 4)

#define INGOT_RISCV32_FEATURES(X) \
    X("m", FIRMWARE, 0) X("a", FIRMWARE, 1) X("zca", FIRMWARE, 2) X("f", FIRMWARE, 3) \
    X("d", FIRMWARE, 4) X("zba", FIRMWARE, 5) X("zbb", FIRMWARE, 6) X("zbs", FIRMWARE, 7)

#define INGOT_RISCV64_FEATURES(X) \
    X("v", HWCAP, 21) X("zba", HWPROBE, 3) X("zbb", HWPROBE, 4) X("zbs", HWPROBE, 5) \
    X("zfa", HWPROBE, 32) X("zicond", HWPROBE, 35) X("zcb", HWPROBE, 44)

#define INGOT_S390X_FEATURES(X) \
    X("vector", HWCAP, 11) X("vector-enhancements-1", HWCAP, 13) \
    X("vector-enhancements-2", HWCAP, 15)

#define INGOT_PPC64LE_FEATURES(X) \
    X("isa-v30-instructions", HWCAP2, 23) X("isa-v31-instructions", HWCAP2, 18)
/* clang-format on */

/* The name of a feature among `required` that this CPU lacks. NULL if it has them all, or if the
 * platform cannot tell. */
const char *ingot_cpu_missing_feature(unsigned long long required);

#endif
