/* Notes on machine code: each function's size, frame and callees. They are for tools alone, so an
 * object has them in a section that linkers drop, and an image after its code.
 *
 * Notes name each other by a hash, so those of several units can simply be joined. Notes with one
 * id describe one thing together: a collision can raise a bound, but never lower it. */
#ifndef CODEGEN_NOTES_H
#define CODEGEN_NOTES_H

#include "wasm/module.h"

#define NOTES_SECTION ".ingot.notes"
#define NOTES_MACHO_SECTION "__ingot_notes"

typedef enum note_kind {
    NOTE_FUNCTION = 1,
    NOTE_TARGETS, /* its callees are all that an indirect call of one prototype can reach */
    NOTE_EXPORT   /* its id is the export's index, and its callees are as export_part lists them */
} note_kind;

typedef enum export_part {
    EXPORT_FUNCTION,
    EXPORT_THUNK,
    EXPORT_WRAPPER,
    EXPORT_PARTS
} export_part;

enum { NOTE_CALLS_HOST = 1, NOTE_CALLS_UNKNOWN = 2 };

typedef struct note {
    uint64_t id;
    uint32_t kind, flags;
    uint32_t frame;     /* in bytes, as are the next two */
    uint32_t allowance; /* for the runtime and the C library: below a function, above an export */
    uint32_t code_size; /* in an image, which has no symbols to tell it */
    wasm_name symbol;
    wasm_name place; /* FILE:LINE, with -g */
    uint64_t *callees;
    uint32_t callee_count;
} note;

typedef VECTOR(note) note_list;

void notes_write(const note_list *notes, text *out);

/* Appends to `notes`, whose names point into `bytes`. Returns false if they are damaged. */
MUST_USE bool notes_read(const char *bytes, size_t size, note_list *notes, arena *owner);

/* Appends the notes of an object of any format, and returns where it has them; or NULL. */
const char *notes_of_object(const char *object, size_t size, text *out);

#endif
