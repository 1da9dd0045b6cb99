// LODs, draw distances and the fields that keep casters and lights out, each against a count worked out here.
#include "support/blockout.h"
#include "support/pipeline.h"

#define BASE "MaxPhysicalPages=256 MarkCoarsePagesDirectional=0 "
// Every frame then draws all that is in range.
#define AFRESH "Cache=0 r.Shadow.RadiusThreshold=0 "

// The camera is 16:9 with a fov of 90, so the ball's 2 m fill 2 / (2 d * 9/16) of the screen from d metres.
// That is 0.25 from 7.11 m, 0.1 from 17.78 m and 0.05 from 35.56 m.
#define CHAIN \
    "{'op':'mesh','id':'nothing','positions':[],'indices':[]}," \
    "{'op':'mesh','id':'chain','shape':'sphere','lods':[{'mesh':'box','screen_size':0.25}," \
    "{'mesh':'plane','screen_size':0.1},{'mesh':'nothing','screen_size':0.05}]},"
#define BALL_OF(mesh, fields) ADD("ball", mesh, "'position':[0,2,0],'scale':2,'nanite':false" fields)
enum { SPHERE_TRIANGLES = 2 * 64 * 31, BOX_TRIANGLES = 12, PLANE_TRIANGLES = 2 };

// In each frame the camera is the next of these distances from [0,2,0].
static const char *walk(const char *events, const double *distances, int count) {
    trace_begin(96, 54);
    trace_add(0, "%s", events);
    for (int frame = 0; frame < count; frame++)
        trace_add(frame, CAMERA("'position':[0,%.6f,%.6f],'look_at':[0,2,0]"), 2 + 0.6 * distances[frame],
                  0.8 * distances[frame]);
    return trace_end(count - 1);
}

#define WALK(events, ...) walk(events, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static const History *run(const char *path, const char *settings) {
    return replay_file(path, textf(BASE "%s", settings));
}

// Of the only caster, on each map that drew it; 0 if none did.
static uint64_t triangles_each(const History *history, size_t frame) {
    uint64_t pairs = counter_at(history, frame, "non_nanite.drawn");
    uint64_t triangles =
        counter_at(history, frame, "work.static_triangles") + counter_at(history, frame, "work.dynamic_triangles");
    assert_true(pairs ? triangles % pairs == 0 : triangles == 0);
    return pairs ? triangles / pairs : 0;
}

static void check_frames(const History *history, const char *counter, const uint64_t *expected, size_t count) {
    assert_int_equal(arrlenu(history->frames), count);
    for (size_t frame = 0; frame < count; frame++)
        assert_int_equal(counter ? counter_at(history, frame, counter) : triangles_each(history, frame),
                         expected[frame]);
}

#define assert_counts(history, counter, ...) \
    check_frames(history, counter, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))
#define assert_triangles(history, ...) assert_counts(history, NULL, __VA_ARGS__)

// In the latest frame.
static size_t samples_covered(void) {
    uvec2 size;
    CameraSample *samples = read_camera_samples(0, &size);
    size_t covered = 0;
    for (size_t i = 0; i < (size_t)size.x * size.y; i++)
        covered += samples[i].depth > 0;
    free(samples);
    return covered;
}

TEST(a_lod_takes_over_at_its_screen_size) {
    const char *trace = WALK(BARE_GROUND SUN CHAIN BALL_OF("chain", ""), 7.0, 7.2, 17.7, 17.9, 35.4, 35.7, 3.5);
    assert_triangles(run(trace, AFRESH), SPHERE_TRIANGLES, BOX_TRIANGLES, BOX_TRIANGLES, PLANE_TRIANGLES,
                     PLANE_TRIANGLES, 0, SPHERE_TRIANGLES);
    assert_triangles(run(trace, AFRESH "r.StaticMeshLODDistanceScale=2"), BOX_TRIANGLES, BOX_TRIANGLES, PLANE_TRIANGLES,
                     0, 0, 0, SPHERE_TRIANGLES);
}

TEST(the_view_that_needs_the_most_picks_the_lod) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, SUN, CHAIN, BALL_OF("chain", ""), CAMERA("'position':[0,14,16],'look_at':[0,2,0]"));
    // 2 m are 0.25 of the height at a width of 14.22 m.
    trace_at(1, CAMERA("'view':1,'position':[0,62,80],'look_at':[0,2,0],'ortho_width':14.4"));
    trace_at(2, CAMERA("'view':1,'ortho_width':14"));
    trace_at(3, CAMERA("'view':1,'active':false"));
    assert_triangles(run(trace_end(3), AFRESH), PLANE_TRIANGLES, BOX_TRIANGLES, SPHERE_TRIANGLES, PLANE_TRIANGLES);
}

TEST(a_nanite_instance_has_no_lods) {
    const History *plain = run(WALK(BARE_GROUND SUN ADD("ball", "sphere", "'position':[0,2,0],'scale':2"), 20), "");
    assert_same_frames(
        plain,
        run(WALK(BARE_GROUND SUN CHAIN ADD("ball", "chain", "'position':[0,2,0],'scale':2,'auto_lods':true"), 20), ""));
}

// Depths depend on what the camera sees too, since that picks the pages.
TEST(a_lod_plays_its_own_clip_or_stands_still) {
    blockout("rigs/near.gltf", "0", "{" BALL "}", SLIDE("rest", 0) "," SLIDE("slide", 0));
    blockout("rigs/far.gltf", "0", "{" CUBE ",'scale':[1,2,1]}", SLIDE("slide", 0));
    static const char *const lods[][2] = {{"far", ",'animation':'slide'"}, {"box", ""}};
    for (size_t i = 0; i < COUNT_OF(lods); i++) {
        const char *start =
            textf(BARE_GROUND SUN "{'op':'mesh','id':'far','file':'%s'},"
                                  "{'op':'mesh','id':'near','file':'%s','lods':[{'mesh':'%s','screen_size':0.9}]},",
                  scratch_path("rigs/far.gltf"), scratch_path("rigs/near.gltf"), lods[i][0]);
        const History *chained = run(WALK(textf("%s" BALL_OF("near", ",'animation':'slide'"), start), 9, 9, 9), AFRESH);
        assert_triangles(chained, BOX_TRIANGLES, BOX_TRIANGLES, BOX_TRIANGLES);
        assert_same_depths(chained,
                           run(WALK(textf("%s" BALL_OF("%s", "%s"), start, lods[i][0], lods[i][1]), 9, 9, 9), AFRESH));
    }
}

static uint64_t triangles_within(const ClusterSet *set, double error) {
    uint64_t triangles = 0;
    for (const Cluster *cluster = set->clusters; cluster < set->clusters + set->cluster_count; cluster++)
        triangles += cluster->own.error <= error && cluster->parent.error > error ? cluster->triangle_count : 0;
    return triangles;
}

TEST(automatic_lods_halve_the_triangles_within_a_pixel_of_error) {
    static const double distances[] = {2, 3, 5, 9, 16, 30, 60, 120};
    const History *history =
        run(walk(BARE_GROUND SUN BALL_OF("sphere", ",'auto_lods':true"), distances, COUNT_OF(distances)), AFRESH);
    const Scene *scene = replayed_scene();
    const ClusterSet *set = scene->meshes[scene->instances[1].mesh].clusters;
    uint64_t before = SPHERE_TRIANGLES;
    assert_int_equal(triangles_each(history, 0), SPHERE_TRIANGLES);
    for (size_t frame = 1; frame < COUNT_OF(distances); frame++) {
        // One of 1,080 rows, in units of the mesh, which is scaled by 2.
        double pixel = distances[frame] * 2 * 9 / 16 / 1080 / 2;
        uint64_t triangles = triangles_each(history, frame);
        assert_true(triangles == before || triangles <= before * 55 / 100);
        assert_true(triangles >= triangles_within(set, pixel));
        before = triangles;
    }
    assert_in_range(before, 1, SPHERE_TRIANGLES / 16);
}

TEST(past_its_draw_distance_an_instance_is_neither_seen_nor_counted) {
    const char *trace = WALK(BARE_GROUND SUN BALL_OF("box", ",'draw_distance':10"), 9.9, 10.1, 19.9, 20.1, 9.9);
    // One pair for each of the sun's 17 levels.
    assert_counts(run(trace, AFRESH), "non_nanite.total", 17, 0, 0, 0, 17);
    assert_triangles(run(trace, AFRESH "r.ViewDistanceScale=2"), BOX_TRIANGLES, BOX_TRIANGLES, BOX_TRIANGLES, 0,
                     BOX_TRIANGLES);
    const char *alone = SUN ADD("ball", "box", "'position':[0,2,0],'scale':2,'draw_distance':10");
    assert_true(counter_at(run(WALK(alone, 9.9), ""), 0, "nanite.instances") > 0 && samples_covered() > 0);
    assert_true(counter_at(run(WALK(alone, 9.9, 10.1), ""), 1, "pages.requested") == 0 && samples_covered() == 0);
}

// Rows of 32 fill whole chunks, which go out of range one instance at a time.
TEST(a_crowd_is_counted_as_far_as_it_is_in_range) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, SUN, CAMERA("'position':[0,1,0],'look_at':[0,0,-5]"));
    for (int i = 1; i <= 100; i++)
        trace_add(0, ADD("%d", "box", "'position':[0,1,%d],'scale':0.5,'nanite':false,'draw_distance':40.5"), i, -i);
    trace_at(1, CAMERA("'position':[0,1,-50]"));
    trace_at(2, UPDATE("1", "'position':[1,1,-50]"), UPDATE("50", "'group':'same'"), REMOVE("51"), REMOVE("100"));
    trace_at(3, CAMERA("'position':[0,1,-130]"));
    const char *trace = trace_end(3);
    const History *history = run(trace, "");
    assert_counts(history, "non_nanite.total", 40UL * 17, 81UL * 17, 81UL * 17, 10UL * 17);
    assert_same_frames(history, run(trace, "sim.HierarchicalCulling=0"));
}

TEST(a_caster_that_comes_into_range_invalidates_as_if_it_were_added) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, SUN, CHAIN, CAMERA("'position':[0,26,32],'look_at':[0,2,0]"));
    trace_at(3, CAMERA("'position':[0,23,28]"), BALL_OF("plane", ""));
    const History *added = run(trace_end(4), "ResolutionLodBiasDirectional=-3");
    uint64_t pages = counter_at(added, 3, "causes.scene_update");
    assert_true(pages > 0);
    // By its draw distance, and by a last LOD that draws nothing.
    const char *const balls[] = {BALL_OF("plane", ",'draw_distance':36"), BALL_OF("fading", "")};
    for (size_t i = 0; i < COUNT_OF(balls); i++) {
        const char *events = textf(BARE_GROUND SUN CHAIN "{'op':'mesh','id':'fading','shape':'plane','lods':["
                                                         "{'mesh':'nothing','screen_size':0.07}]},%s",
                                   balls[i]);
        const History *revealed = run(WALK(events, 40, 40, 40, 35, 35), "ResolutionLodBiasDirectional=-3");
        assert_counts(revealed, "causes.scene_update", 0, 0, 0, pages, 0);
    }
}

TEST(a_sweep_keeps_distance_scales_apart) {
    const char *trace = WALK(BARE_GROUND SUN BALL_OF("box", ",'draw_distance':10"), 15);
    shell_ok("vsmsim sweep %s --vary r.ViewDistanceScale=1,2 --set MaxPhysicalPages=64 -o $SCRATCH/scales", trace);
    assert_string_equal(shell_ok("find $SCRATCH/scales -name '*.stats.*' | xargs zstdcat -f | "
                                 "jq 'select(has(\"frame\")).non_nanite.total' | sort"),
                        "0\n17\n");
}

TEST(a_hidden_instance_can_cast_and_hiding_it_invalidates_nothing) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, SUN, ONLOOKER, BALL_OF("box", ",'visible':false,'cast_hidden_shadow':true"));
    trace_at(2, UPDATE("ball", "'visible':true"));
    trace_at(3, UPDATE("ball", "'visible':false"));
    trace_at(4, UPDATE("ball", "'cast_hidden_shadow':false"));
    const char *trace = trace_end(4);
    assert_triangles(run(trace, AFRESH), BOX_TRIANGLES, BOX_TRIANGLES, BOX_TRIANGLES, BOX_TRIANGLES, 0);
    const History *cached = run(trace, "");
    assert_int_equal(counter_total(cached, 0, "causes.scene_update"), counter_at(cached, 4, "causes.scene_update"));
    assert_true(counter_at(cached, 4, "causes.scene_update") > 0);
    run(WALK(SUN BALL_OF("box", ",'visible':false,'cast_hidden_shadow':true"), 5), "");
    assert_int_equal(samples_covered(), 0);
}

// The ball's radius of 1 m is 0.01 of 100 m. The sun is uncached in frame 0 alone.
TEST(a_small_caster_stays_out_of_uncached_maps_only) {
    const char *events = BARE_GROUND SUN BALL_OF("sphere", "");
    assert_triangles(run(WALK(events, 101, 101), ""), 0, SPHERE_TRIANGLES);
    const char *trace = WALK(events, 99, 101, 49);
    assert_triangles(run(trace, "Cache=0"), SPHERE_TRIANGLES, 0, SPHERE_TRIANGLES);
    assert_triangles(run(trace, "Cache=0 r.Shadow.RadiusThreshold=0.02"), 0, 0, SPHERE_TRIANGLES);
    assert_triangles(run(trace, "Cache=0 NonNanite.UseRadiusThreshold=0"), SPHERE_TRIANGLES, SPHERE_TRIANGLES,
                     SPHERE_TRIANGLES);
}

TEST(each_step_of_the_nanite_bias_doubles_the_error) {
    const char *trace = WALK(BARE_GROUND SUN ADD("ball", "sphere", "'position':[0,2,0],'scale':2"), 4);
    const History *biased = run(trace, "r.Shadow.NaniteLODBias=-2");
    assert_same_frames(biased, run(trace, "sim.LodErrorTexels=0.125"));
    assert_true(counter_at(biased, 0, "work.dynamic_triangles") >
                counter_at(run(trace, ""), 0, "work.dynamic_triangles"));
}

#define LAMP(fields) LIGHT("lamp", "point", "'position':[0,2,0],'range':3" fields)
// A point light in view then has six full maps, and one out of view has none.
#define FULL "DistantLightMode=0 Cache.MaxLightAgeSinceLastRequest=0 "

TEST(a_light_that_is_too_small_or_too_far_has_no_maps) {
    // Its 3 m are 0.03 of half the screen from 100 m.
    const char *trace = WALK(BARE_GROUND LAMP(""), 99, 101, 49);
    assert_counts(run(trace, FULL), "maps.full", 6, 0, 6);
    assert_counts(run(trace, FULL "r.MinScreenRadiusForLights=0.06"), "maps.full", 0, 0, 6);
    trace = WALK(BARE_GROUND LAMP(",'draw_distance':20"), 19.9, 20.1, 9.9);
    assert_counts(run(trace, FULL), "maps.full", 6, 0, 6);
    assert_counts(run(trace, FULL "r.LightMaxDrawDistanceScale=0.5"), "maps.full", 0, 0, 6);
}

TEST(a_light_without_shadows_has_no_maps) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, ONLOOKER, SUN, LAMP(",'cast_shadow':false"));
    trace_at(1, LAMP(",'cast_shadow':true"));
    trace_at(2, LIGHT("sun", "directional", "'cast_shadow':false"));
    const char *trace = trace_end(2);
    assert_counts(run(trace, FULL), "maps.full", 17, 17 + 6, 6);
    assert_counts(run(trace, FULL "r.MegaLights.EnableForProject=1"), "maps.full", 17, 17, 0);
    assert_counts(run(trace, FULL "r.MegaLights.EnableForProject=1 r.MegaLights.Allowed=0"), "maps.full", 17, 17 + 6,
                  6);
}

TEST(a_lights_bias_adds_to_the_settings) {
    const History *own = run(
        WALK(GROUND LAMP(",'lod_bias':-3") LIGHT("sun", "directional", "'direction':[0.4,-1,0.3],'lod_bias':-2.5"), 5),
        "ResolutionLodBiasLocal=1");
    const char *plain = WALK(GROUND LAMP("") SUN, 5);
    assert_same_frames(own, run(plain, "ResolutionLodBiasLocal=-2 ResolutionLodBiasDirectional=-2.5"));
    assert_true(counter_at(own, 0, "pages.requested") > counter_at(run(plain, ""), 0, "pages.requested"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lod_takes_over_at_its_screen_size),
        cmocka_unit_test(the_view_that_needs_the_most_picks_the_lod),
        cmocka_unit_test(a_nanite_instance_has_no_lods),
        cmocka_unit_test(a_lod_plays_its_own_clip_or_stands_still),
        cmocka_unit_test(automatic_lods_halve_the_triangles_within_a_pixel_of_error),
        cmocka_unit_test(past_its_draw_distance_an_instance_is_neither_seen_nor_counted),
        cmocka_unit_test(a_crowd_is_counted_as_far_as_it_is_in_range),
        cmocka_unit_test(a_caster_that_comes_into_range_invalidates_as_if_it_were_added),
        cmocka_unit_test(a_sweep_keeps_distance_scales_apart),
        cmocka_unit_test(a_hidden_instance_can_cast_and_hiding_it_invalidates_nothing),
        cmocka_unit_test(a_small_caster_stays_out_of_uncached_maps_only),
        cmocka_unit_test(each_step_of_the_nanite_bias_doubles_the_error),
        cmocka_unit_test(a_light_that_is_too_small_or_too_far_has_no_maps),
        cmocka_unit_test(a_light_without_shadows_has_no_maps),
        cmocka_unit_test(a_lights_bias_adds_to_the_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
