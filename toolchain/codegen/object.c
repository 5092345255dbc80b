#include "codegen/object.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

object_file object_open(const char *bytes, size_t size) {
    object_file file = {.buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, "", false)};
    file.binary = LLVMCreateBinary(file.buffer, NULL, &file.reason);
    return file;
}

void object_close(object_file *file) {
    if (file->binary)
        LLVMDisposeBinary(file->binary);
    LLVMDisposeMessage(file->reason);
    LLVMDisposeMemoryBuffer(file->buffer);
}
