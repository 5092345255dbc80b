#include "tool/constants.h"

#include "wasm/instruction.h"

#include <string.h>

enum { HEADER_SIZE = 8, SECTION_FUNCTION = 3, SECTION_EXPORT = 7, SECTION_CODE = 10 };

static void put_leb(text *out, int64_t value) {
    for (bool more = true; more;) {
        unsigned low = (unsigned)(value & 0x7F);
        value >>= 7;
        more = value != (low & 0x40 ? -1 : 0);
        put_u8(out, low | (more ? 0x80 : 0));
    }
}

static uint32_t take_leb(const uint8_t **at) {
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint32_t)(byte & 0x7F) << shift;
        if (!(byte & 0x80))
            return value;
    }
}

static void put_sized(text *out, text *contents) {
    put_leb(out, (int64_t)contents->count);
    text_append(out, contents->items, contents->count);
    text_free(contents);
}

static void put_constant(text *out, const number *constant) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < sizeof bits; i++)
        bits |= (uint64_t)constant->bits[i] << (8 * i);
    switch (constant->type) {
    case INGOT_I32: put_u8(out, 0x41), put_leb(out, (int32_t)bits); return;
    case INGOT_I64: put_u8(out, 0x42), put_leb(out, (int64_t)bits); return;
    case INGOT_F32: put_u8(out, 0x43); break;
    case INGOT_F64: put_u8(out, 0x44); break;
    default: put_u8(out, 0xFD), put_u8(out, 0x0C); break;
    }
    text_append(out, constant->bits, constant->size);
}

static bool assigns(const wasm_module *module, const wasm_function *function, uint32_t local) {
    wasm_cursor cursor = wasm_cursor_at(module, function->body);
    for (wasm_instruction next; wasm_decode(&cursor, &next);)
        if ((next.opcode == OP_LOCAL_SET || next.opcode == OP_LOCAL_TEE) && next.index == local)
            return true;
    return false;
}

/* A parameter that the function assigns is set on entry; any other is replaced where it is read. */
static text copy_with_constants(const wasm_module *module, const wasm_function *function,
                                const number *arguments, uint32_t count) {
    text body = {0};
    text_append(&body, module->bytes + function->entry_offset,
                function->body.start - function->entry_offset);
    bool replaced[BUNDLE_MAX_VALUES];
    for (uint32_t i = 0; i < count; i++) {
        replaced[i] = !assigns(module, function, i);
        if (!replaced[i]) {
            put_constant(&body, &arguments[i]);
            put_u8(&body, 0x21); /* local.set */
            put_leb(&body, i);
        }
    }
    wasm_cursor cursor = wasm_cursor_at(module, function->body);
    for (wasm_instruction next; wasm_decode(&cursor, &next);) {
        if (next.opcode == OP_LOCAL_GET && next.index < count && replaced[next.index])
            put_constant(&body, &arguments[next.index]);
        else
            text_append(&body, module->bytes + next.offset,
                        wasm_cursor_offset(&cursor) - next.offset);
    }
    return body;
}

bool specializer_add(specializer *self, json_t *action) {
    const wasm_module *module = self->module;
    const json_t *values = json_object_get(action, "args");
    uint32_t count = (uint32_t)json_array_size(values);
    const wasm_export *export = wasm_find_export(module, string_field(action, "field"));
    if (!export || count == 0 || count > BUNDLE_MAX_VALUES)
        return false;
    const wasm_function *function = &module->functions[export->index];
    if (function->import)
        return false;
    number arguments[BUNDLE_MAX_VALUES];
    for (uint32_t i = 0; i < count; i++)
        if (!read_number(json_array_get(values, i), &arguments[i]))
            return false;

    text body = copy_with_constants(module, function, arguments, count);
    put_sized(&self->code, &body);
    put_leb(&self->functions, function->type);
    text name = {0};
    text_printf(&name, "%s with constants %u", string_field(action, "field"), self->count);
    json_object_set_new(action, "field", json_string(text_string(&name)));
    put_sized(&self->exports, &name);
    put_u8(&self->exports, INGOT_KIND_FUNCTION);
    put_leb(&self->exports, module->function_count + self->count++);
    return true;
}

static const text *additions_to(const specializer *self, unsigned section) {
    switch (section) {
    case SECTION_FUNCTION: return &self->functions;
    case SECTION_EXPORT: return &self->exports;
    case SECTION_CODE: return &self->code;
    default: return NULL;
    }
}

void specializer_finish(specializer *self, text *out) {
    const uint8_t *at = self->module->bytes, *end = at + self->module->size;
    text_append(out, at, HEADER_SIZE);
    for (at += HEADER_SIZE; at < end;) {
        unsigned id = *at++;
        uint32_t size = take_leb(&at);
        const uint8_t *next = at + size;
        const text *additions = self->count ? additions_to(self, id) : NULL;
        text section = {0};
        if (additions)
            put_leb(&section, take_leb(&at) + self->count);
        text_append(&section, at, (size_t)(next - at));
        if (additions)
            text_append(&section, additions->items, additions->count);
        put_u8(out, id);
        put_sized(out, &section);
        at = next;
    }
    text_free(&self->functions);
    text_free(&self->exports);
    text_free(&self->code);
}
