// What resolution policies see, and what their biases do.
#include "support/drift.h"

#define ROOMY "MaxPhysicalPages=512 DynamicRes.MaxPagePoolLoadFactor=0 "
#define SUN_BIAS(levels) "ResolutionLodBiasDirectional=" #levels " ResolutionLodBiasDirectionalMoving=" #levels " "
#define LOCAL_BIAS(levels) "ResolutionLodBiasLocal=" #levels " ResolutionLodBiasLocalMoving=" #levels " "

static const char *policy(const char *source) {
    return textf("sim.ResolutionPolicy=%s", scratch_file("bias.glsl", source));
}

static const TrackedShadow *shadows(void) {
    return replaying()->features.steering->configurations->shadows;
}

TEST(the_source_of_pool_does_as_the_engine) {
    const char *trace = drifting_trace(DRIFT_ALL);
    const char *tight = SUN_BIAS(-3) "MaxPhysicalPages=64 sim.DynamicRes.CalmFrames=1 sim.DynamicRes.RaiseRate=1";
    const History *engine = replay_file(trace, tight);
    assert_in_range(counter_at(engine, DRIFT_FRAMES - 1, "resolution.global_bias"), 1,
                    counter_max(engine, 0, "resolution.global_bias") - 1);
    assert_same_frames(
        engine,
        replay_file(trace, textf("%s sim.ResolutionPolicy=shaders/features/policy/resolution/pool.glsl", tight)));
}

TEST(a_bias_acts_as_the_settings_do) {
    const char *trace = drifting_trace(DRIFT_ALL);
    TestOptions options = {.hash_depth = true, .project = true};
    const char *settings = textf(ROOMY SUN_BIAS(-2) LOCAL_BIAS(-2) "DistantLightMode=0 %s",
                                 policy("float bias(Shadow shadow) { return shadow.sun ? 2.0 : 1.0; }"));
    assert_same_frames(replay_with((ReplaySpec){trace, ROOMY LOCAL_BIAS(-1) "DistantLightMode=0", .options = options}),
                       replay_with((ReplaySpec){trace, settings, .options = options}));
}

// The pixels of each level in frame 1.
static void count_levels(const char *bias, uint32_t *pixels) {
    replay_start((ReplaySpec){
        drifting_trace(DRIFT_NONE),
        .settings = textf(
            ROOMY "%s",
            policy(textf("float bias(inout Shadow shadow) { shadow.state.x = shadow.pixels; return %s; }", bias)))});
    for (int frame = 0; frame < 3; frame++)
        replay_next();
    for (size_t i = 0; i < arrlenu(shadows()); i++)
        if (shadows()[i].facts.flags & SHADOW_SUN)
            pixels[shadows()[i].facts.level] = shadows()[i].states[1].x;
}

TEST(a_level_with_a_bias_of_one_hands_its_pixels_to_the_next) {
    enum { LEVEL = 15 };
    uint32_t plain[32] = {0}, biased[32] = {0};
    count_levels("0.0", plain);
    count_levels(textf("shadow.level == %d ? 1.0 : -3.0", LEVEL), biased);
    assert_true(plain[LEVEL - 1] > 0 && plain[LEVEL] > 0);
    plain[LEVEL + 1] += plain[LEVEL];
    plain[LEVEL] = 0;
    assert_memory_equal(biased, plain, sizeof plain);
}

TEST(a_policy_sees_the_previous_frame) {
    const char *probe = policy("float bias(inout Shadow shadow) {\n"
                               "    shadow.state = uvec4(shadow.pages, shadow.pixels, shadow.cost, frame.cost);\n"
                               "    return 0.0;\n}\n");
    const History *history = replay_start((ReplaySpec){
        drifting_trace(DRIFT_LOCALS), textf(ROOMY "CullBackfacingPixels=0 %s", probe), .options.log_pages = true});
    replay_next();
    for (size_t before = 0; replay_next() && before < 6; before++) {
        uint64_t sun_pixels = 0, lamp_pages = 0, cost = 0, pages = 0;
        for (size_t i = 0; i < arrlenu(shadows()); i++) {
            uvec4 seen = shadows()[i].states[1];
            sun_pixels += shadows()[i].facts.flags & SHADOW_SUN ? seen.y : 0;
            lamp_pages += shadows()[i].key.serial == replayed_scene()->lights[1].serial ? seen.x : 0;
            pages += seen.x;
            cost += seen.z;
            assert_int_equal(seen.w, counter_at(history, before, "work.cost"));
        }
        for (size_t i = 0; i < arrlenu(history->frames[before].pages); i++)
            lamp_pages -= strcmp(history->frames[before].pages[i].light, "lamp") == 0;
        assert_int_equal(lamp_pages, 0);
        assert_int_equal(pages, counter_at(history, before, "pages.requested"));
        assert_int_equal(sun_pixels, DRIFT_WIDTH * DRIFT_HEIGHT);
        assert_true(arrlast(shadows()).states[1].y > 0);                                 // the distant light
        assert_near(cost, counter_at(history, before, "work.cost"), arrlenu(shadows())); // each is rounded down
    }
}

TEST(budget_holds_its_target_and_leaves_cached_lights_sharper) {
    const char *trace = drifting_trace(DRIFT_SUN), *fine = ROOMY SUN_BIAS(-4) "MarkCoarsePagesDirectional=0";
    const History *engine = replay_file(trace, fine);
    const char *budget = textf("%s sim.ResolutionPolicy=budget sim.ResolutionPolicy.target=", fine);
    assert_same_frames(engine,
                       replay_file(trace, textf("%s%g", budget, 2.0 * (double)counter_max(engine, 0, "work.cost"))));

    uint64_t target = counter_at(engine, DRIFT_LAST, "work.cost") / 2;
    const History *held =
        replay_with((ReplaySpec){trace, textf("%s%g", budget, (double)target), .frame_limit = DRIFT_LAST + 1});
    for (size_t frame = DRIFT_FIRST; frame <= DRIFT_LAST; frame++)
        assert_in_range(counter_at(held, frame, "work.cost"), target / 8, target);
    float sun_bias = 0;
    for (size_t i = 0; i < arrlenu(shadows()); i++)
        sun_bias = shadows()[i].facts.flags & SHADOW_SUN && shadows()[i].facts.pixels
                       ? MAX(sun_bias, shadows()[i].facts.bias)
                       : sun_bias;
    assert_true(shadows()[arrlenu(shadows()) - 3].facts.bias < sun_bias); // the lamp
}

// Coarser pages would reach ever more of the spheres, each with all its triangles.
TEST(a_target_out_of_reach_does_not_make_budget_dearer_than_the_engine) {
    enum { LAST = 14 };
    trace_begin(96, 64);
    trace_add(0, GROUND CAMERA("'position':[0,2,0],'look_at':[0,0,-3],'fov':40"));
    trace_add_clutter(2, 1500, (Vec3){0, 0, 0}, 60, "'nanite':false");
    for (int frame = 0; frame <= LAST; frame++)
        trace_add(frame, LIGHT("sun", "directional", "'direction':[%g,-1,0.3]"), 0.4 + frame * 0.001);
    const char *trace = trace_end(LAST), *plain = ROOMY "MarkCoarsePagesDirectional=0 ";
    uint64_t engine = counter_at(replay_file(trace, textf("%s" SUN_BIAS(2), plain)), LAST, "work.cost");
    uint64_t coarsest = counter_at(replay_file(trace, textf("%s" SUN_BIAS(6), plain)), LAST, "work.cost");
    const History *held =
        replay_file(trace, textf("%s" SUN_BIAS(2) "sim.ResolutionPolicy=budget sim.ResolutionPolicy.target=1", plain));
    assert_true(coarsest > 2 * engine);
    assert_in_range(counter_at(held, LAST, "work.cost"), 1, engine * 5 / 4);
}

// The margin is negative, so only what it learns can keep it under the target.
TEST(budget_learns_a_margin_from_its_misses) {
    enum { LAST = 50, LEARNED = 30 };
    trace_begin(96, 64);
    trace_add(0, GROUND ONLOOKER);
    for (int frame = 0; frame <= LAST; frame++)
        trace_add(frame, LIGHT("sun", "directional", "'direction':[%g,-1,0.3]"), 0.4 + frame * 0.001);
    const char *trace = trace_end(LAST), *fine = ROOMY SUN_BIAS(-4) "MarkCoarsePagesDirectional=0";
    uint64_t target = counter_at(replay_with((ReplaySpec){trace, fine, .frame_limit = 2}), 1, "work.cost") / 3;
    for (int learns = 0; learns < 2; learns++) {
        const History *held = replay_file(
            trace,
            textf("%s sim.ResolutionPolicy=budget sim.ResolutionPolicy.target=%g sim.ResolutionPolicy.margin=-0.3 %s",
                  fine, (double)target, learns ? "" : "sim.ResolutionPolicy.misses=1"));
        int misses = 0;
        for (size_t frame = LEARNED; frame <= LAST; frame++)
            misses += counter_at(held, frame, "work.cost") > target;
        assert_int_equal(misses == 0, learns);
    }
}

TEST(a_policy_that_reads_costs_gets_them_whatever_is_counted) {
    const char *trace = drifting_trace(DRIFT_ALL);
    const char *settings =
        ROOMY SUN_BIAS(-3) "sim.LightPolicy=stagger sim.ResolutionPolicy=budget sim.ResolutionPolicy.target=3000";
    const History *whole = replay_with((ReplaySpec){trace, settings, .options = {.log_pages = true, .project = true}});
    const History *alone = replay_with((ReplaySpec){trace, settings, .options.requests_alone = true});
    assert_true(counter_at(whole, DRIFT_LAST, "pages.requested") < counter_at(whole, 0, "pages.requested"));
    for (size_t frame = 0; frame < DRIFT_FRAMES; frame++)
        assert_int_equal(arrlenu(alone->frames[frame].pages), arrlenu(whole->frames[frame].pages));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_source_of_pool_does_as_the_engine),
        cmocka_unit_test(a_bias_acts_as_the_settings_do),
        cmocka_unit_test(a_level_with_a_bias_of_one_hands_its_pixels_to_the_next),
        cmocka_unit_test(a_policy_sees_the_previous_frame),
        cmocka_unit_test(budget_holds_its_target_and_leaves_cached_lights_sharper),
        cmocka_unit_test(a_target_out_of_reach_does_not_make_budget_dearer_than_the_engine),
        cmocka_unit_test(budget_learns_a_margin_from_its_misses),
        cmocka_unit_test(a_policy_that_reads_costs_gets_them_whatever_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
