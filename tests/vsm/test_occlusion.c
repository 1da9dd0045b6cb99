// What the HZB spares, and what it holds. The right counts are those of a twin that has no HZB, or are worked out.
#include "support/pipeline.h"

#define PLAIN \
    "MaxPhysicalPages=256 ResolutionLodBiasDirectional=-2 ResolutionLodBiasDirectionalMoving=-2 " \
    "UseReceiverMaskDirectional=0 MarkCoarsePagesDirectional=0 "
#define NO_HZB PLAIN "UseHZB=0 NonNanite.UseHZB=0 Cache.InvalidateUseHZB=0"
#define OVERHEAD_SUN LIGHT("sun", "directional", "'direction':[0.01,-1,0.01]")
#define HALF_ROOF "'position':[-10,5,0],'scale':[20,0.2,40]"
#define WHOLE_ROOF "'position':[0,5,0],'scale':[80,0.2,80]"

// A bar 12 m long lies under a roof, with the sun overhead. It is nudged in frames 3 and 4 if it `moves`.
static const char *bar_trace(const char *roof, const char *bar, bool moves) {
    trace_begin(320, 180);
    trace_at(0, BARE_GROUND, OVERHEAD_SUN, CAMERA("'position':[0,3,6],'look_at':[0,0,0]"));
    trace_add(0, ADD("roof", "box", "%s") ADD("bar", "box", "'position':[0,0.5,0],'scale':[12,0.2,4],%s"), roof, bar);
    for (int frame = 3; moves && frame < 5; frame++)
        trace_add(frame, UPDATE("bar", "'position':[0,0.5%d,0]"), frame);
    return trace_end(4);
}

static uint64_t last_count(const char *trace, const char *settings, const char *name) {
    return counter_at(replay_file(trace, settings), 4, name);
}

TEST(a_half_hidden_mover_invalidates_every_page_under_it) {
    const char *trace = bar_trace(HALF_ROOF, "'nanite':true", true);
    const History *history = replay_file(trace, PLAIN), *twin = replay_file(trace, NO_HZB);
    for (size_t frame = 3; frame < 5; frame++) {
        assert_true(counter_at(twin, frame, "causes.scene_update") > 16);
        assert_int_equal(counter_at(history, frame, "causes.scene_update"),
                         counter_at(twin, frame, "causes.scene_update"));
    }
    assert_true(counter_total(history, 3, "work.texels") < counter_total(twin, 3, "work.texels"));
    history = replay_file(bar_trace(WHOLE_ROOF, "'nanite':true", true), PLAIN);
    assert_int_equal(counter_total(history, 2, "causes.scene_update"), 0);
}

// The bar is a single cluster, so both paths test the same box.
TEST(a_half_hidden_deformer_dirties_every_page_under_it) {
    const char *bars[] = {"'deforming':true,'nanite':false", "'deforming':true,'nanite':true"};
    for (size_t i = 0; i < COUNT_OF(bars); i++) {
        const char *trace = bar_trace(HALF_ROOF, bars[i], false);
        const History *history = replay_file(trace, PLAIN), *twin = replay_file(trace, NO_HZB);
        assert_true(counter_at(twin, 4, "causes.deformation") > 16);
        assert_int_equal(counter_at(history, 4, "causes.deformation"), counter_at(twin, 4, "causes.deformation"));
        assert_int_equal(counter_at(history, 4, "pages.seeded"), counter_at(twin, 4, "pages.seeded"));
        assert_true(counter_at(history, 4, "work.texels") < counter_at(twin, 4, "work.texels"));
        assert_int_equal(last_count(bar_trace(WHOLE_ROOF, bars[i], false), PLAIN, "causes.deformation"), 0);
    }
}

TEST(non_nanite_casters_hide_nothing) {
    const char *trace = bar_trace(WHOLE_ROOF ",'nanite':false", "'nanite':true", true);
    const History *history = replay_file(trace, PLAIN);
    assert_true(counter_total(history, 0, "work.hzb_pages") > 0);
    assert_int_equal(counter_total(history, 0, "nanite.clusters_hzb_culled"), 0);
    assert_int_equal(counter_at(history, 4, "causes.scene_update"), last_count(trace, NO_HZB, "causes.scene_update"));
    history = replay_file(bar_trace(WHOLE_ROOF ",'nanite':false", "'nanite':false", true), PLAIN);
    assert_int_equal(counter_total(history, 0, "work.hzb_pages"), 0);
}

// The upper roof goes, so the main pass takes the lower one for hidden and leaves it to the post pass.
TEST(what_the_post_pass_draws_hides_non_nanite_casters) {
    trace_begin(160, 90);
    trace_at(0, BARE_GROUND, OVERHEAD_SUN, ONLOOKER, ADD("upper", "box", "'position':[0,8,0],'scale':[80,0.2,80]"),
             ADD("lower", "box", WHOLE_ROOF), ADD("crate", "box", "'position':[0,1,3],'nanite':false"));
    trace_at(3, REMOVE("upper"));
    const History *history = replay_file(trace_end(3), PLAIN);
    assert_true(counter_at(history, 3, "nanite.clusters_post") > 0);
    assert_true(counter_at(history, 3, "non_nanite.hzb_culled") > 0);
    assert_int_equal(counter_at(history, 3, "non_nanite.drawn"), 0);
}

// One crate is well within the lamp's lower face, and the other is out of its range.
TEST(the_frustum_test_counts_once_for_each_map) {
    trace_begin(160, 90);
    trace_at(0, BARE_GROUND, ONLOOKER, LIGHT("lamp", "point", "'position':[0,6,0],'range':10"),
             ADD("near", "box", "'position':[0,1,0],'nanite':false"),
             ADD("far", "box", "'position':[50,1,0],'nanite':false"));
    const char *trace = trace_end(0);
    for (int chunks = 0; chunks < 2; chunks++) {
        const History *history = replay_file(trace, textf(PLAIN "sim.HierarchicalCulling=%d", chunks));
        assert_int_equal(counter_at(history, 0, "non_nanite.frustum_culled"), 5 + 6);
        assert_int_equal(counter_at(history, 0, "non_nanite.total"), 5 + 6 + MAP_MIPS);
    }
}

TEST(a_page_is_initialized_once_however_many_layers_that_takes) {
    const History *history = replay_file(bar_trace(HALF_ROOF, "'nanite':true", true), NO_HZB);
    // The first still frame clears both layers of every page, and the second nudge seeds one.
    uint64_t mapped = counter_at(history, 1, "pages.mapped");
    assert_int_equal(counter_at(history, 1, "pages.cleared"), 2 * mapped);
    assert_int_equal(counter_at(history, 1, "pages.initialized"), mapped);
    assert_int_equal(counter_at(history, 2, "pages.initialized"), 0);
    assert_int_equal(counter_at(history, 4, "pages.cleared"), 0);
    assert_int_equal(counter_at(history, 4, "pages.initialized"), counter_at(history, 4, "pages.dynamic_invalidated"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_half_hidden_mover_invalidates_every_page_under_it),
        cmocka_unit_test(a_half_hidden_deformer_dirties_every_page_under_it),
        cmocka_unit_test(non_nanite_casters_hide_nothing),
        cmocka_unit_test(what_the_post_pass_draws_hides_non_nanite_casters),
        cmocka_unit_test(the_frustum_test_counts_once_for_each_map),
        cmocka_unit_test(a_page_is_initialized_once_however_many_layers_that_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
