/* Locations for -g. A function with DWARF of its own keeps its source lines and inlined calls. Any
 * other is in the file NAME.wasm, where a line is an offset in the module. In both, a location's
 * discriminator is that offset. */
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

/* Calls that were merged would lose their locations. */
static void keep_calls_apart(LLVMValueRef function) {
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (i, block)
            if (is_real_call(i))
                add_attribute(i, "nomerge");
}

void debug_close_unit(unit *u) {
    if (!u->debug)
        return;
    EACH_FUNCTION (f, u->module)
        keep_calls_apart(f);
    LLVMDIBuilderFinalize(u->debug);
    LLVMDisposeDIBuilder(u->debug);
    u->debug = NULL;
}

static const source_lines *source_of(const emitter *e) {
    static const source_lines none;
    return e->plan->options->lines ? e->plan->options->lines : &none;
}

static LLVMMetadataRef file_of(const emitter *e, const source_line *place) {
    return file_named(e->unit, source_of(e)->files.items[place->file]);
}

static LLVMMetadataRef new_function(const unit *u, const char *name, LLVMMetadataRef file,
                                    uint32_t line) {
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(u->debug, file, NULL, 0, LLVMDIFlagZero);
    return LLVMDIBuilderCreateFunction(u->debug, file, name, strlen(name), "", 0, file, line, type,
                                       false, true, line, LLVMDIFlagZero, false);
}

/* A scope with no parent is the function that is being lowered. */
static LLVMMetadataRef function_of(emitter *e, const source_scope *scope) {
    LLVMMetadataRef outermost = LLVMGetSubprogram(e->function);
    if (!scope || !scope->parent)
        return outermost;
    LLVMMetadataRef function = map_get(&e->unit->inlined_functions, map_address(scope->name));
    if (!function) {
        function = new_function(e->unit, *scope->name ? scope->name : "?",
                                LLVMDIScopeGetFile(outermost), 0);
        map_put(&e->unit->inlined_functions, map_address(scope->name), function);
    }
    return function;
}

static LLVMMetadataRef location_in(emitter *e, const source_scope *scope, const source_line *place,
                                   uint32_t offset);

/* Where the guest's compiler inlined the scope, or NULL. */
static LLVMMetadataRef call_of(emitter *e, const source_scope *scope) {
    if (!scope || !scope->parent)
        return NULL;
    LLVMMetadataRef call = map_get(&e->inlined_calls, map_address(scope));
    if (!call) {
        call = location_in(e, scope->parent, scope->call.line ? &scope->call : NULL, 0);
        map_put(&e->inlined_calls, map_address(scope), call);
    }
    return call;
}

static LLVMMetadataRef location_in(emitter *e, const source_scope *scope, const source_line *place,
                                   uint32_t offset) {
    unit *u = e->unit;
    LLVMMetadataRef within = function_of(e, scope), own_file = LLVMDIScopeGetFile(within);
    LLVMMetadataRef file = place && own_file != u->module_file ? file_of(e, place) : own_file;
    if (offset || file != own_file)
        within = LLVMDIBuilderCreateLexicalBlockFile(u->debug, within, file, offset);
    return LLVMDIBuilderCreateDebugLocation(u->context, place ? place->line : 0,
                                            place ? place->column : 0, within, call_of(e, scope));
}

static void locate(emitter *e, uint32_t offset, bool keeps_offset) {
    const source_line *place = &(source_line){.line = offset};
    const source_scope *scope = NULL;
    if (LLVMDIScopeGetFile(LLVMGetSubprogram(e->function)) != e->unit->module_file) {
        place = source_line_at(source_of(e), offset);
        scope = source_scope_at(source_of(e), offset);
    }
    LLVMSetCurrentDebugLocation2(e->ir, location_in(e, scope, place, keeps_offset ? offset : 0));
}

void debug_enter_function(emitter *e) {
    unit *u = e->unit;
    if (!u->debug)
        return;
    uint32_t entry = e->module->functions[e->index].entry_offset;
    const source_line *start =
        source_line_of_function(source_of(e), &e->module->functions[e->index]);
    const source_scope *scope =
        source_scope_of_function(source_of(e), &e->module->functions[e->index]);
    LLVMSetSubprogram(
        e->function,
        new_function(u, scope && *scope->name ? scope->name : e->plan->functions[e->index].name,
                     start ? file_of(e, start) : u->module_file, start ? start->line : entry));
    debug_locate_start(e);
}

void debug_locate_start(emitter *e) {
    LLVMMetadataRef function = LLVMGetSubprogram(e->function);
    if (function)
        LLVMSetCurrentDebugLocation2(
            e->ir, LLVMDIBuilderCreateDebugLocation(
                       e->unit->context, LLVMDISubprogramGetLine(function), 0, function, NULL));
}

void debug_locate(emitter *e, const wasm_instruction *instruction) {
    if (!e->unit->debug)
        return;
    /* No trap block or bounds check is shared, so that each has the instruction that failed. */
    memset((void *)e->traps, 0, sizeof e->traps);
    e->epoch++;
    locate(e, instruction->offset,
           wasm_opcodes[instruction->opcode].family != WASM_FAMILY_VARIABLE);
}
