#include "lower/ssa.h"

/* Time counts the events so far, so it orders them as the code does. */
#define STILL_OPEN UINT64_MAX

typedef struct point {
    uint64_t time;
    const join *loop; /* the innermost around it */
} point;

typedef struct edge {
    point from;
    LLVMBasicBlockRef block;
} edge;

/* The end of a scope, or the head of a loop. */
struct join {
    uint32_t id, depth;
    const join *outer; /* the scope around a scope, or the loop around a loop */
    const join *skip;  /* a farther one, spaced so that a search outwards is logarithmic */
    uint64_t time;     /* when the scope closed, or the loop began */
    wasm_range extent; /* of a loop */
    bool late_edges;   /* code that is not built yet can branch to it */
    LLVMBasicBlockRef block;
    VECTOR(edge) edges;
};

typedef struct assignment {
    uint64_t time;
    const join *scope;
    LLVMValueRef value;
} assignment;

typedef struct history {
    variable name;
    uint32_t id;
    VECTOR(assignment) past;
    VECTOR(uint32_t) offsets; /* of all assignments, past and future */
} history;

typedef struct phi {
    LLVMValueRef value;
    const history *of;
    const join *at;
} phi;

struct ssa {
    point now;
    join *scope;
    map histories; /* by variable */
    map loop_ends; /* by start */
    map values;    /* by join and history */
    VECTOR(history *) all_histories;
    VECTOR(join *) all_joins;
    VECTOR(phi) phis;
    VECTOR(const join *) passed;
};

/* The outermost scope and the outermost loop stand for the whole function, and have no `outer`. */
static join *new_join(emitter *e, const join *outer, uint64_t time) {
    join *made = ARENA_NEW(&e->storage, join, 1);
    *made =
        (join){.id = (uint32_t)e->ssa->all_joins.count, .outer = outer, .skip = made, .time = time};
    if (outer) {
        const join *far = outer->skip;
        made->depth = outer->depth + 1;
        made->skip = outer->depth - far->depth == far->depth - far->skip->depth ? far->skip : outer;
    }
    VECTOR_PUSH(e->ssa->all_joins, made);
    return made;
}

void ssa_begin(emitter *e) {
    e->ssa = ARENA_NEW(&e->storage, struct ssa, 1);
    e->ssa->scope = new_join(e, NULL, STILL_OPEN);
    e->ssa->now.loop = new_join(e, NULL, 0);
}

static history *history_of(emitter *e, variable name) {
    struct ssa *ssa = e->ssa;
    history *found = map_get(&ssa->histories, name);
    if (found)
        return found;
    found = ARENA_NEW(&e->storage, history, 1);
    *found = (history){.name = name, .id = (uint32_t)ssa->all_histories.count};
    LLVMValueRef initial = NULL;
    if (name < MEMORY_SIZE_VARIABLE) {
        ingot_type type =
            wasm_local_type(e->module, &e->module->functions[e->index], (uint32_t)name);
        initial = LLVMConstNull(llvm_type(e->unit, type));
    }
    VECTOR_PUSH(found->past, (assignment){0, ssa->all_joins.items[0], initial});
    VECTOR_PUSH(ssa->all_histories, found);
    map_put(&ssa->histories, name, found);
    return found;
}

void ssa_foresee_assignment(emitter *e, variable name, uint32_t offset) {
    history *record = history_of(e, name);
    VECTOR_PUSH(record->offsets, offset);
}

void ssa_foresee_loop(emitter *e, uint32_t start, uint32_t end) {
    uint32_t *kept = ARENA_NEW(&e->storage, uint32_t, 1);
    *kept = end;
    map_put(&e->ssa->loop_ends, start, kept);
}

void ssa_set(emitter *e, variable name, LLVMValueRef value) {
    history *record = history_of(e, name);
    VECTOR_PUSH(record->past, (assignment){++e->ssa->now.time, e->ssa->scope, value});
}

static const assignment *latest_assignment(const history *record, uint64_t time) {
    size_t low = 0, high = record->past.count - 1;
    if (record->past.items[high].time <= time)
        return &record->past.items[high];
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(record->past.items[middle].time <= time ? &low : &high) = middle;
    }
    return &record->past.items[low];
}

static bool is_assigned_in(const history *record, const join *loop) {
    /* A label's variable is read nowhere but at its label. */
    if (record->name > MEMORY_BASE_VARIABLE)
        return true;
    size_t low = 0, high = record->offsets.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (record->offsets.items[middle] < loop->extent.start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < record->offsets.count && record->offsets.items[low] < loop->extent.end;
}

/* Whether the variable enters the loop, and leaves each iteration, unchanged since `latest`. */
static bool passes_through(const history *record, const assignment *latest, const join *loop) {
    return loop->time > latest->time && !is_assigned_in(record, loop);
}

/* The join that stands between an assignment and a later point, or NULL if none does. */
static const join *intervening_join(const history *record, const assignment *latest, point at) {
    const join *loop = at.loop;
    while (passes_through(record, latest, loop))
        loop = passes_through(record, latest, loop->skip) ? loop->skip : loop->outer;
    if (loop->time > latest->time)
        return loop;
    const join *scope = latest->scope;
    if (scope->time > at.time)
        return NULL;
    while (scope->outer->time <= at.time)
        scope = scope->skip->time <= at.time ? scope->skip : scope->outer;
    return scope;
}

static LLVMValueRef add_phi(emitter *e, const history *record, const join *at) {
    LLVMPositionBuilder(e->unit->aside, at->block, LLVMGetFirstInstruction(at->block));
    LLVMValueRef value =
        LLVMBuildPhi(e->unit->aside, LLVMTypeOf(VECTOR_LAST(record->past).value), "");
    VECTOR_PUSH(e->ssa->phis, (phi){value, record, at});
    return value;
}

static LLVMValueRef value_at(emitter *e, const history *record, point at) {
    struct ssa *ssa = e->ssa;
    LLVMValueRef value = NULL;
    while (!value) {
        const assignment *latest = latest_assignment(record, at.time);
        const join *meeting = intervening_join(record, latest, at);
        value = meeting ? map_get(&ssa->values, map_pair(meeting->id, record->id)) : latest->value;
        if (value)
            break;
        VECTOR_PUSH(ssa->passed, meeting);
        if (meeting->edges.count == 1 && !meeting->late_edges)
            at = meeting->edges.items[0].from;
        else
            value = add_phi(e, record, meeting);
    }
    while (ssa->passed.count) {
        const join *passed = VECTOR_POP(ssa->passed);
        map_put(&ssa->values, map_pair(passed->id, record->id), value);
    }
    return value;
}

LLVMValueRef ssa_get(emitter *e, variable name) {
    return value_at(e, history_of(e, name), e->ssa->now);
}

join *ssa_open_scope(emitter *e) {
    return e->ssa->scope = new_join(e, e->ssa->scope, STILL_OPEN);
}

void ssa_close_scope(emitter *e, LLVMBasicBlockRef block) {
    struct ssa *ssa = e->ssa;
    ssa->scope->time = ++ssa->now.time;
    ssa->scope->block = block;
    ssa->scope = ssa->all_joins.items[ssa->scope->outer->id];
}

/* An assignment that no edge sees makes each later use ask the join. */
void ssa_expect_late_edges(emitter *e) {
    e->ssa->scope->late_edges = true;
    VECTOR_EACH (record, e->ssa->all_histories)
        if ((*record)->name <= MEMORY_BASE_VARIABLE && is_assigned_in(*record, e->ssa->now.loop))
            ssa_set(e, (*record)->name, VECTOR_LAST((*record)->past).value);
}

join *ssa_open_loop(emitter *e, uint32_t offset, LLVMBasicBlockRef head) {
    struct ssa *ssa = e->ssa;
    join *loop = new_join(e, ssa->now.loop, ssa->now.time + 1);
    ssa_add_edge(e, loop);
    ssa->now.time++;
    loop->extent = (wasm_range){offset, *(uint32_t *)map_get(&ssa->loop_ends, offset)};
    loop->late_edges = true;
    loop->block = head;
    ssa->now.loop = loop;
    return loop;
}

void ssa_close_loop(emitter *e) {
    e->ssa->now.loop = e->ssa->now.loop->outer;
}

void ssa_add_edge(emitter *e, join *target) {
    VECTOR_PUSH(target->edges, (edge){e->ssa->now, LLVMGetInsertBlock(e->ir)});
}

const join *ssa_scope(const emitter *e) {
    return e->ssa->scope;
}

bool ssa_is_open(const join *scope) {
    return scope->time == STILL_OPEN;
}

/* The one value other than itself that a phi can have, or NULL if it can have more. */
static LLVMValueRef only_value(LLVMValueRef merged) {
    LLVMValueRef only = NULL;
    for (unsigned i = LLVMCountIncoming(merged); i-- > 0;) {
        LLVMValueRef value = LLVMGetIncomingValue(merged, i);
        if (value == merged || value == only)
            continue;
        if (only)
            return NULL;
        only = value;
    }
    return only;
}

void ssa_end(emitter *e) {
    struct ssa *ssa = e->ssa;
    /* Filling one phi can add more. */
    for (size_t i = 0; i < ssa->phis.count; i++) {
        phi open = ssa->phis.items[i];
        VECTOR_EACH (incoming, open.at->edges) {
            LLVMValueRef value = value_at(e, open.of, incoming->from);
            add_incoming(open.value, value, incoming->block);
        }
    }
    while (ssa->phis.count) {
        LLVMValueRef merged = VECTOR_POP(ssa->phis).value, only = only_value(merged);
        if (only) {
            LLVMReplaceAllUsesWith(merged, only);
            LLVMInstructionEraseFromParent(merged);
        }
    }

    VECTOR_EACH (record, ssa->all_histories) {
        VECTOR_FREE((*record)->past);
        VECTOR_FREE((*record)->offsets);
    }
    VECTOR_EACH (meeting, ssa->all_joins)
        VECTOR_FREE((*meeting)->edges);
    VECTOR_FREE(ssa->all_histories);
    VECTOR_FREE(ssa->all_joins);
    VECTOR_FREE(ssa->phis);
    VECTOR_FREE(ssa->passed);
    map_free(&ssa->histories);
    map_free(&ssa->loop_ends);
    map_free(&ssa->values);
}
