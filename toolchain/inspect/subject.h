/* What the readers of each format find out, before it becomes a report. */
#ifndef INSPECT_SUBJECT_H
#define INSPECT_SUBJECT_H

#include "codegen/notes.h"
#include "target/table.h"
#include "wasm/module.h"

#include <ingot/abi/descriptor.h>

typedef struct byte_span {
    const uint8_t *bytes;
    size_t size;
} byte_span;

typedef struct machine {
    const char *name; /* as the `machine` of a target begins */
    family_id family;
    uint32_t elf, coff, macho; /* its number in each object format, or 0 */
} machine;

typedef struct code_size {
    wasm_name name;
    uint32_t index; /* of a function in a wasm module; otherwise WASM_NO_INDEX */
    uint64_t size;
} code_size;

typedef struct subject {
    const char *format;
    /* Of compiled code, only what its descriptor tells: types, imports, exports, and the entities
     * that those name, with no bytes behind them. Its arena holds the rest of this record too. */
    wasm_module module;
    uint64_t code_size;
    VECTOR(code_size) functions;

    /* The rest is for compiled code. */
    const machine *machine;
    char machine_name[32];
    uint32_t image_version;
    ingot_descriptor descriptor; /* in this machine's byte order */
    bool understood;             /* the descriptor has the layout that this build knows */
    uint64_t table_elements;     /* those that take RAM */
    text note_bytes;
    note_list notes;
} subject;

bool is_image(byte_span file);
bool is_object(byte_span file); /* or an archive */
MUST_USE bool read_image(subject *found, byte_span file, diagnostic *error);
MUST_USE bool read_object(subject *found, byte_span file, diagnostic *error);

/* Whether a descriptor starts at `offset`. `machine` must be set. */
bool is_descriptor(const subject *found, byte_span constants, uint64_t offset);

/* All that the descriptor refers to must lie within `constants`. */
MUST_USE bool read_descriptor(subject *found, byte_span constants, uint64_t offset,
                              diagnostic *error);

/* An integer of `size` bytes, or 0 if the span lacks them. */
uint64_t span_integer(byte_span span, uint64_t offset, size_t size, bool big_endian);

#endif
