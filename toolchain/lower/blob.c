#include "lower/blob.h"
#include "support/endian.h"

#include <string.h>

uint64_t blob_reserve(blob *b, uint64_t size, uint32_t alignment) {
    uint64_t start = align_up(b->bytes.count, alignment);
    VECTOR_RESERVE(b->bytes, start + size + 1);
    memset(b->bytes.items + b->bytes.count, 0, start + size - b->bytes.count);
    b->bytes.count = start + size;
    return start;
}

uint64_t blob_append(blob *b, const void *bytes, size_t size) {
    text_append(&b->bytes, bytes, size);
    return b->bytes.count - size;
}

void blob_set(blob *b, uint64_t record, field member, uint64_t value) {
    integer_write(b->bytes.items + record + member.offset, value, member.size,
                  b->unit->plan->target->big_endian);
}

void blob_link(blob *b, uint64_t record, field member, uint64_t position) {
    blob_set(b, record, member, position - (record + member.offset));
}

void blob_refer(blob *b, uint64_t record, field member, LLVMValueRef referent) {
    VECTOR_PUSH(b->fixups, (fixup){record + member.offset, record + member.offset, referent});
}

static int compare_fixups(const void *a, const void *b) {
    uint64_t x = ((const fixup *)a)->at, y = ((const fixup *)b)->at;
    return (x > y) - (x < y);
}

static LLVMValueRef distance(const unit *u, LLVMValueRef from, LLVMValueRef to) {
    LLVMValueRef difference =
        LLVMConstSub(LLVMConstPtrToInt(to, u->word), LLVMConstPtrToInt(from, u->word));
    return LLVMConstTruncOrBitCast(difference, u->i32);
}

static LLVMValueRef contents_of(blob *b, LLVMValueRef self) {
    const unit *u = b->unit;
    VECTOR(LLVMValueRef) pieces = {0};
    uint64_t done = 0;
    if (b->fixups.count)
        qsort(b->fixups.items, b->fixups.count, sizeof(fixup), compare_fixups);
    VECTOR_EACH (next, b->fixups) {
        VECTOR_PUSH(pieces, LLVMConstStringInContext2(u->context, b->bytes.items + done,
                                                      next->at - done, true));
        VECTOR_PUSH(pieces, distance(u, constant_offset(u, self, next->origin), next->referent));
        done = next->at + sizeof(int32_t);
    }
    VECTOR_PUSH(pieces, LLVMConstStringInContext2(u->context, text_string(&b->bytes) + done,
                                                  b->bytes.count - done, true));
    LLVMValueRef contents =
        LLVMConstStructInContext(u->context, pieces.items, (unsigned)pieces.count, true);
    VECTOR_FREE(pieces);
    return contents;
}

LLVMValueRef blob_define(blob *b, const char *kind, uint32_t index, uint32_t alignment) {
    unit *u = b->unit;
    /* A global's type cannot change, so the definition takes the place of the declaration. */
    LLVMValueRef declared = module_constant(u, kind, index);
    LLVMValueRef contents = contents_of(b, declared);
    LLVMValueRef defined = LLVMAddGlobal(u->module, LLVMTypeOf(contents), "");
    LLVMSetInitializer(defined, contents);
    LLVMSetGlobalConstant(defined, true);
    LLVMSetAlignment(defined, alignment);
    make_hidden(defined);
    size_t length;
    const char *declared_name = LLVMGetValueName2(declared, &length);
    text name = {0};
    text_append(&name, declared_name, length);
    LLVMReplaceAllUsesWith(declared, defined);
    LLVMDeleteGlobal(declared);
    LLVMSetValueName2(defined, name.items, name.count);
    text_free(&name);
    text_free(&b->bytes);
    VECTOR_FREE(b->fixups);
    return defined;
}
