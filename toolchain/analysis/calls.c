/* The call graph, and what follows from it: which functions are live, what a call can do, and which
 * functions must check the stack.
 *
 * The nodes are the functions, then one for each type, which stands for every function that a call
 * through that type can reach in this module, and last one for all code outside it. */
#include "analysis/steps.h"

#include <string.h>

/* A chain of calls this short, in frames, goes unchecked. */
enum { UNCHECKED_FRAMES = 2 };
/* A chain of tail calls this short may nest instead. */
enum { NESTED_TAIL_CALLS = 8 };
/* An allocation that is not expanded, and the collector beneath it, take this many frames. */
enum { HEAP_FRAMES = 3 };
/* The frame size, in bytes, that needs no check before it is made. */
enum { HOSTED_FRAME_SHARE = 4096, BARE_FRAME_SHARE = 192 };

#define UNBOUNDED UINT32_MAX

typedef struct edge {
    uint32_t from, to;
    bool tail;
} edge;

typedef struct call_graph {
    call_sites sites;
    VECTOR(edge) edges; /* sorted by `to` */
    uint32_t node_count, outside;
    uint32_t *first_caller; /* for each node and one more, where its edges start */
    uint8_t *effects;
} call_graph;

static bool can_leave_module(const plan *p, const wasm_instruction *call) {
    if (p->closed)
        return false;
    if (call->opcode == OP_CALL_INDIRECT || call->opcode == OP_RETURN_CALL_INDIRECT)
        return !p->tables[call->second].constant;
    return !is_direct_call(call->opcode);
}

static unsigned outside_effects(const plan *p) {
    return CALL_GROWS | CALL_COLLECTS | (p->flags & INGOT_CATCHES ? CALL_THROWS : 0U);
}

unsigned plan_call_effects(const plan *p, const wasm_instruction *call) {
    if (is_direct_call(call->opcode))
        return p->functions[call->index].effects;
    return p->types[call->index].effects | (can_leave_module(p, call) ? outside_effects(p) : 0);
}

bool plan_can_jump(const plan *p, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(p->module, type_index);
    uint32_t word = p->target->pointer_size;
    uint32_t registers = 1;
    /* The other conventions may pass a vector in the caller's frame. */
    bool vectors_in_registers =
        p->target->vector_unit &&
        (p->target->arch == ARCH_AARCH64 ||
         (p->target->arch == ARCH_X86_64 && !strstr(p->target->triple, "windows")));
    for (uint32_t i = 0; i < signature.param_count; i++) {
        if (signature.params[i] == INGOT_V128 && !vectors_in_registers)
            return false;
        uint32_t words = (plan_size_of(p, signature.params[i]) + word - 1) / word;
        registers = (uint32_t)align_up(registers, words > 1 ? 2 : 1) + words;
    }
    /* Wider results are returned through the caller's frame. */
    return registers <= p->target->tail_call_arguments && signature.result_count <= 1 &&
           (!signature.result_count || signature.results[0] != INGOT_V128);
}

/* Types that differ only in which references they take have one machine signature. */
static bool same_prototype(const wasm_type *a, const wasm_type *b) {
    if (a->member_count != b->member_count || a->param_count != b->param_count)
        return false;
    for (uint32_t i = 0; i < a->member_count; i++) {
        ingot_type x = a->members[i], y = b->members[i];
        if (x != y &&
            !(ingot_type_is_ref(x) && ingot_type_is_ref(y) && is_traced(x) == is_traced(y)))
            return false;
    }
    return true;
}

tail_strategy plan_tail_call(const plan *p, uint32_t caller, const wasm_instruction *call) {
    const wasm_module *module = p->module;
    bool direct = is_direct_call(call->opcode);
    if (direct && p->functions[call->index].ends_tail_calls)
        return TAIL_NESTED;
    uint32_t type = direct ? module->functions[call->index].type : call->index;
    bool reachable =
        direct ? !module->functions[call->index].import : p->target->indirect_tail_calls;
    return reachable && plan_can_jump(p, type) &&
                   same_prototype(&module->types[type],
                                  &module->types[module->functions[caller].type])
               ? TAIL_JUMP
               : TAIL_BOUNCE;
}

static wasm_instruction instruction_at(const call_site *site) {
    return (wasm_instruction){.opcode = site->opcode, .index = site->index, .second = site->table};
}

static int compare_targets(const void *a, const void *b) {
    uint32_t x = ((const edge *)a)->to, y = ((const edge *)b)->to;
    return (x > y) - (x < y);
}

static void connect(const plan *p, call_graph *graph) {
    const wasm_module *module = p->module;
    uint32_t types = module->function_count;
    graph->outside = types + module->type_count;
    graph->node_count = graph->outside + 1;
    VECTOR_EACH (site, graph->sites) {
        wasm_instruction call = instruction_at(site);
        bool tail = wasm_is_tail_call(site->opcode);
        VECTOR_PUSH(
            graph->edges,
            (edge){site->caller, site->index + (is_direct_call(site->opcode) ? 0 : types), tail});
        if (can_leave_module(p, &call))
            VECTOR_PUSH(graph->edges, (edge){site->caller, graph->outside, tail});
    }
    for (uint32_t i = 0; i < module->function_count; i++) {
        if (p->functions[i].addressed)
            VECTOR_PUSH(graph->edges, (edge){types + module->functions[i].type, i, true});
        if (module->functions[i].import && !p->functions[i].native)
            VECTOR_PUSH(graph->edges, (edge){i, graph->outside, true});
    }
    VECTOR_EACH (type, p->distinct_types)
        if (module->types[*type].supertype != WASM_NO_INDEX)
            VECTOR_PUSH(graph->edges,
                        (edge){types + module->types[*type].supertype, types + *type, true});
    VECTOR_PUSH(graph->edges, (edge){graph->outside, graph->outside, true});

    qsort(graph->edges.items, graph->edges.count, sizeof(edge), compare_targets);
    graph->first_caller = ALLOCATE(uint32_t, graph->node_count + 1);
    VECTOR_EACH (call, graph->edges)
        graph->first_caller[call->to + 1]++;
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->first_caller[i + 1] += graph->first_caller[i];
}

/* The most functions on any path from each node, or UNBOUNDED if it can reach a cycle. */
static uint32_t *measure_heights(const plan *p, const call_graph *graph, bool tail_calls_only) {
    uint32_t *heights = ALLOCATE(uint32_t, graph->node_count);
    uint32_t *unmeasured = ALLOCATE(uint32_t, graph->node_count);
    VECTOR(uint32_t) ready = {0};
    VECTOR_EACH (call, graph->edges)
        unmeasured[call->from] += call->tail || !tail_calls_only;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!unmeasured[node])
            VECTOR_PUSH(ready, node);
    while (ready.count) {
        uint32_t node = VECTOR_POP(ready);
        heights[node] += node < p->module->function_count;
        for (uint32_t i = graph->first_caller[node]; i < graph->first_caller[node + 1]; i++) {
            const edge *call = &graph->edges.items[i];
            if (tail_calls_only && !call->tail)
                continue;
            if (heights[node] > heights[call->from])
                heights[call->from] = heights[node];
            if (--unmeasured[call->from] == 0)
                VECTOR_PUSH(ready, call->from);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (unmeasured[node])
            heights[node] = UNBOUNDED;
    VECTOR_FREE(ready);
    free(unmeasured);
    return heights;
}

/* Arguments are copied, perhaps twice, outside any frame that a check allows for. Returns the bytes
 * of the largest function type, or 0 if all are small enough for a frame's share to cover. */
static uint32_t widest_signature(const plan *p) {
    enum { COVERED = 64 };
    uint32_t widest = 0;
    VECTOR_EACH (index, p->distinct_types) {
        const wasm_type *type = &p->module->types[*index];
        uint32_t size = 0;
        for (uint32_t i = 0; type->form == INGOT_FUNC && i < type->member_count; i++)
            size += (uint32_t)align_up(plan_size_of(p, type->members[i]), p->target->pointer_size);
        widest = size > widest ? size : widest;
    }
    return widest > COVERED ? widest : 0;
}

/* Every caller of a function that checks also checks, so inlining cannot lose a check. */
static void plan_stack(plan *p, const call_graph *graph) {
    uint32_t *heights = measure_heights(p, graph, false);
    uint32_t *tail_heights = measure_heights(p, graph, true);
    uint32_t unchecked = 1;
    for (uint32_t i = 0; i < p->module->function_count; i++) {
        p->functions[i].checks_stack = heights[i] > UNCHECKED_FRAMES;
        p->functions[i].ends_tail_calls = tail_heights[i] <= NESTED_TAIL_CALLS;
        if (heights[i] > 1)
            unchecked = UNCHECKED_FRAMES;
    }
    /* One more frame for a thunk, or for a function that has yet to make its own check. */
    p->frame_share = p->target->hosted ? HOSTED_FRAME_SHARE : BARE_FRAME_SHARE;
    p->stack_reserve = (unchecked + 1) * (p->frame_share + 2 * widest_signature(p));
    if (p->module->features & WASM_HEAP_FEATURES)
        p->stack_reserve += HEAP_FRAMES * p->frame_share;
    free(tail_heights);
    free(heights);
}

static void seed_effects(plan *p, call_graph *graph) {
    const wasm_module *module = p->module;
    for (uint32_t i = 0; i < module->function_count; i++) {
        const function_plan *function = &p->functions[i];
        bool is_host = module->functions[i].import && !function->is_wasi;
        graph->effects[i] = (uint8_t)((is_host ? ~0U : function->effects) & outside_effects(p));
    }
    graph->effects[graph->outside] = (uint8_t)outside_effects(p);
    VECTOR_EACH (site, graph->sites) {
        wasm_instruction call = instruction_at(site);
        if (!wasm_is_tail_call(site->opcode) ||
            (plan_tail_call(p, site->caller, &call) != TAIL_BOUNCE && !can_leave_module(p, &call)))
            continue;
        uint32_t type =
            is_direct_call(site->opcode) ? module->functions[site->index].type : site->index;
        graph->effects[site->caller] |= CALL_BOUNCES;
        p->bounces = true;
        p->types[type].invoked = true;
        make_room_to_transfer(p, type);
    }
}

/* An ordinary call finishes its callee's tail calls, so only tail calls pass that effect on. */
static void spread_effects(call_graph *graph) {
    VECTOR(uint32_t) changed = {0};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->effects[node])
            VECTOR_PUSH(changed, node);
    while (changed.count) {
        uint32_t node = VECTOR_POP(changed);
        for (uint32_t i = graph->first_caller[node]; i < graph->first_caller[node + 1]; i++) {
            const edge *call = &graph->edges.items[i];
            unsigned passed = graph->effects[node] & (call->tail ? ~0U : ~(unsigned)CALL_BOUNCES);
            if (passed & ~(unsigned)graph->effects[call->from]) {
                graph->effects[call->from] |= (uint8_t)passed;
                VECTOR_PUSH(changed, call->from);
            }
        }
    }
    VECTOR_FREE(changed);
}

static void mark_live(plan *p) {
    const wasm_module *module = p->module;
    VECTOR(uint32_t) reached = {0};
    for (uint32_t i = 0; i < module->function_count; i++)
        if (p->functions[i].addressed || i == module->start)
            VECTOR_PUSH(reached, i);
    while (reached.count) {
        function_plan *function = &p->functions[VECTOR_POP(reached)];
        if (function->live)
            continue;
        function->live = true;
        for (uint32_t i = 0; i < function->callee_count; i++)
            VECTOR_PUSH(reached, p->callees.items[function->first_callee + i]);
    }
    VECTOR_FREE(reached);
}

void plan_calls(plan *p, call_sites sites) {
    call_graph whole = {.sites = sites}, *graph = &whole;
    const wasm_module *module = p->module;
    connect(p, graph);
    plan_stack(p, graph);
    graph->effects = ALLOCATE(uint8_t, graph->node_count);
    seed_effects(p, graph);
    spread_effects(graph);
    for (uint32_t i = 0; i < module->function_count; i++)
        p->functions[i].effects = graph->effects[i];
    for (uint32_t i = 0; i < module->type_count; i++)
        p->types[i].effects = graph->effects[module->function_count + i];
    mark_live(p);

    VECTOR_FREE(graph->edges);
    free(graph->first_caller);
    free(graph->effects);
}
