// The pass graph alone, on made-up passes.
#include "base/maths.h"
#include "base/memory.h"
#include "gpu/graph.h"
#include "support/stage.h"

enum { A = GRAPH_FIRST_RESOURCE, B, C, D, KEPT, RESOURCE_END };

// Only KEPT lasts from frame to frame.
static Graph *graph_of(const Uses *passes, size_t count) {
    static Graph graph;
    graph_free(&graph);
    graph = (Graph){0};
    for (int resource = A; resource < RESOURCE_END; resource++)
        assert_int_equal(graph_add_resource(&graph, "test", "resource", resource == KEPT), resource);
    for (size_t i = 0; i < count; i++)
        graph_add_pass(&graph, passes[i], "stage", false);
    return &graph;
}

#define GRAPH_OF(...) graph_of((Uses[]){__VA_ARGS__}, sizeof((Uses[]){__VA_ARGS__}) / sizeof(Uses))

// A bit for each pass.
static uint32_t live_passes(Graph *graph, Resource wanted) {
    graph->resources[wanted].wanted = true;
    graph_prune(graph);
    uint32_t live = 0;
    for (size_t i = 0; i < graph->pass_count; i++)
        live |= (uint32_t)graph->passes[i].live << i;
    return live;
}

TEST(only_what_a_wanted_resource_depends_on_is_live) {
    Graph *graph = GRAPH_OF({.writes = {A}}, {.writes = {D}}, {.reads = {A}, .writes = {B}},
                            {.reads = {B, D}, .writes = {C}}, {.writes = {A}});
    assert_int_equal(live_passes(graph, B), 0x5);
    assert_true(graph->resources[A].used && !graph->resources[D].used);
}

TEST(a_later_pass_is_live_if_the_next_frame_reads_what_it_leaves) {
    assert_int_equal(live_passes(GRAPH_OF({.reads = {KEPT}, .writes = {A}}, {.writes = {B}},
                                          {.reads = {B}, .writes = {KEPT}}, {.writes = {B}}),
                                 A),
                     0x7);
    assert_int_equal(live_passes(GRAPH_OF({.adds = {KEPT, A}}, {.clears = {KEPT}}), A), 0x3);
    assert_int_equal(live_passes(GRAPH_OF({.clears = {KEPT}, .writes = {A}}, {.writes = {KEPT}}), A), 0x1);
}

// 0 for no use, then read, write, clear, add.
static int use_of(const Uses *uses, Resource resource) {
    return USES_HAS(uses->reads, resource)                                     ? 1
           : USES_HAS(uses->writes, resource)                                  ? 2
           : USES_HAS(uses->clears, resource)                                  ? 3
           : USES_HAS(uses->adds, resource) || USES_HAS(uses->fills, resource) ? 4
                                                                               : 0;
}

static bool conflict(const Uses *a, const Uses *b) {
    for (int resource = A; resource < RESOURCE_END; resource++) {
        int first = use_of(a, (Resource)resource), second = use_of(b, (Resource)resource);
        if (first && second && (first != second || first == 2))
            return true;
    }
    return false;
}

TEST(each_pass_is_in_the_step_after_the_last_that_it_conflicts_with) {
    uint64_t seed = 1;
    int overlaps = 0;
    for (int round = 0; round < 300; round++) {
        Uses passes[12] = {0};
        bool runs[GRAPH_MAX_PASSES];
        for (size_t i = 0; i < COUNT_OF(passes); i++) {
            Resource *lists[] = {passes[i].reads, passes[i].writes, passes[i].clears, passes[i].adds, passes[i].fills};
            int first = random_below(&seed, 5), other = 1 + random_below(&seed, 4);
            *lists[random_below(&seed, 5)] = (Resource)(A + first);
            Resource *list = lists[random_below(&seed, 5)];
            list[*list != 0] = (Resource)(A + (first + other) % 5);
            runs[i] = random_below(&seed, 6) != 0;
        }
        const Graph *graph = graph_of(passes, COUNT_OF(passes));
        Schedule schedule = graph_schedule(graph, runs, false), staged = graph_schedule(graph, runs, true);
        for (size_t i = 0; i < COUNT_OF(passes); i++) {
            int after = 0;
            for (size_t earlier = 0; earlier < i && runs[i]; earlier++) {
                bool waits = runs[earlier] && conflict(&passes[earlier], &passes[i]);
                after = waits ? MAX(after, schedule.steps[earlier]) : after;
                overlaps += schedule.steps[earlier] >= schedule.steps[i];
                assert_true(staged.steps[i] >= staged.steps[earlier] + waits);
            }
            assert_int_equal(schedule.steps[i], runs[i] ? after + 1 : 0);
        }
    }
    assert_true(overlaps > 300);
}

TEST(a_rewind_undoes_every_filler_of_an_emptied_queue_and_nothing_else) {
    const Graph *graph = GRAPH_OF({.fills = {A}}, {.reads = {A}, .fills = {B, C}}, {.writes = {KEPT}},
                                  {.reads = {B}, .fills = {C}}, {.reads = {C}, .fills = {D}});
    bool emptied[GRAPH_MAX_RESOURCES] = {[C] = true}, done[GRAPH_MAX_PASSES] = {true, true, true, true};
    graph_rewind(graph, emptied, done);
    assert_memory_equal(done, ((bool[]){true, false, true, false, false}), 5);
    assert_true(!emptied[A] && emptied[B] && !emptied[D]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_a_wanted_resource_depends_on_is_live),
        cmocka_unit_test(a_later_pass_is_live_if_the_next_frame_reads_what_it_leaves),
        cmocka_unit_test(each_pass_is_in_the_step_after_the_last_that_it_conflicts_with),
        cmocka_unit_test(a_rewind_undoes_every_filler_of_an_emptied_queue_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
