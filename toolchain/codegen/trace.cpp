#include "codegen/trace.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/raw_ostream.h>

namespace {
bool tracing;
}

void trace_thread_begin(void) {
    if (tracing)
        llvm::timeTraceProfilerInitialize(TRACE_SHORTEST_MICROSECONDS, "ingot");
}

void trace_thread_end(void) {
    if (tracing)
        llvm::timeTraceProfilerFinishThread();
}

void trace_start(void) {
    tracing = true;
    trace_thread_begin();
}

void trace_finish(void (*receive)(void *data, const char *json, size_t size), void *data) {
    llvm::SmallString<0> json;
    llvm::raw_svector_ostream stream(json);
    llvm::timeTraceProfilerWrite(stream);
    llvm::timeTraceProfilerCleanup();
    tracing = false;
    receive(data, json.data(), json.size());
}

void trace_begin(const char *name) {
    llvm::timeTraceProfilerBegin(name, "");
}

void trace_end(void) {
    llvm::timeTraceProfilerEnd();
}
