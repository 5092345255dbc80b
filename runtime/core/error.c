/* Puts statuses and errors into words, without the C library's formatting. */
#include "core/instance.h"

#define STATUS_TEXT(name, text) text "\0"
static const char status_texts[] = "ok\0" INGOT_TRAPS(STATUS_TEXT) INGOT_FAILURES(STATUS_TEXT);
static const char cause_texts[] = "\0" INGOT_CAUSES(STATUS_TEXT);
static const char float_abi_texts[] = "soft-float\0single-float\0hard-float";

static const char *nth_text(const char *texts, uint32_t index) {
    for (; index; index--)
        texts += strlen(texts) + 1;
    return texts;
}

const char *ingot_status_text(ingot_status status) {
    if (status < INGOT_OK || status >= INGOT_STATUS_COUNT)
        status = INGOT_TRAP_HOST;
    return nth_text(status_texts, (uint32_t)status);
}

typedef struct writer {
    char *next, *end;
} writer;

static void put_char(writer *out, char c) {
    if (out->next < out->end)
        *out->next++ = c;
}

static void put_number(writer *out, uint64_t number, unsigned base) {
    uint64_t unit = 1;
    while (number / unit >= base)
        unit *= base;
    for (; unit; unit /= base)
        put_char(out, "0123456789abcdef"[number / unit % base]);
}

/* A guest's names may hold anything, so all but printable ASCII is escaped as in the text format.
 */
static void put_bytes(writer *out, const char *bytes, size_t size) {
    for (size_t i = 0; i < size && out->next < out->end; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte >= ' ' && byte <= '~') {
            put_char(out, bytes[i]);
        } else {
            put_char(out, '\\');
            put_number(out, byte / 16, 16);
            put_number(out, byte % 16, 16);
        }
    }
}

static void put_text(writer *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

static void put_import(writer *out, const ingot_module *module, uint32_t index) {
    const ingot_import_info *import = ingot_import_info_at(module->descriptor, index);
    put_bytes(out, INGOT_AT(const char, import->module), import->module_size);
    put_char(out, '.');
    put_bytes(out, INGOT_AT(const char, import->name), import->name_size);
}

static void put_fact(writer *out, const ingot_error *error, char code) {
    const ingot_error_facts *facts = &error->facts;
    switch (code) {
    case 't': put_text(out, ingot_status_text(error->status)); break;
    case 's': put_text(out, facts->subject); break;
    case 'x': put_number(out, facts->index, 16); break;
    case 'F': put_number(out, INGOT_FINGERPRINT, 16); break;
    case 'a': put_text(out, nth_text(float_abi_texts, facts->index % 3)); break;
    case 'A': put_text(out, nth_text(float_abi_texts, INGOT_FLOAT_ABI)); break;
    case 'b': put_number(out, ingot_module_block_size(facts->module), 10); break;
    default: put_import(out, facts->module, facts->index); break;
    }
}

void ingot_error_describe(ingot_error *error) {
    if (error->facts.cause == INGOT_CAUSE_NONE)
        return;
    if (error->facts.cause == INGOT_CAUSE_SMALL_BLOCK && error->status != INGOT_OUT_OF_MEMORY)
        error->facts.cause = INGOT_CAUSE_STATUS;
    writer out = {error->message, error->message + sizeof error->message - 1};
    const char *text = nth_text(cause_texts, error->facts.cause);
    for (const char *end = text + strlen(text); text < end; text++) {
        if (*text == '%') /* NOLINT(clang-analyzer-security.ArrayBound): a cause has a text */
            put_fact(&out, error, *++text);
        else
            put_char(&out, *text);
    }
    *out.next = '\0';
    error->facts.cause = INGOT_CAUSE_NONE;
}
