/* Moves a fast copy into a function of its own for as long as it is being optimised. The expensive
 * passes then cost in proportion to the loop, and not to the function around it. */
#include "ir/attributes.h"
#include "loops/instruction.h"
#include "loops/loop.h"

#include <llvm-c/DebugInfo.h>

static void move_blocks(LLVMBasicBlockRef first, LLVMValueRef function) {
    while (first) {
        LLVMBasicBlockRef next = LLVMGetNextBasicBlock(first);
        LLVMRemoveBasicBlockFromParent(first);
        LLVMAppendExistingBasicBlock(function, first);
        first = next;
    }
}

static bool belongs_to(LLVMValueRef value, LLVMValueRef function) {
    if (LLVMIsAArgument(value))
        return LLVMGetParamParent(value) == function;
    return LLVMIsAInstruction(value) &&
           LLVMGetBasicBlockParent(LLVMGetInstructionParent(value)) == function;
}

static unsigned argument_index(value_list *arguments, LLVMValueRef value) {
    unsigned index = 0;
    while (index < arguments->count && arguments->items[index] != value)
        index++;
    if (index == arguments->count)
        VECTOR_PUSH(*arguments, value);
    return index;
}

/* Lists the values of `caller` that `callee` uses. With `rewrite`, it uses parameters instead. */
static void visit_inputs(LLVMValueRef callee, LLVMValueRef caller, value_list *arguments,
                         bool rewrite) {
    EACH_BLOCK (block, callee)
        EACH_INSTRUCTION (instruction, block) {
            /* Inlining gives every instruction the place of the call. */
            LLVMInstructionSetDebugLoc(instruction, NULL);
            for (unsigned i = 0; i < operand_count(instruction); i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                if (!belongs_to(operand, caller))
                    continue;
                unsigned index = argument_index(arguments, operand);
                if (rewrite)
                    LLVMSetOperand(instruction, i, LLVMGetParam(callee, index));
            }
        }
}

/* String attributes hold the CPU and its features. */
static void inherit_attributes(LLVMValueRef callee, LLVMValueRef caller) {
    unsigned count = LLVMGetAttributeCountAtIndex(caller, WHOLE_FUNCTION);
    LLVMAttributeRef *attributes = ALLOCATE(LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(caller, WHOLE_FUNCTION, attributes);
    for (unsigned i = 0; i < count; i++)
        if (LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(callee, WHOLE_FUNCTION, attributes[i]);
    free((void *)attributes);

    add_attribute(callee, "alwaysinline");
}

LLVMValueRef outline(LLVMBasicBlockRef first, LLVMTypeRef result, value_list *arguments) {
    LLVMValueRef caller = LLVMGetBasicBlockParent(first);
    LLVMModuleRef module = LLVMGetGlobalParent(caller);

    /* A function's type is fixed, and this one's is known only once the blocks stand apart. */
    LLVMValueRef draft = LLVMAddFunction(module, "", LLVMFunctionType(result, NULL, 0, false));
    move_blocks(first, draft);
    visit_inputs(draft, caller, arguments, false);

    LLVMTypeRef *types = ALLOCATE(LLVMTypeRef, arguments->count);
    for (size_t i = 0; i < arguments->count; i++)
        types[i] = LLVMTypeOf(arguments->items[i]);
    LLVMValueRef callee = LLVMAddFunction(
        module, "", LLVMFunctionType(result, types, (unsigned)arguments->count, false));
    free((void *)types);
    move_blocks(first, callee);
    LLVMDeleteFunction(draft);

    visit_inputs(callee, caller, arguments, true);
    LLVMSetLinkage(callee, LLVMPrivateLinkage);
    inherit_attributes(callee, caller);
    return callee;
}
