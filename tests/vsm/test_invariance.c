// Ways of doing the same work, which must give the same results.
#include "support/pipeline.h"
#include "support/sample_scenes.h"

#define BUSY "MaxPhysicalPages=256 Cache.FramesStaticThreshold=2 ResolutionLodBiasDirectional=-1 "
#define UNMASKED BUSY "UseReceiverMaskDirectional=0 Cache.InvalidateUseHZB=0 "

static const char *trace;
static const History *plain;

static int replay_plainly(void **state) {
    (void)state;
    trace = busy_trace();
    plain = replay_file(trace, BUSY);
    return 0;
}

TEST(occlusion_culling_changes_no_depth) {
    const History *culled = replay_file(trace, UNMASKED);
    const char *exercised[] = {"nanite.clusters_hzb_culled", "nanite.clusters_post", "non_nanite.hzb_culled"};
    const History *unculled = replay_file(trace, UNMASKED "UseHZB=0 NonNanite.UseHZB=0");
    for (size_t i = 0; i < COUNT_OF(exercised); i++)
        assert_true(counter_total(culled, 0, exercised[i]) > 0 && counter_total(unculled, 0, exercised[i]) == 0);
    assert_same_depths(culled, unculled);

    const History *merged = replay_file(trace, UNMASKED "DynamicHZB=1");
    assert_same_depths(merged, unculled);
    assert_true(counter_total(merged, 0, exercised[0]) > counter_total(culled, 0, exercised[0]));

    const History *forced = replay_file(trace, UNMASKED "ForceFullPageClears=1 ForceFullHZBUpdate=1");
    assert_same_depths(forced, unculled);
    assert_true(counter_total(forced, 0, "work.hzb_pages") > counter_total(culled, 0, "work.hzb_pages"));
    assert_true(counter_total(forced, 0, "pages.cleared") > counter_total(culled, 0, "pages.cleared"));
}

TEST(culling_by_chunks_counts_as_testing_each_instance_does) {
    const char *reasons[] = {"non_nanite.frustum_culled", "non_nanite.empty_rect_culled",
                             "non_nanite.page_mask_culled"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        assert_true(counter_total(plain, 0, reasons[i]) > 0);
    assert_same_frames(plain, replay_file(trace, BUSY "sim.HierarchicalCulling=0"));

    // Small groups far apart, which a level or a face can hold whole.
    trace_begin(160, 90);
    uint64_t seed = 1;
    for (int i = 0; i < 1200; i++)
        trace_add(0, ADD("%d", "box", "'position':[%g,0.2,%g],'scale':0.2,'nanite':false"), i,
                  i % 6 * 9 - 20 + random_between(&seed, 0, 2), i / 6 % 6 * -9 + random_between(&seed, 0, 2));
    trace_at(0, GROUND, SUN, ONLOOKER, LIGHT("lamp", "point", "'position':[0,9,-9],'range':25"));
    trace_at(2, UPDATE("0", "'position':[-3,1,2]"), UPDATE("1", "'position':[7,1,-20]"));
    const char *path = trace_end(3);
    assert_same_frames(replay_file(path, BUSY), replay_file(path, BUSY "sim.HierarchicalCulling=0"));
}

// Those that the device fills and the host grows.
static const uint32_t growing_queues[] = {
    QUEUE_INVALIDATIONS,
    QUEUE_REQUESTS,
    QUEUE_CHUNKS,
    QUEUE_DRAWS,
    QUEUE_NODES,
    QUEUE_VISIBLE,
    QUEUE_WIDE_CLUSTERS,
    QUEUE_CANDIDATES,
    QUEUE_RASTER_JOBS,
    QUEUE_LARGE,
    QUEUE_MASKED,
    QUEUE_SPANS,
    QUEUE_TILES,
    QUEUE_RASTER_JOBS + QUEUES_PER_ROUND,
    QUEUE_LARGE + QUEUES_PER_ROUND,
    QUEUE_RASTER_JOBS + ROUND_NON_NANITE *QUEUES_PER_ROUND,
    QUEUE_SPANS + ROUND_NON_NANITE *QUEUES_PER_ROUND,
};

// Wide clusters are few.
static uint32_t small_capacity(uint32_t queue) {
    return queue == QUEUE_WIDE_CLUSTERS ? 1 : ITEM_THREADS;
}

static void shorten_queues(TargetSet *set) {
    for (size_t i = 0; i < COUNT_OF(growing_queues); i++)
        shorten_queue(set, growing_queues[i], small_capacity(growing_queues[i]));
}

// A bit for each.
static uint32_t grown_queues(const TargetSet *set) {
    uint32_t grown = 0;
    for (size_t i = 0; i < COUNT_OF(growing_queues); i++)
        grown |= (uint32_t)(set->queues.capacities[growing_queues[i]] > small_capacity(growing_queues[i])) << i;
    return grown;
}

// Returns the queues that grew.
static uint32_t replay_with_short_queues(void) {
    Pipeline *pipeline = replaying()->pipeline;
    uint32_t grown = 0;
    do {
        if (pipeline->submitted == 0 || pipeline->submitted == 4) {
            assert_true(pipeline_drain(pipeline, &(Error){0}));
            grown = grown_queues(target_set(POOL_SET));
            shorten_queues(target_set(POOL_SET));
            shorten_queues(target_set(CAMERA_SET));
        }
    } while (replay_submit());
    return grown | grown_queues(target_set(POOL_SET));
}

TEST(queues_that_fill_with_frames_in_flight_lose_nothing) {
    const History *history = replay_start((ReplaySpec){trace, BUSY, .options.hash_depth = true});
    assert_int_equal(replay_with_short_queues(), (1U << COUNT_OF(growing_queues)) - 1);
    assert_same_frames(plain, history);
}

// The cameras halt in the same frame as the shadows, or in the next one, which they have run ahead to.
TEST(a_stream_for_the_cameras_changes_nothing_even_when_it_halts) {
    bool before = test_gpu()->uses_side_queue;
    test_gpu()->uses_side_queue = true;
    for (uint64_t later = 0; later < 2; later++) {
        const History *history = replay_start((ReplaySpec){trace, BUSY, .options.hash_depth = true});
        assert_int_equal(target_set(CAMERA_SET)->stream, CAMERA_STREAM);
        shorten_queues(target_set(POOL_SET));
        do {
            vkDeviceWaitIdle(test_gpu()->device);
            if (replaying()->pipeline->submitted == later)
                shorten_queues(target_set(CAMERA_SET));
        } while (replay_submit());
        assert_int_not_equal(grown_queues(target_set(CAMERA_SET)), 0);
        assert_same_frames(plain, history);
    }
    test_gpu()->uses_side_queue = before;
}

TEST(the_hardware_rasterizer_loses_nothing_either) {
    ReplaySpec spec = {trace, BUSY, .options = {.hash_depth = true, .hardware_raster = true}};
    const History *roomy = replay_with(spec), *history = replay_start(spec);
    for (uint32_t round = 0; round < ROUND_COUNT; round++)
        shorten_queue(target_set(POOL_SET), QUEUE_ONE_SIDED_DRAWS + round * QUEUES_PER_ROUND, 2);
    replay_with_short_queues();
    assert_true(target_set(POOL_SET)->queues.capacities[QUEUE_ONE_SIDED_DRAWS + QUEUES_PER_ROUND] > 2);
    assert_same_frames(roomy, history);
}

// A GPU takes other routes than a software driver.
TEST(every_route_through_the_rasterizer_gives_the_same_frames) {
    const uint32_t routes[][2] = {{0, 0}, {0, NEVER_TILED}, {1024, NEVER_TILED}};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        const History *history = replay_start((ReplaySpec){trace, BUSY, .options.hash_depth = true});
        TargetSet *pools = target_set(POOL_SET), *cameras = target_set(CAMERA_SET);
        pools->small_samples = cameras->small_samples = routes[i][0];
        pools->tiled_samples = routes[i][1];
        cameras->tiled_samples = MAX(cameras->tiled_samples, routes[i][1]);
        while (replay_submit())
            continue;
        assert_same_frames(plain, history);
    }
}

TEST(waiting_for_each_frame_changes_nothing) {
    const History *history = replay_start((ReplaySpec){trace, BUSY, .options.hash_depth = true});
    while (replay_next())
        continue;
    assert_same_frames(plain, history);
}

// The camera's window of every level stands elsewhere when the pages are drawn, and they land in other slots.
TEST(depths_do_not_depend_on_the_way_that_the_camera_came) {
    uint64_t hashes[2];
    for (int detour = 0; detour < 2; detour++) {
        trace_begin(160, 90);
        trace_add_clutter(1, 30, (Vec3){0}, 6, NULL);
        trace_at(0, GROUND, LIGHT("sun", "directional", "'direction':[0,-1,0]"));
        trace_at(0, detour ? CAMERA("'position':[9,4,-3],'look_at':[0,0,0]") : ONLOOKER);
        trace_at(2, ONLOOKER);
        const History *history =
            replay_file(trace_end(2), UNMASKED "ResolutionLodBiasDirectional=-4 MaxPhysicalPages=1024");
        assert_true(counter_at(history, 2, "pages.static_cached") > 20);
        hashes[detour] = history->frames[2].stats.depth_hash;
    }
    assert_int_equal(hashes[0], hashes[1]);
}

// Point lights over nothing take a page for each face, which leaves the lamp the slots a gigabyte into the layer.
TEST(a_pool_of_16384_pages_is_used_to_its_end) {
    static float depths[2][PAGE_TEXELS];
    for (int large = 0; large < 2; large++) {
        trace_begin(64, 64);
        trace_at(0, ONLOOKER, ADD("ball", "sphere", "'scale':3"));
        for (int i = 0; i < large * 2720; i++)
            trace_add(0, LIGHT("%d", "point", "'position':[0,0,-50],'range':2"), i);
        trace_at(0, LIGHT("lamp", "spot", "'position':[0,4,0],'direction':[0,-1,0]"));
        const char *settings = large ? "MaxPhysicalPages=16384" : "MaxPhysicalPages=8";
        const History *history = replay_with((ReplaySpec){trace_end(0), settings, .options.log_pages = true});
        PageRecord last = arrlast(history->frames[0].pages);
        assert_int_equal(counter_at(history, 0, "pages.overflow"), 0);
        assert_true((int)last.slot >= large * 2720 * 6);
        read_page(last.slot, LAYER_DYNAMIC, depths[large]);
    }
    assert_true(depths[0][PAGE_TEXELS / 2 + PAGE_SIZE / 2] > 0);
    assert_memory_equal(depths[0], depths[1], sizeof depths[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(occlusion_culling_changes_no_depth),
        cmocka_unit_test(culling_by_chunks_counts_as_testing_each_instance_does),
        cmocka_unit_test(queues_that_fill_with_frames_in_flight_lose_nothing),
        cmocka_unit_test(a_stream_for_the_cameras_changes_nothing_even_when_it_halts),
        cmocka_unit_test(the_hardware_rasterizer_loses_nothing_either),
        cmocka_unit_test(every_route_through_the_rasterizer_gives_the_same_frames),
        cmocka_unit_test(waiting_for_each_frame_changes_nothing),
        cmocka_unit_test(depths_do_not_depend_on_the_way_that_the_camera_came),
        cmocka_unit_test(a_pool_of_16384_pages_is_used_to_its_end),
    };
    return cmocka_run_group_tests(tests, replay_plainly, NULL);
}
