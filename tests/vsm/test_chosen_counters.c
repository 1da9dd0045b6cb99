// A replay that is asked for some counters gives exactly a full replay's values, and does no more than they need.
#include "features/policy/choice.h"
#include "support/pipeline.h"
#include "support/random_trace.h"
#include "support/sample_scenes.h"
#include "support/tour.h"
#include "vsm/frame_stats.h"

static CounterSet alone(CounterId id) {
    CounterSet set = {0};
    set.has[id] = true;
    return set;
}

static CounterSet all_without_drawing(void) {
    CounterSet set = {0};
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        CounterSet one = alone(id);
        set.has[id] = !counters_need_drawing(&one);
    }
    return set;
}

static void assert_same_values(const History *got, const History *whole, const CounterSet *set) {
    assert_int_equal(arrlenu(got->frames), arrlenu(whole->frames));
    for (size_t frame = 0; frame < arrlenu(whole->frames); frame++)
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            if (set->has[id] && got->frames[frame].stats.counters[id] != whole->frames[frame].stats.counters[id])
                fail_msg("%s differs in frame %zu", counter_table[id].full_name, frame);
}

// Returns whether the pool had depths in the end.
static bool check_against_whole(const char *path, const char *settings, const CounterSet *set) {
    const History *whole = replay_with((ReplaySpec){path, .settings = settings});
    assert_same_values(replay_with((ReplaySpec){path, settings, .options.only = set}), whole, set);
    return target_set(POOL_SET)->targets->layers[LAYER_DYNAMIC].size != 0;
}

TEST(mapping_is_counted_without_depths) {
    const char *const settings[] = {"MaxPhysicalPages=40", "MaxPhysicalPages=40 sim.Policy=lhd",
                                    "MaxPhysicalPages=64 sim.Policy=optimal sim.InvalidationPolicy=oldest"};
    CounterSet set = all_without_drawing();
    assert_true(set.has[COUNTER_PAGES_NEW] && set.has[COUNTER_LRU_CHURN] && !set.has[COUNTER_PAGES_STATIC_CACHED]);
    for (uint32_t seed = 1; seed <= 3; seed++)
        assert_false(
            check_against_whole(random_trace(seed, false), textf("sim.Policy=lru %s", settings[seed % 3]), &set));
}

TEST(a_policy_that_reads_costs_brings_drawing_back_even_in_the_middle_of_a_trace) {
    CounterSet set = all_without_drawing();
    const char *tight = "MaxPhysicalPages=56 DynamicRes.MaxPagePoolLoadFactor=0";
    assert_true(check_against_whole(tour_trace(""), textf("%s sim.Policy=worth", tight), &set));
    assert_true(check_against_whole(tour_trace(SET("sim.Policy", "'cost'")), tight, &set));
}

static bool needs_drawing(const char *body) {
    const char *path = scratch_file("policy.glsl", textf("struct Two { uint cost; Page pages[2]; };\n"
                                                         "uint rank(Page page) { %s }",
                                                         body));
    SettingLayers layers = layers_from(textf("sim.Policy=%s", path));
    Settings settings;
    PolicyLibrary library = {0};
    PolicyKernel kernel;
    assert_true(setting_layers_resolve(&layers, &settings, &(Error){0}));
    assert_true(policy_choose(&kernel, &library, POLICY_EVICTION, &settings, test_gpu(), &(Error){0}));
    policy_library_free(&library);
    setting_layers_free(&layers);
    return kernel.needs.drawing;
}

TEST(a_fact_is_found_however_a_policy_reads_it) {
    assert_false(needs_drawing("Two two = Two(1u, Page[](page, page)); return two.cost + two.pages[1].age;"));
    assert_true(needs_drawing("Two two = Two(1u, Page[](page, page)); return two.pages[page.slot & 1u].cost;"));
    assert_true(needs_drawing("return Two(1u, Page[](page, page)).pages[0].waited;"));
    assert_true(needs_drawing("return uint(page.static_invalid);"));
    assert_true(needs_drawing("Page other = page; return uint(other.dynamic_invalid);"));
}

// One that the host computes, one from each end of the frame, and one from each feature.
TEST(a_counter_alone_has_its_value) {
    const CounterId ids[] = {COUNTER_WORK_COST,    COUNTER_NON_NANITE_OVER_INSTANCE_LIMIT,
                             COUNTER_MAPS_FULL,    COUNTER_CAUSES_SCENE_UPDATE,
                             COUNTER_NANITE_VIEWS, COUNTER_SHADING_COARSER,
                             COUNTER_STALE_PIXELS};
    ReplaySpec spec = {busy_trace(),
                       "MaxPhysicalPages=48 NonNanite.MaxCulledInstanceAllocationSize=4 sim.InvalidationPolicy=oldest "
                       "sim.InvalidationBudget=1 DynamicRes.MaxPagePoolLoadFactor=0",
                       .options = {.project = true, .verify = true}};
    const History *whole = replay_with(spec);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        CounterSet set = alone(ids[i]);
        // Projection costs only where it is asked for.
        set.has[COUNTER_SHADING_TAPS] = set.has[COUNTER_SHADING_RAYS] = ids[i] == COUNTER_WORK_COST;
        spec.options.only = &set;
        if (counter_total(whole, 0, counter_table[ids[i]].full_name) == 0)
            fail_msg("%s is never counted", counter_table[ids[i]].full_name);
        assert_same_values(replay_with(spec), whole, &set);
    }
}

static bool is_every_fifth(void *context, int64_t frame) {
    (void)context;
    return frame % 5 == 4;
}

// It comes after two frames of a lead-in.
static const char *removal_beside_a_mover(void) {
    trace_begin(128, 128);
    trace_at(0, BARE_GROUND, SUN, ONLOOKER, ADD("crate", "box", "'position':[0,1,0]"),
             ADD("mover", "box", "'position':[0,2,0],'invalidation':'always'"));
    trace_at(7, REMOVE("crate"));
    return trace_end(9);
}

TEST(frames_that_only_lead_to_a_wanted_one_draw_less_and_change_nothing_in_it) {
    uint64_t texels[2] = {0};
    // Its decisions follow what earlier frames drew.
    const char *by_cost = textf("sim.InvalidationPolicy=%s",
                                scratch_file("by_cost.glsl", "uint schedule(Page page) { return page.dynamic_cost > 0u "
                                                             "? REDRAW_LATER : REDRAW_NOW; }"));
    // These leave a lead-in something to skip.
    const char *masked = "UseReceiverMaskDirectional=1 DynamicHZB=0 MarkPixelPages=1 sim.Policy=lru";
    const char *settings[] = {masked, NULL, masked, NULL, by_cost};
    for (uint32_t seed = 1; seed <= 5; seed++) {
        ReplaySpec spec = {seed < 5 ? random_trace(seed, false) : removal_beside_a_mover(), settings[seed - 1],
                           .options.hash_depth = true};
        const History *whole = replay_with(spec);
        spec.is_wanted = is_every_fifth;
        const History *led = replay_with(spec);
        for (size_t i = 0; i < arrlenu(whole->frames); i++) {
            const FrameStats *expected = &whole->frames[i].stats, *got = &led->frames[i].stats;
            texels[0] += expected->counters[COUNTER_WORK_TEXELS];
            texels[1] += got->counters[COUNTER_WORK_TEXELS];
            if (!is_every_fifth(NULL, got->frame))
                continue;
            assert_int_equal(got->depth_hash, expected->depth_hash);
            assert_memory_equal(got->counters, expected->counters, sizeof got->counters);
        }
    }
    assert_true(texels[1] < texels[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mapping_is_counted_without_depths),
        cmocka_unit_test(a_policy_that_reads_costs_brings_drawing_back_even_in_the_middle_of_a_trace),
        cmocka_unit_test(a_fact_is_found_however_a_policy_reads_it),
        cmocka_unit_test(a_counter_alone_has_its_value),
        cmocka_unit_test(frames_that_only_lead_to_a_wanted_one_draw_less_and_change_nothing_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
