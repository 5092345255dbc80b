/* Reads an object of any format where it lies in memory, with LLVM. */
#ifndef CODEGEN_OBJECT_H
#define CODEGEN_OBJECT_H

#include <llvm-c/Object.h>
#include <stddef.h>

typedef struct object_file {
    LLVMBinaryRef binary; /* NULL if the object is damaged, */
    char *reason;         /* and then why */
    LLVMMemoryBufferRef buffer;
} object_file;

/* Borrows the bytes. Close it even if it is damaged. */
object_file object_open(const char *bytes, size_t size);
void object_close(object_file *file);

#endif
