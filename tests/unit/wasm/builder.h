/* Builds binary modules from hexadecimal text, so that these tests need no assembler and can
 * write what no assembler would.
 *
 * In the text, two digits are a byte, {...} is its contents after their size, 'abc' is a name,
 * #N is the decimal number N in LEB128, and N*[...] repeats its contents. The header is implied. */
#ifndef TESTS_WASM_BUILDER_H
#define TESTS_WASM_BUILDER_H

#include "wasm/module.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Fails the test unless the module is valid. The result lasts until the next call of either. */
const wasm_module *accepted(const char *source);

/* Fails the test unless the module is refused with `words` in the message. */
void refused(const char *source, const char *words);

int builder_teardown(void **state);

#endif
