/* A growable run of bytes, used for text and for file contents alike. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include "support/diagnostic.h"
#include "support/memory.h"

/* Zero-initialise. Once anything is appended, a NUL follows the last byte. */
typedef VECTOR(char) text;

void text_append(text *out, const void *bytes, size_t size);
void text_printf(text *out, const char *format, ...) PRINTF_LIKE(2);

/* Appends untrusted bytes so that they stay text on a terminal: control characters, invalid UTF-8
 * and the backslash become \xNN. */
void text_append_printable(text *out, const void *bytes, size_t size);

/* The length of the UTF-8 sequence at `bytes`, or 0 if it is not well formed. `size` is not 0. */
size_t utf8_sequence_length(const unsigned char *bytes, size_t size);

/* Never NULL. Valid until the next append. */
const char *text_string(const text *source);
void text_free(text *source);

#endif
