// Configurations in one replay must count exactly what each counts alone, whatever they share.
#include "support/pipeline.h"
#include "support/tour.h"

enum { MAX_CONFIGURATIONS = 12 };
#define STEADY "DynamicRes.MaxPagePoolLoadFactor=0 "
#define NO_HZB "UseHZB=0 NonNanite.UseHZB=0 Cache.InvalidateUseHZB=0 "
#define CONFIGURATIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Replay *replay;
    History histories[MAX_CONFIGURATIONS];
    int followed[MAX_CONFIGURATIONS][SHARED_KINDS]; // frames
    bool queues_grew;
} Together;

static bool keep_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)error;
    Together *together = context;
    Pipeline *pipeline = together->replay->pipeline;
    const SharedWork *work = &pipeline->frames[(pipeline->delivered - 1) % FRAMES_IN_FLIGHT].shared;
    Peer peer;
    gpu_read(pipeline->gpu, gpu_place_after(work->peers.place, configuration * sizeof peer), &peer, sizeof peer);
    for (uint32_t kind = 0; kind < SHARED_KINDS; kind++)
        together->followed[configuration][kind] += peer.roles[kind].leader != configuration;
    arrput(together->histories[configuration].frames, (SeenFrame){.stats = result->stats});
    return true;
}

// So that frames halt and go on: the first leader's at once, and a follower's when it first draws for itself.
static void shorten_queues(RasterTarget *canvas) {
    const uint32_t queues[] = {QUEUE_VISIBLE, QUEUE_CANDIDATES, QUEUE_RASTER_JOBS, QUEUE_LARGE,
                               QUEUE_RASTER_JOBS + QUEUES_PER_PASS};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        canvas->capacities[queues[i]] = ITEM_THREADS;
}

static void replay_together(Together *together, const char *path, const SettingLayers *layers, size_t count,
                            FrameOptions options) {
    Error error = {0};
    together->replay = replay_open(&(ReplayPlan){.playback = {.path = path},
                                                 .gpu = test_gpu(),
                                                 .frame_limit = UINT64_MAX,
                                                 .configurations = layers,
                                                 .configuration_count = count,
                                                 .frames = options,
                                                 .observer = {together, keep_frame, NULL}},
                                   &error);
    assert_non_null(together->replay);
    Cache **caches = together->replay->pipeline->caches;
    for (size_t i = 0; i < count; i++)
        shorten_queues(&caches[i]->canvas);
    while (!together->replay->ended)
        if (!replay_step(together->replay, &error))
            fail_msg("%s", error.message);
    together->queues_grew = caches[count - 1]->canvas.capacities[QUEUE_CANDIDATES] > ITEM_THREADS;
    replay_close(together->replay);
}

// The histories are gone from the result.
static Together check_against_lone_runs(const char *path, FrameOptions options, const char *const *settings) {
    SettingLayers layers[MAX_CONFIGURATIONS];
    size_t count = 0;
    for (; settings[count]; count++)
        layers[count] = layers_from(settings[count]);
    Together together = {0};
    replay_together(&together, path, layers, count, options);
    for (size_t i = 0; i < count; i++) {
        assert_same_frames(&together.histories[i], replay_with((ReplaySpec){path, settings[i], .options = options}));
        arrfree(together.histories[i].frames);
        setting_layers_free(&layers[i]);
    }
    return together;
}

static const FrameOptions counters_only = {.counters_only = true};

TEST(pools_share_drawing_until_they_miss_different_pages) {
    Together together = check_against_lone_runs(
        tour_trace(""), counters_only,
        CONFIGURATIONS(STEADY "MaxPhysicalPages=256", STEADY "MaxPhysicalPages=300", STEADY "MaxPhysicalPages=56",
                       STEADY "MaxPhysicalPages=16", STEADY "MaxPhysicalPages=56 Cache.AllocateViaLRU=0"));
    assert_int_equal(together.followed[0][SHARED_MARKING], 0);
    for (int i = 1; i < 5; i++)
        assert_int_equal(together.followed[i][SHARED_MARKING], TOUR_FRAMES);
    // In the frame after the sun appears, each is guided by its own earlier depths.
    assert_int_equal(together.followed[1][SHARED_DRAWING], TOUR_FRAMES - 1);
    assert_in_range(together.followed[2][SHARED_DRAWING], 1, TOUR_FRAMES - 1);
    assert_int_equal(together.followed[3][SHARED_DRAWING], 0); // it overflows
    assert_true(together.queues_grew);
}

TEST(policies_learn_the_same_from_shared_drawing) {
#define TIGHT STEADY "MaxPhysicalPages=56 sim.Policy="
    Together together = check_against_lone_runs(tour_trace(""), counters_only,
                                                CONFIGURATIONS(TIGHT "lru", TIGHT "cost", TIGHT "lhd", TIGHT "optimal",
                                                               TIGHT "lru sim.InvalidationPolicy=oldest "
                                                                     "sim.InvalidationBudget=1"));
    for (int i = 1; i < 5; i++)
        assert_in_range(together.followed[i][SHARED_DRAWING], 1, TOUR_FRAMES);
}

TEST(marking_is_shared_while_the_bias_agrees) {
    Together together = check_against_lone_runs(tour_trace(""), counters_only,
                                                CONFIGURATIONS("MaxPhysicalPages=256", "MaxPhysicalPages=24",
                                                               "MaxPhysicalPages=24 Cache.FramesStaticThreshold=2",
                                                               "MaxPhysicalPages=256 ResolutionLodBiasLocal=1"));
    assert_in_range(together.followed[1][SHARED_MARKING], 2, TOUR_FRAMES - 1);
    assert_int_equal(together.followed[2][SHARED_MARKING], TOUR_FRAMES);
    assert_int_equal(together.followed[2][SHARED_DRAWING], 0);
    assert_int_equal(together.followed[3][SHARED_MARKING], 0);
}

TEST(a_follower_has_the_depths_for_an_hzb_that_is_switched_on_later) {
    const char *path = tour_trace(SET("UseHZB", "1") SET("NonNanite.UseHZB", "1"));
    shell_ok("sed -i '1s/}$/,\"settings\":{\"UseHZB\":0,\"NonNanite.UseHZB\":0,\"Cache.InvalidateUseHZB\":0}}/' %s",
             path);
    Together together =
        check_against_lone_runs(path, counters_only, CONFIGURATIONS("MaxPhysicalPages=256", "MaxPhysicalPages=300"));
    assert_in_range(together.followed[1][SHARED_DRAWING], 9, TOUR_FRAMES - 1);
}

TEST(moving_lights_and_a_reset_of_one_pool) {
    const char *path = tour_trace(LIGHT("sun", "directional", "'direction':[0.41,-1,0.3]")
                                      LIGHT("lamp", "spot", "'position':[2,6,0]") SET("MaxPhysicalPages", "200"));
    check_against_lone_runs(path, counters_only,
                            CONFIGURATIONS("", "MaxPhysicalPages=256", "MaxPhysicalPages=64",
                                           NO_HZB "MaxPhysicalPages=256", NO_HZB "MaxPhysicalPages=64"));
}

TEST(only_marking_is_shared_when_depths_are_looked_at) {
    Together together = check_against_lone_runs(
        tour_trace(""), (FrameOptions){.hash_depth = true},
        CONFIGURATIONS("MaxPhysicalPages=256 UseReceiverMaskLocal=1 MarkPagesUsingFroxels=1",
                       "MaxPhysicalPages=200 UseReceiverMaskLocal=1 MarkPagesUsingFroxels=1 DynamicHZB=1"));
    assert_int_equal(together.followed[1][SHARED_MARKING], TOUR_FRAMES);
    assert_int_equal(together.followed[1][SHARED_DRAWING], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_share_drawing_until_they_miss_different_pages),
        cmocka_unit_test(policies_learn_the_same_from_shared_drawing),
        cmocka_unit_test(marking_is_shared_while_the_bias_agrees),
        cmocka_unit_test(a_follower_has_the_depths_for_an_hzb_that_is_switched_on_later),
        cmocka_unit_test(moving_lights_and_a_reset_of_one_pool),
        cmocka_unit_test(only_marking_is_shared_when_depths_are_looked_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
