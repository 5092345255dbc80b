/* Pieces of generated C. */
#ifndef OUTPUT_C_TEXT_H
#define OUTPUT_C_TEXT_H

#include "support/text.h"

/* A string literal of plain ASCII that can neither end a comment nor form a trigraph. */
void c_text_literal(text *out, const char *bytes, size_t size);

/* A list of one item or more, set apart by commas and wrapped under its opening bracket. */
typedef struct c_list {
    text *out;
    text item; /* the one being written */
    size_t indent;
    bool started;
} c_list;

c_list c_list_open(text *out, const char *bracket);

/* Ends the item, and returns where to write the next. */
text *c_list_next(c_list *list);
void c_list_close(c_list *list, const char *bracket);

#endif
