#include "features/error/truth.h"
#include "support/drivers.h"
#include "support/embree.h"
#include "support/images.h"
#include "support/pipeline.h"
#include "support/random_trace.h"
#include "support/sample_scenes.h"
#include "vsm/local_light.h"

#define EVERY_PIXEL "sim.ErrorSamples=1000000"
// The truth needs no maps, and is found sooner without them.
#define TRUTH_ALONE EVERY_PIXEL " Enable=0"

// A sphere that is always drawn as a box, unless it is Nanite.
#define BALL "{'op':'mesh','id':'ball','shape':'sphere','lods':[{'mesh':'box','screen_size':4}]},"

typedef enum { NO_PAIR, LIT, SHADOWED } Visibility;

static Visibility embree_visibility(const RayScene *casters, RayHit hit, Vec3 point, const Light *light) {
    bool sun = light->type == LIGHT_DIRECTIONAL;
    Vec3 travel = sun ? vec3_scale(light->direction, 2000) : vec3_sub(point, light->position);
    bool from_behind = vec3_dot(hit.normal, travel) >= 0;
    if (!hit.instance || hit.instance->surface == SURFACE_UNLIT || (!sun && !light_reaches(light, travel)) ||
        (from_behind && hit.instance->surface != SURFACE_SUBSURFACE && hit.instance->surface != SURFACE_HAIR))
        return NO_PAIR;
    Vec3 lift = vec3_scale(hit.normal, from_behind ? -0.001 : 0.001);
    return rays_cast(casters, vec3_add(point, lift), vec3_add(travel, lift), -1, 0).instance ? SHADOWED : LIT;
}

// The suns, and then the local lights in view: the order in which pairs number them. An stb_ds array.
static const Light **paired_lights(const Scene *scene) {
    const Light **lights = NULL;
    Frustum frustum = frustum_without_limits(scene->cameras);
    for (int local = 0; local < 2; local++)
        for (const Light *light = scene->lights; light < scene->lights + arrlenu(scene->lights); light++)
            if (light->cast_shadow && (light->type != LIGHT_DIRECTIONAL) == local &&
                (!local || local_light_in_view(light, &frustum)))
                arrput(lights, light);
    return lights;
}

// Of the latest frame, for each pixel and within it for each light. Free the result.
static Visibility *device_visibilities(size_t pixels, size_t lights) {
    const Pipeline *pipeline = replaying()->pipeline;
    const Frame *frame = &pipeline->frames[(pipeline->delivered - 1) % FRAMES_IN_FLIGHT];
    uint32_t count = frame->targets[CAMERA_SET].results->queue_counts[CORE_QUEUES];
    TruePair *pairs = NEW_ARRAY(TruePair, count);
    gpu_read(test_gpu(), queues_slice(&target_set(CAMERA_SET)->queues, CORE_QUEUES, 0), pairs, count * sizeof *pairs);
    Visibility *visibilities = NEW_ARRAY(Visibility, pixels * lights);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t light = pairs[i].packed & ~PAIR_SHADOWED;
        assert_true(pairs[i].point < pixels && light < lights);
        visibilities[pairs[i].point * lights + light] = pairs[i].packed & PAIR_SHADOWED ? SHADOWED : LIT;
    }
    free(pairs);
    return visibilities;
}

// A pair that only one side has counts against them. Suns and local lights must each pass.
static void check_against_embree(const char *name) {
    const Scene *scene = replayed_scene();
    const Light **lights = paired_lights(scene);
    uint32_t width = scene->resolution[0], pixels = width * scene->resolution[1];
    Visibility *ours = device_visibilities(pixels, arrlenu(lights));
    RayScene *casters = rays_of_casters(scene), *surfaces = rays_of_surfaces(scene, ~(1U << SURFACE_TRANSLUCENT));
    double pairs[2] = {0}, agreeing[2] = {0}, shadowed[2] = {0};
    for (uint32_t i = 0; i < pixels; i++) {
        Vec3 point;
        uint32_t x = i % width, y = i / width;
        RayHit hit = rays_cast_pixel(surfaces, scene->cameras, x + 0.5, y + 0.5, &point);
        for (size_t n = 0; n < arrlenu(lights); n++) {
            Visibility theirs = embree_visibility(casters, hit, point, lights[n]), own = ours[i * arrlenu(lights) + n];
            bool local = lights[n]->type != LIGHT_DIRECTIONAL;
            pairs[local] += theirs != NO_PAIR || own != NO_PAIR;
            agreeing[local] += theirs != NO_PAIR && own == theirs;
            shadowed[local] += theirs == SHADOWED;
        }
    }
    rays_free(casters);
    rays_free(surfaces);
    free(ours);
    arrfree(lights);
    for (int local = 0; local < 2; local++) {
        print_message("%s, %s: %.3f%% of %.0f pairs agree; %.1f%% are in shadow\n", name, local ? "lamps" : "sun",
                      100 * agreeing[local] / pairs[local], pairs[local], 100 * shadowed[local] / pairs[local]);
        assert_true(pairs[local] > 2000 && agreeing[local] >= 0.995 * pairs[local]);
        assert_true(shadowed[local] > 0.02 * pairs[local] && shadowed[local] < 0.98 * pairs[local]);
    }
}

// Masks, wind, poses, a flat box, and all that a setting may hide, with changes in frames 1 and 12.
static const char *changing_scene(void) {
    write_masked_card(REPEAT, MIRRORED_REPEAT);
    trace_begin(192, 108);
    trace_at(0, BALL, MODEL, figure_mesh());
    trace_add_clutter(7, 14, (Vec3){0, 0, 0}, 5, NULL);
    trace_at(
        0, GROUND SUN LAMPS ONLOOKER, ADD("canopy", "model", "'position':[-3,3.4,3],'scale':2"),
        ADD("hedge", "model", "'position':[4,1,4],'scale':1.5,'surface':'subsurface','rotation':[0.6,0,0,0.8]"),
        ADD("guard", "figure", "'position':[0,0,5],'scale':1.5,'animation':'pace'"),
        ADD("tree", "sphere", "'position':[2,2,2],'scale':[-1,4,1],'rotation':[0,0.6,0,0.8],'wpo':{'amplitude':1.5}"),
        ADD("far", "box", "'position':[6,1,1],'scale':2,'draw_distance':1"),
        ADD("hidden", "box", "'position':[-2,1,6],'visible':false,'cast_hidden_shadow':true"),
        ADD("coarse", "ball", "'position':[-6,1,-1],'scale':2,'nanite':false"),
        LIGHT("faded", "point", "'position':[-1,3.7,7],'range':9,'draw_distance':1"),
        LIGHT("decor", "point", "'position':[1,3,7],'range':9,'cast_shadow':false"),
        ADD("sheet", "box", "'position':[3,2,5],'scale':[2,0,2]"),
        ADD("ghost", "box", "'position':[-5,1,3],'scale':2,'cast_shadow':false"));
    trace_at(1, UPDATE("canopy", "'position':[0,3.4,4.1]"), REMOVE("sheet"), UPDATE("ghost", "'mesh':'sphere'"),
             ADD("second", "figure", "'position':[-2,0,5],'scale':1.5,'animation':'pace'"));
    trace_at(12, REMOVE("coarse"), "{'op':'remove','mesh':'ball'},{'op':'mesh','id':'ball','shape':'box'},",
             ADD("late", "ball", "'position':[2,1,5],'scale':1.5,'surface':'unlit'"), REMOVE("guard"),
             UPDATE("canopy", "'position':[-2,3,6]"), UPDATE("hedge", "'visible':false"),
             CAMERA("'position':[6,9,9],'look_at':[0,0,0],'ortho_width':18"));
    return trace_end(12);
}

TEST(the_truth_agrees_with_embree_while_the_scene_changes) {
    replay_start((ReplaySpec){changing_scene(), TRUTH_ALONE, .options.error = true});
    for (const SeenFrame *seen; (seen = replay_next());)
        if (seen->stats.frame < 2 || seen->stats.frame > 10)
            check_against_embree(textf("frame %d", (int)seen->stats.frame));
}

// So many come to rest that the tree of still instances is built again.
TEST(the_truth_agrees_with_embree_after_a_crowd_has_moved_20_km_out) {
    trace_begin(128, 72);
    trace_at(0, ADD("ground", "plane", "'position':[20000,0,0],'scale':400"), SUN,
             LIGHT("point", "point", "'position':[20000,6,1],'range':14"),
             CAMERA("'position':[20000,4,9],'look_at':[20000,0,0]"));
    uint64_t seed = 1;
    for (int frame = 0; frame < 3; frame++)
        for (int i = 0; i < 600; i++)
            trace_add(frame, "{'op':'%s','id':'%d','mesh':'box','scale':0.3,'position':[%.3f,%.3f,%.3f]}",
                      frame ? "update" : "add", i, random_between(&seed, 19992, 20008), random_between(&seed, 0, 3),
                      random_between(&seed, -8, 6));
    replay_start((ReplaySpec){trace_end(9), TRUTH_ALONE, .options.error = true});
    for (const SeenFrame *seen; (seen = replay_next());)
        if (seen->stats.frame == 2 || seen->stats.frame == 9)
            check_against_embree(textf("frame %d", (int)seen->stats.frame));
}

static void check_first_frame(const char *name, const char *path) {
    replay_start((ReplaySpec){path, TRUTH_ALONE, {256, 144}, .options.error = true});
    replay_next();
    check_against_embree(name);
}

TEST(the_truth_agrees_with_embree_on_a_race_and_on_the_city) {
    check_first_frame("cocoa_temple", data_path("games/cocoa_temple/trace.jsonl.zst"));
    shell_ok("%s $SCRATCH city --frames 1", data_path("bench/make-traces"));
    check_first_frame("city", scratch_path("city.jsonl"));
}

static const History *measured(const char *trace, const char *settings) {
    return replay_with((ReplaySpec){trace, settings, .options.error = true});
}

static double percent_at(const History *history, size_t frame) {
    return 100.0 * (double)counter_at(history, frame, "error.wrong") /
           (double)counter_at(history, frame, "error.pairs");
}

// From straight above, at 1 cm a pixel, on a floor under a roof that covers x < 0. The camera is between them.
static void begin_roof(const char *roof_fields) {
    trace_begin(256, 64);
    trace_add(0,
              GROUND ADD("roof", "plane", "'position':[-20,2,0],'scale':40%s")
                  LIGHT("sun", "directional", "'direction':[0,-1,0]")
                      CAMERA("'position':[0,0.5,0],'look_at':[0,0,0],'ortho_width':2.56"),
              roof_fields);
}

TEST(the_counters_are_in_pixels_and_a_light_without_maps_is_unshadowed) {
    begin_roof("");
    const char *trace = trace_end(0);
    const struct {
        const char *settings;
        uint64_t wrong;
    } cases[] = {{EVERY_PIXEL, 0},
                 {TRUTH_ALONE, 128 * 64},
                 {"sim.ErrorSamples=64 Enable=0", 128 * 64},
                 {"sim.ErrorSamples=700 r.ScreenPercentage=50", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const History *history = measured(trace, cases[i].settings);
        assert_int_equal(counter_at(history, 0, "error.pairs"), 256 * 64);
        assert_int_equal(counter_at(history, 0, "error.wrong"), cases[i].wrong);
    }
}

// The first view is in the sun, the second under the roof, and the third sees a lamp's pool of light there too.
TEST(each_view_has_its_own_pairs) {
    begin_roof("");
#define VIEW(number, x, viewport) \
    CAMERA("'view':" #number ",'position':[" #x ",0.5,0],'look_at':[" #x ",0,0],'ortho_width':1,'viewport':" viewport)
    trace_at(0, VIEW(0, 5, "[0,0,128,64]"), VIEW(1, -5, "[128,0,64,64]"), VIEW(3, -15, "[192,0,64,32]"),
             LIGHT("lamp", "point", "'position':[-15,3,0],'range':4"));
    const char *trace = trace_end(0);
    const History *history = measured(trace, NULL);
    assert_int_equal(counter_at(history, 0, "error.pairs"), 128 * 64 + 64 * 64 + 2 * 64 * 32);
    assert_int_equal(counter_at(history, 0, "error.wrong"), 0);
    assert_int_equal(counter_at(measured(trace, "Enable=0"), 0, "error.wrong"), 64 * 64 + 2 * 64 * 32);
    assert_int_equal(pixels_of(rendered("%s --mode error --light lamp --set Enable=0", trace),
                               picture_legend(PICTURE_ERROR).colours[ERROR_LEAK - 1]),
                     64 * 32);
}

TEST(a_stale_shadow_is_wrong_by_the_area_that_its_caster_has_left) {
    begin_roof(",'invalidation':'static'");
    trace_at(3, UPDATE("roof", "'position':[-20.4,2,0]"));
    const char *trace = trace_end(3);
    const History *history = measured(trace, EVERY_PIXEL);
    assert_int_equal(counter_at(history, 2, "error.wrong"), 0);
    assert_int_equal(counter_at(history, 3, "error.wrong"), 40 * 64);
    Legend legend = picture_legend(PICTURE_ERROR);
    const Picture *picture = rendered("%s --mode error --frame 3 --set r.ScreenPercentage=50", trace);
    assert_int_equal(pixels_of(picture, legend.colours[ERROR_FALSE_SHADOW - 1]), 40 * 64);
    assert_int_equal(pixels_of(picture, legend.colours[ERROR_LEAK - 1]), 0);
    assert_int_equal(pixels_of(rendered("%s --mode error --set Enable=0", trace), legend.colours[ERROR_LEAK - 1]),
                     128 * 64);
}

// The box holds the whole sphere, so every true point lies in its shadow. Yet the camera sees the box's lit top.
TEST(a_coarse_lod_is_not_blamed_for_shadowing_the_surface_that_it_replaces) {
    const char *const lenses[] = {"'fov':20", "'ortho_width':3"};
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        trace_begin(64, 64);
        trace_add(0,
                  BALL ADD("ball", "ball", "'scale':2,'nanite':false")
                      LIGHT("sun", "directional", "'direction':[0,-1,0]")
                          CAMERA("'position':[0,9,0],'look_at':[0,0,0],%s"),
                  lenses[i]);
        const History *history = measured(trace_end(0), NULL);
        assert_true(counter_at(history, 0, "error.pairs") > 1000);
        assert_int_equal(counter_at(history, 0, "error.wrong"), 0);
    }
}

// The roof's edge is 2 m up, so a sun that leans by 0.1 moves its shadow by 20 pixels.
TEST(a_map_that_lags_behind_its_light_is_wrong_by_the_area_between_the_shadows) {
    begin_roof("");
    trace_at(3, LIGHT("sun", "directional", "'direction':[0.1,-1,0]"));
    const char *trace = trace_end(3);
    const History *lagging = measured(trace, EVERY_PIXEL " sim.LightPolicy=step sim.LightPolicy.texels=100000");
    assert_int_equal(counter_at(lagging, 3, "error.wrong"), 20 * 64);
    assert_true(counter_at(measured(trace, EVERY_PIXEL), 3, "error.wrong") <= 64);
}

TEST(thousands_of_lights_over_one_pixel_all_count) {
    trace_begin(4, 2);
    trace_at(0, GROUND CAMERA("'position':[0,1,0],'look_at':[0,0,0]"));
    for (int i = 0; i < 9000; i++)
        trace_add(0, "{'op':'light','id':'%d','type':'point','position':[0,%d,0],'range':20}", i, i % 9 ? 3 : -3);
    assert_int_equal(counter_at(measured(trace_end(0), "Enable=0"), 0, "error.pairs"), 4 * 2 * 8000);
}

TEST(shadows_that_ignore_the_wind_are_wrong) {
    trace_begin(192, 108);
    trace_at(0, GROUND SUN ONLOOKER);
    for (int i = 0; i < 4; i++)
        trace_add(0,
                  ADD("%d", "sphere",
                      "'position':[%d,2,3],'scale':[1,4,1],'rotation':[0,0.6,0,0.8],"
                      "'wpo':{'amplitude':1.5,'frequency':5,'disable_distance':20}"),
                  i, 3 * i - 5);
    const char *trace = trace_end(3);
#define SHARP "ResolutionLodBiasDirectional=-3 ResolutionLodBiasDirectionalMoving=-3 "
    const History *blown = measured(trace, SHARP);
    const History *rigid = measured(trace, SHARP "Clipmap.WPODisableDistance.LodBias=-8");
    for (size_t frame = 0; frame < 4; frame++) {
        print_message("%.2f%%, and %.2f%% with shadows at rest\n", percent_at(blown, frame), percent_at(rigid, frame));
        assert_true(percent_at(blown, frame) < 0.3 && percent_at(rigid, frame) > 2);
    }
}

static const char *sweep_total(const char *trace, const char *varied, const char *counter) {
    static int sweeps;
    const char *folder = scratch_path(textf("sweep%d", sweeps++));
    shell_ok("vsmsim sweep %s --error --set sim.ErrorSamples=4096 --vary %s -o %s", trace, varied, folder);
    return shell_ok(
        "for f in $(find %s -name '*.stats.jsonl.zst'); do vsmsim show $f --json | jq .total.%s; done | sort -n",
        folder, counter);
}

static const char *lively_clutter(void) {
    trace_begin(256, 144);
    trace_add_clutter(7, 14, (Vec3){0, 0, 0}, 5, "'nanite':true");
    trace_at(0, GROUND SUN ONLOOKER, LIGHT("point", "point", "'position':[0.5,4.5,1],'range':14"),
             ADD("cart", "box", "'position':[-3,1,4],'scale':2,'draw_distance':50"));
    trace_at(2, UPDATE("cart", "'position':[3,1,4]"));
    return trace_end(2);
}

TEST(every_loss_of_quality_raises_the_error_and_leaves_the_pairs) {
    const char *trace = lively_clutter();
    const History *best = measured(trace, NULL);
    const char *const losses[] = {
        "ResolutionLodBiasDirectional=3 ResolutionLodBiasDirectionalMoving=3",
        "r.MinScreenRadiusForLights=10",
        "r.ScreenPercentage=25",
        "MaxPhysicalPages=24 DynamicRes.MaxResolutionLodBias=0",
        "sim.LodErrorTexels=16",
        "r.ViewDistanceScale=0.01",
        "sim.InvalidationPolicy=oldest sim.InvalidationBudget=0",
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        const History *worse = measured(trace, losses[i]);
        print_message("%.2f%% against %.2f%%: %s\n", percent_at(worse, 2), percent_at(best, 2), losses[i]);
        assert_true(percent_at(worse, 2) > percent_at(best, 2) * 1.5);
        assert_int_equal(counter_total(worse, 0, "error.pairs"), counter_total(best, 0, "error.pairs"));
    }
}

TEST(a_sweep_gives_each_configuration_what_it_gets_alone) {
    const char *trace = lively_clutter(), *alone = "";
    const char *const pools[] = {"256", "24"};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const History *history = measured(trace, textf("sim.ErrorSamples=4096 MaxPhysicalPages=%s", pools[i]));
        alone = textf("%s%d\n", alone, (int)counter_total(history, 0, "error.wrong"));
    }
    assert_string_equal(sweep_total(trace, "MaxPhysicalPages=256,24", "error.wrong"), alone);
}

TEST(the_percentage_is_shown_and_can_have_a_budget) {
    begin_roof("");
    const char *trace = trace_end(1), *stats = scratch_path("roof.stats.jsonl");
    shell_ok("vsmsim run %s --error --set Enable=0 --set sim.ErrorSamples=64 -o %s", trace, stats);
    assert_contains(shell_ok("vsmsim show %s --budget 'error.percent<=50'", stats), "Shadow error: 50.000%");
    assert_near(number_at(vsmsim_json("show %s", stats), "error_percent"), 50, 0);
    assert_fails(vsmsim("show %s --budget 'error.percent<50'", stats), 1, "failed with 50");
    assert_fails(vsmsim("run %s --set Enable=0 --counters error.wrong --budget 'error.percent<1' -o /dev/null", trace),
                 1, "failed with 5");
    assert_fails(vsmsim("run %s --budget 'error.percent<1' -o /dev/null", trace), 2, "run --error");
}

static void check_driver(const char *driver) {
    static const char *command, *expected;
    if (!command) {
        command = textf("for trace in traces/device-check.jsonl %s %s; do vsmsim run $trace --counters error "
                        "--resolution 96x54 --frames 6 -o - | grep '\"type\":\"frame\"'; done",
                        changing_scene(), random_trace(1, false));
        expected = shell_ok("%s", command);
    }
    assert_string_equal(shell_ok("export %s; %s", driver, command), expected);
}

TEST(the_bytes_are_the_same_on_every_driver) {
    check_driver("VSMSIM_GPU_VARIANTS=1 VSMSIM_NOISE=1");
    check_driver(SWIFTSHADER);
    check_driver(current_lavapipe());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_truth_agrees_with_embree_while_the_scene_changes),
        cmocka_unit_test(the_truth_agrees_with_embree_after_a_crowd_has_moved_20_km_out),
        cmocka_unit_test(the_truth_agrees_with_embree_on_a_race_and_on_the_city),
        cmocka_unit_test(the_counters_are_in_pixels_and_a_light_without_maps_is_unshadowed),
        cmocka_unit_test(each_view_has_its_own_pairs),
        cmocka_unit_test(a_stale_shadow_is_wrong_by_the_area_that_its_caster_has_left),
        cmocka_unit_test(a_coarse_lod_is_not_blamed_for_shadowing_the_surface_that_it_replaces),
        cmocka_unit_test(a_map_that_lags_behind_its_light_is_wrong_by_the_area_between_the_shadows),
        cmocka_unit_test(thousands_of_lights_over_one_pixel_all_count),
        cmocka_unit_test(shadows_that_ignore_the_wind_are_wrong),
        cmocka_unit_test(every_loss_of_quality_raises_the_error_and_leaves_the_pairs),
        cmocka_unit_test(a_sweep_gives_each_configuration_what_it_gets_alone),
        cmocka_unit_test(the_percentage_is_shown_and_can_have_a_budget),
        cmocka_unit_test(the_bytes_are_the_same_on_every_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
