/* lld has no C entry point. */
#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf) // NOLINT(misc-use-internal-linkage)

extern "C" bool lld_link_elf(const char *const *arguments, size_t count) {
    return lld::elf::link({arguments, count}, llvm::outs(), llvm::errs(), /*exitEarly=*/true,
                          /*disableOutput=*/false);
}

/* Stands for the parts of LLVM that lld names for link-time optimisation and we leave out. */
extern "C" void lld_left_out(void) {
}
