/* What the readers of the sections share. Each reader takes a cursor over its section. */
#ifndef WASM_READER_H
#define WASM_READER_H

#include "wasm/cursor.h"
#include "wasm/limit.h"

typedef struct reader {
    wasm_module *module;
    struct validator *validator; /* for constant expressions */
    uint32_t body_count;
    uint32_t declared_data_count;
    uint32_t function; /* whose body is being read, or WASM_NO_INDEX */
} reader;

/* Adds a zeroed item to one of the module's arrays and points to it. Arrays grow as items are read,
 * never by a declared count, and earlier items may move. */
#define APPEND(module, items, count)                                                     \
    ((module)->items = (__typeof__((module)->items))reader_make_room(                    \
         &(module)->storage, (module)->items, (module)->count, sizeof *(module)->items), \
     &(module)->items[(module)->count++])
void *reader_make_room(arena *storage, void *items, size_t count, size_t size);

/* Records the proposals that a value of this type needs. */
void note_type(wasm_module *module, ingot_type type);

/* Reads and validates a constant expression, and marks the functions that it names. */
wasm_range read_constant(reader *r, wasm_cursor *cursor, ingot_type type);

/* Reads the index of a function that code may then take a reference to. */
uint32_t read_referenced_function(reader *r, wasm_cursor *cursor);

void read_type_section(reader *r, wasm_cursor *cursor);
void read_import_section(reader *r, wasm_cursor *cursor);
void read_function_section(reader *r, wasm_cursor *cursor);
void read_table_section(reader *r, wasm_cursor *cursor);
void read_memory_section(reader *r, wasm_cursor *cursor);
void read_tag_section(reader *r, wasm_cursor *cursor);
void read_global_section(reader *r, wasm_cursor *cursor);
void read_export_section(reader *r, wasm_cursor *cursor);
void read_start_section(reader *r, wasm_cursor *cursor);
void read_element_section(reader *r, wasm_cursor *cursor);
void read_data_count_section(reader *r, wasm_cursor *cursor);
void read_code_section(reader *r, wasm_cursor *cursor);
void read_data_section(reader *r, wasm_cursor *cursor);
void read_custom_section(reader *r, wasm_cursor *cursor);

/* Takes names and branch hints from the custom sections, once all the others are read. */
void read_metadata(wasm_module *module);

/* Fails unless the bytes begin as a core module does, saying what they are instead. */
bool check_preamble(const uint8_t *bytes, size_t size, diagnostic *error);
enum { PREAMBLE_SIZE = 8 };

#endif
