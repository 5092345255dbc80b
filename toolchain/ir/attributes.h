/* The attributes of functions and calls, by name. A text attribute is any string with a value; the
 * others are those that LLVM enumerates. */
#ifndef IR_ATTRIBUTES_H
#define IR_ATTRIBUTES_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* For one that has a value, or goes on a parameter or a result. */
LLVMAttributeRef attribute_named(LLVMContextRef context, const char *name, uint64_t value);

/* `holder` is a function or a call. A call does not have those of its callee. */
void add_attribute(LLVMValueRef holder, const char *name);
bool has_attribute(LLVMValueRef holder, const char *name);
void add_text_attribute(LLVMValueRef holder, const char *name, const char *value);
/* Its value, which ends with a NUL; or NULL. Equal attributes give one address in a context. */
const char *text_attribute(LLVMValueRef holder, const char *name);

static inline bool has_text_attribute(LLVMValueRef holder, const char *name) {
    return text_attribute(holder, name) != NULL;
}

void remove_attribute(LLVMValueRef function, const char *name);

#endif
