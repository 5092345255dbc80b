/* LLVM allocates with both new and malloc, and its C API has a hook for neither. */
#include <llvm/Support/ErrorHandling.h>
#include <new>

extern "C" void llvm_on_allocation_failure(void (*handler)(void)) {
    std::set_new_handler(handler);
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { std::get_new_handler()(); });
}
