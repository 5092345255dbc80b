/* Line tables for -g. A function with DWARF of its own keeps its source lines. Any other is in the
 * file NAME.wasm, where a line is an offset in the module. */
#include "analysis/lines.h"
#include "lower/emitter.h"

#include <ingot/version.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DWARF_VERSION = 4 };

static LLVMMetadataRef file_named(const unit *u, const char *path) {
    return LLVMDIBuilderCreateFile(u->debug, path, strlen(path), "", 0);
}

static void add_flag(const unit *u, const char *name, unsigned value) {
    LLVMAddModuleFlag(u->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      LLVMValueAsMetadata(LLVMConstInt(u->i32, value, false)));
}

void debug_open_unit(unit *u) {
    static const char producer[] = "Ingot " INGOT_VERSION;
    if (!u->plan->options->debug_info)
        return;
    u->debug = LLVMCreateDIBuilder(u->module);
    text path = {0};
    text_printf(&path, "%s.wasm", u->plan->options->name);
    u->module_file = file_named(u, path.items);
    text_free(&path);
    /* With line tables alone, LLVM would leave out the functions that gdb sets breakpoints by. */
    LLVMDIBuilderCreateCompileUnit(u->debug, LLVMDWARFSourceLanguageC11, u->module_file, producer,
                                   strlen(producer), u->plan->options->optimization != OPTIMIZE_0,
                                   "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0,
                                   "", 0);
    add_flag(u, "Debug Info Version", LLVMDebugMetadataVersion());
    add_flag(u, "Dwarf Version", DWARF_VERSION);
}

void debug_close_unit(unit *u) {
    if (!u->debug)
        return;
    LLVMDIBuilderFinalize(u->debug);
    LLVMDisposeDIBuilder(u->debug);
    u->debug = NULL;
}

static const source_line *line_at(const emitter *e, uint32_t offset) {
    const source_lines *lines = e->plan->options->lines;
    return lines ? source_line_at(lines, offset) : NULL;
}

static LLVMMetadataRef file_of(const emitter *e, const source_line *place) {
    return file_named(e->unit, e->plan->options->lines->files.items[place->file]);
}

static void set_location(emitter *e, uint32_t line, uint32_t column, LLVMMetadataRef scope) {
    LLVMSetCurrentDebugLocation2(
        e->ir, LLVMDIBuilderCreateDebugLocation(e->unit->context, line, column, scope, NULL));
}

void debug_enter_function(emitter *e) {
    unit *u = e->unit;
    if (!u->debug)
        return;
    const wasm_function *source = &e->module->functions[e->index];
    const char *symbol = e->plan->functions[e->index].symbol;
    text name = {0};
    if (source->name.size)
        text_append_printable(&name, source->name.bytes, source->name.size);
    else
        text_printf(&name, "%s", symbol);
    const source_line *start = line_at(e, source->entry_offset);
    LLVMMetadataRef file = start ? file_of(e, start) : u->module_file;
    uint32_t line = start ? start->line : source->entry_offset;
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(u->debug, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef function =
        LLVMDIBuilderCreateFunction(u->debug, file, name.items, name.count, "", 0, file, line, type,
                                    false, true, line, LLVMDIFlagZero, false);
    text_free(&name);
    LLVMSetSubprogram(e->function, function);
    set_location(e, line, 0, function);
}

void debug_locate(emitter *e, uint32_t offset) {
    if (!e->unit->debug)
        return;
    /* No trap block is shared, so that each has the line that caused it. */
    memset((void *)e->traps, 0, sizeof e->traps);
    LLVMMetadataRef scope = LLVMGetSubprogram(e->function);
    if (LLVMDIScopeGetFile(scope) == e->unit->module_file) {
        set_location(e, offset, 0, scope);
        return;
    }
    const source_line *place = line_at(e, offset);
    if (place && file_of(e, place) != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(e->unit->debug, scope, file_of(e, place), 0);
    set_location(e, place ? place->line : 0, place ? place->column : 0, scope);
}
