// The life of lights, views and settings over a trace, and the way that each setting moves the counters.
#include "support/pipeline.h"

#define BASE \
    "MaxPhysicalPages=512 DynamicRes.MaxResolutionLodBias=0 ResolutionLodBiasDirectional=-1 " \
    "ResolutionLodBiasLocal=-2 r.MinScreenRadiusForLights=0 "
#define LAMP LIGHT("lamp", "point", "'position':[1,3,2],'range':6")
#define MOVED_LAMP LIGHT("lamp", "point", "'position':[1,3,2.001]")

static const History *run(const char *path, const char *settings) {
    return replay_with((ReplaySpec){path, textf(BASE "%s", settings), .options.log_pages = true});
}

enum { FALLS = -1, RISES = 1 };

// Each counter is summed over the three frames of one scene.
static const struct {
    const char *setting, *counter;
    int direction;
} effects[] = {
    {"ResolutionLodBiasDirectional=-3", "pages.requested", RISES},
    {"ResolutionLodBiasLocal=-1", "pages.requested", FALLS},
    {"ResolutionLodBiasDirectionalMoving=-3", "pages.requested", RISES},
    {"ResolutionLodBiasLocalMoving=-3", "pages.requested", RISES},
    {"r.ScreenPercentage=50", "pages.requested", FALLS},
    {"MarkPixelPages=0", "pages.requested", FALLS},
    {"PageMarkingPixelStrideX=16", "pages.requested", FALLS},
    {"PageMarkingPixelStrideY=16", "pages.requested", FALLS},
    {"PageDilationBorderSizeDirectional=0.5", "pages.requested", RISES},
    {"PageDilationBorderSizeLocal=0.5", "pages.requested", RISES},
    {"CullBackfacingPixels=0", "pages.requested", RISES},
    {"MarkPixelPagesMipModeLocal=1", "pages.requested", FALLS},
    {"MarkPixelPagesMipModeLocal=2", "pages.requested", FALLS},
    {"MarkPagesUsingFroxels=1", "pages.requested", RISES},
    {"MaxDOFResolutionBias=0", "pages.requested", RISES},
    {"TranslucentQuality=1", "pages.requested", RISES},
    {"sim.FirstPersonLodBias=0", "pages.requested", RISES},
    {"MarkCoarsePagesDirectional=0", "pages.coarse", FALLS},
    {"MarkCoarsePagesLocal=0", "pages.coarse", FALLS},
    {"Clipmap.FirstCoarseLevel=18", "pages.coarse", FALLS},
    {"Clipmap.LastCoarseLevel=20", "pages.coarse", RISES},
    {"Clipmap.LastLevel=20", "maps.full", FALLS},
    {"DistantLightMode=0", "maps.single_page", FALLS},
    {"DistantLightMode=2", "maps.single_page", RISES},
    {"MaxDistantUpdatePerFrame=-1", "causes.distant_refresh", RISES},
    {"UseReceiverMaskLocal=1", "causes.receiver_mask", RISES},
    {"UseReceiverMaskDirectional=0", "work.dynamic_triangles", RISES},
    {"Cache.ForceInvalidateLocal=1", "causes.cache_off", RISES},
    {"CoarsePagePixelThresholdStatic=100", "work.static_triangles", FALLS},
    {"CoarsePagePixelThresholdDynamic=0", "non_nanite.drawn", RISES},
    {"CoarsePagePixelThresholdDynamicNanite=0", "nanite.instances", RISES},
    {"NonNanite.IncludeInCoarsePages=0", "non_nanite.drawn", FALLS},
    {"NonNanite.CulledInstanceAllocationFactor=0.01", "non_nanite.over_instance_limit", RISES},
    {"DynamicRes.MaxResolutionLodBias=1 DynamicRes.MaxPagePoolLoadFactor=0.05", "resolution.global_bias", RISES},
};

TEST(each_setting_moves_its_counter_the_way_that_it_says) {
    trace_begin(192, 108);
    trace_add_clutter(1, 20, (Vec3){0}, 9, NULL);
    trace_at(0, BARE_GROUND, SUN, LAMP, ONLOOKER, CAMERA("'dof':{'focus':9,'blur':4}"),
             LIGHT("still", "spot", "'position':[-3,6,2],'direction':[0,-1,0]"),
             LIGHT("far", "spot", "'position':[0,1,-200],'range':2"),
             LIGHT("farther", "spot", "'position':[0,1,-300],'range':2"),
             ADD("glass", "box", "'position':[-3,4,5],'scale':[3,3,0.1],'surface':'translucent'"),
             ADD("arm", "box", "'position':[0.7,3,8],'scale':[1,0.3,1],'surface':'first_person'"));
    trace_at(2, MOVED_LAMP, LIGHT("sun", "directional", "'direction':[0.401,-1,0.3]"));
    const char *path = trace_end(2);
    const History *usual = run(path, "");
    int wrong = 0;
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        int before = (int)counter_total(usual, 0, effects[i].counter);
        int after = (int)counter_total(run(path, effects[i].setting), 0, effects[i].counter);
        if ((after - before) * effects[i].direction > 0)
            continue;
        print_error("%s takes %s from %d to %d\n", effects[i].setting, effects[i].counter, before, after);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static const char *lamp_trace(int frame, const char *events, int last_frame) {
    trace_begin(160, 90);
    trace_at(0, BARE_GROUND, LAMP, ONLOOKER);
    trace_at(frame, events);
    return trace_end(last_frame);
}

TEST(after_a_move_the_bias_fades_in_a_straight_line) {
    const History *moving =
        run(lamp_trace(2, MOVED_LAMP, 7),
            "ResolutionLodBiasLocal=-3 ResolutionLodBiasLocalMoving=1 r.Shadow.Scene.LightActiveFrameCount=4");
    const char *still = lamp_trace(0, MOVED_LAMP, 0);
    // Appearing is no move.
    const int biases[] = {-3, -3, 1, 0, -1, -2, -3, -3};
    for (size_t frame = 0; frame < COUNT_OF(biases); frame++)
        assert_int_equal(
            counter_at(moving, frame, "pages.requested"),
            counter_at(run(still, textf("ResolutionLodBiasLocal=%d", biases[frame])), 0, "pages.requested"));
}

TEST(a_light_out_of_view_keeps_its_pages_up_to_the_age_limit) {
    trace_begin(160, 90);
    trace_at(0, BARE_GROUND, LAMP, ONLOOKER);
    trace_at(3, CAMERA("'look_at':[0,4,20]"));
    trace_at(6, ONLOOKER);
    const char *path = trace_end(6);
    const History *kept = run(path, "Cache.MaxLightAgeSinceLastRequest=3"),
                  *lost = run(path, "Cache.MaxLightAgeSinceLastRequest=2");
    uint64_t pages = counter_at(kept, 2, "pages.mapped");
    assert_int_equal(counter_at(kept, 3, "maps.full") + counter_at(kept, 3, "pages.requested"), 0);
    assert_int_equal(counter_at(kept, 6, "lru.revived"), pages);
    assert_int_equal(counter_at(lost, 5, "lru.dropped"), pages);
    assert_int_equal(counter_at(lost, 6, "causes.light_moved"), pages);
}

TEST(a_removed_light_or_one_of_another_type_gives_its_pages_back) {
    const char *changes[] = {REMOVE("lamp"), LIGHT("lamp", "directional", "'direction':[0,-1,0]"),
                             LIGHT("lamp", "spot", "'direction':[0,-1,0]")};
    const int maps[] = {0, 17, 1};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const History *history = run(lamp_trace(2, changes[i], 2), "");
        assert_int_equal(counter_at(history, 2, "lru.dropped"), counter_at(history, 1, "pages.mapped"));
        assert_int_equal(counter_at(history, 2, "maps.full"), maps[i]);
    }
}

// A pixel is 2 z / 160 wide, and a texel of the last mip at most 2 r / 128. They are equal at z = 1.25 r.
TEST(a_light_is_distant_when_all_of_its_range_needs_only_the_last_mip) {
    for (int beyond = 0; beyond < 2; beyond++) {
        trace_begin(160, 90);
        trace_add(0, CAMERA("'position':[0,0,%g]") LIGHT("lamp", "point", "'range':4"),
                  4 + 5 + (beyond ? 0.01 : -0.01));
        const History *history = run(trace_end(0), "ResolutionLodBiasLocal=0");
        assert_int_equal(counter_at(history, 0, "maps.single_page"), beyond ? 6 : 0);
        assert_int_equal(counter_at(history, 0, "maps.full"), beyond ? 0 : 6);
    }
}

TEST(views_come_and_go_with_their_clipmaps) {
    trace_begin(160, 90);
    trace_at(0, BARE_GROUND, SUN, LAMP);
    trace_at(1, ONLOOKER);
    trace_at(3, CAMERA("'view':2,'position':[0,4,9],'look_at':[0,0,0]"));
    trace_at(6, CAMERA("'active':false"));
    const History *history = run(trace_end(6), "");
    assert_int_equal(counter_at(history, 0, "pages.requested"), 0);
    uint64_t sun_pages = 0, all = counter_at(history, 2, "pages.requested");
    for (size_t i = 0; i < all; i++)
        sun_pages += strcmp(history->frames[2].pages[i].light, "sun") == 0;
    assert_int_equal(counter_at(history, 3, "maps.full"), 2 * 17 + 6);
    assert_int_equal(counter_at(history, 3, "pages.requested"), all + sun_pages);
    assert_int_equal(counter_at(history, 3, "pages.new"), sun_pages);
    assert_int_equal(counter_at(history, 6, "lru.dropped"), sun_pages);
    assert_int_equal(counter_at(history, 6, "pages.static_cached"), all);
}

TEST(a_cut_keeps_the_cache) {
    const History *history = run(lamp_trace(2, CAMERA("'cut':true"), 2), "");
    assert_int_equal(counter_at(history, 2, "pages.dynamic_cached"), counter_at(history, 1, "pages.mapped"));
}

TEST(the_pool_can_change_size_in_the_middle_of_a_trace) {
    trace_begin(160, 90);
    trace_add_clutter(1, 12, (Vec3){0}, 4, NULL);
    trace_at(0, GROUND, SUN, LAMP, ONLOOKER, SET("MaxPhysicalPages", "128"));
    trace_at(3, SET("MaxPhysicalPages", "10"));
    trace_at(5, SET("MaxPhysicalPages", "300"));
    trace_at(7, SET("Cache.MaxPageAgeSinceLastRequest", "5"), SET("MaxPhysicalPages", "300"));
    const History *history = replay_file(trace_end(7), "DynamicRes.MaxResolutionLodBias=0");
    uint64_t demand = counter_at(history, 2, "pages.requested");
    const uint64_t pools[] = {128, 128, 128, 10, 10, 300, 300, 300}, redrawn[] = {0, 0, 0, 10, 0, demand, 0, 0};
    for (size_t frame = 2; frame < COUNT_OF(pools); frame++) {
        assert_int_equal(counter_at(history, frame, "pages.pool"), pools[frame]);
        assert_int_equal(counter_at(history, frame, "pages.mapped"), MIN(demand, pools[frame]));
        assert_int_equal(counter_at(history, frame, "causes.pool_reset"), redrawn[frame]);
        assert_int_equal(counter_at(history, frame, "pages.new"), redrawn[frame]);
    }
    assert_int_equal(history->frames[5].stats.depth_hash, history->frames[2].stats.depth_hash);
}

// The camera pass changes its grids, and the cache stays.
TEST(resolution_can_change_in_the_middle_of_a_trace) {
    const char *changes = SET("r.ScreenPercentage", "200") SET("PageMarkingPixelStrideX", "1");
    const History *changed = run(lamp_trace(3, changes, 3), ""), *from_start = run(lamp_trace(0, changes, 0), "");
    assert_int_equal(counter_at(changed, 3, "pages.requested"), counter_at(from_start, 0, "pages.requested"));
    assert_true(counter_at(changed, 3, "pages.requested") > counter_at(changed, 2, "pages.requested"));
    assert_int_equal(counter_at(changed, 3, "lru.dropped"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_setting_moves_its_counter_the_way_that_it_says),
        cmocka_unit_test(after_a_move_the_bias_fades_in_a_straight_line),
        cmocka_unit_test(a_light_out_of_view_keeps_its_pages_up_to_the_age_limit),
        cmocka_unit_test(a_removed_light_or_one_of_another_type_gives_its_pages_back),
        cmocka_unit_test(a_light_is_distant_when_all_of_its_range_needs_only_the_last_mip),
        cmocka_unit_test(views_come_and_go_with_their_clipmaps),
        cmocka_unit_test(a_cut_keeps_the_cache),
        cmocka_unit_test(the_pool_can_change_size_in_the_middle_of_a_trace),
        cmocka_unit_test(resolution_can_change_in_the_middle_of_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
