/* Spreads a module's units over threads. No unit depends on which thread took it, or when. The
 * caller's thread only waits for them; it alone takes signals, writes files and reports progress.
 */
#include "codegen/codegen.h"

#include "codegen/emit.h"
#include "codegen/notes.h"
#include "codegen/pipeline.h"
#include "codegen/trace.h"
#include "lower/lower.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

/* LLVM recurses on some shapes of code. Pages that are never touched cost nothing. */
#define WORKER_STACK_SIZE ((size_t)128 << 20)

typedef struct job {
    uint32_t unit;
    uint64_t size; /* in bytes of wasm */
    emitted_unit result;
} job;

typedef struct queue {
    const plan *plan;
    store *cache; /* or NULL */
    job *jobs;    /* the largest first, so that none is left running alone at the end */
    size_t count;
    atomic_size_t next;
    sem_t news; /* posted for each worker that has ended, and each entry of `finished` */
    pthread_mutex_t lock;
    VECTOR(job *) finished;
} queue;

typedef struct worker {
    pthread_t thread;
    queue *queue;
    diagnostic error;
} worker;

static void announce(queue *shared, job *done) {
    pthread_mutex_lock(&shared->lock);
    VECTOR_PUSH(shared->finished, done);
    pthread_mutex_unlock(&shared->lock);
    sem_post(&shared->news);
}

static void *work(void *argument) {
    worker *self = argument;
    queue *shared = self->queue;
    trace_thread_begin();
    for (size_t taken; (taken = atomic_fetch_add(&shared->next, 1)) < shared->count;) {
        job *own = &shared->jobs[taken];
        if (emit_unit(shared->plan, own->unit, shared->cache, &own->result, &self->error))
            announce(shared, own);
        else
            atomic_store(&shared->next, shared->count);
    }
    trace_thread_end();
    sem_post(&shared->news);
    return NULL;
}

/* Returns how many started. */
static size_t start_workers(worker *workers, size_t wanted, queue *shared) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    size_t started = 0;
    for (; started < wanted; started++) {
        workers[started].queue = shared;
        if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Each unit is stored as it finishes, so that an interrupted compile is not lost. */
static void attend(queue *shared, size_t running) {
    uint64_t done = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < shared->count; i++)
        total += shared->jobs[i].size;
    while (running) {
        if (sem_wait(&shared->news) != 0)
            continue;
        pthread_mutex_lock(&shared->lock);
        const job *finished = shared->finished.count ? VECTOR_POP(shared->finished) : NULL;
        pthread_mutex_unlock(&shared->lock);
        if (!finished) {
            running--;
            continue;
        }
        if (finished->result.worth_storing)
            store_put(shared->cache, finished->result.key, &finished->result.bytes);
        done += finished->size;
        if (shared->plan->options->progress)
            shared->plan->options->progress(done, total);
    }
}

static bool run_workers(queue *shared, diagnostic *error) {
    unsigned jobs = shared->plan->options->jobs;
    size_t wanted = jobs < shared->count ? jobs : shared->count;
    worker *workers = ALLOCATE(worker, wanted);
    sem_init(&shared->news, 0, 0);
    size_t started = start_workers(workers, wanted, shared);
    attend(shared, started);
    bool ok = started || fail(error,
                              "out of memory or processes: no thread with a stack of %zu MiB can "
                              "start; see `ulimit -a`",
                              WORKER_STACK_SIZE >> 20);
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].error.message[0])
            ok = fail(error, "%s", workers[i].error.message);
    }
    sem_destroy(&shared->news);
    VECTOR_FREE(shared->finished);
    free(workers);
    return ok;
}

static int larger_first(const void *a, const void *b) {
    uint64_t x = ((const job *)a)->size;
    uint64_t y = ((const job *)b)->size;
    return (x < y) - (x > y);
}

static bool compile_units(const plan *p, store *cache, compiled_module *result, diagnostic *error) {
    size_t count = lower_unit_count(p);
    queue shared = {.plan = p,
                    .cache = cache,
                    .jobs = ALLOCATE(job, count),
                    .count = count,
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    for (uint32_t i = 0; i < count; i++) {
        shared.jobs[i].unit = i;
        shared.jobs[i].size = i < p->partitions.count ? p->partitions.items[i].size : 0;
        VECTOR_PUSH(result->units, (text){0});
    }
    /* The descriptor's unit has no functions of its own to tell its size, so it goes first. */
    job first = shared.jobs[count - 1];
    shared.jobs[count - 1] = shared.jobs[0];
    shared.jobs[0] = first;
    qsort(shared.jobs + (count > 1), count - 1, sizeof(job), larger_first);

    static pthread_mutex_t llvm_options = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&llvm_options);
    pipeline_configure(p->target);
    trace_begin(TRACE_UNITS);
    bool ok = run_workers(&shared, error);
    trace_end();
    pthread_mutex_unlock(&llvm_options);

    for (size_t i = 0; i < count; i++)
        result->units.items[shared.jobs[i].unit] = shared.jobs[i].result.bytes;
    result->instance_size = p->instance_size;
    free(shared.jobs);
    return ok;
}

bool codegen_compile(const wasm_module *module, const compile_options *options,
                     compiled_module *result, diagnostic *error) {
    *result = (compiled_module){0};
    plan p;
    trace_begin(TRACE_PLAN);
    bool ok = plan_module(module, options, &p, error);
    trace_end();
    if (!ok)
        return false;
    store cache = {0};
    ok = (!options->cache_dir || store_open(&cache, options->cache_dir, error)) &&
         compile_units(&p, options->cache_dir ? &cache : NULL, result, error);
    if (!ok)
        compiled_module_free(result);
    store_close(&cache);
    plan_free(&p);
    return ok;
}

void compiled_module_notes(const compiled_module *compiled, text *out) {
    VECTOR_EACH (bytes, compiled->units)
        notes_of_object(bytes->items, bytes->count, out);
}

void compiled_module_free(compiled_module *result) {
    VECTOR_EACH (bytes, result->units)
        text_free(bytes);
    VECTOR_FREE(result->units);
    *result = (compiled_module){0};
}
