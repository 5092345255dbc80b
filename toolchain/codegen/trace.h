/* Records where a compile spends its time, with LLVM's profiler, which also times its own passes.
 * Until trace_start, all of this does nothing. */
#ifndef CODEGEN_TRACE_H
#define CODEGEN_TRACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Our own spans, in the order of the work. TRACE_UNITS is the main thread waiting for the others,
 * which do the four that follow it. */
#define TRACE_READ "read and validate"
#define TRACE_PLAN "plan"
#define TRACE_UNITS "compile units"
#define TRACE_LOWER "lower"
#define TRACE_LOOK_UP "look up in the cache"
#define TRACE_OPTIMIZE "optimise"
#define TRACE_GENERATE "generate code"
#define TRACE_LINK "link"
#define TRACE_WRITE "write"

/* Shorter spans are dropped, or a large module would have millions. */
enum { TRACE_SHORTEST_MICROSECONDS = 50 };

/* On the main thread. The second hands over the trace as Chrome's JSON. */
void trace_start(void);
void trace_finish(void (*receive)(void *data, const char *json, size_t size), void *data);

/* Around the work of any other thread. */
void trace_thread_begin(void);
void trace_thread_end(void);

/* Spans nest. */
void trace_begin(const char *name);
void trace_end(void);

#ifdef __cplusplus
}
#endif

#endif
