/* A note is its numbers, its two names and its callees. All are little-endian. */
#include "codegen/notes.h"
#include "codegen/object.h"
#include "support/endian.h"

#include <string.h>

#define NOTE_NUMBERS(X) \
    X(id)               \
    X(kind) X(flags) X(frame) X(allowance) X(code_size) X(symbol.size) X(place.size) X(callee_count)

void notes_write(const note_list *notes, text *out) {
    VECTOR_EACH (each, *notes) {
#define PUT(number) integer_append(out, each->number, sizeof each->number, false);
        NOTE_NUMBERS(PUT)
        text_append(out, each->symbol.size ? each->symbol.bytes : "", each->symbol.size);
        text_append(out, each->place.size ? each->place.bytes : "", each->place.size);
        for (uint32_t i = 0; i < each->callee_count; i++)
            integer_append(out, each->callees[i], sizeof *each->callees, false);
    }
}

typedef struct note_reader {
    const char *at;
    size_t left;
    bool damaged;
} note_reader;

static const char *take(note_reader *r, size_t size) {
    r->damaged |= size > r->left;
    if (r->damaged)
        return NULL;
    r->left -= size;
    r->at += size;
    return r->at - size;
}

static uint64_t get(note_reader *r, size_t size) {
    const char *bytes = take(r, size);
    return bytes ? integer_read(bytes, size, false) : 0;
}

bool notes_read(const char *bytes, size_t size, note_list *notes, arena *owner) {
    for (note_reader r = {bytes, size, false}; r.left;) {
        note next;
#define GET(number) next.number = (__typeof__(next.number))get(&r, sizeof next.number);
        NOTE_NUMBERS(GET)
        next.symbol.bytes = take(&r, next.symbol.size);
        next.place.bytes = take(&r, next.place.size);
        if (r.damaged || next.callee_count > r.left / sizeof *next.callees ||
            next.kind < NOTE_FUNCTION || next.kind > NOTE_EXPORT ||
            (next.kind == NOTE_EXPORT && next.callee_count != EXPORT_PARTS))
            return false;
        next.callees = ARENA_NEW(owner, uint64_t, next.callee_count);
        for (uint32_t i = 0; i < next.callee_count; i++)
            next.callees[i] = get(&r, sizeof *next.callees);
        VECTOR_PUSH(*notes, next);
    }
    return true;
}

const char *notes_of_object(const char *object, size_t size, text *out) {
    object_file opened = object_open(object, size);
    LLVMBinaryRef binary = opened.binary;
    LLVMSectionIteratorRef section = binary ? LLVMObjectFileCopySectionIterator(binary) : NULL;
    const char *found = NULL;
    for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
         LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (!name || (strcmp(name, NOTES_SECTION) != 0 && strcmp(name, NOTES_MACHO_SECTION) != 0))
            continue;
        const char *contents = LLVMGetSectionContents(section);
        uint64_t length = LLVMGetSectionSize(section);
        /* A section that claims to be zero-filled has a size, and no bytes. */
        if (contents >= object && length <= size - (size_t)(contents - object))
            text_append(out, found = contents, length);
    }
    LLVMDisposeSectionIterator(section);
    object_close(&opened);
    return found;
}
