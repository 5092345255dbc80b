#include "ir/attributes.h"

#include <string.h>

static unsigned kind_of(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void add(LLVMValueRef holder, LLVMAttributeRef attribute) {
    if (LLVMIsAFunction(holder))
        LLVMAddAttributeAtIndex(holder, WHOLE_FUNCTION, attribute);
    else
        LLVMAddCallSiteAttribute(holder, WHOLE_FUNCTION, attribute);
}

LLVMAttributeRef attribute_named(LLVMContextRef context, const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(context, kind_of(name), value);
}

void add_attribute(LLVMValueRef holder, const char *name) {
    add(holder, attribute_named(LLVMGetValueContext(holder), name, 0));
}

bool has_attribute(LLVMValueRef holder, const char *name) {
    return LLVMIsAFunction(holder)
               ? LLVMGetEnumAttributeAtIndex(holder, WHOLE_FUNCTION, kind_of(name))
               : LLVMGetCallSiteEnumAttribute(holder, WHOLE_FUNCTION, kind_of(name));
}

void add_text_attribute(LLVMValueRef holder, const char *name, const char *value) {
    add(holder, LLVMCreateStringAttribute(LLVMGetValueContext(holder), name, (unsigned)strlen(name),
                                          value, (unsigned)strlen(value)));
}

const char *text_attribute(LLVMValueRef holder, const char *name) {
    unsigned length = (unsigned)strlen(name);
    LLVMAttributeRef found =
        LLVMIsAFunction(holder)
            ? LLVMGetStringAttributeAtIndex(holder, WHOLE_FUNCTION, name, length)
            : LLVMGetCallSiteStringAttribute(holder, WHOLE_FUNCTION, name, length);
    return found ? LLVMGetStringAttributeValue(found, &length) : NULL;
}

void remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, kind_of(name));
}
