#include "time_report.h"

#include "codegen/trace.h"

#include <fnmatch.h>
#include <jansson.h>
#include <string.h>

enum { MOST_ROWS = 12 };

/* Each is a JSON object from a name to microseconds. */
typedef struct sums {
    json_t *spans, *passes, *functions;
} sums;

static json_int_t sum_of(const json_t *table, const char *name) {
    return json_integer_value(json_object_get(table, name));
}

static void add(json_t *table, const char *name, json_int_t duration) {
    json_object_set_new(table, name, json_integer(sum_of(table, name) + duration));
}

/* The back end has a span for each function, with one inside it for each pass. The optimiser has
 * one for each pass, which names the function. LLVM adds a total for each name of span. */
static void add_event(const sums *found, const json_t *event, const char *module) {
    static const char total[] = "Total ";
    const char *name = json_string_value(json_object_get(event, "name"));
    const char *detail =
        json_string_value(json_object_get(json_object_get(event, "args"), "detail"));
    json_int_t duration = json_integer_value(json_object_get(event, "dur"));
    if (!name)
        return;
    bool in_back_end = fnmatch("*Run*Pass", name, 0) == 0;
    bool in_optimiser = !in_back_end && fnmatch("*Pass", name, 0) == 0;
    if (strncmp(name, total, strlen(total)) == 0) {
        add(found->spans, name + strlen(total), duration);
        if (in_optimiser)
            add(found->passes, name + strlen(total), duration);
    } else if (detail && in_back_end && !strstr(detail, "Pass Manager")) {
        add(found->passes, detail, duration);
    } else if (detail && (in_optimiser || strcmp(name, "OptFunction") == 0)) {
        size_t prefix = strlen(module);
        if (strncmp(detail, module, prefix) == 0 && detail[prefix] == '.')
            add(found->functions, detail + prefix + 1, duration);
    }
}

static void write_row(text *out, const char *name, json_int_t duration, json_int_t whole) {
    text_printf(out, "%10.1f ms %5.1f%%  ", (double)duration / 1e3,
                100.0 * (double)duration / (double)whole);
    text_append_printable(out, name, strlen(name));
    text_printf(out, "\n");
}

/* Empties the table as it goes. */
static void write_largest(text *out, const char *title, json_t *table, json_int_t whole) {
    if (json_object_size(table))
        text_printf(out, "\n%s\n", title);
    for (int row = 0; row < MOST_ROWS && json_object_size(table); row++) {
        const char *largest = json_object_iter_key(json_object_iter(table));
        for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at))
            if (json_integer_value(json_object_iter_value(at)) > sum_of(table, largest))
                largest = json_object_iter_key(at);
        write_row(out, largest, sum_of(table, largest), whole);
        json_object_del(table, largest);
    }
}

/* Returns the time of all threads together. */
static json_int_t write_phases(text *out, const json_t *spans) {
    static const struct {
        const char *name;
        bool serial;
    } phases[] = {{TRACE_READ, true},     {TRACE_PLAN, true},      {TRACE_LOWER, false},
                  {TRACE_LOOK_UP, false}, {TRACE_OPTIMIZE, false}, {TRACE_GENERATE, false},
                  {TRACE_LINK, true},     {TRACE_WRITE, true}};
    json_int_t whole = 1;
    json_int_t serial = 0;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        whole += sum_of(spans, phases[i].name);
        serial += phases[i].serial ? sum_of(spans, phases[i].name) : 0;
    }
    text_printf(out, "Phases, summed over threads; %.1f ms passed on the clock\n",
                (double)(serial + sum_of(spans, TRACE_UNITS)) / 1e3);
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        if (sum_of(spans, phases[i].name))
            write_row(out, phases[i].name, sum_of(spans, phases[i].name), whole);
    write_row(out, "of all these, serial", serial, whole);
    return whole;
}

void time_report(const text *trace, const char *name, text *out) {
    json_t *root = json_loadb(trace->items, trace->count, JSON_ALLOW_NUL, NULL);
    const sums found = {json_object(), json_object(), json_object()};
    const json_t *events = json_object_get(root, "traceEvents");
    for (size_t i = 0; i < json_array_size(events); i++)
        add_event(&found, json_array_get(events, i), name);
    json_int_t whole = write_phases(out, found.spans);
    write_largest(out, "Slowest passes", found.passes, whole);
    write_largest(out, "Slowest functions", found.functions, whole);
    json_decref(found.spans);
    json_decref(found.passes);
    json_decref(found.functions);
    json_decref(root);
}
