/* Spreads a module's units over threads. No unit depends on which thread took it, or when. */
#include "codegen/codegen.h"

#include "codegen/emit.h"
#include "codegen/pipeline.h"
#include "lower/lower.h"
#include "target/machine.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* LLVM recurses on some shapes of code. Pages that are never touched cost nothing. */
#define WORKER_STACK_SIZE ((size_t)128 << 20)

typedef struct job {
    uint32_t unit;
    uint64_t size;
} job;

typedef struct queue {
    const plan *plan;
    job *jobs; /* the largest first, so that none is left running alone at the end */
    size_t count;
    atomic_size_t next;
    text *results;
} queue;

typedef struct worker {
    pthread_t thread;
    queue *queue;
    diagnostic error;
} worker;

void codegen_initialize(void) {
    target_initialize_llvm();
}

static void *work(void *argument) {
    worker *self = argument;
    queue *shared = self->queue;
    for (size_t taken; (taken = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        uint32_t index = shared->jobs[taken].unit;
        bool optimized = plan_optimization(shared->plan, index) != OPTIMIZE_0;
        LLVMTargetMachineRef machine = target_machine_new(
            shared->plan->target, optimized ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
        if (!emit_unit(shared->plan, index, machine, &shared->results[index], &self->error))
            atomic_store(&shared->next, shared->count);
        LLVMDisposeTargetMachine(machine);
    }
    return NULL;
}

static int larger_first(const void *a, const void *b) {
    uint64_t x = ((const job *)a)->size, y = ((const job *)b)->size;
    return (x < y) - (x > y);
}

static bool run_workers(queue *shared, diagnostic *error) {
    size_t wanted =
        shared->plan->options->jobs < shared->count ? shared->plan->options->jobs : shared->count;
    worker *workers = ALLOCATE(worker, wanted);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    size_t started = 0;
    int refusal = 0;
    for (; started < wanted; started++) {
        workers[started].queue = shared;
        if ((refusal =
                 pthread_create(&workers[started].thread, &attributes, work, &workers[started])))
            break;
    }
    pthread_attr_destroy(&attributes);
    bool ok = started || fail(error, "cannot start a thread: %s", strerror(refusal));
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].error.message[0])
            ok = fail(error, "%s", workers[i].error.message);
    }
    free(workers);
    return ok;
}

bool codegen_compile(const wasm_module *module, const compile_options *options,
                     compiled_module *result, diagnostic *error) {
    *result = (compiled_module){0};
    plan p;
    if (!plan_module(module, options, &p, error))
        return false;
    size_t count = lower_unit_count(&p);
    queue shared = {.plan = &p, .jobs = ALLOCATE(job, count), .count = count};
    for (uint32_t i = 0; i < count; i++) {
        shared.jobs[i] = (job){i, i < p.partitions.count ? p.partitions.items[i].size : UINT64_MAX};
        VECTOR_PUSH(result->units, (text){0});
    }
    qsort(shared.jobs, count, sizeof(job), larger_first);
    shared.results = result->units.items;
    result->instance_size = p.instance_size;
    static pthread_mutex_t llvm_options = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&llvm_options);
    pipeline_configure(options->target);
    bool ok = run_workers(&shared, error);
    pthread_mutex_unlock(&llvm_options);
    if (!ok)
        compiled_module_free(result);
    free(shared.jobs);
    plan_free(&p);
    return ok;
}

void compiled_module_free(compiled_module *result) {
    VECTOR_EACH (bytes, result->units)
        text_free(bytes);
    VECTOR_FREE(result->units);
    *result = (compiled_module){0};
}
