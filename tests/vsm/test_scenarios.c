// The traces in traces/ show what docs/recipes.md says that they do.
#include "support/pipeline.h"

#define NO_DYNAMIC_RESOLUTION "DynamicRes.MaxResolutionLodBias=0 "

static const History *scenario(const char *name, const char *settings, uint64_t frames) {
    return replay_with(
        (ReplaySpec){textf("traces/%s.jsonl", name), settings, .frame_limit = frames, .options.log_pages = true});
}

static uint64_t pixel_pages(const History *history, size_t frame) {
    return counter_at(history, frame, "pages.requested") - counter_at(history, frame, "pages.coarse");
}

// A copy of a trace, edited by a jq filter on each event.
static const char *edited(const char *name, const char *filter) {
    shell_ok("jq -c 'if .events then .events |= map(%s) else . end' traces/%s.jsonl >%s", filter, name,
             scratch_path("edited.jsonl"));
    return scratch_path("edited.jsonl");
}

TEST(the_courtyard_shows_a_working_cache) {
    const History *history = replay_with((ReplaySpec){"traces/courtyard.jsonl", .resolution = {320, 180}});
    assert_int_equal(counter_total(history, 0, "pages.overflow"), 0);
    assert_true(counter_total(history, 2, "pages.static_cached") * 100 >
                counter_total(history, 2, "pages.mapped") * 90);
    assert_true(counter_total(history, 2, "causes.wpo") > 0 && counter_total(history, 2, "causes.scene_update") > 0);
    assert_string_equal(arrlast(history->frames).stats.mark, "still");
}

TEST(receiver_mask_redraws_the_dynamic_layer_of_an_empty_map) {
    const History *off = scenario("receiver-mask", "UseReceiverMaskDirectional=0", 0),
                  *on = scenario("receiver-mask", "", 0);
    assert_int_equal(counter_total(off, 2, "pages.dynamic_invalidated"), 0);
    for (size_t frame = 2; frame < arrlenu(on->frames); frame++) {
        assert_true(pixel_pages(on, frame) > 0);
        assert_int_equal(counter_at(on, frame, "pages.dynamic_invalidated"), pixel_pages(on, frame));
        assert_int_equal(counter_at(on, frame, "causes.receiver_mask"), pixel_pages(on, frame));
        assert_int_equal(counter_at(on, frame, "pages.static_cached"), counter_at(on, frame, "pages.requested"));
        assert_int_equal(
            counter_at(on, frame, "work.static_triangles") + counter_at(on, frame, "work.dynamic_triangles"), 0);
    }
}

TEST(stepped_sun_redraws_in_inverse_proportion_to_the_step) {
    const struct {
        const char *mark;
        double frames_apart;
    } stretches[] = {
        {"every frame", 1}, {"0.02 degrees", 2}, {"0.05 degrees", 5}, {"0.1 degrees", 10}, {"0.25 degrees", 25}};
    const History *history = scenario("stepped-sun", "", 0);
    for (size_t i = 0; i < COUNT_OF(stretches); i++) {
        double frames = 0, sum = 0, worst = 0;
        for (const SeenFrame *frame = history->frames; frame <= &arrlast(history->frames); frame++) {
            if (strcmp(frame->stats.mark, stretches[i].mark) != 0)
                continue;
            double share =
                counter_value(&frame->stats, COUNTER_PAGES_NEW) / counter_value(&frame->stats, COUNTER_PAGES_MAPPED);
            frames++, sum += share, worst = fmax(worst, share);
        }
        // Each step costs two frames.
        assert_near(sum / frames, fmin(1, 2 / stretches[i].frames_apart), 1e-9);
        assert_near(worst, 1, 0);
    }
}

TEST(overflow_is_what_the_pool_lacks) {
    int demand = (int)counter_at(scenario("overflow", "", 1), 0, "pages.requested");
    const int pools[] = {demand / 2, demand - 1, demand, demand + 1};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const History *history = scenario("overflow", textf(NO_DYNAMIC_RESOLUTION "MaxPhysicalPages=%d", pools[i]), 3);
        for (size_t frame = 0; frame < 3; frame++)
            assert_int_equal(counter_at(history, frame, "pages.overflow"), MAX(0, demand - pools[i]));
    }
}

TEST(dynamic_resolution_ends_overflow_after_a_few_frames) {
    const History *history = scenario("overflow", "MaxPhysicalPages=128", 0);
    assert_true(counter_at(history, 1, "pages.overflow") > 0 && counter_at(history, 1, "resolution.global_bias") == 0);
    assert_int_equal(counter_total(history, 6, "pages.overflow"), 0);
    assert_in_range(counter_at(history, 19, "resolution.global_bias"), 1, 2 * 256);
    assert_in_range(counter_at(history, 19, "pages.requested"), 128 * 0.7, 128 * 0.9);
    const History *off = scenario("overflow", "MaxPhysicalPages=128 DynamicRes.MaxPagePoolLoadFactor=0", 4);
    assert_int_equal(counter_total(off, 0, "resolution.global_bias"), 0);
}

TEST(many_lights_ask_in_proportion_and_the_same_pages_go_unserved) {
    const History *runs[] = {scenario("many-lights", "", 0), scenario("many-lights", "", 0)};
    double per_light = (double)counter_at(runs[0], 11, "pages.requested") / 200;
    assert_near(counter_at(runs[0], 3, "pages.requested") / 10.0, per_light, 0.2 * per_light);
    assert_near(counter_at(runs[0], 7, "pages.requested") / 50.0, per_light, 0.2 * per_light);
    assert_true(counter_at(runs[0], 11, "pages.overflow") > 0);
    for (size_t frame = 8; frame < 12; frame++) {
        const PageRecord *first = runs[0]->frames[frame].pages, *second = runs[1]->frames[frame].pages;
        assert_int_equal(arrlenu(first), arrlenu(second));
        for (size_t i = 0; i < arrlenu(first); i++)
            assert_true(first[i].id == second[i].id && first[i].state == second[i].state);
    }
    const History *distant = scenario("many-lights", "DistantLightMode=2", 9);
    assert_int_equal(counter_at(distant, 8, "pages.requested"), 200);
}

TEST(who_invalidates_sets_the_masks_share_apart) {
    const History *on = scenario("who-invalidates", "", 4),
                  *off = scenario("who-invalidates", "UseReceiverMaskDirectional=0", 4);
    for (const History *const *run = (const History *[]){on, off, NULL}; *run; run++) {
        uint64_t tree = counter_at(*run, 3, "causes.wpo"), prop = counter_at(*run, 3, "causes.scene_update");
        assert_true(tree > 0 && prop > 0);
        assert_int_equal(counter_at(*run, 3, "causes.receiver_mask"),
                         *run == on ? pixel_pages(on, 3) - tree - prop : 0);
    }
    assert_int_equal(counter_at(on, 3, "causes.scene_update"), counter_at(off, 3, "causes.scene_update"));
    const History *calm = replay_file(edited("who-invalidates", "select(.op != \"update\") | del(.wpo)"), "");
    assert_int_equal(counter_total(calm, 0, "causes.wpo") + counter_total(calm, 0, "causes.scene_update"), 0);
}

// The last frame of each stretch.
TEST(foliage_costs_follow_distance_bounds_and_the_suns_height) {
    enum { AUTHORED = 4, FAR = 9, NEAR = 14, BOUNDS = 19, LOW_SUN = 24, RIGID = 29 };
    const History *history = scenario("foliage", "", 0);
    uint64_t pages[RIGID + 1];
    for (size_t frame = AUTHORED; frame <= RIGID; frame += 5) {
        pages[frame] = counter_at(history, frame, "pages.dynamic_invalidated");
        assert_int_equal(counter_at(history, frame, "causes.wpo"), pages[frame]);
    }
    assert_true(pages[AUTHORED] > pages[FAR] && pages[FAR] > pages[NEAR] && pages[NEAR] > 0);
    assert_true(pages[BOUNDS] > pages[AUTHORED]);
    assert_true(pages[LOW_SUN] > pages[AUTHORED]);
    assert_int_equal(pages[RIGID], 0);
}

static uint64_t large_jobs(const char *path, const char *settings) {
    return counter_at(replay_with((ReplaySpec){path, settings, .frame_limit = 1}), 0, "non_nanite.large_jobs");
}

TEST(large_jobs_fall_with_levels_bias_and_nanite_but_not_with_the_pool) {
    const char *path = "traces/large-jobs.jsonl";
    const History *history = scenario("large-jobs", "", 0);
    uint64_t jobs = counter_at(history, 0, "non_nanite.large_jobs");
    assert_true(counter_at(history, 1, "non_nanite.large_jobs") > 3 * jobs);
    // The terrain and 50 boxes on 17 levels; the hidden ones count for nothing.
    assert_int_equal(counter_at(history, 0, "non_nanite.total"), 51 * 17);
    assert_true(large_jobs(path, "Clipmap.FirstLevel=15") < jobs);
    assert_true(large_jobs(path, "ResolutionLodBiasDirectional=0") < jobs);
    assert_int_equal(large_jobs(path, "MaxPhysicalPages=4096"), jobs);
    assert_int_equal(large_jobs(edited("large-jobs", "del(.nanite)"), ""), 0);

    uint64_t drawn = counter_at(history, 0, "non_nanite.drawn");
    assert_int_equal(counter_at(history, 0, "non_nanite.over_instance_limit"), 0);
    assert_int_equal(counter_at(scenario("large-jobs", "NonNanite.MaxCulledInstanceAllocationSize=10", 1), 0,
                                "non_nanite.over_instance_limit"),
                     drawn - 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_courtyard_shows_a_working_cache),
        cmocka_unit_test(receiver_mask_redraws_the_dynamic_layer_of_an_empty_map),
        cmocka_unit_test(stepped_sun_redraws_in_inverse_proportion_to_the_step),
        cmocka_unit_test(overflow_is_what_the_pool_lacks),
        cmocka_unit_test(dynamic_resolution_ends_overflow_after_a_few_frames),
        cmocka_unit_test(many_lights_ask_in_proportion_and_the_same_pages_go_unserved),
        cmocka_unit_test(who_invalidates_sets_the_masks_share_apart),
        cmocka_unit_test(foliage_costs_follow_distance_bounds_and_the_suns_height),
        cmocka_unit_test(large_jobs_fall_with_levels_bias_and_nanite_but_not_with_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
