/* Finds the descriptor and the code in an image, an object or an archive. */
#include "codegen/object.h"
#include "inspect/subject.h"

#include <ingot/abi/image.h>

#include <stdio.h>
#include <string.h>

#define ELF_MAGIC "\177ELF"
#define MACHO_MAGIC "\xcf\xfa\xed\xfe"
#define ARCHIVE_MAGIC "!<arch>\n"

/* An ELF number is the machine's, plus these where two families share it. */
enum { ELF_32 = 1 << 16, ELF_THUMB_ONLY = 1 << 17 };

static const machine machines[] = {
    {"x86_64", FAMILY_X86_64, 62, 0x8664, 0x1000007},
    {"i686", FAMILY_I686, 3 | ELF_32, 0x14C, 0},
    {"aarch64", FAMILY_AARCH64, 183, 0xAA64, 0x100000C},
    {"arm", FAMILY_ARM, 40 | ELF_32, 0, 0},
    {"cortex-m", FAMILY_CORTEX_M, 40 | ELF_32 | ELF_THUMB_ONLY, 0, 0},
    {"riscv64", FAMILY_RISCV64, 243, 0, 0},
    {"riscv32", FAMILY_RISCV32, 243 | ELF_32, 0, 0},
    {"s390x", FAMILY_S390X, 22, 0, 0},
    {"ppc64le", FAMILY_PPC64LE, 21, 0, 0},
};

static bool starts_with(byte_span file, const char *magic) {
    return file.size >= strlen(magic) && !memcmp(file.bytes, magic, strlen(magic));
}

bool is_image(byte_span file) {
    return starts_with(file, INGOT_IMAGE_MAGIC);
}

/* Those of another version are left unread. */
static bool read_notes(subject *found, diagnostic *error) {
    return !found->understood ||
           notes_read(found->note_bytes.items, found->note_bytes.count, &found->notes,
                      &found->module.storage) ||
           fail(error, "the notes on its code are damaged; compile it again");
}

/* An image has no symbols, so its notes give the sizes. */
static bool read_image_notes(subject *found, byte_span image, uint64_t code, diagnostic *error) {
    uint64_t at = span_integer(image, INGOT_IMAGE_NOTES_AT, sizeof(uint32_t), false);
    uint64_t size = span_integer(image, at, sizeof(uint32_t), false);
    if (!at || at < code || at + sizeof(uint32_t) + size > image.size)
        return true;
    found->code_size = at - code;
    text_append(&found->note_bytes, image.bytes + at + sizeof(uint32_t), size);
    if (!read_notes(found, error))
        return false;
    VECTOR_EACH (each, found->notes)
        if (each->code_size)
            VECTOR_PUSH(found->functions,
                        (code_size){each->symbol, WASM_NO_INDEX, each->code_size});
    return true;
}

bool read_image(subject *found, byte_span file, diagnostic *error) {
    found->format = "image";
    found->image_version = (uint32_t)span_integer(file, INGOT_IMAGE_VERSION_AT, 4, false);
    if (file.size >= INGOT_IMAGE_HEADER_SIZE && found->image_version != INGOT_IMAGE_VERSION)
        return fail(error, "the image has format %u, and this Ingot reads format %d",
                    found->image_version, INGOT_IMAGE_VERSION);
    uint64_t size = span_integer(file, INGOT_IMAGE_SIZE_AT, 4, false);
    uint64_t code = span_integer(file, INGOT_IMAGE_CODE_AT, 4, false);
    if (size < INGOT_IMAGE_HEADER_SIZE || size > file.size || code > size ||
        ingot_image_checksum(file.bytes, size) !=
            span_integer(file, INGOT_IMAGE_CHECKSUM_AT, 4, false))
        return fail(error, "the image is cut short or damaged; copy or compile it again");
    found->code_size = ingot_image_code_end(file.bytes) - code;
    memcpy(found->machine_name, file.bytes + INGOT_IMAGE_MACHINE_AT,
           INGOT_IMAGE_HEADER_SIZE - INGOT_IMAGE_MACHINE_AT);
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (!strncmp(found->machine_name, machines[i].name, strlen(machines[i].name)))
            found->machine = &machines[i];
    if (!found->machine)
        return fail(error, "the image is for a machine that this Ingot does not know");
    return read_descriptor(found, (byte_span){file.bytes, size},
                           span_integer(file, INGOT_IMAGE_DESCRIPTOR_AT, 4, false), error) &&
           read_image_notes(found, (byte_span){file.bytes, size}, code, error);
}

static uint32_t elf_number(byte_span file) {
    enum { CLASS_AT = 4, BYTE_ORDER_AT = 5, MACHINE_AT = 18, ARM = 40 };
    static const char m_profile[] = {7, 'M', 8, 0}; /* build attributes: no Arm instructions */
    bool big_endian = span_integer(file, BYTE_ORDER_AT, 1, false) == 2;
    uint32_t number = (uint32_t)span_integer(file, MACHINE_AT, 2, big_endian);
    if (number == ARM && memmem(file.bytes, file.size, m_profile, sizeof m_profile))
        number |= ELF_THUMB_ONLY;
    return span_integer(file, CLASS_AT, 1, false) == 1 ? number | ELF_32 : number;
}

static const machine *machine_of_object(byte_span file) {
    uint64_t elf = starts_with(file, ELF_MAGIC) ? elf_number(file) : 0;
    uint64_t macho = starts_with(file, MACHO_MAGIC) ? span_integer(file, 4, 4, false) : 0;
    uint64_t coff = span_integer(file, 0, 2, false);
    for (const machine *row = machines; row < machines + COUNT_OF(machines); row++)
        if (row->elf == elf || (macho && row->macho == macho) || (coff && row->coff == coff))
            return row;
    return NULL;
}

bool is_object(byte_span file) {
    return starts_with(file, ARCHIVE_MAGIC) || machine_of_object(file);
}

/* The first object in an archive, which is the only one in those that Ingot writes. */
static byte_span first_member(byte_span archive) {
    enum { HEADER_SIZE = 60, SIZE_AT = 48 };
    for (size_t at = strlen(ARCHIVE_MAGIC); at + HEADER_SIZE <= archive.size;) {
        char header[HEADER_SIZE + 1] = {0};
        memcpy(header, archive.bytes + at, HEADER_SIZE);
        at += HEADER_SIZE;
        byte_span member = {archive.bytes + at, strtoul(header + SIZE_AT, NULL, 10)};
        if (member.size > archive.size - at)
            break;
        at += member.size + member.size % 2;
        /* In the BSD form, a name of the stated length comes first. */
        size_t name = strncmp(header, "#1/", 3) == 0 ? strtoul(header + 3, NULL, 10) : 0;
        if (name > member.size)
            break;
        member = (byte_span){member.bytes + name, member.size - name};
        if (strncmp(header, "/ ", 2) != 0 && machine_of_object(member))
            return member;
    }
    return (byte_span){archive.bytes, 0};
}

typedef struct symbol {
    wasm_name name;
    const uint8_t *start, *section_end;
    uint64_t size; /* 0 where the format records none */
} symbol;

typedef VECTOR(symbol) symbol_list;

static int compare_symbols(const void *left, const void *right) {
    const uint8_t *a = ((const symbol *)left)->start;
    const uint8_t *b = ((const symbol *)right)->start;
    return (a > b) - (a < b);
}

static void add_functions(subject *found, symbol_list *symbols) {
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof(symbol), compare_symbols);
    VECTOR_EACH (each, *symbols) {
        bool last = each == &VECTOR_LAST(*symbols) || each[1].start > each->section_end;
        uint64_t gap = (uint64_t)((last ? each->section_end : each[1].start) - each->start);
        uint64_t size = each->size ? each->size : gap;
        if (size)
            VECTOR_PUSH(found->functions, (code_size){each->name, WASM_NO_INDEX, size});
        found->code_size += size;
    }
}

static bool is_code(LLVMSectionIteratorRef section) {
    static const char *const names[] = {".text", "__text", "ingot_text", "__ingot_text"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strncmp(LLVMGetSectionName(section), names[i], strlen(names[i])))
            return true;
    return false;
}

/* Labels that assemblers make for themselves start so, as do the symbols of sections. */
static bool is_label(const char *name) {
    return !name[0] || name[0] == '.' || name[0] == '$' || !strncmp(name, "ltmp", 4) ||
           !strncmp(name, "ingot_text", 10);
}

static wasm_name copy_name(subject *found, const char *name) {
    size_t size = strlen(name);
    return (wasm_name){arena_copy(&found->module.storage, name, size), (uint32_t)size};
}

static bool read_symbols(subject *found, LLVMBinaryRef binary, bool elf, diagnostic *error) {
    symbol_list code = {0};
    byte_span constants = {0};
    uint64_t descriptor = 0;
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef each = LLVMObjectFileCopySymbolIterator(binary);
    for (; section && each && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, each);
         LLVMMoveToNextSymbol(each)) {
        LLVMMoveToContainingSection(section, each);
        const char *name = LLVMGetSymbolName(each);
        if (LLVMObjectFileIsSectionIteratorAtEnd(binary, section) || !name || is_label(name))
            continue;
        byte_span contents = {(const uint8_t *)LLVMGetSectionContents(section),
                              LLVMGetSectionSize(section)};
        uint64_t offset = LLVMGetSymbolAddress(each) - LLVMGetSectionAddress(section);
        if (!contents.bytes || offset >= contents.size)
            continue;
        if (is_code(section)) {
            VECTOR_PUSH(code, (symbol){copy_name(found, name), contents.bytes + offset,
                                       contents.bytes + contents.size,
                                       elf ? LLVMGetSymbolSize(each) : 0});
        } else if (strstr(name, "..descriptor") && is_descriptor(found, contents, offset)) {
            constants = contents;
            descriptor = offset;
        }
    }
    LLVMDisposeSymbolIterator(each);
    LLVMDisposeSectionIterator(section);
    add_functions(found, &code);
    VECTOR_FREE(code);
    if (!constants.bytes)
        return fail(error, "this is native code, but it holds no module that Ingot compiled");
    return read_descriptor(found, constants, descriptor, error);
}

bool read_object(subject *found, byte_span file, diagnostic *error) {
    bool archive = starts_with(file, ARCHIVE_MAGIC);
    found->format = archive ? "archive" : "object";
    byte_span object = archive ? first_member(file) : file;
    found->machine = machine_of_object(object);
    if (!found->machine)
        return fail(error, "this archive holds no object that Ingot compiled");
    snprintf(found->machine_name, sizeof found->machine_name, "%s", found->machine->name);

    /* LLVM needs it aligned, and names in the report go on pointing into it. */
    const char *bytes = arena_copy(&found->module.storage, object.bytes, object.size);
    object_file opened = object_open(bytes, object.size);
    LLVMBinaryRef binary = opened.binary;
    bool done = binary ? read_symbols(found, binary, starts_with(object, ELF_MAGIC), error)
                       : fail(error, "the object is damaged: %s", opened.reason);
    object_close(&opened);
    if (done)
        notes_of_object(bytes, object.size, &found->note_bytes);
    return done && read_notes(found, error);
}
