#include "common/cost.h"
#include "support/embree.h"
#include "support/images.h"
#include "support/pipeline.h"
#include "support/sample_scenes.h"

#define HARD "--mode mask --set SMRT.RayCountDirectional=0 --set SMRT.RayCountLocal=0"

typedef struct {
    double facing, shadowed, agreeing; // pixels
} Agreement;

// On a sample of the pixels. Rays run from the light, as its faces are culled, and stop 1 mm above the surface.
static Agreement compare(const Picture *mask, const Scene *scene, const RayScene *rays, const Light *light) {
    bool sun = light->type == LIGHT_DIRECTIONAL;
    Agreement sum = {0};
    for (uint32_t i = 0; i<mask->width * mask->height; i += mask->width> 1000 ? 13 : 3) {
        uint32_t x = i % mask->width, y = i / mask->width;
        Vec3 point;
        RayHit hit = rays_cast_pixel(rays, scene->cameras, x + 0.5, y + 0.5, &point);
        point = vec3_add(point, vec3_scale(hit.normal, 0.001));
        Vec3 travel = sun ? vec3_scale(light->direction, 300) : vec3_sub(point, light->position);
        if (!hit.instance || vec3_dot(hit.normal, travel) >= 0 || (!sun && !light_reaches(light, travel)))
            continue;
        bool shadowed = rays_cast(rays, point, travel, -1, 0).instance;
        sum.facing++;
        sum.shadowed += shadowed;
        sum.agreeing += pixel_at(mask, x, y) == (shadowed ? 0 : 255);
    }
    print_message("%s: %.2f%% of %.0f pixels agree; %.1f%% are in shadow\n", light->id, 100 * sum.agreeing / sum.facing,
                  sum.facing, 100 * sum.shadowed / sum.facing);
    return sum;
}

// Of the trace's first frame.
static void check_masks(const char *trace, const char *const *lights) {
    const Scene *scene = play_with((PlaybackOptions){.path = trace, .without_clusters = true});
    RayScene *rays = rays_of_casters(scene);
    double worst = 1, least_shadow = 1;
    for (; *lights; lights++) {
        const Picture *mask = rendered("%s " HARD " --light '%s'", trace, *lights);
        assert_int_equal(mask->channels, 1);
        Agreement sum = compare(mask, scene, rays, light_named(*lights));
        assert_true(sum.facing > 5000);
        worst = MIN(worst, sum.agreeing / sum.facing);
        least_shadow = MIN(least_shadow, sum.shadowed / sum.facing);
    }
    rays_free(rays);
    assert_true(worst >= 0.99);
    assert_true(least_shadow > 0.015); // so that a blank mask fails
}

static const char *clutter(const char *camera) {
    trace_begin(640, 360);
    trace_add_clutter(7, 14, (Vec3){0, 0, 0}, 5, NULL);
    trace_add(0, GROUND SUN LAMPS "%s", camera);
    return trace_end(0);
}

TEST(hard_masks_match_embree_for_every_type_of_light) {
    check_masks(clutter(ONLOOKER), (const char *[]){"sun", "spot", "point", "rect", NULL});
}

TEST(hard_masks_match_embree_in_an_orthographic_view) {
    check_masks(clutter(CAMERA("'position':[6,9,9],'look_at':[0,0,0],'ortho_width':18")),
                (const char *[]){"sun", "point", NULL});
}

TEST(hard_masks_match_embree_on_the_city) {
    shell_ok("%s $SCRATCH city --frames 1", data_path("bench/make-traces"));
    check_masks(scratch_path("city.jsonl"), (const char *[]){"sun", "lamp0,1", "glow18", NULL});
}

// From straight above, at 1 cm a pixel, on a floor under a one-sided roof that covers x < 0. The camera is between
// them.
static const char *roof(double height, const char *light) {
    trace_begin(256, 64);
    trace_add(0,
              GROUND ADD("roof", "plane", "'position':[-20,%g,0],'scale':40") "%s" CAMERA(
                  "'position':[0,0.5,0],'look_at':[0,0,0],'ortho_width':2.56"),
              height, light);
    return trace_end(0);
}

// Between the places where 10% and 90% of the light arrives, in metres, and where half of it does.
static double penumbra(const char *trace, const char *options, double *middle) {
    const Picture *mask = rendered("%s --mode mask %s", trace, options);
    double width = 0, dark = 0;
    for (uint32_t x = 0; x < mask->width; x++) {
        double lit = 0;
        for (uint32_t y = 0; y < mask->height; y++)
            lit += pixel_at(mask, x, y) / 255.0 / mask->height;
        width += lit > 0.1 && lit < 0.9 ? 0.01 : 0;
        dark += (1 - lit) * 0.01;
    }
    *middle = dark - 1.28;
    return width;
}

// A straight edge uncovers 10% and 90% of a disk this share of its diameter apart.
#define DISK_SPAN 0.687
#define LONG_RAYS "--set SMRT.RayLengthScaleDirectional=20 --set SMRT.MaxRayAngleFromLight=0.5"

static void check_penumbra(double height, const char *light, double expected) {
    double middle, width = penumbra(roof(height, light), LONG_RAYS, &middle);
    print_message("a penumbra of %.2f m, against %.3f m\n", width, expected);
    assert_near(width, expected, 0.02 + 0.1 * expected);
    assert_near(middle, 0, 0.02 + 0.05 * expected);
}

TEST(a_suns_penumbra_follows_its_angle_and_the_blockers_height) {
    const double cases[][2] = {{2, 5}, {4, 5}, {4, 10}, {4, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_penumbra(cases[i][0],
                       textf(LIGHT("sun", "directional", "'direction':[0,-1,0],'source_angle':%g"), cases[i][1]),
                       DISK_SPAN * 2 * cases[i][0] * tan(cases[i][1] * M_PI / 360));
}

TEST(a_lamps_penumbra_follows_its_size_and_the_blockers_height) {
#define LAMP(type, size) LIGHT("lamp", type, "'position':[0,8,0],'direction':[0,-1,0],'range':20," size)
    check_penumbra(2, LAMP("point", "'source_radius':0.4"), DISK_SPAN * 0.8 * 2 / 6);
    check_penumbra(4, LAMP("point", "'source_radius':0.4"), DISK_SPAN * 0.8);
    check_penumbra(4, LAMP("spot", "'source_radius':0.2"), DISK_SPAN * 0.4);
    check_penumbra(4, LAMP("rect", "'size':[0.8,0.2]"), 0.8 * 0.8);
}

TEST(pcf_spreads_an_edge_over_its_texels) {
    // A texel is 2 cm, and the filter 9 texels wide.
    const char *trace = roof(2, LIGHT("sun", "directional", "'direction':[0,-1,0]"));
    double middle;
    assert_near(penumbra(trace, HARD " --set sim.PCFRadius=4", &middle), 0.16, 0.021);
    assert_near(middle, 0, 0.021);
    assert_near(penumbra(trace, HARD, &middle), 0, 0);
}

static const History *projected(const char *trace, const char *settings) {
    return replay_with((ReplaySpec){trace, settings, .options = {.hash_depth = true, .project = true}});
}

TEST(the_counters_count_pairs_of_pixel_and_light) {
    const char *trace = roof(2, LIGHT("sun", "directional", "'direction':[0,-1,0],'source_angle':0"));
    const History *whole = projected(trace, NULL);
    assert_int_equal(counter_at(whole, 0, "shading.shadowed"), 128 * 64);
    assert_int_equal(counter_at(whole, 0, "shading.coarser") + counter_at(whole, 0, "shading.missing"), 0);
    const History *coarse = projected(trace, "MarkPixelPages=0");
    assert_int_equal(counter_at(coarse, 0, "shading.coarser"), 256 * 64);
    assert_int_equal(counter_at(coarse, 0, "shading.shadowed"), 128 * 64);
    const History *none = projected(trace, "MarkPixelPages=0 MarkCoarsePagesDirectional=0");
    assert_int_equal(counter_at(none, 0, "shading.missing"), 256 * 64);
    assert_int_equal(counter_at(none, 0, "shading.shadowed"), 0);
}

TEST(taps_and_rays_are_counted_and_cost) {
    const char *trace = roof(2, LIGHT("sun", "directional", "'direction':[0,-1,0],'source_angle':1"));
    const History *hard = projected(trace, "SMRT.RayCountDirectional=0");
    assert_int_equal(counter_at(hard, 0, "shading.taps"), 256 * 64);
    assert_int_equal(counter_at(hard, 0, "shading.rays"), 0);
    const History *filtered = projected(trace, "SMRT.RayCountDirectional=0 sim.PCFRadius=1");
    assert_int_equal(counter_at(filtered, 0, "shading.taps"), 256 * 64 * (1 + 9));
    const History *soft = projected(trace, "SMRT.RayCountDirectional=16 SMRT.AdaptiveRayCount=0");
    uint64_t rays = counter_at(soft, 0, "shading.rays"), taps = counter_at(soft, 0, "shading.taps");
    assert_int_equal(rays, 256 * 64 * 16);
    assert_true(taps > rays);
    uint64_t plain = counter_at(replay_with((ReplaySpec){.path = trace}), 0, "work.cost");
    assert_near(counter_at(soft, 0, "work.cost") - plain, (taps * COST_OF_TAP + rays * COST_OF_RAY) / 1e3, 1);
}

TEST(a_distant_light_casts_shadows_from_its_one_page) {
    const History *history = projected(roof(4, LAMP("point", "'source_radius':0")), "DistantLightMode=2");
    assert_int_equal(counter_at(history, 0, "maps.single_page"), 6);
    assert_int_equal(counter_at(history, 0, "shading.shadowed"), 128 * 64);
    assert_int_equal(counter_at(history, 0, "shading.coarser") + counter_at(history, 0, "shading.missing"), 0);
}

TEST(projection_and_verification_change_no_other_counter) {
    const char *run = "vsmsim run traces/double-shadow.jsonl --resolution 320x180 --hash-depth -o -";
    const char *frames =
        "grep '\"type\":\"frame\"' | sed -E 's/\"(shading|stale)\":\\{[^}]*\\},//g; s/\"cost\":[0-9]+//'";
    const char *plain = shell_ok("%s | %s", run, frames);
    assert_contains(plain, "\"hash\"");
    assert_string_equal(shell_ok("%s --project --verify | %s", run, frames), plain);
}

TEST(scenario_light_limit) {
    double over[3], requested[3];
    for (int i = 0; i < 3; i++) {
        const cJSON *run =
            vsmsim_json("run traces/light-limit.jsonl --project --frames 1 --resolution 160x90 -o /dev/null "
                        "--set OnePassProjection.MaxLightsPerPixel=%d",
                        8 << i);
        over[i] = number_at(run, "total.shading.over_light_limit");
        requested[i] = number_at(run, "total.pages.requested");
    }
    // The floor's pixels have 20 lights each, so 12 and 4 too many; the plinth's sides have up to 10.
    assert_near(over[0] / over[1], 3, 0.05);
    assert_true(over[1] > 0 && over[2] == 0);
    assert_true(requested[0] == requested[1] && requested[1] == requested[2]);
}

// Lamps in one place, each of which costs a thread some thousand turns of its loops.
static const char *stacked_lamps(int count) {
    trace_begin(20, 12);
    trace_add(0, GROUND ADD("crate", "box", "'position':[0,1,0],'scale':2")
                     CAMERA("'position':[0,6,1],'look_at':[0,0,0]"));
    for (int i = 0; i < count; i++)
        trace_add(
            0, LIGHT("%d", "spot", "'position':[3,6,0],'direction':[0,-1,0],'range':40,'cone':80,'source_radius':0.5"),
            i);
    return textf("%s --set SMRT.RayCountLocal=16 --set SMRT.SamplesPerRayLocal=16 --set SMRT.AdaptiveRayCount=0",
                 trace_end(0));
}

TEST(every_one_of_many_overlapping_lights_counts) {
    enum { COUNT = 200, LIMIT = 150 };
    const char *run = "run --project -o /dev/null --set OnePassProjection.MaxLightsPerPixel";
    const char *one = stacked_lamps(1), *many = stacked_lamps(COUNT);
    double soft = number_at(vsmsim_json("%s=1 %s", run, one), "total.shading.shadowed");
    double hard = number_at(vsmsim_json("%s=1 %s --set SMRT.RayCountLocal=0", run, one), "total.shading.shadowed");
    double facing = number_at(vsmsim_json("%s=1 %s", run, stacked_lamps(2)), "total.shading.over_light_limit");
    assert_true(soft > 0 && facing > 0);
    const cJSON *all = vsmsim_json("%s=%d %s", run, LIMIT, many);
    assert_near(number_at(all, "total.shading.shadowed"), LIMIT * soft + (COUNT - LIMIT) * hard, 0);
    assert_near(number_at(all, "total.shading.over_light_limit"), (COUNT - LIMIT) * facing, 0);
    const Picture *alone = rendered("%s --mode mask", one);
    const Picture *among =
        rendered("%s --mode mask --light %d --set OnePassProjection.MaxLightsPerPixel=%d", many, LIMIT - 1, LIMIT);
    assert_int_equal(pixels_differing(alone, among), 0);
}

static const char *lit_yard(const char *crate, const char *lights) {
    trace_begin(96, 54);
    trace_add(0, GROUND ONLOOKER ADD("crate", "box", "'position':[0,1,0],'scale':2%s"), crate);
    trace_add(0, LIGHT("sun", "directional", "'direction':[0.4,-1,0.3]%s"), lights);
    trace_add(0, LIGHT("spot", "spot", "'position':[3,5,0],'direction':[-1,-2,0]%s"), lights);
    trace_add(0, LIGHT("point", "point", "'position':[-3,3,2]%s"), lights);
    return textf("%s --set MaxPhysicalPages=128", trace_end(0));
}

// As where nothing is in its way.
TEST(a_light_without_maps_shines_without_a_shadow) {
    const char *shadowed = lit_yard("", ""), *unblocked = lit_yard(",'cast_shadow':false", "");
    const char *unshadowed = lit_yard("", ",'cast_shadow':false");
    const Picture *all = rendered("%s", unblocked), *spot = rendered("%s --light spot", unblocked);
    assert_true(pixels_differing(all, rendered("%s", shadowed)) > 50);
    assert_int_equal(pixels_differing(all, rendered("%s", unshadowed)), 0);
    assert_int_equal(pixels_differing(spot, rendered("%s --light spot", unshadowed)), 0);
    assert_int_equal(
        pixels_differing(spot, rendered("%s --light spot --set r.MegaLights.EnableForProject=1", shadowed)), 0);
    assert_int_equal(pixels_differing(rendered("%s --light sun", unblocked),
                                      rendered("%s --lights '*:draw_distance=1'", unshadowed)),
                     0);
    assert_int_equal(pixels_differing(rendered("%s --mode stale", unblocked), rendered("%s --mode stale", unshadowed)),
                     0);
}

static const Picture *moved_by(Vec3 at, const char *options) {
    trace_begin(640, 360);
    trace_add_clutter(7, 14, at, 5, NULL);
    trace_add(0, ADD("ground", "plane", "'position':[%.4f,%.4f,%.4f],'scale':400") SUN, at.x, at.y, at.z);
    trace_add(0, LIGHT("point", "point", "'position':[%.4f,%.4f,%.4f],'range':14"), at.x, at.y + 5, at.z);
    trace_add(0, CAMERA("'position':[%.4f,%.4f,%.4f],'look_at':[%.4f,%.4f,%.4f]"), at.x, at.y + 4, at.z + 9, at.x, at.y,
              at.z);
    return rendered("%s %s", trace_end(0), options);
}

// The sun's texels are fixed to the world, so they fall elsewhere on the scene.
TEST(a_scene_20_km_out_gives_the_same_picture) {
    const Picture *near = moved_by((Vec3){0, 0, 0}, HARD), *far = moved_by((Vec3){16000.37, 0.11, -12000.53}, HARD);
    double share = (double)pixels_differing(near, far) / (640 * 360);
    print_message("%.3f%% of the pixels differ\n", 100 * share);
    assert_true(share < 0.005 && pixels_of(near, 255) < 640 * 360 * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_masks_match_embree_for_every_type_of_light),
        cmocka_unit_test(hard_masks_match_embree_in_an_orthographic_view),
        cmocka_unit_test(hard_masks_match_embree_on_the_city),
        cmocka_unit_test(a_suns_penumbra_follows_its_angle_and_the_blockers_height),
        cmocka_unit_test(a_lamps_penumbra_follows_its_size_and_the_blockers_height),
        cmocka_unit_test(pcf_spreads_an_edge_over_its_texels),
        cmocka_unit_test(the_counters_count_pairs_of_pixel_and_light),
        cmocka_unit_test(taps_and_rays_are_counted_and_cost),
        cmocka_unit_test(a_distant_light_casts_shadows_from_its_one_page),
        cmocka_unit_test(projection_and_verification_change_no_other_counter),
        cmocka_unit_test(scenario_light_limit),
        cmocka_unit_test(every_one_of_many_overlapping_lights_counts),
        cmocka_unit_test(a_light_without_maps_shines_without_a_shadow),
        cmocka_unit_test(a_scene_20_km_out_gives_the_same_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
