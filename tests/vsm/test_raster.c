// work.texels counts every hit, so a surface that covers each texel once must give exactly the pages' area.
#include "support/pipeline.h"

// One clipmap level, whose texels are 2 cm, under a sun that looks along the world's axes.
#define ONE_LEVEL \
    "Clipmap.FirstLevel=12 Clipmap.LastLevel=12 ResolutionLodBiasDirectional=-8 MarkCoarsePagesDirectional=0 " \
    "UseReceiverMaskDirectional=0 UseHZB=0 NonNanite.UseHZB=0 MaxPhysicalPages=64"
#define NOON LIGHT("sun", "directional", "'direction':[0,-1,0]")
// It asks for the four pages around the origin.
#define OVERHEAD CAMERA("'position':[0,2,0],'look_at':[0,0,0]")

static size_t empty_texels(const SeenFrame *frame) {
    static float depths[PAGE_TEXELS];
    size_t empty = 0;
    for (size_t i = 0; i < arrlenu(frame->pages); i++) {
        read_page(frame->pages[i].slot, LAYER_DYNAMIC, depths);
        for (size_t t = 0; t < PAGE_TEXELS; t++)
            empty += depths[t] == 0;
    }
    return empty;
}

// In the uncached frame and in the one that fills the static layers.
static void check_coverage(const char *path, const char *settings, uint64_t layers) {
    replay_start((ReplaySpec){path, settings, .options.log_pages = true});
    for (const SeenFrame *frame; (frame = replay_next());) {
        assert_true(arrlenu(frame->pages) >= 4);
        assert_int_equal(empty_texels(frame), 0);
        assert_int_equal(frame->stats.counters[COUNTER_WORK_TEXELS], arrlenu(frame->pages) * PAGE_TEXELS * layers);
    }
}

// The place of a sheet's line, from -SHEET_LINES to SHEET_LINES.
typedef double Spacing(double line);
enum { SHEET_LINES = 24 };

// From half a texel apart to kilometres: every route, and vertices far past the guard band.
static double growing(double line) {
    return copysign(0.02 * (pow(1.7, fabs(line)) - 1), line);
}

// Through the middles of texels, so that samples lie exactly on edges and vertices.
static double on_samples(double line) {
    return 0.01 + 0.02 * copysign(line * line, line);
}

static const char *sheet(Spacing *spacing, double jitter, uint64_t seed, const char *fields) {
    const int side = 2 * SHEET_LINES + 1;
    Outline outline = {0};
    for (int i = 0; i < side * side; i++) {
        int column = i % side, row = i / side;
        double x = spacing(column - SHEET_LINES + random_between(&seed, -jitter, jitter));
        double z = spacing(row - SHEET_LINES + random_between(&seed, -jitter, jitter));
        arrput(outline.positions, ((Vec3){x, random_between(&seed, 3, 4), z}));
        if (column && row && random_below(&seed, 2))
            outline_add_quad(&outline, i, i - side, i - side - 1, i - 1);
        else if (column && row)
            outline_add_quad(&outline, i - 1, i, i - side, i - side - 1);
    }
    trace_begin(64, 64);
    trace_add_mesh("sheet", &outline, false);
    trace_at(0, BARE_GROUND, NOON, OVERHEAD);
    trace_add(0, ADD("sheet", "sheet", "'nanite':false%s"), fields);
    return trace_end(1);
}

TEST(shared_edges_leave_no_gap_and_hit_nothing_twice) {
    check_coverage(sheet(on_samples, 0, 1, ""), ONE_LEVEL, 1);
    check_coverage(sheet(on_samples, 0, 2, ",'scale':[-1,1,1]"), ONE_LEVEL, 1);
    for (uint64_t seed = 0; seed < 3; seed++)
        check_coverage(sheet(growing, 0.15, seed, ",'rotation':[0,0.3,0,1]"), ONE_LEVEL, 1);
}

TEST(back_faces_of_one_sided_meshes_cast_nothing) {
    const History *history = replay_file(sheet(on_samples, 0, 1, ",'scale':[1,-1,1],'position':[0,7,0]"), ONE_LEVEL);
    assert_int_equal(counter_total(history, 0, "work.texels"), 0);
}

// The diagonal of each plane crosses the pages, and its ends are up to 35 million texels away.
TEST(huge_triangles_cover_each_texel_once) {
    for (int power = 2; power <= 6; power++) {
        trace_begin(64, 64);
        trace_at(0, NOON, OVERHEAD);
        trace_add(0, ADD("ground", "plane", "'scale':1e%d,'rotation':[0,0.%d,0,1],'position':[0.3,0,0]"), power, power);
        check_coverage(trace_end(1), ONE_LEVEL, 1);
    }
}

// A closed surface that faces the origin and that every ray from there meets once.
static void add_shell(int rings, int segments, double roughness, uint64_t seed) {
    Outline outline = {0};
    for (int ring = 0; ring <= rings; ring++) {
        for (int segment = 0; segment < segments; segment++) {
            double polar = PI * ring / rings, azimuth = 2 * PI * segment / segments;
            Vec3 direction = {sin(polar) * sin(azimuth), cos(polar), sin(polar) * cos(azimuth)};
            arrput(outline.positions, vec3_scale(direction, 5 * pow(2, random_between(&seed, -roughness, roughness))));
            // Each pole is the first vertex of its ring.
            int next = (segment + 1) % segments, top = ring > 1, bottom = ring < rings;
            if (ring)
                outline_add_quad(&outline, (ring - 1) * segments + top * segment, (ring - 1) * segments + top * next,
                                 ring * segments + bottom * next, ring * segments + bottom * segment);
        }
    }
    trace_add_mesh("shell", &outline, false);
}

static size_t empty_camera_samples(void) {
    uvec2 size;
    CameraSample *samples = read_camera_samples(0, &size);
    size_t empty = 0;
    for (size_t i = 0; i < (size_t)size.x * size.y; i++)
        empty += samples[i].depth == 0;
    free(samples);
    return empty;
}

#define BULB_SETTINGS "DistantLightMode=0 UseHZB=0 NonNanite.UseHZB=0 MaxPhysicalPages=256 "

// The coarse shells' triangles pass through the near plane and behind the light on every face.
TEST(triangles_that_the_near_plane_cuts_meet_their_neighbours) {
    const int shapes[][2] = {{2, 3}, {3, 5}, {7, 11}, {24, 40}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        trace_begin(96, 64);
        add_shell(shapes[i][0], shapes[i][1], i < 3 ? 1 : 0.1, i);
        trace_at(0, ADD("shell", "shell", "'nanite':false,'rotation':[0.3,0.1,0.2,0.9]"),
                 LIGHT("bulb", "point", "'range':50"), CAMERA("'look_at':[1,0.8,-1],'fov':120"));
        check_coverage(trace_end(1), BULB_SETTINGS "ResolutionLodBiasLocal=-3", 1);
        assert_int_equal(empty_camera_samples(), 0);
    }
}

// The sun sees the inside of the shell's far half, all over the four pages. Its rough groups differ in their errors, so
// each cut mixes levels.
TEST(a_closed_mesh_has_no_cracks_at_any_level_of_detail) {
    trace_begin(64, 64);
    add_shell(48, 96, 0.005, 1);
    trace_at(0, BARE_GROUND, NOON, OVERHEAD, ADD("shell", "shell", "'position':[0,9,0],'rotation':[0.3,0,0.1,1]"));
    for (int frame = 1; frame <= 14; frame++)
        trace_add(frame, SET("sim.LodErrorTexels", "%g"), pow(1.4, frame - 5));
    const History *history = replay_start((ReplaySpec){trace_end(14), ONE_LEVEL, .options.log_pages = true});
    for (const SeenFrame *frame; (frame = replay_next());)
        assert_int_equal(empty_texels(frame), 0);
    assert_true(counter_at(history, 14, "work.static_triangles") * 8 < counter_at(history, 1, "work.static_triangles"));
}

// Only the spot light's last mip is drawn, where the sphere is 46, 23, 11 and 6 texels wide.
TEST(twice_as_far_is_a_half_to_a_quarter_of_the_triangles) {
    uint64_t triangles[4];
    for (size_t i = 0; i < COUNT_OF(triangles); i++) {
        trace_begin(64, 64);
        trace_at(0, ONLOOKER, LIGHT("lamp", "spot", "'range':200,'cone':5"));
        trace_add(0, ADD("ball", "sphere", "'position':[0,0,%d]"), -(16 << i));
        const History *history =
            replay_file(trace_end(0), "MarkPixelPages=0 sim.LodErrorTexels=0.1 MaxPhysicalPages=4");
        triangles[i] = counter_at(history, 0, "work.dynamic_triangles");
    }
    assert_in_range(triangles[0], 8 * triangles[3], 64 * triangles[3]);
}

// Squares about the origin, at random heights up to 3 m. The highest is in the middle of the list.
static void add_stack(int count, double half_side) {
    uint64_t seed = 1;
    Outline outline = {0};
    for (int i = 0; i < count; i++) {
        double height = i == count / 2 ? 3 : random_between(&seed, 2.2, 2.9);
        for (int corner = 0; corner < 4; corner++)
            arrput(outline.positions,
                   ((Vec3){corner & 1 ? half_side : -half_side, height, corner & 2 ? half_side : -half_side}));
        outline_add_quad(&outline, 4 * i, 4 * i + 2, 4 * i + 3, 4 * i + 1);
    }
    trace_add_mesh("stack", &outline, false);
}

TEST(a_tile_with_more_triangles_than_its_bin_holds_loses_none) {
    const History *histories[2];
    const int counts[] = {1, BIN_TRIANGLES + 20};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        trace_begin(64, 64);
        add_stack(counts[i], 3);
        trace_at(0, BARE_GROUND, NOON, OVERHEAD, ADD("stack", "stack", "'nanite':false"));
        histories[i] = replay_file(trace_end(0), ONE_LEVEL);
        assert_int_equal(counter_at(histories[i], 0, "work.texels"), 4 * PAGE_TEXELS * counts[i]);
    }
    assert_same_depths(histories[0], histories[1]);
}

// lavapipe ends a thread's loops after 65,535 turns. The work also fills several queues on the way.
TEST(seventy_thousand_triangles_in_one_tile_are_all_drawn) {
    enum { SQUARES = 350, COPIES = 100, SIDE = 12 };
    trace_begin(64, 64);
    add_stack(SQUARES, SIDE * 0.01);
    trace_at(0, BARE_GROUND, NOON, OVERHEAD);
    for (int i = 0; i < COPIES; i++)
        trace_add(0, ADD("%d", "stack", "'nanite':false,'position':[0.3,0,0.3]"), i);
    const History *history = replay_file(trace_end(0), ONE_LEVEL);
    assert_int_equal(counter_at(history, 0, "work.dynamic_triangles"), 2 * SQUARES * COPIES);
    assert_int_equal(counter_at(history, 0, "work.texels"), SQUARES * COPIES * SIDE * SIDE);
}

// How far the middle of what is drawn in a page is from the page's, in metres along the world's x and z.
static Vec3 drift_in(const PageRecord *page) {
    static float depths[PAGE_TEXELS];
    read_page(page->slot, LAYER_DYNAMIC, depths);
    Vec3 sum = {0};
    for (uint32_t i = 0; i < PAGE_TEXELS; i++) {
        uint32_t x = i % PAGE_SIZE, y = i / PAGE_SIZE;
        if (depths[i] != 0)
            sum = vec3_add(sum, (Vec3){63.5 - x, 1, 63.5 - y});
    }
    assert_near(sum.y, 20 * 20, 41);
    return (Vec3){sum.x / sum.y * 0.02, 0, sum.z / sum.y * 0.02};
}

static double wave(double turns) {
    double x = 2 * (turns - floor(turns + 0.5));
    return 4 * x * (1 - fabs(x));
}

// Each of the four pages has a square in its middle, at a height of its own. The phase is a hash, so any one will do.
TEST(wind_moves_vertices_by_its_documented_function) {
    enum { FRAMES = 8, PHASES = 1000 };
    const double heights[] = {0, 0.5, 0.8, 1};
    Outline outline = {0};
    for (int i = 0; i < 16; i++) {
        arrput(outline.positions, ((Vec3){(i & 4 ? -1.28 : 1.28) + (i & 1 ? 0.2 : -0.2), 3 + heights[i / 4],
                                          (i & 8 ? -1.28 : 1.28) + (i & 2 ? 0.2 : -0.2)}));
        if (i % 4 == 0)
            outline_add_quad(&outline, i, i + 2, i + 3, i + 1);
    }
    trace_begin(64, 64);
    trace_add_mesh("squares", &outline, false);
    trace_at(0, BARE_GROUND, NOON, OVERHEAD, ADD("squares", "squares", "'wpo':{'amplitude':1.2,'frequency':7}"));
    replay_start((ReplaySpec){trace_end(FRAMES - 1), ONE_LEVEL, .options.log_pages = true});
    double worst[PHASES] = {0}, best = INFINITY;
    for (const SeenFrame *frame; (frame = replay_next());) {
        for (int page = 0; page < 4; page++) {
            Vec3 drift = drift_in(&frame->pages[page]);
            for (int phase = 0; phase < PHASES; phase++) {
                double p = frame->stats.frame / 60.0 * 7 + (double)phase / PHASES;
                Vec3 sway = vec3_scale((Vec3){0.8 * wave(p), 0, 0.59375 * wave(p + 0.25)}, 1.2 * pow(heights[page], 2));
                worst[phase] = fmax(worst[phase], vec3_length(vec3_sub(drift, sway)));
            }
        }
    }
    for (int phase = 0; phase < PHASES; phase++)
        best = fmin(best, worst[phase]);
    assert_near(best, 0, 0.02);
}

// The merged depths of the requested pages, in address order, once the cache is in use. An stb_ds array.
static float *courtyard_depths(bool hardware_raster) {
    const History *history =
        replay_with((ReplaySpec){.path = "traces/courtyard.jsonl",
                                 .frame_limit = 4,
                                 .options = {.log_pages = true, .hardware_raster = hardware_raster}});
    const SeenFrame *frame = &history->frames[3];
    float *depths = NULL;
    for (size_t i = 0; i < arrlenu(frame->pages); i++)
        read_page(frame->pages[i].slot, LAYER_DYNAMIC, arraddnptr(depths, PAGE_TEXELS));
    return depths;
}

TEST(the_hardware_rasterizer_differs_only_at_a_few_texels) {
    float *compute = courtyard_depths(false), *hardware = courtyard_depths(true);
    assert_int_equal(arrlenu(compute), arrlenu(hardware));
    size_t covered = 0, coverage_differs = 0, depth_differs = 0;
    for (size_t i = 0; i < MIN(arrlenu(compute), arrlenu(hardware)); i++) {
        covered += compute[i] != 0;
        coverage_differs += (compute[i] != 0) != (hardware[i] != 0);
        // For a sun that is two texels of depth; for a local light, 0.01% of the distance.
        depth_differs += fabsf(compute[i] - hardware[i]) > compute[i] * (compute[i] > 0.4F ? 5e-7F : 1e-4F);
    }
    arrfree(compute);
    arrfree(hardware);
    print_message("of %zu covered texels, %zu differ in coverage and %zu in depth\n", covered, coverage_differs,
                  depth_differs);
    assert_true(covered > (size_t)20 * PAGE_TEXELS);
    assert_true(coverage_differs < covered / 1000);
    assert_true(depth_differs < covered / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_edges_leave_no_gap_and_hit_nothing_twice),
        cmocka_unit_test(back_faces_of_one_sided_meshes_cast_nothing),
        cmocka_unit_test(huge_triangles_cover_each_texel_once),
        cmocka_unit_test(triangles_that_the_near_plane_cuts_meet_their_neighbours),
        cmocka_unit_test(a_closed_mesh_has_no_cracks_at_any_level_of_detail),
        cmocka_unit_test(twice_as_far_is_a_half_to_a_quarter_of_the_triangles),
        cmocka_unit_test(a_tile_with_more_triangles_than_its_bin_holds_loses_none),
        cmocka_unit_test(seventy_thousand_triangles_in_one_tile_are_all_drawn),
        cmocka_unit_test(the_hardware_rasterizer_differs_only_at_a_few_texels),
        cmocka_unit_test(wind_moves_vertices_by_its_documented_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
