/* A depth-first search of the call graph, which keeps its own stack, as chains can be long. */
#include "inspect/stack.h"

#include "support/map.h"

#include <inttypes.h>
#include <string.h>

typedef enum visit { UNSEEN, OPEN, CLOSED } visit;

typedef struct node {
    wasm_name symbol; /* none for the targets of an indirect call */
    uint32_t frame, flags;
    VECTOR(uint64_t) callees;
    size_t callees_seen;
    visit state;

    stack_verdict verdict;
    uint64_t below;     /* the most that its callees take, or else its allowance */
    uint64_t compiled;  /* the frames among that */
    struct node *next;  /* the callee that decided it */
    struct node *cycle; /* a member of the cycle that it leads to */
} node;

typedef struct graph {
    node *nodes;
    size_t count;
    map by_id;
} graph;

static void add_to_graph(graph *calls, const note *part) {
    node *whole = map_get(&calls->by_id, part->id);
    if (!whole) {
        whole = &calls->nodes[calls->count++];
        whole->symbol = part->symbol;
        map_put(&calls->by_id, part->id, whole);
    }
    whole->frame = part->frame > whole->frame ? part->frame : whole->frame;
    whole->below = part->allowance > whole->below ? part->allowance : whole->below;
    whole->flags |= part->flags;
    if (part->flags & NOTE_CALLS_UNKNOWN)
        whole->verdict = STACK_UNKNOWN_CALLEE;
    for (uint32_t i = 0; i < part->callee_count; i++)
        VECTOR_PUSH(whole->callees, part->callees[i]);
}

static void account_for(node *caller, node *callee) {
    caller->flags |= callee->flags;
    if (callee->state == OPEN || callee->verdict != STACK_BOUNDED) {
        caller->verdict = callee->state == OPEN ? STACK_RECURSIVE : callee->verdict;
        caller->cycle = callee->state == OPEN ? callee : callee->cycle;
        caller->next = callee;
    } else if (callee->frame + callee->below >= caller->below) {
        caller->below = callee->frame + callee->below;
        caller->compiled = callee->frame + callee->compiled;
        caller->next = callee;
    }
}

/* A callee with no note is an indirect call that nothing fits, and so only ever traps. */
static void measure(const graph *calls, node *root) {
    VECTOR(node *) open = {0};
    if (root->state == UNSEEN)
        VECTOR_PUSH(open, root);
    while (open.count) {
        node *caller = VECTOR_LAST(open);
        caller->state = OPEN;
        if (caller->verdict != STACK_BOUNDED || caller->callees_seen == caller->callees.count) {
            VECTOR_POP(open)->state = CLOSED;
            continue;
        }
        node *callee = map_get(&calls->by_id, caller->callees.items[caller->callees_seen]);
        if (callee && callee->state == UNSEEN) {
            VECTOR_PUSH(open, callee);
            continue;
        }
        caller->callees_seen++;
        if (callee)
            account_for(caller, callee);
    }
    VECTOR_FREE(open);
}

static void follow_chain(stack_bound *bound, const node *first) {
    /* At most every other node stands for an indirect call's targets, unless notes are damaged. */
    const node *at = first;
    for (size_t steps = 0; at && !bound->chain_is_cut; steps++) {
        bound->chain_is_cut =
            bound->chain_length == LONGEST_CHAIN || steps > 2 * (size_t)LONGEST_CHAIN;
        if (at->symbol.size && !bound->chain_is_cut)
            bound->chain[bound->chain_length++] = at->symbol;
        at = at->next == first ? NULL : at->next;
    }
}

static uint32_t frame_of(const graph *calls, uint64_t id) {
    const node *found = map_get(&calls->by_id, id);
    return found ? found->frame : 0;
}

/* Where there are versions for several CPUs, the worst of them stands. */
static void bound_export(const graph *calls, const note *entry, stack_bound *worst) {
    node *function = map_get(&calls->by_id, entry->callees[EXPORT_FUNCTION]);
    if (!function)
        return;
    measure(calls, function);
    uint64_t frames = (uint64_t)frame_of(calls, entry->callees[EXPORT_WRAPPER]) +
                      frame_of(calls, entry->callees[EXPORT_THUNK]) + function->frame;
    stack_bound bound = {.known = true,
                         .verdict = function->verdict,
                         .bytes = entry->allowance + frames + function->below,
                         .compiled = frames + function->compiled,
                         .calls_host = function->flags & NOTE_CALLS_HOST};
    if (bound.verdict == STACK_BOUNDED && entry->flags & NOTE_CALLS_UNKNOWN) {
        bound.verdict = STACK_UNKNOWN_CALLEE;
        bound.chain[bound.chain_length++] = function->symbol;
    } else {
        follow_chain(&bound, bound.verdict == STACK_RECURSIVE ? function->cycle : function);
    }
    if (worst->verdict == STACK_BOUNDED &&
        (bound.verdict != STACK_BOUNDED || bound.bytes >= worst->bytes))
        *worst = bound;
}

stack_bound *stack_bounds(const note_list *notes, uint32_t export_count) {
    stack_bound *bounds = ALLOCATE(stack_bound, export_count);
    graph calls = {.nodes = ALLOCATE(node, notes->count)};
    VECTOR_EACH (each, *notes)
        if (each->kind != NOTE_EXPORT)
            add_to_graph(&calls, each);
    VECTOR_EACH (each, *notes)
        if (each->kind == NOTE_EXPORT && each->id < export_count)
            bound_export(&calls, each, &bounds[each->id]);
    for (size_t i = 0; i < calls.count; i++)
        VECTOR_FREE(calls.nodes[i].callees);
    free(calls.nodes);
    map_free(&calls.by_id);
    return bounds;
}

void stack_usage_write(const text *notes, const char *path, text *out) {
    note_list list = {0};
    arena storage = {0};
    if (!notes_read(notes->items, notes->count, &list, &storage))
        abort(); /* the compiler has only just written them */
    VECTOR_EACH (each, list) {
        if (each->kind != NOTE_FUNCTION)
            continue;
        wasm_name place =
            each->place.size ? each->place : (wasm_name){path, (uint32_t)strlen(path)};
        text_append_printable(out, place.bytes, place.size);
        text_printf(out, "%s:0:", each->place.size ? "" : ":0");
        text_append_printable(out, each->symbol.bytes, each->symbol.size);
        text_printf(out, "\t%" PRIu32 "\tstatic\n", each->frame);
    }
    VECTOR_FREE(list);
    arena_free(&storage);
}
