/* Shows libdwarf a module's custom sections as if they were an object file's. */
#include "analysis/dwarf.h"

#include <string.h>

/* libdwarf reserves section 0. */
static const char *const section_names[] = {
    "",           ".debug_info",     ".debug_abbrev",      ".debug_line",
    ".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr"};

/* For each byte of DWARF. A step makes a row, a range, or a few bytes of a path. */
enum { STEPS_ALLOWED = 4, PATH_BYTES_PER_STEP = 16 };

static wasm_range section_at(const wasm_module *module, Dwarf_Half index) {
    const wasm_custom_section *section =
        index ? wasm_find_custom_section(module, section_names[index]) : NULL;
    return section ? section->contents : (wasm_range){0};
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int describe_section(void *module, Dwarf_Half index, Dwarf_Obj_Access_Section *section,
                            int *error) {
    (void)error;
    *section = (Dwarf_Obj_Access_Section){.size = wasm_range_size(section_at(module, index)),
                                          .name = section_names[index]};
    return DW_DLV_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int load_section(void *module, Dwarf_Half index, Dwarf_Small **bytes, int *error) {
    (void)error;
    *bytes = (Dwarf_Small *)((const wasm_module *)module)->bytes + section_at(module, index).start;
    return DW_DLV_OK;
}

static Dwarf_Endianness byte_order(void *module) {
    (void)module;
    return DW_OBJECT_LSB;
}

static Dwarf_Small word_size(void *module) {
    (void)module;
    return sizeof(uint32_t);
}

static Dwarf_Unsigned section_count(void *module) {
    (void)module;
    return COUNT_OF(section_names);
}

wasm_range debug_section(dwarf_reader *r, const char *name) {
    const wasm_custom_section *section = wasm_find_custom_section(r->module, name);
    wasm_range contents = section ? section->contents : (wasm_range){0};
    r->steps_left += (int64_t)wasm_range_size(contents) * STEPS_ALLOWED;
    return contents;
}

bool debug_sections_open(dwarf_reader *r) {
    static const Dwarf_Obj_Access_Methods methods = {
        describe_section, byte_order, word_size, word_size, section_count, load_section, NULL};
    for (size_t i = 1; i < COUNT_OF(section_names); i++)
        debug_section(r, section_names[i]);
    r->object = (Dwarf_Obj_Access_Interface){(void *)r->module, &methods};
    return dwarf_object_init_b(&r->object, NULL, NULL, DW_GROUPNUMBER_ANY, &r->dwarf,
                               &r->problem) == DW_DLV_OK;
}

const char *debug_sections_problem(const dwarf_reader *r) {
    return r->problem          ? dwarf_errmsg(r->problem)
           : r->steps_left < 0 ? "it repeats or nests its parts too often"
                               : "a part is missing or damaged";
}

static void forget_paths(dwarf_reader *r) {
    for (Dwarf_Signed i = 0; i < r->path_count; i++)
        dwarf_dealloc(r->dwarf, r->paths[i], DW_DLA_STRING);
    if (r->path_count)
        dwarf_dealloc(r->dwarf, (void *)r->paths, DW_DLA_LIST);
    r->path_count = 0;
    map_free(&r->unit_files);
    r->unit_files = (map){0};
}

void debug_sections_close(dwarf_reader *r) {
    forget_paths(r);
    if (r->problem)
        dwarf_dealloc_error(r->dwarf, r->problem);
    if (r->dwarf)
        dwarf_object_finish(r->dwarf, &r->problem);
    map_free(&r->files);
}

bool unit_paths_read(dwarf_reader *r, Dwarf_Die unit, Dwarf_Unsigned line_table_version) {
    forget_paths(r);
    r->first_file = line_table_version < 5;
    if (dwarf_srcfiles(unit, &r->paths, &r->path_count, &r->problem) == DW_DLV_ERROR)
        return false;
    for (Dwarf_Signed i = 0; i < r->path_count; i++)
        if (!take_steps(r, 1 + (strlen(r->paths[i]) / PATH_BYTES_PER_STEP)))
            return false;
    return true;
}

static uint32_t intern_file(dwarf_reader *r, const char *path) {
    size_t size = strlen(path) + 1;
    for (uint64_t key = hash_bytes(path, size);; key++) {
        size_t known = (uintptr_t)map_get(&r->files, key);
        if (!known) {
            VECTOR_PUSH(r->result->files, memcpy(allocate(size, 1), path, size));
            known = r->result->files.count;
            map_put(&r->files, key, (void *)known);
        }
        if (strcmp(r->result->files.items[known - 1], path) == 0)
            return (uint32_t)known - 1;
    }
}

bool unit_file(dwarf_reader *r, Dwarf_Unsigned number, uint32_t *file) {
    if (number - r->first_file >= (Dwarf_Unsigned)r->path_count)
        return false;
    uintptr_t known = (uintptr_t)map_get(&r->unit_files, number);
    if (!known) {
        known = intern_file(r, r->paths[number - r->first_file]) + (uintptr_t)1;
        map_put(&r->unit_files, number, (void *)known);
    }
    *file = (uint32_t)known - 1;
    return true;
}
