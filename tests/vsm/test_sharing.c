// Configurations in one replay must count exactly what each counts alone, whatever they share.
#include "features/share/peers.h"
#include "support/drift.h"
#include "support/pipeline.h"
#include "support/random_trace.h"
#include "support/tour.h"

enum { RANDOM_SEEDS = 6 };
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
    const Frame *frame = &pipeline->frames[(pipeline->delivered - 1) % FRAMES_IN_FLIGHT];
    const Control *control = &frame->targets[POOL_SET].results[configuration];
    together->followed[configuration][SHARED_MARKING] += control->marked_by != 0;
    together->followed[configuration][SHARED_DRAWING] += control->drawn_by != 0;
    arrput(together->histories[configuration].frames, (SeenFrame){.stats = result->stats});
    return true;
}

// So that frames halt and go on.
static void shorten_queues(TargetSet *pools) {
    const uint32_t queues[] = {QUEUE_VISIBLE, QUEUE_CANDIDATES, QUEUE_RASTER_JOBS, QUEUE_LARGE,
                               QUEUE_RASTER_JOBS + QUEUES_PER_ROUND};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        shorten_queue(pools, queues[i], ITEM_THREADS);
}

static void replay_together(Together *together, const char *path, const SettingLayers *layers, size_t count,
                            TestOptions options) {
    Error error = {0};
    together->replay = replay_open(&(ReplayPlan){.playback = {.path = path},
                                                 .gpu = test_gpu(),
                                                 .frame_limit = UINT64_MAX,
                                                 .configurations = layers,
                                                 .configuration_count = count,
                                                 .outputs = outputs_of(options),
                                                 .observer = {together, .on_frame = keep_frame}},
                                   &error);
    assert_non_null(together->replay);
    TargetSet *pools = together->replay->pipeline->passes.sets[POOL_SET];
    shorten_queues(pools);
    while (!together->replay->ended)
        if (!replay_advance(together->replay, &error))
            fail_msg("%s", error.message);
    together->queues_grew = pools->queues.capacities[QUEUE_CANDIDATES] > ITEM_THREADS;
    replay_close(together->replay);
}

// The histories are gone from the result.
static Together check_against_lone_runs(const char *path, TestOptions options, const char *const *settings) {
    SettingLayers layers[MAX_CONFIGURATIONS] = {0};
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

static const TestOptions counters_only = {0};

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

// The HZB of both layers is then built from a dynamic layer that was drawn while nothing could read it.
TEST(dynamic_layers_are_kept_for_the_first_nanite_caster) {
    trace_begin(128, 128);
    trace_at(0, BARE_GROUND, SUN, ONLOOKER, ADD("roof", "box", "'position':[0,3,0],'scale':[6,0.2,6],'nanite':false"));
    trace_at(2, UPDATE("roof", "'position':[0,3.1,0]"));
    trace_at(4, ADD("far", "box", "'position':[900,1,900]"), ADD("ball", "sphere", "'position':[900,1,0]"));
    trace_at(6, UPDATE("ball", "'position':[0.5,1,0.5],'scale':0.3"));
#define UNMASKED "DynamicHZB=1 UseReceiverMaskDirectional=0 MaxPhysicalPages="
    check_against_lone_runs(trace_end(7), counters_only, CONFIGURATIONS(UNMASKED "128", UNMASKED "160"));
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
        tour_trace(""), (TestOptions){.hash_depth = true},
        CONFIGURATIONS("MaxPhysicalPages=256 UseReceiverMaskLocal=1 MarkPagesUsingFroxels=1",
                       "MaxPhysicalPages=200 UseReceiverMaskLocal=1 MarkPagesUsingFroxels=1 DynamicHZB=1"));
    assert_int_equal(together.followed[1][SHARED_MARKING], TOUR_FRAMES);
    assert_int_equal(together.followed[1][SHARED_DRAWING], 0);
}

// Explaining reads the drawing's queues, which a follower does not fill.
TEST(drawing_is_not_shared_when_its_queues_are_looked_at) {
    Together together = check_against_lone_runs(tour_trace(""), (TestOptions){.log_pages = true, .explain = true},
                                                CONFIGURATIONS("MaxPhysicalPages=256", "MaxPhysicalPages=300"));
    assert_int_equal(together.followed[1][SHARED_DRAWING], 0);
}

// Their `set` events change most settings, so the pool and the policies are all that differs.
TEST(random_traces_count_the_same_together_as_alone) {
    int followed = 0, frames = 0;
    for (uint32_t seed = 1; seed <= RANDOM_SEEDS; seed++) {
        Together together =
            check_against_lone_runs(random_trace(seed, false), counters_only,
                                    CONFIGURATIONS(STEADY "UseHZB=1 MaxPhysicalPages=256",
                                                   STEADY "UseHZB=1 MaxPhysicalPages=200 sim.Policy=cost",
                                                   "MaxPhysicalPages=40 sim.Policy=worth",
                                                   STEADY "MaxPhysicalPages=40 sim.InvalidationPolicy=oldest"));
        followed += together.followed[1][SHARED_DRAWING];
        frames += together.followed[1][SHARED_MARKING];
    }
    assert_in_range(followed, frames / 8, frames - 1);
}

TEST(only_the_configurations_whose_policy_reads_costs_draw) {
    CounterSet set = {.has = {[COUNTER_PAGES_NEW] = true, [COUNTER_LRU_CHURN] = true}};
    const char *const settings[] = {TIGHT "lru", TIGHT "cost", TIGHT "fifo", TIGHT "worth"};
    SettingLayers layers[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        layers[i] = layers_from(settings[i]);
    Together together = {0};
    replay_together(&together, tour_trace(""), layers, COUNT_OF(settings), (TestOptions){.only = &set});
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const History *whole = replay_with((ReplaySpec){tour_trace(""), .settings = settings[i]});
        for (size_t frame = 0; frame < TOUR_FRAMES; frame++)
            assert_int_equal(counter_at(&together.histories[i], frame, "pages.new"),
                             counter_at(whole, frame, "pages.new"));
        assert_int_equal(counter_total(&together.histories[i], 0, "work.texels") > 0, i % 2);
        arrfree(together.histories[i].frames);
        setting_layers_free(&layers[i]);
    }
}

TEST(light_and_resolution_policies_do_the_same_together_as_alone) {
    Together together = check_against_lone_runs(
        drifting_trace(DRIFT_ALL), counters_only,
        CONFIGURATIONS(STEADY NO_HZB "MaxPhysicalPages=256 sim.LightPolicy=stagger",
                       STEADY NO_HZB "MaxPhysicalPages=300 sim.LightPolicy=stagger",
                       STEADY NO_HZB "MaxPhysicalPages=256 sim.LightPolicy=step", STEADY NO_HZB "MaxPhysicalPages=256",
                       STEADY NO_HZB
                       "MaxPhysicalPages=256 sim.ResolutionPolicy=budget sim.ResolutionPolicy.target=3000"));
    assert_true(together.queues_grew);
    assert_true(together.followed[1][SHARED_DRAWING] > DRIFT_FRAMES / 2);
    // Its maps stay the same as those before it, and only its biases differ.
    assert_in_range(together.followed[4][SHARED_MARKING], 1, 2);
    together = check_against_lone_runs(drifting_trace(DRIFT_NONE), counters_only,
                                       CONFIGURATIONS(STEADY NO_HZB "MaxPhysicalPages=256",
                                                      STEADY NO_HZB "MaxPhysicalPages=256 sim.LightPolicy=step"));
    assert_int_equal(together.followed[1][SHARED_DRAWING], DRIFT_FRAMES);
}

TEST(features_serve_every_configuration) {
    check_against_lone_runs(
        random_trace(2, false), (TestOptions){.hash_depth = true, .project = true, .verify = true},
        CONFIGURATIONS("MaxPhysicalPages=96", "MaxPhysicalPages=24 sim.Policy=lfu SMRT.RayCountDirectional=0",
                       "MaxPhysicalPages=160 DistantLightMode=0 MarkPixelPages=0", "MaxPhysicalPages=16 Enable=0"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_share_drawing_until_they_miss_different_pages),
        cmocka_unit_test(policies_learn_the_same_from_shared_drawing),
        cmocka_unit_test(marking_is_shared_while_the_bias_agrees),
        cmocka_unit_test(a_follower_has_the_depths_for_an_hzb_that_is_switched_on_later),
        cmocka_unit_test(dynamic_layers_are_kept_for_the_first_nanite_caster),
        cmocka_unit_test(moving_lights_and_a_reset_of_one_pool),
        cmocka_unit_test(only_marking_is_shared_when_depths_are_looked_at),
        cmocka_unit_test(drawing_is_not_shared_when_its_queues_are_looked_at),
        cmocka_unit_test(random_traces_count_the_same_together_as_alone),
        cmocka_unit_test(only_the_configurations_whose_policy_reads_costs_draw),
        cmocka_unit_test(light_and_resolution_policies_do_the_same_together_as_alone),
        cmocka_unit_test(features_serve_every_configuration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
