// Camera samples and page depths against rays cast by Embree.
#include "support/embree.h"
#include "support/gltf_files.h"
#include "support/light_space.h"
#include "support/pipeline.h"
#include "support/sample_scenes.h"

// Every caster is drawn whole, in full detail, wherever pixels ask.
#define EXACT "UseReceiverMaskDirectional=0 sim.LodErrorTexels=0 DistantLightMode=0 MaxPhysicalPages=256 "
#define FULL_DETAIL "'nanite':false"
// In texels: vertices snap to 1/256 of one, which tilts long edges by a little more.
#define SLACK 0.02

// The true distance at a point of a map, or infinity.
typedef double Truth(const void *context, double x, double y);

// Whether some ray within SLACK of the sample gives this distance. A surface's outline may pass between the rays.
static bool agrees(double distance, double tolerance, Truth *truth, const void *context, double x, double y) {
    double low = truth(context, x, y), high = low;
    for (int i = 0; i < 4 && !(distance >= low - tolerance && distance <= high + tolerance); i++) {
        double other = truth(context, x + (i & 1 ? SLACK : -SLACK), y + (i & 2 ? SLACK : -SLACK));
        low = fmin(low, other), high = fmax(high, other);
    }
    return distance >= low - tolerance && distance <= high + tolerance;
}

typedef struct {
    RayScene *rays;
    const Light *light;
    const PageRecord *page;
} PageView;

// Along the light, from the plane through the world's origin.
static double sun_truth(const void *context, double x, double y) {
    const PageView *view = context;
    Affine axes = light_axes(view->light);
    double size = sun_page_metres(view->page->level);
    Vec3 from = affine_vector(&axes, (Vec3){(view->page->x + x / 128) * size, (view->page->y + y / 128) * size, 0});
    double eye = vec3_dot(replayed_scene()->cameras[0].position, axes.axis[2]);
    return rays_cast(view->rays, from, axes.axis[2], eye - 500, INFINITY).distance;
}

static Vec3 local_ray(const PageView *view, double x, double y) {
    Affine axes = face_axes(view->light, view->page->part);
    double half = 8192 >> view->page->level, slope = face_slope(view->light);
    return affine_vector(&axes, (Vec3){((view->page->x * 128 + x) / half - 1) * slope,
                                       ((view->page->y * 128 + y) / half - 1) * slope, 1});
}

// Along the map's axis. Whatever is out of range may be drawn or not.
static double local_truth(const void *context, double x, double y) {
    const PageView *view = context;
    Vec3 ray = local_ray(view, x, y);
    return fmin(rays_cast(view->rays, view->light->position, ray, 0.01, INFINITY).distance,
                view->light->range / vec3_length(ray));
}

static bool texel_agrees(const PageView *view, const Map *map, double depth, double x, double y) {
    if (view->light->type != LIGHT_DIRECTIONAL) {
        double distance = fmin(0.01 / depth, view->light->range / vec3_length(local_ray(view, x, y)));
        return agrees(distance, distance * 1e-4, local_truth, view, x, y);
    }
    double range = ldexp(0.01, view->page->level + 1) * 2000;
    double distance = depth == 0 ? INFINITY : map->sun_depth_center * 0.01 + (0.5 - depth) * range;
    return agrees(distance, range * 2e-7, sun_truth, view, x, y);
}

static const Light *light_of(const PageRecord *page) {
    const Light *light = replayed_scene()->lights;
    while (strcmp(light->id, page->light) != 0)
        light++;
    return light;
}

typedef struct {
    size_t pages, texels, covered;
    uint32_t parts; // a bit for each cube face or view
} Checked;

// Takes every `step`th texel of the pages that pixels asked for, and the texels all round their edges.
static Checked check_pages(const SeenFrame *frame, uint32_t step) {
    static float depths[PAGE_TEXELS];
    Checked checked = {0};
    PageView view = {.rays = rays_of_casters(replayed_scene())};
    for (view.page = frame->pages; view.page < frame->pages + arrlenu(frame->pages); view.page++) {
        const PageRecord *page = view.page;
        if (!page->by_pixels)
            continue;
        assert_int_not_equal(page->state, PAGE_STATE_OVERFLOW);
        view.light = light_of(page);
        const Map *map = map_of_page(page);
        read_page(page->slot, LAYER_DYNAMIC, depths);
        for (uint32_t i = 0; i < PAGE_TEXELS; i++) {
            uint32_t x = i % PAGE_SIZE, y = i / PAGE_SIZE;
            if (i % step && ((x % 127 && y % 127) || (x + y) % 3))
                continue;
            if (!texel_agrees(&view, map, depths[i], x + 0.5, y + 0.5))
                fail_msg("frame %d, %s, part %u, level %d, page (%d, %d): texel (%u, %u) is %.9g",
                         (int)frame->stats.frame, page->light, page->part, page->level, page->x, page->y, x, y,
                         depths[i]);
            checked.texels++;
            checked.covered += depths[i] != 0;
        }
        checked.pages++;
        checked.parts |= 1U << page->part;
    }
    rays_free(view.rays);
    return checked;
}

// Returns the last frame's figures.
static Checked check_trace(const char *path, const char *settings, uint32_t step) {
    replay_start((ReplaySpec){path, settings, .options.log_pages = true});
    Checked checked = {0};
    for (const SeenFrame *frame; (frame = replay_next());)
        checked = check_pages(frame, step);
    assert_true(checked.covered > 0);
    return checked;
}

typedef struct {
    RayScene *rays;
    const Camera *camera;
    int stride;
} CameraView;

static double camera_truth(const void *context, double x, double y) {
    const CameraView *view = context;
    return rays_cast_pixel(view->rays, view->camera, x * view->stride + 0.5, y * view->stride + 0.5, &(Vec3){0})
        .distance;
}

// Returns the share of samples that see something.
static double check_camera(int view_index, int stride) {
    const Camera *camera = &replayed_scene()->cameras[view_index];
    CameraView view = {rays_of_surfaces(replayed_scene(), UINT32_MAX), camera, stride};
    uvec2 size;
    CameraSample *samples = read_camera_samples((size_t)view_index, &size);
    assert_int_equal(size.x, (camera->viewport[2] + stride - 1) / stride);
    assert_int_equal(size.y, (camera->viewport[3] + stride - 1) / stride);
    size_t covered = 0;
    for (uint32_t i = 0; i < size.x * size.y; i++) {
        uint32_t x = i % size.x, y = i / size.x;
        double depth = samples[i].depth;
        // An orthographic view sees 10 km.
        double distance = depth == 0                ? INFINITY
                          : camera->ortho_width > 0 ? camera->near + (1 - depth) * 1e4
                                                    : camera->near / depth;
        double tolerance = depth == 0 ? 0 : camera->ortho_width > 0 ? 2e-3 : distance * 1e-4;
        if (!agrees(distance, tolerance, camera_truth, &view, x, y))
            fail_msg("sample (%u, %u) is at %.9g, not %.9g", x, y, distance, camera_truth(&view, x, y));
        covered += depth != 0;
    }
    free(samples);
    rays_free(view.rays);
    return (double)covered / (size.x * size.y);
}

TEST(camera_samples_agree_in_every_kind_of_view) {
    trace_begin(601, 299);
    trace_add_clutter(1, 60, (Vec3){0}, 8, FULL_DETAIL);
    trace_at(0, GROUND, ADD("hidden", "box", "'scale':5,'visible':false"),
             ADD("ghost", "box", "'position':[2,1,6],'cast_shadow':false"),
             CAMERA("'position':[0,4,12],'look_at':[0,2,0],'viewport':[0,0,301,150]"),
             CAMERA("'view':1,'position':[9,9,9],'look_at':[0,0,0],'ortho_width':25,"
                    "'viewport':[301,0,300,150]"));
    // The near plane cuts through the ground and the clutter.
    trace_at(0, CAMERA("'view':2,'position':[1,1,1],'look_at':[-3,0,-2],'near':2,'fov':140,'viewport':[0,150,301,149]"),
             CAMERA("'view':3,'position':[0,1,0],'look_at':[3,0,2],'ortho_width':12,"
                    "'viewport':[301,150,300,149]"));
    const char *path = trace_end(0);
    for (int stride = 2; stride <= 3; stride++) {
        replay_file(path,
                    textf("PageMarkingPixelStrideX=%d PageMarkingPixelStrideY=%d MaxPhysicalPages=1", stride, stride));
        for (int view = 0; view < 4; view++)
            assert_true(check_camera(view, stride) > 0.1);
    }
}

// Enough triangles for the camera to cull by occlusion, whose guesses the moves and the cut make wrong.
TEST(camera_occlusion_hides_nothing_that_is_visible) {
    trace_begin(288, 160);
    trace_add_clutter(2, 220, (Vec3){0}, 12, FULL_DETAIL);
    trace_at(0, GROUND, ADD("wall", "box", "'position':[0,2,13],'scale':[14,6,0.2]"),
             CAMERA("'position':[0,2,18],'look_at':[0,1,0]"));
    trace_add(2, UPDATE("wall", "'position':[7,2,13]"));
    trace_add(3, CAMERA("'position':[-40,3,-35],'cut':true"));
    replay_start((ReplaySpec){trace_end(3), "MaxPhysicalPages=1", .frame_limit = 0});
    while (replay_next())
        assert_true(check_camera(0, 2) > 0.3);
}

static const char *yard(const char *lights, Vec3 at, int last_frame) {
    trace_begin(320, 180);
    trace_add_clutter(3, 40, at, 6, NULL);
    trace_add(0,
              "%s" ADD("ground", "plane", "'position':[%f,%f,%f],'scale':60")
                  CAMERA("'position':[%f,%f,%f],'look_at':[%f,%f,%f]"),
              lights, at.x, at.y, at.z, at.x, at.y + 4, at.z + 9, at.x, at.y, at.z);
    return trace_end(last_frame);
}

// Frame 0 draws uncached, frame 1 into the static layer.
TEST(sun_pages_agree) {
    assert_true(check_trace(yard(SUN, (Vec3){0}, 1), EXACT "ResolutionLodBiasDirectional=-1", 23).pages > 20);
    check_trace(yard(ALL(LIGHT("noon", "directional", "'direction':[0,-1,0]"),
                         LIGHT("dusk", "directional", "'direction':[-1,-0.05,0.2]")),
                     (Vec3){0}, 0),
                EXACT, 23);
}

TEST(pages_are_as_precise_20_km_out) {
    Checked checked = check_trace(
        yard(SUN LIGHT("lamp", "point", "'position':[20000.3,304,-15000.2],'range':15"), (Vec3){20000, 300, -15000}, 0),
        EXACT "ResolutionLodBiasDirectional=-1", 23);
    assert_true(checked.pages > 30);
}

TEST(spot_and_rect_pages_agree) {
    const char *lights =
        ALL(LIGHT("narrow", "spot", "'position':[3,7,2],'direction':[-0.3,-1,-0.2],'cone':12,'range':20"),
            LIGHT("wide", "spot", "'position':[-2,3.5,4],'direction':[0.5,-0.4,-1],'cone':80,'range':9"),
            LIGHT("panel", "rect", "'position':[0,3.6,0],'direction':[1,-1,0],'range':12"));
    assert_true(check_trace(yard(lights, (Vec3){0}, 1), EXACT, 23).pages > 20);
}

TEST(a_point_light_agrees_across_the_seams_of_all_six_faces) {
    trace_begin(320, 180);
    trace_add_clutter(4, 30, (Vec3){0}, 5, NULL);
    trace_at(0, GROUND, ADD("roof", "box", "'position':[0,5,0],'scale':[30,1,30]"),
             ADD("wall", "box", "'position':[0,2,-7],'scale':[30,6,1]"),
             LIGHT("bulb", "point", "'position':[0.2,2.6,0.1],'range':14"),
             CAMERA("'position':[0,3.5,9],'look_at':[0,2,0]"));
    assert_int_equal(check_trace(trace_end(1), EXACT, 23).parts, 0x3f);
}

// Each frame's cached pages must hold what a ray sees now.
TEST(cached_pages_follow_every_kind_of_change) {
    trace_begin(200, 112);
    trace_add_clutter(5, 24, (Vec3){0}, 5, NULL);
    trace_at(0, GROUND, SUN, ONLOOKER, LIGHT("lamp", "spot", "'position':[1,7,1],'direction':[0,-1,0],'range':14"),
             ADD("lid", "box", "'position':[-2,4,0],'scale':[5,0.1,5]"),
             ADD("mouse", "box", "'position':[-1,0.3,1],'scale':0.5"));
    trace_at(2, UPDATE("1", "'position':[3,1,3]"), UPDATE("mouse", "'position':[-0.5,0.3,1.5]"), REMOVE("2"));
    trace_at(3, UPDATE("3", "'visible':false"), UPDATE("5", "'cast_shadow':false"), UPDATE("6", "'mesh':'sphere'"),
             UPDATE("1", "'position':[2,1,4]"), ADD("late", "box", "'position':[1,2,2]"));
    trace_add(4, CAMERA("'position':[30,4,9],'look_at':[40,0,0]"));
    trace_at(5, UPDATE("7", "'scale':2"), UPDATE("3", "'visible':true"), UPDATE("8", "'position':[0,2,3]"));
    trace_add(7, ONLOOKER);
    trace_at(8, REMOVE("lid"), UPDATE("9", "'invalidation':'always'"));
    const char *path = trace_end(9);
    check_trace(path, EXACT "Cache.FramesStaticThreshold=3", 101);
    check_trace(path, EXACT "Cache.FramesStaticThreshold=0 DynamicHZB=1", 101);
}

TEST(alpha_masks_cut_the_same_holes_in_every_wrap_mode) {
    const GltfWrap modes[][2] = {{REPEAT, MIRRORED_REPEAT}, {CLAMP_TO_EDGE, REPEAT}, {MIRRORED_REPEAT, CLAMP_TO_EDGE}};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        write_masked_card(modes[i][0], modes[i][1]);
        trace_begin(200, 112);
        // The large card passes behind the camera and the lamp.
        trace_add(
            0, MODEL BARE_GROUND SUN ONLOOKER LIGHT("lamp", "point", "'position':[1,4,0],'range':12")
                   ADD("small", "model", "'position':[-2,2,2],'rotation':[0.9,0.1,0.2,0.3]")
                       ADD("large", "model", "'position':[0,1,3],'scale':9,'nanite':false,'rotation':[0,0.2,0.03,1]"));
        Checked checked = check_trace(trace_end(0), EXACT, 23);
        assert_in_range(checked.covered, checked.texels / 20, checked.texels * 9 / 10);
        check_camera(0, 2);
    }
}

// A square that one joint lifts at one end while a morph target pulls out a corner.
static void write_flap(void) {
    GltfFile file = {0};
    ADD_VEC3S(&file, -1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1);
    ADD_INDICES(&file, 0, 1, 2, 0, 2, 3);
    const uint8_t joints[4][4] = {{0}, {0}, {1}, {0, 1}};
    gltf_add(&file, "'componentType':5121,'type':'VEC4','count':4", joints, sizeof joints);
    ADD_VEC4S(&file, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.5F, 0.5F, 0, 0);
    ADD_VEC3S(&file, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    ADD_SCALARS(&file, 0, 0.1F);
    ADD_VEC3S(&file, 0, 0, 0, 3, 2, 0);
    ADD_SCALARS(&file, 0, 1);
    gltf_write(&file, "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3},'indices':1,"
                      "'targets':[{'POSITION':4}]}]}],'nodes':[{'mesh':0,'skin':0},{},{}],'skins':[{'joints':[1,2]}],"
                      "'animations':[{'name':'flap','samplers':[{'input':5,'output':6},{'input':5,'output':7}],"
                      "'channels':[{'sampler':0,'target':{'node':2,'path':'translation'}},"
                      "{'sampler':1,'target':{'node':0,'path':'weights'}}]}]");
}

TEST(skinned_and_morphed_meshes_cast_their_pose_on_both_paths) {
    write_flap();
    trace_begin(200, 112);
    trace_at(0, MODEL, GROUND, SUN, ONLOOKER,
             LIGHT("lamp", "spot", "'position':[0,8,1],'direction':[0,-1,0],'range':14"),
             ADD("left", "model", "'position':[-3,1,0],'animation':'flap'"));
    trace_add(2, ADD("right", "model", "'position':[2,1,2],'animation':'flap','nanite':false"));
    trace_add(5, UPDATE("left", "'animation':null"));
    replay_start((ReplaySpec){trace_end(6), EXACT, .options.log_pages = true});
    for (const SeenFrame *frame; (frame = replay_next());) {
        check_pages(frame, 53);
        check_camera(0, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_samples_agree_in_every_kind_of_view),
        cmocka_unit_test(camera_occlusion_hides_nothing_that_is_visible),
        cmocka_unit_test(sun_pages_agree),
        cmocka_unit_test(pages_are_as_precise_20_km_out),
        cmocka_unit_test(spot_and_rect_pages_agree),
        cmocka_unit_test(a_point_light_agrees_across_the_seams_of_all_six_faces),
        cmocka_unit_test(cached_pages_follow_every_kind_of_change),
        cmocka_unit_test(alpha_masks_cut_the_same_holes_in_every_wrap_mode),
        cmocka_unit_test(skinned_and_morphed_meshes_cast_their_pose_on_both_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
