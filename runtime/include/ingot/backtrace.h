/* Backtraces: where a guest was when its call failed. docs/debugging.md shows them at work.
 *
 *     ingot_site sites[32];
 *     ingot_backtrace trace = {.sites = sites, .capacity = 32};
 *     ingot_record_backtraces(instance, &trace);
 *     ingot_status status = app_run(instance);
 *     if (status != INGOT_OK && status == trace.status)
 *         ingot_backtrace_format(&trace, text, sizeof text);
 *
 * Nothing here allocates. Every text is printable, and lasts as long as its module. */
#ifndef INGOT_BACKTRACE_H
#define INGOT_BACKTRACE_H

#include <ingot/ingot.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An instruction of guest code: the one that failed, or a call that led to it. */
typedef struct ingot_site {
    const char *module;
    uintptr_t address; /* within the instruction */
    uint32_t position; /* the same in the module's code, as `ingot inspect --resolve` takes it */
    uint32_t offset;   /* this and the next are private */
    const uint8_t *map;
} ingot_site;

/* The capacity that `ingot run` and stand-alone programs use. */
#define INGOT_USUAL_SITES 64

/* Set `sites` and `capacity`, and zero the rest. */
typedef struct ingot_backtrace {
    ingot_site *sites; /* the innermost first */
    uint32_t capacity, count;
    ingot_status status; /* of the failure that was last recorded */
    bool is_cut_short;   /* there were more sites */
    uintptr_t outer;     /* private */
} ingot_backtrace;

/* From now on a failure in the instance's code is recorded in `backtrace`; NULL ends that. Call it
 * from `prepare` to cover the start function. Instances that call each other on one thread may
 * share a backtrace, which then spans them. Returns INGOT_INCOMPATIBLE if the module has no frame
 * tables: it was compiled for bare metal without --backtrace, or to LLVM IR or bitcode. */
ingot_status ingot_record_backtraces(ingot_instance *instance, ingot_backtrace *backtrace);

/* A place in the guest's source. What is not known is NULL or 0: without -g, all but `function`. */
typedef struct ingot_place {
    const char *function, *file;
    uint32_t line, column;
    uint32_t offset; /* of the instruction, in the wasm file */
    bool is_inlined; /* into the next place */
    uint32_t next;   /* private */
} ingot_place;

/* Steps through the places of a site, the innermost first. Zero `place` to begin. There are none if
 * the module has no names: it was compiled with --strip, or for bare metal. */
bool ingot_next_place(const ingot_site *site, ingot_place *place);

/* Writes a line for each place, and returns the length of the whole text, as snprintf does. */
size_t ingot_backtrace_format(const ingot_backtrace *backtrace, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
