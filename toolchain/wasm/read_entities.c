/* The sections that fill the index spaces, and the exports. An import and a definition of one kind
 * are read by the same function. */
#include "wasm/reader.h"

#include <inttypes.h>
#include <string.h>

enum { HAS_MAXIMUM = 1, SHARED = 2, ADDRESS_64 = 4, HAS_PAGE_SIZE = 8 };
enum { DEFAULT_PAGE_SHIFT = 16, TABLE_WITH_INITIALIZER = 0x40 };

static uint32_t read_function_type(wasm_cursor *cursor) {
    uint32_t index = cursor_type_index(cursor);
    if (cursor_ok(cursor) && cursor->module->types[index].form != INGOT_FUNC)
        cursor_fail(cursor, "type mismatch: type %" PRIu32 " is not a function type", index);
    return index;
}

static wasm_limits read_limits(reader *r, wasm_cursor *cursor, unsigned flags, unsigned allowed) {
    if (flags & ~allowed)
        cursor_fail(cursor, "malformed limits flags 0x%02x", flags);
    if (flags & ADDRESS_64)
        r->module->features |= WASM_FEATURE_BIT(MEMORY64);
    wasm_limits limits = {.has_maximum = flags & HAS_MAXIMUM,
                          .address = flags & ADDRESS_64 ? INGOT_I64 : INGOT_I32};
    limits.minimum = cursor_integer(cursor, 64, false);
    if (limits.has_maximum)
        limits.maximum = cursor_integer(cursor, 64, false);
    return limits;
}

/* Checks limits counted in units of 2^shift, and gives them a maximum if they have none. */
static void bound_limits(wasm_cursor *cursor, wasm_limits *limits, uint32_t shift,
                         ingot_kind kind) {
    uint64_t last_address = limits->address == INGOT_I64 ? UINT64_MAX : UINT32_MAX;
    uint64_t most = shift ? (last_address >> shift) + 1 : last_address;
    if (!limits->has_maximum)
        limits->maximum = most;
    if (limits->minimum > most || limits->maximum > most)
        cursor_fail(cursor, "%s size must be at most %" PRIu64 " %s", wasm_kind_names[kind], most,
                    kind == INGOT_KIND_MEMORY ? "pages" : "elements");
    if (limits->minimum > limits->maximum)
        cursor_fail(cursor, "size minimum must not be greater than maximum");
}

static void read_function(reader *r, wasm_cursor *cursor, const wasm_import *import) {
    uint32_t type = read_function_type(cursor);
    *APPEND(r->module, functions, function_count) = (wasm_function){.import = import, .type = type};
}

static void read_table(reader *r, wasm_cursor *cursor, const wasm_import *import) {
    bool has_initializer = !import && cursor_accept(cursor, TABLE_WITH_INITIALIZER);
    if (has_initializer && cursor_byte(cursor) != 0)
        cursor_fail(cursor, "zero byte expected");
    wasm_table table = {.import = import, .element = cursor_reference_type(cursor)};
    table.limits = read_limits(r, cursor, cursor_byte(cursor), HAS_MAXIMUM | ADDRESS_64);
    bound_limits(cursor, &table.limits, 0, INGOT_KIND_TABLE);
    if (has_initializer) {
        table.initializer = read_constant(r, cursor, table.element);
        r->module->features |= WASM_FEATURE_BIT(TYPED_REFERENCES);
    } else if (!import && !wasm_is_defaultable(table.element)) {
        cursor_fail(cursor, "type mismatch: a table that cannot hold null needs an initializer");
    }
    if (table.element != INGOT_FUNCREF || r->module->table_count)
        note_type(r->module, table.element);
    *APPEND(r->module, tables, table_count) = table;
}

static void read_memory(reader *r, wasm_cursor *cursor, const wasm_import *import) {
    wasm_module *module = r->module;
    uint8_t flags = cursor_byte(cursor);
    wasm_memory memory = {.import = import, .shared = flags & SHARED};
    memory.limits =
        read_limits(r, cursor, flags, HAS_MAXIMUM | SHARED | ADDRESS_64 | HAS_PAGE_SIZE);
    memory.page_shift = flags & HAS_PAGE_SIZE ? cursor_u32(cursor) : DEFAULT_PAGE_SHIFT;
    if (memory.page_shift != 0 && memory.page_shift != DEFAULT_PAGE_SHIFT)
        cursor_fail(cursor, "invalid custom page size: a page has 1 or 65536 bytes");
    else
        bound_limits(cursor, &memory.limits, memory.page_shift, INGOT_KIND_MEMORY);
    if (memory.shared && !memory.limits.has_maximum)
        cursor_fail(cursor, "shared memory must have maximum");
    module->features |= (memory.shared ? WASM_FEATURE_BIT(THREADS) : 0) |
                        (flags & HAS_PAGE_SIZE ? WASM_FEATURE_BIT(CUSTOM_PAGE_SIZES) : 0) |
                        (module->memory_count ? WASM_FEATURE_BIT(MULTI_MEMORY) : 0);
    *APPEND(module, memories, memory_count) = memory;
}

static void read_global(reader *r, wasm_cursor *cursor, const wasm_import *import) {
    wasm_global global = {.import = import, .type = cursor_value_type(cursor)};
    global.is_mutable = cursor_mutability(cursor);
    if (!import)
        global.initializer = read_constant(r, cursor, global.type);
    note_type(r->module, global.type);
    *APPEND(r->module, globals, global_count) = global;
}

static void read_tag(reader *r, wasm_cursor *cursor, const wasm_import *import) {
    if (cursor_byte(cursor) != 0)
        cursor_fail(cursor, "zero byte expected");
    uint32_t type = read_function_type(cursor);
    if (cursor_ok(cursor) && wasm_type_signature(r->module, type).result_count)
        cursor_fail(cursor, "non-empty tag result type");
    r->module->features |= WASM_FEATURE_BIT(EXCEPTIONS);
    *APPEND(r->module, tags, tag_count) = (wasm_tag){import, type};
}

static const struct {
    const char *plural;
    uint32_t limit;
    void (*read)(reader *r, wasm_cursor *cursor, const wasm_import *import);
} kinds[] = {
    [INGOT_KIND_FUNCTION] = {"functions", WASM_MAX_FUNCTIONS, read_function},
    [INGOT_KIND_TABLE] = {"tables", WASM_MAX_TABLES, read_table},
    [INGOT_KIND_MEMORY] = {"memories", WASM_MAX_MEMORIES, read_memory},
    [INGOT_KIND_GLOBAL] = {"globals", WASM_MAX_GLOBALS, read_global},
    [INGOT_KIND_TAG] = {"tags", WASM_MAX_TAGS, read_tag},
};

static ingot_kind read_kind(wasm_cursor *cursor, const char *what) {
    uint8_t kind = cursor_byte(cursor);
    return kind < COUNT_OF(kinds) ? kind : cursor_fail(cursor, "malformed %s kind %u", what, kind);
}

void read_import_section(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    uint32_t count = cursor_count(cursor, 0, WASM_MAX_IMPORTS, "imports");
    module->imports = ARENA_NEW(&module->storage, wasm_import, count);
    while (module->import_count < count && cursor_ok(cursor)) {
        wasm_import *import = &module->imports[module->import_count++];
        import->module = cursor_name(cursor);
        import->name = cursor_name(cursor);
        import->kind = read_kind(cursor, "import");
        import->index = module->imported[import->kind]++;
        if (import->index == kinds[import->kind].limit)
            cursor_fail(cursor, "too many %s: the limit is %" PRIu32, kinds[import->kind].plural,
                        import->index);
        kinds[import->kind].read(r, cursor, import);
    }
}

static void read_definitions(reader *r, wasm_cursor *cursor, ingot_kind kind) {
    uint32_t count =
        cursor_count(cursor, r->module->imported[kind], kinds[kind].limit, kinds[kind].plural);
    for (uint32_t i = 0; i < count && cursor_ok(cursor); i++)
        kinds[kind].read(r, cursor, NULL);
}

void read_function_section(reader *r, wasm_cursor *cursor) {
    read_definitions(r, cursor, INGOT_KIND_FUNCTION);
}

void read_table_section(reader *r, wasm_cursor *cursor) {
    read_definitions(r, cursor, INGOT_KIND_TABLE);
}

void read_memory_section(reader *r, wasm_cursor *cursor) {
    read_definitions(r, cursor, INGOT_KIND_MEMORY);
}

void read_global_section(reader *r, wasm_cursor *cursor) {
    read_definitions(r, cursor, INGOT_KIND_GLOBAL);
}

void read_tag_section(reader *r, wasm_cursor *cursor) {
    read_definitions(r, cursor, INGOT_KIND_TAG);
}

static int compare_names(const void *left, const void *right) {
    const wasm_name *a = left;
    const wasm_name *b = right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return memcmp(a->bytes, b->bytes, a->size);
}

static void check_exports_differ(const wasm_module *module, wasm_cursor *cursor) {
    wasm_name *names = ALLOCATE(wasm_name, module->export_count);
    for (uint32_t i = 0; i < module->export_count; i++)
        names[i] = module->exports[i].name;
    qsort(names, module->export_count, sizeof *names, compare_names);
    for (uint32_t i = 1; i < module->export_count && cursor_ok(cursor); i++) {
        if (compare_names(&names[i - 1], &names[i]) != 0)
            continue;
        text name = {0};
        wasm_describe_name(&name, names[i]);
        cursor_fail(cursor, "duplicate export name \"%s\"", text_string(&name));
        text_free(&name);
    }
    free(names);
}

void read_export_section(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    uint32_t count = cursor_count(cursor, 0, WASM_MAX_EXPORTS, "exports");
    for (uint32_t i = 0; i < count && cursor_ok(cursor); i++) {
        wasm_export *export = APPEND(module, exports, export_count);
        export->name = cursor_name(cursor);
        export->kind = read_kind(cursor, "export");
        if (export->kind == INGOT_KIND_FUNCTION)
            export->index = read_referenced_function(r, cursor);
        else
            cursor_index(cursor, wasm_count_of_kind(module, export->kind),
                         wasm_kind_names[export->kind], &export->index);
    }
    check_exports_differ(module, cursor);
}

void read_start_section(reader *r, wasm_cursor *cursor) {
    wasm_module *module = r->module;
    if (cursor_index(cursor, module->function_count, "function", &module->start) &&
        module->types[module->functions[module->start].type].member_count)
        cursor_fail(cursor, "start function must have no parameters and no results");
}
