/* Reads a damaged profile and damaged DWARF, and reports and compiles with what they say. An input
 * is a module that has the profile as one more custom section. Only those sections are mutated. */
#include "emit.h"
#include "fuzz.h"
#include "inspect/coverage.h"
#include "support/map.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static void append_number(text *out, size_t number) {
    do {
        uint8_t byte = (uint8_t)(number % 128 | (number >= 128 ? 128 : 0));
        text_append(out, &byte, 1);
    } while (number /= 128);
}

static void append_section(text *out, wasm_name name, const void *contents, size_t size) {
    text section = {0};
    append_number(&section, name.size);
    text_append(&section, name.bytes, name.size);
    text_append(&section, contents, size);
    append_number(out, 0);
    append_number(out, section.count);
    text_append(out, section.items, section.count);
    text_free(&section);
}

/* In the seeds the code is the last of the other sections. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    wasm_module module;
    if (!wasm_read(bytes, size, &module, &(diagnostic){0}))
        return size;
    text mutant = {0};
    text_append(&mutant, bytes, module.code.end);
    uint8_t *contents = ALLOCATE(uint8_t, room);
    for (uint32_t i = 0; i < module.custom_section_count; i++) {
        const wasm_custom_section *section = &module.custom_sections[i];
        size_t used = wasm_range_size(section->contents);
        memcpy(contents, bytes + section->contents.start, used);
        if (i == seed % module.custom_section_count)
            used = LLVMFuzzerMutate(contents, used, used + 64 < room ? used + 64 : room);
        append_section(&mutant, section->name, contents, used);
    }
    if (mutant.count && mutant.count <= room)
        memcpy(bytes, mutant.items, size = mutant.count);
    free(contents);
    text_free(&mutant);
    wasm_module_free(&module);
    return size;
}

static void read_profile(const wasm_module *module, profile *counts) {
    const wasm_custom_section *section = wasm_find_custom_section(module, "profile");
    if (!section)
        return;
    /* A block of its own, so that reading past it is seen. */
    size_t size = wasm_range_size(section->contents);
    void *copy = memcpy(allocate(size, 1), module->bytes + section->contents.start, size);
    diagnostic error = {0};
    REQUIRE(profile_add(counts, copy, size, &error) ||
            (error.message[0] && !counts->records.count));
    free(copy);
}

static void check_lines(const wasm_module *module, const source_lines *lines) {
    for (uint32_t offset = module->code.start; offset < module->code.end; offset++) {
        const source_line *row = source_line_at(lines, offset);
        REQUIRE(!row || (row->offset <= offset && row->file < lines->files.count));
        for (const source_scope *scope = source_scope_at(lines, offset); scope;
             scope = scope->parent)
            REQUIRE(scope->name && (!scope->call.line || scope->call.file < lines->files.count));
    }
}

/* No name or path may start a record of its own. */
static void check_tracefile(const text *report) {
    const char *rest = text_string(report);
    REQUIRE(strlen(rest) == report->count && !strpbrk(rest, "\r\033"));
    for (; *rest; rest = strchr(rest, '\n') + 1) {
        size_t key = strspn(rest, "ABDFHLNRST");
        REQUIRE((key >= 2 && rest[key] == ':') || !strncmp(rest, "end_of_record\n", 14));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    enum { INPUTS_PER_COMPILE = 61 };
    wasm_module module;
    if (!wasm_read(bytes, size, &module, &(diagnostic){0}))
        return -1;
    profile counts = {0};
    source_lines lines;
    text report = {0};
    read_profile(&module, &counts);
    if (source_lines_read(&module, &lines, &(diagnostic){0}))
        check_lines(&module, &lines);
    if (coverage_report(&module, &counts, size % 2, &report, &(diagnostic){0}))
        check_tracefile(&report);
    if (hash_bytes(bytes, size) % INPUTS_PER_COMPILE == 0)
        emit(&module, &lines, &counts);
    text_free(&report);
    source_lines_free(&lines);
    text_free(&counts.records);
    wasm_module_free(&module);
    return 0;
}
