// Probing policies copy what they are given into their state, where the tests read it.
#include "support/light_space.h"
#include "support/patrol.h"

#define LAMP LIGHT("lamp", "spot", "'position':[6,3,2],'direction':[0,-1,0],'range':5,'cone':45")

enum { POOL = 64 };

static const History *start(const char *trace, const char *policy, const char *settings) {
    return replay_start((ReplaySpec){trace,
                                     textf("MaxPhysicalPages=%d DynamicRes.MaxResolutionLodBias=0 sim.Policy=%s %s",
                                           POOL, scratch_file("probe.glsl", policy), settings),
                                     .options = {.log_pages = true}});
}

static const Policies *policies(void) {
    return replaying()->features.policies->configurations;
}

static uvec4 state_of(const PageRecord *page) {
    uvec4 state;
    gpu_read(test_gpu(), gpu_place(&policies()->states[POLICY_EVICTION], page->slot * sizeof state), &state,
             sizeof state);
    return state;
}

static double as_real(uint32_t bits) {
    float real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

// The casters fill the queues of the first frame, and more suns at a fine bias the last one's requests.
// Both frames run again in part.
TEST(hooks_see_every_event_once) {
    const char *policy = "uint rank(Page page) { return 0u; }\n"
                         "void on_frame() { overall_set(0u, overall(0u) + 1u); }\n"
                         "void on_allocate(Page page) { overall_add(1u, 1u); overall_add(2u, page.cost); }\n"
                         "void on_hit(Page page) { overall_add(3u, 1u); overall_set(0u, 1000u); }\n"
                         "void on_evict(Page page) { overall_add(4u, 1u); }\n"
                         "void on_drop(Page page) { overall_add(5u, 1u); }\n";
    trace_begin(320, 180);
    trace_add(0, GROUND SUN);
    trace_add_clutter(1, 900, (Vec3){0, 0, 0}, 10, "'nanite':false");
    for (int frame = 0; frame < 12; frame++)
        trace_add(frame, CAMERA("'position':[%d,6,9],'look_at':[%d,0,4]"), frame % 3 * 8 - 8, frame % 4 * 5 - 8);
    trace_add(11, SET("ResolutionLodBiasDirectional", "-5") CAMERA("'position':[0,6,9],'look_at':[0,0,0],'fov':120"));
    for (int i = 0; i < 3; i++)
        trace_add(11, LIGHT("sun%d", "directional", "'direction':[0.1,-1,0]"), i);
    const History *history = start(trace_end(11), policy, "Cache.MaxPageAgeSinceLastRequest=1 NonNanite.UseHZB=0");
    Error error = {0};
    while (!replaying()->ended)
        assert_true(replay_advance(replaying(), &error));
    assert_true(target_set(POOL_SET)->queues.capacities[QUEUE_RASTER_JOBS + ROUND_NON_NANITE * QUEUES_PER_ROUND] >
                4096);
    assert_true(counter_at(history, 11, "pages.requested") > 4096);

    uint32_t overall[2][POLICY_OVERALL_WORDS];
    gpu_read(test_gpu(), gpu_place(&policies()->overall[POLICY_EVICTION], 0), overall, sizeof overall);
    const uint32_t *sums = overall[1];
    uint64_t expired = counter_total(history, 0, "lru.expired"), dropped = counter_total(history, 0, "lru.dropped");
    assert_int_equal(sums[0], 12);
    assert_int_equal(sums[1], counter_total(history, 0, "pages.new"));
    assert_true(sums[2] > 0);
    assert_int_equal(sums[3], counter_total(history, 0, "pages.mapped") - sums[1]);
    assert_int_equal(sums[4], counter_total(history, 0, "lru.evicted"));
    assert_int_equal(sums[5], expired + dropped);
    assert_true(sums[4] > 0 && expired > 0 && dropped > 0);
}

#define ON_EACH_REQUEST(state) \
    "uint rank(Page page) { return 0u; }\n" \
    "void on_allocate(inout Page page) { page.state = " state "; }\n" \
    "void on_hit(inout Page page) { page.state = " state "; }\n"

TEST(a_page_knows_its_place) {
    start(
        patrol_trace(LAMP),
        ON_EACH_REQUEST("uvec4(floatBitsToUint(vec2(page.distance, page.size)), page.address.y * 1000 + page.address.x,"
                        "page.level * 8 + int(page.sun) * 4 + int(page.coarse) * 2 + int(page.in_view))"),
        "MaxPhysicalPages=128");
    size_t lamp_pages = 0;
    for (int number = 0; number < 12; number++) {
        const SeenFrame *frame = replay_next();
        for (const PageRecord *page = frame->pages; page < frame->pages + arrlenu(frame->pages); page++) {
            bool sun = strcmp(page->light, "sun") == 0;
            Vec3 eye = patrol_camera(number);
            double distance = sun ? distance_to_page(eye, page) : vec3_length(vec3_sub(eye, (Vec3){6, 3, 2}));
            double size = sun ? sun_page_metres(page->level) : 2 * 5.0 / (MAP_PAGES >> page->level);
            uvec4 seen = state_of(page);
            assert_near(as_real(seen.x), distance, 0.02 + distance * 1e-4);
            assert_near(as_real(seen.y), size, size * 1e-4);
            assert_int_equal((int32_t)seen.z, page->y * 1000 + page->x);
            assert_int_equal(seen.w, page->level * 8 + sun * 4 + !page->by_pixels * 2 + 1);
            lamp_pages += !sun;
        }
    }
    assert_true(lamp_pages > 0);
}

TEST(a_policy_knows_the_frame_and_the_visits) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN);
    // It looks at the ground, except for the sky in frames 3 and 6.
    for (int frame = 0; frame < 8; frame++)
        trace_add(frame, CAMERA("'position':[1,3,0],'look_at':[1,%d,4],'cut':%s"), frame == 3 || frame == 6 ? 40 : 0,
                  frame == 7 ? "true" : "false");
    start(trace_end(7),
          ON_EACH_REQUEST("uvec4(page.visits * 100u + page.uses * 10u + page.lifetime, frame.pool + uint(frame.cut),"
                          "floatBitsToUint(vec2(rough_log2(frame.camera.y), frame.forward.z)))"),
          "MarkCoarsePagesDirectional=0");
    const SeenFrame *frame = NULL;
    for (int i = 0; i < 8; i++)
        frame = replay_next();
    uvec4 seen = state_of(&frame->pages[0]);
    assert_int_equal(seen.x, 3 * 100 + 5 * 10 + 6); // the first frame's pages were not kept
    assert_int_equal(seen.y, POOL + 1);
    assert_near(as_real(seen.z), 1.5, 0);
    assert_near(as_real(seen.w), 0.8, 1e-6);
}

// One box deforms, wholly within one page of the sun. The ground fills the view.
TEST(a_page_knows_its_light_its_pixels_and_its_dynamic_cost) {
    trace_begin(160, 96);
    trace_add(0, BARE_GROUND LIGHT("sun", "directional", "'direction':[0,-1,0]")
                     LIGHT("lamp", "point", "'position':[30,1,30],'range':1")
                         ADD("flag", "box", "'position':[1,9,1],'scale':0.1,'deforming':true,'nanite':false")
                             CAMERA("'position':[1,5,1],'look_at':[1,0,1.1],'ortho_width':100"));
    start(trace_end(3), ON_EACH_REQUEST("uvec4(page.light, page.pixels, page.dynamic_cost, page.cost)"), "");
    replay_next();
    replay_next();
    const SeenFrame *frame = replay_next();
    uint32_t pixels[2] = {0}, triangles = 0;
    for (const PageRecord *page = frame->pages; page < frame->pages + arrlenu(frame->pages); page++) {
        bool lamp = strcmp(page->light, "lamp") == 0;
        uvec4 seen = state_of(page);
        assert_int_equal(seen.x, replayed_scene()->lights[lamp].serial);
        assert_true(page->by_pixels || lamp || seen.y == 0);
        assert_int_equal(seen.w, 0);
        pixels[lamp] += seen.y;
        triangles += seen.z;
    }
    assert_int_equal(pixels[0], 160 * 96);
    assert_int_equal(triangles, 12);
}

// Release 0.1.0 left all these names to its users.
TEST(a_policy_on_pages_may_use_the_names_of_the_other_kinds) {
    const char *source = "#define pixels 3.0\n#define light 1\n"
                         "struct Shadow { uint cost; };\nPARAMETER float drift = 2.0;\n"
                         "float bias(Page page) { return drift * pixels; }\nuint pose(Shadow s) { return s.cost; }\n"
                         "uint rank(Page page) { return in_order(bias(page)) + pose(Shadow(page.age)); }\n";
    const char *uses = shell_ok("vsmsim policies %s", scratch_file("old.glsl", source));
    assert_contains(uses, "sim.Policy.drift=2");
    assert_lacks(uses, "LightPolicy");
    source = "// Page\n/* a Page */ uint pose(Shadow Pages) { return POSE_KEEP; }\nfloat global_bias() { return 1.0; }";
    uses = shell_ok("vsmsim policies %s", scratch_file("new.glsl", source));
    assert_contains(uses, "sim.LightPolicy=");
    assert_contains(uses, "sim.ResolutionPolicy=");
}

TEST(the_manuals_examples_compile) {
    const char *uses =
        shell_ok("awk -v to=$SCRATCH/example '/^```/ { file = /glsl/ ? to (++n) \".glsl\" : \"\"; next } "
                 "file { print >file }' docs/policies.md;"
                 "for file in $SCRATCH/example*.glsl; do vsmsim policies $file || exit; done");
    assert_contains(uses, "sim.Policy.patience=30");
    assert_contains(uses, "sim.LightPolicy.near=20");
    assert_contains(uses, "sim.ResolutionPolicy.least=1000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_see_every_event_once),
        cmocka_unit_test(a_page_knows_its_place),
        cmocka_unit_test(a_policy_knows_the_frame_and_the_visits),
        cmocka_unit_test(a_page_knows_its_light_its_pixels_and_its_dynamic_cost),
        cmocka_unit_test(a_policy_on_pages_may_use_the_names_of_the_other_kinds),
        cmocka_unit_test(the_manuals_examples_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
