/* Random edits to a graph that spans two instances' heaps, checked against a copy in C. */
#include "graph.h"
#include "support.h"

enum { ROOTS = 16, EDITORS = 2, MOST_VERTICES = 8192, MOST_EDGES = 200, EDITS_PER_CHECK = 250 };

/* Vertex 0 stands for null. */
typedef struct vertex {
    int32_t edge_count;
    int16_t edges[MOST_EDGES];
    ingot_ref seen; /* during a check */
} vertex;

typedef struct world {
    ingot_instance *editors[EDITORS];
    int16_t roots[EDITORS][ROOTS];
    vertex vertices[MOST_VERTICES];
    int16_t count;
    uint64_t random;
} world;

static int32_t below(world *w, int32_t bound) {
    w->random = (w->random * 6364136223846793005U) + 1442695040888963407U;
    return (int32_t)((w->random >> 33) % (uint64_t)bound);
}

static bool is_array(const vertex *v) {
    return v->edge_count && v->edge_count != 2;
}

static void add_vertex(world *w, int32_t editor, int32_t root) {
    int32_t edges = below(w, 3) ? 2 : 1 + below(w, below(w, 2) ? 8 : MOST_EDGES);
    w->vertices[++w->count].edge_count = edges;
    w->roots[editor][root] = w->count;
    assert_ok(graph_add(w->editors[editor], root, w->count, edges));
}

static ingot_ref root_of(const world *w, int32_t editor, int32_t root) {
    ingot_ref ref;
    assert_ok(ingot_table_get(ingot_export(w->editors[editor], "roots"), (uint64_t)root, &ref));
    return ref;
}

static void share(world *w, int32_t editor, int32_t root, int32_t other_root) {
    ingot_ref ref = root_of(w, editor, root);
    assert_ok(
        ingot_table_set(ingot_export(w->editors[!editor], "roots"), (uint64_t)other_root, ref));
    ingot_ref_release(ref);
    w->roots[!editor][other_root] = w->roots[editor][root];
}

static void edit(world *w) {
    int32_t editor = below(w, EDITORS);
    ingot_instance *instance = w->editors[editor];
    int16_t *roots = w->roots[editor];
    int32_t a = below(w, ROOTS);
    int32_t b = below(w, ROOTS);
    vertex *from = &w->vertices[roots[a]];
    const vertex *to = &w->vertices[roots[b]];
    int32_t choice = from->edge_count ? below(w, 16) : 0;
    int32_t edge = from->edge_count ? below(w, from->edge_count) : 0;
    int32_t count = below(w, from->edge_count - edge + 1);

    if (choice < 3) {
        add_vertex(w, editor, a);
    } else if (choice == 3) {
        assert_ok(graph_waste(instance, below(w, below(w, 8) ? 500 : 40000)));
    } else if (choice == 4) {
        share(w, editor, a, b);
    } else if (choice < 8 && from->edges[edge]) {
        assert_ok(graph_step(instance, a, edge, b));
        roots[b] = from->edges[edge];
    } else if (choice == 8 && is_array(from)) {
        assert_ok(graph_fill(instance, a, edge, count, b));
        for (int32_t i = 0; i < count; i++)
            from->edges[edge + i] = roots[b];
    } else if (choice == 9 && is_array(from) && is_array(to) && count <= to->edge_count) {
        assert_ok(graph_copy(instance, a, edge, count, b));
        memmove(from->edges + edge, to->edges, (size_t)count * sizeof *to->edges);
    } else {
        assert_ok(graph_link(instance, a, edge, b));
        from->edges[edge] = roots[b];
    }
}

typedef struct queue {
    int16_t numbers[MOST_VERTICES];
    size_t count;
} queue;

/* Takes over the handle. */
static void meet(world *w, queue *met, ingot_ref ref, int16_t number) {
    vertex *expected = &w->vertices[number];
    if (!number || expected->seen) {
        assert_true(ingot_ref_same(ref, expected->seen));
        ingot_ref_release(ref);
        return;
    }
    assert_int_equal(call_on_ref(w->editors[0], "number", ref), number);
    expected->seen = ref;
    met->numbers[met->count++] = number;
}

static void check(world *w) {
    queue met = {.count = 0};
    for (int32_t i = 0; i < EDITORS * ROOTS; i++)
        meet(w, &met, root_of(w, i / ROOTS, i % ROOTS), w->roots[i / ROOTS][i % ROOTS]);
    for (size_t i = 0; i < met.count; i++) {
        const vertex *from = &w->vertices[met.numbers[i]];
        for (int32_t edge = 0; edge < from->edge_count; edge++) {
            ingot_ref ref;
            assert_ok(graph_follow(w->editors[0], from->seen, edge, &ref));
            meet(w, &met, ref, from->edges[edge]);
        }
    }
    for (size_t i = 0; i < met.count; i++) {
        ingot_ref_release(w->vertices[met.numbers[i]].seen);
        w->vertices[met.numbers[i]].seen = NULL;
    }
}

static void play(uint64_t seed, int edits, const ingot_options options[EDITORS]) {
    world *w = test_calloc(1, sizeof *w);
    w->random = seed;
    for (int i = 0; i < EDITORS; i++)
        w->editors[i] = instantiate(&graph_module, &options[i]);
    for (int i = 1; i <= edits && w->count < MOST_VERTICES - 1; i++) {
        edit(w);
        if (i % EDITS_PER_CHECK == 0)
            check(w);
    }

    for (size_t i = 0; i < (size_t)EDITORS * ROOTS; i++)
        assert_ok(ingot_table_set(ingot_export(w->editors[i / ROOTS], "roots"), i % ROOTS, NULL));
    assert_ok(ingot_collect(w->editors[0]));
    assert_int_equal(ingot_heap_size(w->editors[0]) + ingot_heap_size(w->editors[1]), 0);
    for (int i = 0; i < EDITORS; i++)
        ingot_instance_free(w->editors[i]);
    test_free(w);
}

TEST(with_a_collection_at_every_allocation) {
    for (uint64_t seed = 0; seed < 10; seed++)
        play(seed, 4000, (ingot_options[]){{.stress_heap = true}, {.stress_heap = true}});
}

TEST(in_heaps_that_grow) {
    for (uint64_t seed = 10; seed < 20; seed++)
        play(seed, 30000, (ingot_options[]){{0}, {.max_heap = 400000}});
}

TEST(in_the_callers_blocks) {
    static uint64_t blocks[EDITORS][100000];
    for (uint64_t seed = 20; seed < 30; seed++)
        play(seed, 30000,
             (ingot_options[]){{.block = blocks[0], .block_size = sizeof blocks[0]},
                               {.block = blocks[1], .block_size = sizeof blocks[1]}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_collection_at_every_allocation),
        cmocka_unit_test(in_heaps_that_grow),
        cmocka_unit_test(in_the_callers_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
