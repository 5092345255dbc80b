/* Links units with lld. Their files have fixed names, as lld may record those in its output. */
#include "output/link.h"

#include "codegen/object.h"
#include "output/embedded.h"
#include "output/process.h"
#include "support/endian.h"
#include "support/files.h"

#include <ingot/abi/frames.h>
#include <ingot/abi/image.h>

#include <stdio.h>
#include <string.h>

typedef struct link_job {
    command_line command;
    scratch_folder folder;
    diagnostic *error;
} link_job;

static bool add_input(link_job *job, const char *name, const void *bytes, size_t size) {
    const char *path = scratch_add(&job->folder, name, bytes, size, job->error);
    COMMAND_ADD(&job->command, path);
    return path != NULL;
}

static bool add_embedded(link_job *job, const char *name) {
    const embedded_file *file = embedded_find(name);
    return add_input(job, name, file->start, embedded_size(file));
}

static bool start_job(link_job *job, const compiled_module *compiled) {
    COMMAND_ADD(&job->command, "ld.lld", "--threads=1", "--fatal-warnings", "--error-limit=3", "-o",
                "-");
    for (size_t i = 0; i < compiled->units.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "unit%zu.o", i);
        if (!add_input(job, name, compiled->units.items[i].items, compiled->units.items[i].count))
            return false;
    }
    return true;
}

static bool finish_job(link_job *job, bool ready, text *out) {
    bool linked = ready && process_run_lld(&job->command, out, job->error);
    scratch_remove(&job->folder);
    VECTOR_FREE(job->command);
    return linked;
}

bool link_object(const compiled_module *compiled, text *out, diagnostic *error) {
    link_job job = {.error = error};
    bool ready = start_job(&job, compiled);
    COMMAND_ADD(&job.command, "--relocatable");
    return finish_job(&job, ready, out);
}

/* Pointers into an object. */
typedef struct section {
    const char *name, *contents;
    size_t size;
} section;

/* The name is NULL if there is none. */
static section find_section(const text *object, const char *wanted) {
    section found = {0};
    object_file opened = object_open(object->items, object->count);
    LLVMBinaryRef binary = opened.binary;
    LLVMSectionIteratorRef each = LLVMObjectFileCopySectionIterator(binary);
    for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary, each); LLVMMoveToNextSection(each)) {
        const char *name = LLVMGetSectionName(each);
        if (name && strcmp(name, wanted) == 0)
            found = (section){name, LLVMGetSectionContents(each), LLVMGetSectionSize(each)};
    }
    LLVMDisposeSectionIterator(each);
    object_close(&opened);
    return found;
}

/* Neither LLVM nor lld can be told to leave the section out. It is empty, so its name is all. */
void drop_stack_note(text *object) {
    static const char before[] = ".note.GNU-stack";
    static const char after[sizeof before] = ".note.any-stack";
    const char *name = find_section(object, before).name;
    if (name)
        memcpy(object->items + (name - object->items), after, sizeof after);
}

/* For runtime/loader/gdb.c, which works only on Linux. */
static bool append_debug_object(const compiled_module *compiled, const compile_options *options,
                                text *image, uint32_t *start, diagnostic *error) {
    if (!options->debug_info || !strstr(options->target->triple, "linux"))
        return true;
    text object = {0};
    bool linked = link_object(compiled, &object, error);
    *start = (uint32_t)image->count;
    text_append(image, object.items, object.count);
    text_free(&object);
    return linked;
}

/* Those of firmware follow the image, so that they need not go to the device. */
static void append_code_maps(const compiled_module *compiled, text *image) {
    VECTOR_EACH (unit, compiled->units) {
        section map = find_section(unit, INGOT_CODE_MAP_SECTION);
        text_append(image, map.contents, map.size);
    }
}

/* The words that image.ld leaves at the start. */
static uint32_t linker_word(const uint8_t *header, size_t index, const target *machine) {
    return (uint32_t)integer_read(header + 4 * index, 4, machine->big_endian);
}

/* Returns their offset, or 0. Flash is dear, so on bare metal it takes -g. */
static uint32_t append_notes(const compiled_module *compiled, const compile_options *options,
                             text *image) {
    if (options->program || options->strip || !(options->target->hosted || options->debug_info))
        return 0;
    size_t start = image->count;
    text_append(image, &(uint32_t){0}, sizeof(uint32_t));
    compiled_module_notes(compiled, image);
    ingot_image_set_word((uint8_t *)image->items + start,
                         (uint32_t)(image->count - start - sizeof(uint32_t)));
    return (uint32_t)start;
}

static bool write_header(text *image, const target *machine, uint32_t flags, uint32_t notes,
                         uint32_t debug, diagnostic *error) {
    static const char padding[INGOT_IMAGE_BLOCK];
    text_append(image, padding, (INGOT_IMAGE_SIZE_AT - image->count) % INGOT_IMAGE_BLOCK);
    if (image->count > INT32_MAX)
        return fail(error, "the image would be larger than the limit of 2 GiB");

    uint8_t *header = (uint8_t *)image->items;
    uint32_t descriptor = linker_word(header, 0, machine);
    uint32_t code = linker_word(header, 1, machine);
    uint32_t alignment = linker_word(header, 2, machine);
    /* AArch64's adrp counts in pages, whatever the sections say. */
    if (machine->arch == ARCH_AARCH64 && alignment < 4096)
        alignment = 4096;

    memset(header, 0, INGOT_IMAGE_HEADER_SIZE);
    memcpy(header, INGOT_IMAGE_MAGIC, sizeof INGOT_IMAGE_MAGIC);
    ingot_image_set_word(header + INGOT_IMAGE_VERSION_AT, INGOT_IMAGE_VERSION);
    ingot_image_set_word(header + INGOT_IMAGE_SIZE_AT, (uint32_t)image->count);
    ingot_image_set_word(header + INGOT_IMAGE_DESCRIPTOR_AT, descriptor);
    ingot_image_set_word(header + INGOT_IMAGE_CODE_AT, code);
    ingot_image_set_word(header + INGOT_IMAGE_ALIGNMENT_AT, alignment);
    ingot_image_set_word(header + INGOT_IMAGE_FLAGS_AT, flags);
    ingot_image_set_word(header + INGOT_IMAGE_NOTES_AT, notes);
    ingot_image_set_word(header + INGOT_IMAGE_DEBUG_AT, debug);
    memcpy(header + INGOT_IMAGE_MACHINE_AT, machine->machine, strlen(machine->machine) + 1);
    ingot_image_set_word(header + INGOT_IMAGE_CHECKSUM_AT,
                         ingot_image_checksum(header, image->count));
    return true;
}

bool link_image(const compiled_module *compiled, const compile_options *options, uint32_t flags,
                text *out, diagnostic *error) {
    text descriptor = {0};
    text header_size = {0};
    text_printf(&descriptor, "--defsym=ingot.descriptor=%s_module", options->name);
    text_printf(&header_size, "--defsym=ingot.header_size=%d", INGOT_IMAGE_HEADER_SIZE);

    link_job job = {.error = error};
    bool ready = start_job(&job, compiled) && add_embedded(&job, options->target->library);
    COMMAND_ADD(&job.command, descriptor.items, header_size.items, "--entry=0", "--pie",
                "--no-dynamic-linker", "-z", "text", "-z", "norelro", "--gc-sections",
                "--strip-all", "--oformat=binary", "--script");
    ready = ready && add_embedded(&job, "image.ld");
    bool linked = finish_job(&job, ready, out);
    uint32_t notes = linked ? append_notes(compiled, options, out) : 0, debug = 0;
    linked = linked && append_debug_object(compiled, options, out, &debug, error) &&
             write_header(out, options->target, flags, notes, debug, error);
    if (linked && !options->target->hosted)
        append_code_maps(compiled, out);
    text_free(&descriptor);
    text_free(&header_size);
    return linked;
}
