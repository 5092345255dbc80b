/* Within a function, a line has run as often as its most frequent instruction. Functions that share
 * a line, as a template's instances do, add up. geninfo(1) describes the format. */
#include "inspect/coverage.h"

#include "analysis/lines.h"
#include "support/map.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef enum fact_kind { FACT_FUNCTION, FACT_BRANCH, FACT_LINE } fact_kind;

typedef struct fact {
    uint32_t file, kind, line, function;
    uint32_t offset, way; /* of a branch */
    uint64_t count;
    bool reached; /* a branch, whichever way it went */
} fact;

typedef VECTOR(fact) facts;

static void add_ways(facts *found, fact branch, const uint64_t *counts, uint32_t ways) {
    for (branch.way = 0; branch.way < ways; branch.way++) {
        branch.count = counts[branch.way];
        VECTOR_PUSH(*found, branch);
    }
}

/* Labels with one destination are one way, as cases that share their code are. */
static void add_table_ways(facts *found, fact branch, const wasm_instruction *table,
                           const uint64_t *counter) {
    uint64_t *counts = ALLOCATE(uint64_t, counters_of(table));
    uint32_t ways = 0;
    map by_depth = {0};
    wasm_list labels = table->list;
    for (uint32_t i = 0, depth; i < counters_of(table); i++) {
        if (!wasm_next_label(&labels, &depth))
            depth = table->index;
        if (!map_get(&by_depth, depth))
            map_put(&by_depth, depth, &counts[ways++]);
        *(uint64_t *)map_get(&by_depth, depth) += counter[i];
    }
    add_ways(found, branch, counts, ways);
    map_free(&by_depth);
    free(counts);
}

static bool never_goes_on(wasm_opcode opcode) {
    return opcode == OP_BR || opcode == OP_BR_TABLE || opcode == OP_RETURN ||
           opcode == OP_UNREACHABLE || opcode == OP_THROW || opcode == OP_THROW_REF ||
           opcode == OP_RETHROW || wasm_is_tail_call(opcode);
}

static void gather(facts *found, const wasm_module *module, const source_lines *lines,
                   uint32_t index, const uint64_t *counter) {
    const source_line *place = source_line_of_function(lines, &module->functions[index]);
    if (!place)
        return;
    uint64_t count = *counter++;
    VECTOR_PUSH(*found, (fact){place->file, FACT_FUNCTION, place->line, index, .count = count});
    VECTOR_PUSH(*found, (fact){place->file, FACT_LINE, place->line, index, .count = count});
    wasm_cursor cursor = wasm_cursor_at(module, module->functions[index].body);
    for (wasm_instruction next; wasm_decode(&cursor, &next); counter += counters_of(&next)) {
        bool is_marker = next.opcode == OP_BLOCK || next.opcode == OP_LOOP || next.opcode == OP_END;
        place = is_marker ? NULL : source_line_at(lines, next.offset);
        if (place) {
            fact branch = {place->file, FACT_BRANCH, place->line,
                           index,       next.offset, .reached = count != 0};
            VECTOR_PUSH(*found, (fact){place->file, FACT_LINE, place->line, index, .count = count});
            if (next.opcode == OP_BR_TABLE)
                add_table_ways(found, branch, &next, counter);
            else if (next.opcode == OP_IF || next.opcode == OP_BR_IF)
                add_ways(found, branch,
                         (uint64_t[]){*counter, count > *counter ? count - *counter : 0}, 2);
        }
        if (never_goes_on(next.opcode))
            count = 0;
        else if (counters_of(&next))
            count = *counter;
    }
}

static int compare_facts(const void *a, const void *b) {
    const fact *x = a, *y = b;
    const uint32_t keys[][2] = {{x->file, y->file},     {x->kind, y->kind},
                                {x->line, y->line},     {x->function, y->function},
                                {x->offset, y->offset}, {x->way, y->way}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return (x->count < y->count) - (x->count > y->count);
}

/* The linkage name, as gcov gives it: no two share one, and genhtml demangles it. */
static void name_function(text *name, const wasm_module *module, const source_lines *lines,
                          uint32_t index) {
    const wasm_function *function = &module->functions[index];
    const source_scope *scope = source_scope_of_function(lines, function);
    /* Clang links `main` under another name. */
    if (scope && scope->linkage_name.size && strcmp(scope->name, "main") != 0)
        text_append_printable(name, scope->linkage_name.bytes, scope->linkage_name.size);
    else if (scope && *scope->name)
        text_printf(name, "%s", scope->name);
    else
        text_append_printable(name, function->name.bytes, function->name.size);
    if (!name->count)
        text_printf(name, "function%" PRIu32, index);
}

/* A comma would end the name. */
static void write_function(text *out, const wasm_module *module, const source_lines *lines,
                           const fact *function) {
    text name = {0};
    name_function(&name, module, lines, function->function);
    for (char *comma = name.items; (comma = strchr(comma, ','));)
        *comma = ';';
    text_printf(out, "FN:%" PRIu32 ",%s\nFNDA:%" PRIu64 ",%s\n", function->line, name.items,
                function->count, name.items);
    text_free(&name);
}

static void write_branch(text *out, const fact *branch) {
    text_printf(out, "BRDA:%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",", branch->line, branch->offset,
                branch->way);
    if (branch->reached)
        text_printf(out, "%" PRIu64 "\n", branch->count);
    else
        text_printf(out, "-\n");
}

/* Returns the first fact that is about something else. */
static const fact *write_line(text *out, const fact *first, const fact *end) {
    uint64_t count = 0;
    const fact *next = first;
    for (; next < end && next->file == first->file && next->line == first->line; next++)
        if (next == first || next->function != next[-1].function)
            count += next->count;
    text_printf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", first->line, count);
    return next;
}

static void write_facts(text *out, const wasm_module *module, const source_lines *lines,
                        const facts *found, bool skip_missing) {
    const fact *end = found->items + found->count;
    for (const fact *next = found->items; next < end;) {
        uint32_t file = next->file;
        if (skip_missing && access(lines->files.items[file], F_OK) != 0) {
            while (next < end && next->file == file)
                next++;
            continue;
        }
        text_printf(out, "SF:");
        text_append_printable(out, lines->files.items[file], strlen(lines->files.items[file]));
        text_printf(out, "\n");
        while (next < end && next->file == file) {
            if (next->kind == FACT_FUNCTION)
                write_function(out, module, lines, next++);
            else if (next->kind == FACT_BRANCH)
                write_branch(out, next++);
            else
                next = write_line(out, next, end);
        }
        text_printf(out, "end_of_record\n");
    }
}

bool coverage_report(const wasm_module *module, const profile *counts, bool skip_missing,
                     text *report, diagnostic *error) {
    source_lines lines;
    if (!source_lines_read(module, &lines, error))
        return false;
    arena storage = {0};
    facts found = {0};
    const counted_function *functions = profile_match(counts, module, &storage);
    bool ok = true;
    for (uint32_t i = module->imported[INGOT_KIND_FUNCTION]; ok && i < module->function_count;
         i++) {
        if (functions[i].counts)
            gather(&found, module, &lines, i, functions[i].counts);
        else
            ok = fail(error, "the counts are of another build of it; run this one again");
    }
    if (ok && found.count) {
        qsort(found.items, found.count, sizeof(fact), compare_facts);
        write_facts(report, module, &lines, &found, skip_missing);
        ok = report->count ||
             fail(error, "none of its source files is here; leave out --skip-missing");
    } else {
        ok = fail(error, "it has no line tables; build it with -g");
    }
    VECTOR_FREE(found);
    arena_free(&storage);
    source_lines_free(&lines);
    return ok;
}
