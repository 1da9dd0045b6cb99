// When maps take a moved light's pose, and what they do while they keep an older one.
#include "support/drift.h"
#include "vsm/map_space.h"

#define ROOMY "MaxPhysicalPages=256 DynamicRes.MaxPagePoolLoadFactor=0 "

static const History *replay_fully(const char *trace, const char *settings) {
    return replay_with(
        (ReplaySpec){trace, textf(ROOMY "%s", settings),
                     .options = {.hash_depth = true, .log_pages = true, .project = true, .verify = true}});
}

static const char *policy(const char *decision) {
    return textf("sim.LightPolicy=%s",
                 scratch_file("pose.glsl", textf("uint pose(Shadow shadow) { return %s; }", decision)));
}

static const MapSet *maps_of(size_t light) {
    return replaying()->pipeline->caches[0]->lights.caches[light].sets;
}

TEST(the_source_of_immediate_does_as_the_engine) {
    const char *trace = drifting_trace(DRIFT_ALL);
    assert_same_frames(replay_fully(trace, ""),
                       replay_fully(trace, "sim.LightPolicy=shaders/features/policy/light/immediate.glsl"));
}

TEST(a_kept_pose_is_a_light_that_never_moved) {
    const History *still = replay_fully(drifting_trace(DRIFT_NONE), "");
    assert_true(counter_at(still, DRIFT_LAST, "maps.single_page") > 0);
    assert_true(counter_at(still, DRIFT_LAST, "causes.scene_update") > 0);
    assert_same_frames(still, replay_fully(drifting_trace(DRIFT_ALL), policy("POSE_KEEP")));
}

// No pixel is near enough for the first level, so nothing may depend on its pose.
TEST(a_level_is_sampled_with_its_own_pose) {
    const char *trace = drifting_trace(DRIFT_SUN);
    const History *engine = replay_fully(trace, "");
    const History *held = replay_fully(trace, policy("shadow.level == 6 ? POSE_KEEP : POSE_FOLLOW"));
    assert_int_equal(maps_of(0)->poses[0].waited, DRIFT_FRAMES - DRIFT_FIRST);
    assert_same_depths(engine, held);
    for (size_t frame = 0; frame < DRIFT_FRAMES; frame++)
        assert_int_equal(counter_at(held, frame, "shading.shadowed"), counter_at(engine, frame, "shading.shadowed"));
    assert_int_equal(counter_total(held, 0, "stale.pixels"), counter_total(engine, 0, "stale.pixels"));
}

static const char *sun_pages(const History *history, int parity) {
    const char *text = "";
    const PageRecord *pages = history->frames[DRIFT_LAST].pages;
    for (const PageRecord *page = pages; page < pages + arrlenu(pages); page++)
        if (strcmp(page->light, "sun") == 0 && page->level % 2 == parity && page->by_pixels)
            text = textf("%s %d:%d,%d", text, page->level, page->x, page->y);
    return text;
}

TEST(each_level_asks_for_the_pages_of_its_own_pose) {
    const char *fine = "ResolutionLodBiasDirectional=-3 ResolutionLodBiasDirectionalMoving=-3";
    const History *still = replay_file(drifting_trace(DRIFT_NONE), textf(ROOMY "%s", fine));
    const History *moving = replay_file(drifting_trace(DRIFT_SUN), textf(ROOMY "%s", fine));
    const History *mixed = replay_fully(drifting_trace(DRIFT_SUN),
                                        textf("%s %s", fine, policy("shadow.level % 2 == 0 ? POSE_KEEP : POSE_TAKE")));
    for (int parity = 0; parity < 2; parity++) {
        assert_string_not_equal(sun_pages(still, parity), sun_pages(moving, parity));
        assert_string_equal(sun_pages(mixed, parity), sun_pages(parity ? moving : still, parity));
    }
    assert_int_equal(counter_total(mixed, 0, "stale.unexplained_pixels"), 0);
    // What was taken is cached, so the first still frame redraws nothing for it.
    assert_true(counter_at(mixed, DRIFT_LAST, "causes.light_moved") > 0);
    assert_int_equal(counter_total(mixed, DRIFT_LAST + 1, "causes.light_moved"), 0);
}

TEST(step_waits_for_its_threshold_and_catches_up_at_rest) {
    enum { TEXELS = 3, HEIGHT = 8, REST = 3, FIRST_LEVEL = 6, LEVELS = 17 };
    const char *trace = drifting_trace(DRIFT_ALL);
    const History *engine = replay_file(trace, ROOMY);
    const History *stepped = replay_start((ReplaySpec){trace,
                                                       textf(ROOMY "sim.LightPolicy=step sim.LightPolicy.texels=%d "
                                                                   "sim.LightPolicy.height=%d sim.LightPolicy.rest=%d "
                                                                   "sim.LightPolicy.slack=9",
                                                             TEXELS, HEIGHT, REST),
                                                       .options.hash_depth = true});
    int posed[LEVELS] = {0}, lamp_posed = 0, late_steps = 0;
    bool uncached[LEVELS] = {false};
    for (int frame = 0; replay_next(); frame++) {
        bool rests = frame >= DRIFT_LAST + REST;
        for (int i = 0; i < LEVELS; i++) {
            double drift = HEIGHT * vec3_length(vec3_sub(drift_sun_direction(frame), drift_sun_direction(posed[i])));
            bool due = drift >= TEXELS * ldexp(0.08, FIRST_LEVEL + i) / MAP_SIZE, at_once = posed[i] == frame - 1;
            late_steps += due && !at_once && !uncached[i];
            if (due || rests || uncached[i] || frame < DRIFT_FIRST)
                posed[i] = frame;
            uncached[i] = due && at_once;
            assert_near(vec3_length(vec3_sub(map_sun_axis(&maps_of(0)->maps[i], 2), drift_sun_direction(posed[i]))), 0,
                        1e-7);
            assert_int_equal(!!(maps_of(0)->maps[i].flags & MAP_UNCACHED), uncached[i] || frame == 0);
        }
        Vec3 lamp = drift_lamp_position(frame);
        double pixel = 2 * tan(40 * PI / 180) / DRIFT_WIDTH * vec3_length(vec3_sub(lamp, drift_camera(frame)));
        if (lamp.x - drift_lamp_position(lamp_posed).x >= TEXELS * pixel || rests)
            lamp_posed = frame;
        for (int face = 0; face < 6; face++)
            assert_near(maps_of(1)->maps[face].cell.x + (double)maps_of(1)->maps[face].offset.x,
                        100 * drift_lamp_position(lamp_posed).x, 1e-3);
    }
    assert_true(late_steps > 4);
    assert_int_equal(counter_at(stepped, DRIFT_FRAMES - 1, "pages.requested"),
                     counter_at(engine, DRIFT_FRAMES - 1, "pages.requested"));
}

// Like lights cost alike, so a period of 3 means two of six in each frame.
TEST(stagger_takes_equal_lights_in_turn) {
    enum { LAMPS = 6, PERIOD = 3, MOVES = 18, FIRST = 2 };
    trace_begin(96, 64);
    trace_add(0, GROUND ONLOOKER ADD("crate", "box", "'position':[0,1,0]"));
    for (int frame = 0; frame < FIRST + MOVES; frame++)
        for (int i = 0; i < LAMPS; i++)
            trace_add(frame, LIGHT("lamp%d", "spot", "'position':[%g,5,0],'direction':[0,-1,0],'range':9"), i,
                      MAX(frame - FIRST + 1, 0) * 1e-4);
    replay_start((ReplaySpec){
        trace_end(FIRST + MOVES + PERIOD),
        .settings = textf(ROOMY "DistantLightMode=0 sim.LightPolicy=stagger sim.LightPolicy.period=%d", PERIOD)});
    int turns[LAMPS] = {0};
    for (int frame = 0; frame < FIRST + MOVES; frame++) {
        replay_next();
        int taken = 0;
        for (int i = 0; i < LAMPS && frame >= FIRST; i++) {
            assert_in_range(maps_of(i)->poses->waited, 0, PERIOD);
            taken += maps_of(i)->poses->waited == 0;
            turns[i] += maps_of(i)->poses->waited == 0;
        }
        assert_in_range(taken, frame >= FIRST, LAMPS / PERIOD + 1);
    }
    for (int i = 0; i < LAMPS; i++)
        assert_in_range(turns[i], MOVES / PERIOD - 1, MOVES / PERIOD);
    while (replay_next())
        continue;
    for (int i = 0; i < LAMPS; i++)
        assert_int_equal(maps_of(i)->poses->waited, 0);
}

// The two lamps move alike. One lights most of the view, and the other a few pixels.
TEST(a_lamp_that_many_pixels_see_does_not_wait) {
    enum { FIRST = 2, LAST = 6 };
    trace_begin(96, 64);
    trace_add(0, GROUND CAMERA("'position':[0,6,0.1],'look_at':[0,0,0]"));
    for (int frame = 0; frame <= LAST; frame++)
        for (int i = 0; i < 2; i++)
            trace_add(frame, LIGHT("lamp%d", "point", "'position':[%g,0.3,0],'range':%g"), i,
                      MAX(frame - FIRST + 1, 0) * 0.02, i ? 0.5 : 20);
    const char *trace = trace_end(LAST);
    for (int i = 0; i < 4; i++) {
        bool strict = i < 2;
        replay_start((ReplaySpec){trace, .settings = textf(ROOMY "DistantLightMode=0 sim.LightPolicy=%s %s",
                                                           i % 2 ? "step" : "stagger",
                                                           strict ? "" : "sim.LightPolicy.slack=9")});
        uint32_t waited[2] = {0};
        while (replay_next())
            for (int lamp = 0; lamp < 2; lamp++)
                waited[lamp] += maps_of(lamp)->poses->waited;
        assert_int_equal(waited[0] == 0, strict);
        assert_true(waited[1] > 0);
    }
}

TEST(a_change_of_range_or_type_cannot_wait) {
    trace_begin(96, 64);
    trace_add(0, GROUND ONLOOKER LIGHT("lamp", "spot", "'position':[0,5,0],'direction':[0,-1,0],'range':9"));
    trace_add(3, LIGHT("lamp", "spot", "'range':12"));
    trace_add(6, LIGHT("lamp", "point", "'range':12"));
    trace_add(9, LIGHT("lamp", "directional", "'range':12"));
    const char *trace = trace_end(11);
    assert_same_frames(replay_file(trace, ROOMY), replay_file(trace, textf(ROOMY "%s", policy("POSE_KEEP"))));
}

TEST(the_future_is_known_under_step) {
    const char *trace = drifting_trace(DRIFT_ALL), *settings = "MaxPhysicalPages=256 sim.LightPolicy=step";
    const History *whole = replay_file(trace, settings);
    const History *alone = replay_with((ReplaySpec){trace, settings, .options.requests_alone = true});
    for (size_t frame = 0; frame < DRIFT_FRAMES; frame++) {
        const PageRecord *a = whole->frames[frame].pages, *b = alone->frames[frame].pages;
        assert_int_equal(arrlenu(b), arrlenu(a));
        for (size_t i = 0; i < arrlenu(a); i++)
            assert_true(a[i].id == b[i].id && a[i].x == b[i].x && a[i].y == b[i].y);
    }
    assert_false(target_uses(target_set(POOL_SET), R_PAGES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_source_of_immediate_does_as_the_engine),
        cmocka_unit_test(a_kept_pose_is_a_light_that_never_moved),
        cmocka_unit_test(a_level_is_sampled_with_its_own_pose),
        cmocka_unit_test(each_level_asks_for_the_pages_of_its_own_pose),
        cmocka_unit_test(step_waits_for_its_threshold_and_catches_up_at_rest),
        cmocka_unit_test(stagger_takes_equal_lights_in_turn),
        cmocka_unit_test(a_lamp_that_many_pixels_see_does_not_wait),
        cmocka_unit_test(a_change_of_range_or_type_cannot_wait),
        cmocka_unit_test(the_future_is_known_under_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
