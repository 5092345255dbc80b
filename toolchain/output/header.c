/* Writes a module's C header. A guest's names appear only as the identifiers of analysis/names.h
 * and as string literals, whose escapes make them safe inside comments too. */
#include "analysis/names.h"
#include "output/c_text.h"
#include "output/output.h"
#include "wasm/module.h"

#include <ingot/abi/state.h>

#include <inttypes.h>
#include <search.h>
#include <string.h>

typedef struct writer {
    const wasm_module *module;
    const char *name;
    c_names names;
    text *out;
} writer;

/* How a value crosses into C. */
typedef struct c_type {
    const char *name, *member; /* the type, and its member of ingot_value */
} c_type;

static c_type c_type_of(ingot_type type) {
    switch (ingot_type_code(type)) {
    case INGOT_I32: return (c_type){"int32_t", "i32"};
    case INGOT_I64: return (c_type){"int64_t", "i64"};
    case INGOT_F32: return (c_type){"float", "f32"};
    case INGOT_F64: return (c_type){"double", "f64"};
    case INGOT_V128: return (c_type){"ingot_v128", "v128"};
    default: return (c_type){"ingot_ref", "ref"};
    }
}

static uint32_t type_count(wasm_signature signature) {
    return signature.param_count + signature.result_count;
}

/* C cannot spell a reference to one of the module's own types, and so cannot check it. */
static bool can_be_checked(wasm_signature signature) {
    for (uint32_t i = 0; i < type_count(signature); i++)
        if (signature.params[i] & INGOT_DEFINED)
            return false;
    return true;
}

static void write_result_name(text *out, wasm_signature signature, uint32_t index) {
    text_printf(out, "result");
    if (signature.result_count > 1)
        text_printf(out, "%" PRIu32, index);
}

static void write_parameters(text *out, wasm_signature signature, bool result_pointers) {
    c_list list = c_list_open(out, "(");
    text_printf(&list.item, "ingot_instance *instance");
    for (uint32_t i = 0; i < signature.param_count; i++) {
        bool vector = signature.params[i] == INGOT_V128;
        text_printf(c_list_next(&list), "%s%s %sarg%" PRIu32, vector ? "const " : "",
                    c_type_of(signature.params[i]).name, vector ? "*" : "", i);
    }
    for (uint32_t i = 0; result_pointers && i < signature.result_count; i++) {
        text_printf(c_list_next(&list), "%s *", c_type_of(signature.results[i]).name);
        write_result_name(&list.item, signature, i);
    }
    c_list_close(&list, ")");
}

static void write_type_constant(text *out, ingot_type type) {
    switch (ingot_type_code(type)) {
#define TYPE_CASE(name, code, spelling) \
    case code: text_printf(out, "INGOT_" #name); break;
        INGOT_NUMBER_TYPES(TYPE_CASE)
        INGOT_HEAP_TYPES(TYPE_CASE)
#undef TYPE_CASE
    default: abort();
    }
    if (type & INGOT_NULLABLE)
        text_printf(out,
                    ingot_type_code(type) == INGOT_FUNC || ingot_type_code(type) == INGOT_EXTERN
                        ? "REF"
                        : " | INGOT_NULLABLE");
}

/* The array `types`, inside a function; NULL if it would be empty, which C forbids. */
static const char *write_type_array(text *out, wasm_signature signature) {
    if (!type_count(signature))
        return "NULL";
    text_printf(out, "    static const ingot_type types[] = ");
    c_list list = c_list_open(out, "{");
    for (uint32_t i = 0; i < type_count(signature); i++)
        write_type_constant(i ? c_list_next(&list) : &list.item, signature.params[i]);
    c_list_close(&list, "};\n");
    return "types";
}

/* "env"."log", or the name alone for an export. */
static void write_item_name(text *out, const wasm_name *module, wasm_name name) {
    if (module) {
        c_text_literal(out, module->bytes, module->size);
        text_printf(out, ".");
    }
    c_text_literal(out, name.bytes, name.size);
}

static void write_function_comment(text *out, const wasm_name *module, wasm_name name,
                                   wasm_signature signature, const char *remark) {
    text_printf(out, "\n/* ");
    write_item_name(out, module, name);
    text_printf(out, ": ");
    wasm_describe_signature(out, signature);
    text_printf(out, "%s */\n", remark);
}

static void write_other_item(text *out, const wasm_name *module, wasm_name name, ingot_kind kind) {
    text_printf(out, "\n/* The %s ", wasm_kind_names[kind]);
    write_item_name(out, module, name);
    text_printf(out, module ? " goes in the `imports` of ingot_options. */\n"
                            : " is found with ingot_export. */\n");
}

/* What follows NAME_ in an identifier. */
static const char *stem_of(const writer *w, const char *identifier) {
    return identifier + strlen(w->name) + 1;
}

/* Exports */

static void write_expected_export(const writer *w, uint32_t index, wasm_signature signature) {
    wasm_name name = w->module->exports[index].name;
    text_printf(w->out, "static inline const ingot_expected_export *%s_module_expect_%s(void) {\n",
                w->name, stem_of(w, w->names.exports[index]));
    const char *types = write_type_array(w->out, signature);
    text_printf(w->out, "    static const ingot_expected_export expected = {");
    c_text_literal(w->out, name.bytes, name.size);
    text_printf(w->out,
                ", %" PRIu32 ", %" PRIu32 ", {%s, %" PRIu32 ", %" PRIu32 "}};\n"
                "    return &expected;\n}\n",
                name.size, index, types, signature.param_count, signature.result_count);
}

static void write_checked_call(const writer *w, uint32_t index, wasm_signature signature) {
    text *out = w->out;
    const wasm_module *module = w->module;
    const wasm_type *type = &module->types[module->functions[module->exports[index].index].type];
    uint32_t room = wasm_signature_room(signature);
    text_printf(out, "static inline ingot_status %s", w->names.exports[index]);
    write_parameters(out, signature, true);
    text_printf(out, " {\n    ingot_value values[%" PRIu32 "];\n", room ? room : 1);
    for (uint32_t i = 0; i < signature.param_count; i++)
        text_printf(out, "    values[%" PRIu32 "].%s = %sarg%" PRIu32 ";\n", i,
                    c_type_of(signature.params[i]).member,
                    signature.params[i] == INGOT_V128 ? "*" : "", i);
    text_printf(out, "    %s ingot_call_expected%s(instance, %s_module_expect_%s(), values);\n",
                signature.result_count ? "ingot_status status =" : "return",
                wasm_has_references(type) ? "" : "_numbers", w->name,
                stem_of(w, w->names.exports[index]));
    if (signature.result_count) {
        text_printf(out, "    if (status != INGOT_OK)\n        return status;\n");
        for (uint32_t i = 0; i < signature.result_count; i++) {
            text_printf(out, "    *");
            write_result_name(out, signature, i);
            text_printf(out, " = values[%" PRIu32 "].%s;\n", i,
                        c_type_of(signature.results[i]).member);
        }
        text_printf(out, "    return INGOT_OK;\n");
    }
    text_printf(out, "}\n");
}

static void write_export(const writer *w, uint32_t index, bool image) {
    const wasm_export *export = &w->module->exports[index];
    if (export->kind != INGOT_KIND_FUNCTION) {
        write_other_item(w->out, NULL, export->name, export->kind);
        return;
    }
    wasm_signature signature = wasm_function_signature(w->module, export->index);
    bool untyped = image && !can_be_checked(signature);
    write_function_comment(w->out, NULL, export->name, signature,
                           untyped ? ". Call it with ingot_call." : "");
    if (!image) {
        text_printf(w->out, "ingot_status %s", w->names.exports[index]);
        write_parameters(w->out, signature, true);
        text_printf(w->out, ";\n");
    } else if (!untyped) {
        write_expected_export(w, index, signature);
        write_checked_call(w, index, signature);
    }
}

static void write_module_check(const writer *w) {
    text_printf(w->out,
                "\n/* Whether a loaded module has all the functions above, with their types. */\n"
                "static inline ingot_status %s_module_check(const ingot_module *module, "
                "ingot_error *error) {\n"
                "    ingot_status status = ingot_module_check(module, NULL, 0, error);\n",
                w->name);
    for (uint32_t i = 0; i < w->module->export_count; i++) {
        const wasm_export *export = &w->module->exports[i];
        if (export->kind == INGOT_KIND_FUNCTION &&
            can_be_checked(wasm_function_signature(w->module, export->index)))
            text_printf(w->out,
                        "    if (status == INGOT_OK)\n"
                        "        status = ingot_module_check(module, %s_module_expect_%s(), 1, "
                        "error);\n",
                        w->name, stem_of(w, w->names.exports[i]));
    }
    text_printf(w->out, "    return status;\n}\n");
}

static void write_exports(const writer *w, bool image) {
    if (w->module->export_count)
        text_printf(w->out,
                    "\n/* Exports. A call returns INGOT_OK and sets its results, or returns "
                    "why it ended. */\n");
    for (uint32_t i = 0; i < w->module->export_count; i++)
        write_export(w, i, image);
    if (image)
        write_module_check(w);
}

/* Imports */

static void write_binder(const writer *w, uint32_t index, wasm_signature signature) {
    const wasm_import *import = &w->module->imports[index];
    const char *stem = stem_of(w, w->names.imports[index]);
    text *out = w->out;
    text_printf(out, "static inline ingot_import %s_module_bind_%s(%s *function) {\n", w->name,
                stem, w->names.imports[index]);
    const char *types = write_type_array(out, signature);
    text_printf(out, "    const ingot_signature signature = {%s, %" PRIu32 ", %" PRIu32 "};\n",
                types, signature.param_count, signature.result_count);
    text_printf(out, "    ingot_import binding;\n    memset(&binding, 0, sizeof binding);\n"
                     "    binding.module = ");
    c_text_literal(out, import->module.bytes, import->module.size);
    text_printf(out, ";\n    binding.name = ");
    c_text_literal(out, import->name.bytes, import->name.size);
    text_printf(out, ";\n    binding.signature = signature;\n"
                     "    binding.native = (ingot_native)function;\n    return binding;\n}\n");
}

static void write_import(const writer *w, uint32_t index, bool at_run_time) {
    const wasm_import *import = &w->module->imports[index];
    if (import->kind != INGOT_KIND_FUNCTION) {
        write_other_item(w->out, &import->module, import->name, import->kind);
        return;
    }
    wasm_signature signature = wasm_function_signature(w->module, import->index);
    /* An ingot_import names its import with C strings. */
    bool bindable = can_be_checked(signature) &&
                    strnlen(import->module.bytes, import->module.size) == import->module.size &&
                    strnlen(import->name.bytes, import->name.size) == import->name.size;
    write_function_comment(w->out, &import->module, import->name, signature,
                           at_run_time && !bindable ? ". Bind it with a resolver." : "");
    text_printf(w->out, "%s%s %s", at_run_time ? "typedef " : "",
                import_returns_result(signature) ? c_type_of(signature.results[0]).name : "void",
                w->names.imports[index]);
    write_parameters(w->out, signature, !import_returns_result(signature));
    text_printf(w->out, ";\n");
    if (at_run_time && bindable)
        write_binder(w, index, signature);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(a, b);
}

static void keep(void *string) {
    (void)string;
}

static void write_imports(const writer *w, bool at_run_time) {
    void *written = NULL; /* a module may import one function twice */
    for (uint32_t i = 0; i < w->module->import_count; i++) {
        const wasm_import *import = &w->module->imports[i];
        const char *identifier = import->kind == INGOT_KIND_FUNCTION ? w->names.imports[i] : "";
        if (is_wasi_import(import) || (*identifier && tfind(identifier, &written, compare_strings)))
            continue;
        if (!written && at_run_time)
            text_printf(w->out,
                        "\n/* Imports. Put what each %s_module_bind function returns in the "
                        "`imports` of ingot_options. */\n",
                        w->name);
        else if (!written)
            text_printf(w->out, "\n/* Imports. The program defines these functions. */\n");
        if (!tsearch(identifier, &written, compare_strings))
            out_of_memory_handler();
        write_import(w, i, at_run_time);
    }
    tdestroy(written, keep);
}

/* Sizes */

/* Saturates, so that a size beyond any machine stays one. */
static void add_scaled(uint64_t *total, uint64_t count, uint32_t shift) {
    const uint64_t most = INT64_MAX >> 4;
    *total = count > (most - *total) >> shift ? most : *total + (count << shift);
}

static void write_sizes(const writer *w, uint32_t instance_size) {
    const wasm_module *module = w->module;
    uint64_t memory_bytes = 0;
    uint64_t table_elements = 0;
    /* INGOT_BLOCK_SIZE has room for the rounding of one memory and one table. */
    for (uint32_t i = module->imported[INGOT_KIND_MEMORY]; i < module->memory_count; i++) {
        add_scaled(&memory_bytes, module->memories[i].limits.minimum,
                   module->memories[i].page_shift);
        add_scaled(&memory_bytes, i > module->imported[INGOT_KIND_MEMORY] ? 16 : 0, 0);
    }
    for (uint32_t i = module->imported[INGOT_KIND_TABLE]; i < module->table_count; i++) {
        add_scaled(&table_elements, module->tables[i].limits.minimum, 0);
        add_scaled(&table_elements, i > module->imported[INGOT_KIND_TABLE] ? 4 : 0, 0);
    }
    const char *name = w->name;
    text_printf(w->out,
                "\n/* For an instance without a heap: the `block` of ingot_options. Add what the "
                "memory may grow by. */\n"
                "#define %s_module_instance_size %" PRIu32 "u\n"
                "#define %s_module_memory_bytes %" PRIu64 "u\n"
                "#define %s_module_table_elements %" PRIu64 "u\n"
                "#define %s_module_block_alignment %du\n"
                "#define %s_module_block_size \\\n"
                "    INGOT_BLOCK_SIZE(%s_module_instance_size, %s_module_memory_bytes, "
                "%s_module_table_elements)\n",
                name, instance_size, name, memory_bytes, name, table_elements, name,
                INGOT_INSTANCE_ALIGNMENT, name, name, name, name);
}

void output_header(const wasm_module *module, output_kind kind, const compile_options *options,
                   const output *built, text *header) {
    const char *name = options->name;
    bool image = kind == OUTPUT_IMAGE;
    bool at_run_time = image || options->runtime_imports;
    arena scratch = {0};
    const writer w = {module, name, c_names_assign(module, name, &scratch), header};

    text_printf(header,
                "/* The C interface of the WebAssembly module %s. Written by `ingot compile`; do "
                "not edit. */\n"
                "#ifndef %s_module_h\n#define %s_module_h\n\n#include <ingot/%s.h>\n\n%s"
                "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
                name, name, name, image ? "image" : "ingot",
                at_run_time ? "#include <string.h>\n\n" : "");
    if (!image)
        text_printf(header,
                    "\n/* For ingot_instance_new. */\nextern const ingot_module %s_module;\n",
                    name);
    write_exports(&w, image);
    write_imports(&w, at_run_time);
    write_sizes(&w, built->instance_size);
    text_printf(header, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    arena_free(&scratch);
}
