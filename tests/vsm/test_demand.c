// The pages that pixels ask for, against the model's rules worked out in doubles on rays cast by Embree.
#include "support/embree.h"
#include "support/light_space.h"
#include "support/pipeline.h"

// Requests do not depend on the pool, and a small one keeps drawing short.
#define DEMAND_ONLY "MaxPhysicalPages=1 DynamicRes.MaxResolutionLodBias=0 DistantLightMode=0 "
#define FRONT_SURFACES (1U << SURFACE_WATER | 1U << SURFACE_HAIR | 1U << SURFACE_TRANSLUCENT)

// A sample is worked out several times, moved by a little more than the device's rounding. A page that all of these
// variants ask for must be requested, and one that none asks for must not.
enum { VARIANTS = 6, MOST_SAMPLE_PAGES = 256 };

typedef struct {
    int32_t light, part, level, x, y;
} Page;

typedef struct {
    Page key;
    bool certain, requested;
} Expected;

typedef struct {
    Page pages[MOST_SAMPLE_PAGES];
    uint32_t variants[MOST_SAMPLE_PAGES]; // a bit for each that asks
    size_t count;
    int variant;
} Tally;

typedef struct {
    const Camera *camera;
    Vec3 position, normal;
    Surface surface;
    double pixel_size; // in metres, where it is
    double extra_bias;
} Receiver;

static double setting(SettingId id) {
    return settings_real(replay_settings(replaying(), 0), id);
}

static void ask(Tally *tally, Page page) {
    size_t i = 0;
    while (i < tally->count && memcmp(&tally->pages[i], &page, sizeof page) != 0)
        i++;
    if (i == tally->count) {
        assert_true(tally->count++ < MOST_SAMPLE_PAGES);
        tally->pages[i] = page;
        tally->variants[i] = 0;
    }
    tally->variants[i] |= 1U << tally->variant;
}

// Dilation looks along either diagonal. `low` and `high` are the map's first and last page.
static void ask_around(Tally *tally, Page page, double x, double y, double border, double low, double high) {
    for (int side = -1; side <= 1; side++) {
        page.x = (int32_t)CLAMP(floor(x + side * border), low, high);
        page.y = (int32_t)CLAMP(floor(y + side * (tally->variant & 1 ? border : -border)), low, high);
        ask(tally, page);
    }
}

// Faces within about a degree of edge-on may go either way.
static bool is_turned_away(const Tally *tally, const Receiver *receiver, Vec3 to_light) {
    return setting(SETTING_CULL_BACKFACING_PIXELS) && receiver->surface != SURFACE_SUBSURFACE &&
           receiver->surface != SURFACE_HAIR &&
           vec3_dot(receiver->normal, vec3_normalize(to_light)) < (tally->variant & 1 ? -0.03 : 0);
}

static void ask_of_sun(Tally *tally, const Receiver *receiver, const Light *light, Page page) {
    const Camera *camera = receiver->camera;
    Vec3 away = in_axes(light_axes(light), vec3_scale(vec3_sub(receiver->position, camera->position), 100));
    double bias = setting(SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL);
    double width = camera->viewport[2] * setting(SETTING_SCREEN_PERCENTAGE) / 100;
    double level = log2(vec3_length(away)) + fmax(0, bias + log2(8192 * tan(camera->fov / 2) / width));
    // Level L's texel is 2^(L-11) cm, and must be one to two pixels; the level must also reach the point.
    if (camera->ortho_width > 0)
        level = fmax(log2(receiver->pixel_size * 100) + 12 + bias, log2(fmax(fabs(away.x), fabs(away.y))));
    page.level = (int32_t)fmax(floor(level + receiver->extra_bias), setting(SETTING_CLIPMAP_FIRST_LEVEL));
    if (page.level > setting(SETTING_CLIPMAP_LAST_LEVEL) ||
        is_turned_away(tally, receiver, vec3_scale(light->direction, -1)))
        return;
    Vec3 at = vec3_scale(in_axes(light_axes(light), receiver->position), 1 / sun_page_metres(page.level));
    ask_around(tally, page, at.x, at.y, setting(SETTING_PAGE_DILATION_BORDER_SIZE_DIRECTIONAL), -INFINITY, INFINITY);
}

static void ask_of_local(Tally *tally, const Receiver *receiver, const Light *light, Page page) {
    Vec3 away = vec3_sub(receiver->position, light->position);
    double cosine = vec3_dot(vec3_normalize(away), light->direction);
    if (vec3_length(away) > light->range || is_turned_away(tally, receiver, vec3_scale(away, -1)) ||
        (light->type == LIGHT_SPOT && cosine < cos(light->cone)) || (light->type == LIGHT_RECT && cosine <= 0))
        return;
    Vec3 at = in_axes(face_axes(light, 0), away);
    page.part = 0;
    while (light->type != LIGHT_SPOT && at.z < fmax(fabs(at.x), fabs(at.y)))
        at = in_axes(face_axes(light, (uint32_t)++page.part), away);
    double width = 2 * at.z * face_slope(light);
    double mip = log2(receiver->pixel_size / (width / 16384)) + setting(SETTING_RESOLUTION_LOD_BIAS_LOCAL);
    page.level = (int32_t)CLAMP(floor(mip + receiver->extra_bias), 0, 7);
    int mode = (int)setting(SETTING_MARK_PIXEL_PAGES_MIP_MODE_LOCAL);
    page.level += mode && page.level < 7 && page.level % 2 != mode - 1;
    double side = 128 >> page.level;
    ask_around(tally, page, (at.x / width + 0.5) * side, (at.y / width + 0.5) * side,
               setting(SETTING_PAGE_DILATION_BORDER_SIZE_LOCAL), 0, side - 1);
}

// `x` and `y` are in the viewport's pixels before the screen percentage. Returns the distance.
static double ask_of_lights(Tally *tally, const RayScene *layer, int view, double x, double y, double limit) {
    const Scene *scene = replayed_scene();
    Receiver receiver = {.camera = &scene->cameras[view]};
    const Camera *camera = receiver.camera;
    RayHit hit = rays_cast_pixel(layer, camera, x, y, &receiver.position);
    if (hit.distance >= limit || hit.instance->surface == SURFACE_UNLIT)
        return hit.distance;
    double scale = setting(SETTING_SCREEN_PERCENTAGE) / 100;
    double blur = camera->dof_blur * scale * fabs(1 - camera->dof_focus / hit.distance);
    receiver.normal = hit.normal;
    receiver.surface = hit.instance->surface;
    receiver.pixel_size = (camera->ortho_width > 0 ? camera->ortho_width : 2 * tan(camera->fov / 2) * hit.distance) /
                          (camera->viewport[2] * scale);
    receiver.extra_bias = fmin(log2(fmax(blur, 1)), setting(SETTING_MAX_DOF_RESOLUTION_BIAS)) +
                          (receiver.surface == SURFACE_FIRST_PERSON ? setting(SETTING_SIM_FIRST_PERSON_LOD_BIAS) : 0);
    for (int32_t i = 0; i < arrlen(scene->lights); i++)
        (scene->lights[i].type == LIGHT_DIRECTIONAL ? ask_of_sun : ask_of_local)(tally, &receiver, &scene->lights[i],
                                                                                 (Page){.light = i, .part = view});
    return hit.distance;
}

static void expect_of_sample(Expected **expected, RayScene *const *layers, int view, double x, double y) {
    Tally tally;
    tally.count = 0;
    for (tally.variant = 0; tally.variant < VARIANTS; tally.variant++) {
        double shift = tally.variant < 4 ? 0.03 : 0;
        double dx = tally.variant & 1 ? shift : -shift, dy = tally.variant & 2 ? shift : -shift;
        double opaque = ask_of_lights(&tally, layers[0], view, x + dx, y + dy, INFINITY);
        for (int layer = 1; layer < (setting(SETTING_TRANSLUCENT_QUALITY) ? 4 : 3); layer++)
            ask_of_lights(&tally, layers[layer], view, x + dx, y + dy, opaque);
    }
    for (size_t i = 0; i < tally.count; i++) {
        if (hmgeti(*expected, tally.pages[i]) < 0)
            hmputs(*expected, ((Expected){.key = tally.pages[i]}));
        hmgetp(*expected, tally.pages[i])->certain |= tally.variants[i] == (1U << VARIANTS) - 1;
    }
}

static Expected *expected_pages(void) {
    const Scene *scene = replayed_scene();
    RayScene *layers[] = {rays_of_surfaces(scene, ~FRONT_SURFACES), rays_of_surfaces(scene, 1U << SURFACE_WATER),
                          rays_of_surfaces(scene, 1U << SURFACE_HAIR),
                          rays_of_surfaces(scene, 1U << SURFACE_TRANSLUCENT)};
    double scale = setting(SETTING_SCREEN_PERCENTAGE) / 100;
    Expected *expected = NULL;
    for (int view = 0; view < MAX_VIEWS; view++) {
        const Camera *camera = &scene->cameras[view];
        for (int y = 0; camera->active && y < camera->viewport[3] * scale;
             y += (int)setting(SETTING_PAGE_MARKING_PIXEL_STRIDE_Y))
            for (int x = 0; x < camera->viewport[2] * scale; x += (int)setting(SETTING_PAGE_MARKING_PIXEL_STRIDE_X))
                expect_of_sample(&expected, layers, view, (x + 0.5) / scale, (y + 0.5) / scale);
    }
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        rays_free(layers[i]);
    return expected;
}

static Page page_of(const PageRecord *record) {
    int32_t light = 0;
    while (strcmp(replayed_scene()->lights[light].id, record->light) != 0)
        light++;
    return (Page){light, (int32_t)record->part, record->level, record->x, record->y};
}

static void fail_at(Page page, const char *fault) {
    fail_msg("%s, part %d, level %d: page (%d, %d) %s", replayed_scene()->lights[page.light].id, page.part, page.level,
             page.x, page.y, fault);
}

// Checks the last frame, and returns how many pages pixels asked for.
static size_t check_demand(const char *path, const char *settings) {
    const History *history =
        replay_with((ReplaySpec){path, textf(DEMAND_ONLY "%s", settings), .options.log_pages = true});
    const PageRecord *records = arrlast(history->frames).pages;
    Expected *expected = expected_pages();
    size_t requested = 0, certain = 0;
    for (size_t i = 0; i < arrlenu(records); i++) {
        Page page = page_of(&records[i]);
        Expected *found = hmgetp_null(expected, page);
        if (records[i].by_pixels && !found)
            fail_at(page, "is requested for no pixel");
        else if (records[i].by_pixels)
            found->requested = true, requested++;
    }
    for (size_t i = 0; i < hmlenu(expected); i++) {
        if (expected[i].certain && !expected[i].requested)
            fail_at(expected[i].key, "is not requested");
        certain += expected[i].certain;
    }
    assert_true(certain > 0 && certain * 10 >= hmlenu(expected) * 8);
    hmfree(expected);
    return requested;
}

static const char *yard(const char *events) {
    trace_begin(160, 90);
    trace_add_clutter(1, 30, (Vec3){0}, 7, "'nanite':false,'cast_shadow':false");
    trace_add(0, BARE_GROUND ONLOOKER "%s", events);
    return trace_end(0);
}

#define SPOT LIGHT("spot", "spot", "'position':[3,6,2],'direction':[-0.6,-1,-0.2],'cone':35,'range':8")
#define POINT LIGHT("point", "point", "'position':[-1,2,2],'range':7")
#define RECT LIGHT("rect", "rect", "'position':[1,2.5,0],'direction':[1,-0.5,0.3],'range':9")
#define FINE "ResolutionLodBiasDirectional=-4 ResolutionLodBiasLocal=-4 "

TEST(a_sun_asks_for_the_levels_and_pages_of_the_model) {
    const char *path = yard(SUN);
    check_demand(path, "");
    size_t dilated = check_demand(path, FINE);
    assert_true(check_demand(path, FINE "PageDilationBorderSizeDirectional=0") < dilated);
    // Below about -5.7 the bias changes nothing here.
    check_demand(path, "ResolutionLodBiasDirectional=-8 Clipmap.FirstLevel=9 Clipmap.LastLevel=10");
}

TEST(each_of_several_suns_has_its_own_grid) {
    check_demand(yard(ALL(LIGHT("noon", "directional", "'direction':[0.05,-1,0]"),
                          LIGHT("dusk", "directional", "'direction':[1,-0.1,0.7]"))),
                 FINE);
}

TEST(local_lights_ask_for_the_mips_and_pages_of_the_model) {
    check_demand(yard(SPOT), FINE);
    check_demand(yard(POINT), FINE);
    check_demand(yard(RECT), FINE);
    const char *path = yard(SPOT POINT RECT);
    check_demand(path, "");
    check_demand(path, FINE "MarkPixelPagesMipModeLocal=1 PageDilationBorderSizeLocal=0");
    check_demand(path, FINE "MarkPixelPagesMipModeLocal=2 CullBackfacingPixels=0 UseReceiverMaskLocal=1");
}

TEST(strides_and_screen_percentage_pick_the_samples) {
    const char *path = yard(SUN POINT);
    check_demand(path, FINE "PageMarkingPixelStrideX=7 PageMarkingPixelStrideY=3");
    check_demand(path, FINE "r.ScreenPercentage=50");
}

TEST(depth_of_field_coarsens_what_is_out_of_focus) {
    const char *path = yard(SUN POINT CAMERA("'dof':{'focus':7,'blur':6}"));
    assert_true(check_demand(path, FINE "MaxDOFResolutionBias=2") < check_demand(path, FINE "MaxDOFResolutionBias=0"));
}

TEST(views_have_their_own_clipmaps_and_share_local_lights) {
    check_demand(yard(ALL(SUN, POINT, SPOT, CAMERA("'viewport':[0,0,80,44]"),
                          CAMERA("'view':1,'position':[8,8,8],'look_at':[0,0,0],'ortho_width':21,"
                                 "'viewport':[80,0,80,44]"),
                          CAMERA("'view':3,'position':[-90,9,60],'look_at':[0,0,0],'fov':20,"
                                 "'viewport':[0,44,160,46]"))),
                 FINE);
}

TEST(every_kind_of_receiver_follows_its_rule) {
    const char *kinds[] = {"opaque", "unlit", "subsurface", "hair", "first_person", "water", "translucent"};
    size_t pages[COUNT_OF(kinds)];
    const char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        trace_begin(96, 54);
        // The lights are behind the slab, so that they reach only its top.
        trace_at(0, BARE_GROUND, ONLOOKER, LIGHT("sun", "directional", "'direction':[0.2,-0.6,1]"),
                 LIGHT("point", "point", "'position':[0,5,-2],'range':14"));
        trace_add(0, ADD("slab", "box", "'position':[0,1,3],'scale':[9,4,3],'nanite':false,'surface':'%s'"), kinds[i]);
        pages[i] = check_demand(path = trace_end(0), FINE);
    }
    assert_true(pages[1] < pages[4] && pages[4] < pages[0] && pages[0] < pages[2] && pages[2] < pages[3]);
    assert_true(pages[6] < pages[5]);
    assert_int_equal(check_demand(path, FINE "TranslucentQuality=1"), pages[5]);
}

static size_t pages_through_veil(const char *surface) {
    trace_begin(96, 54);
    trace_at(0, BARE_GROUND, ONLOOKER, LIGHT("sun", "directional", "'direction':[0.01,-1,-0.1]"));
    trace_add(0, ADD("veil", "box", "'position':[0,3.5,8],'scale':[6,6,0.01],'cast_shadow':false,'surface':'%s'"),
              surface);
    return check_demand(trace_end(0), FINE);
}

TEST(hair_asks_in_addition_to_what_is_behind_it) {
    size_t hair = pages_through_veil("hair");
    assert_int_equal(hair, pages_through_veil("water"));
    assert_true(hair > pages_through_veil("subsurface"));
}

// lavapipe ends a thread's loops after 65,535 turns.
TEST(a_pixel_serves_all_of_8192_lights) {
    trace_begin(8, 8);
    trace_at(0, BARE_GROUND, CAMERA("'position':[0,1,0],'look_at':[0,0,0]"));
    for (int i = 0; i < MAX_FULL_MAPS; i++)
        trace_add(0, LIGHT("%d", "spot", "'position':[0,3,0],'direction':[0,-1,0],'cone':30"), i);
    const History *history = replay_file(trace_end(0), DEMAND_ONLY "MarkCoarsePagesLocal=0 ResolutionLodBiasLocal=-4.5 "
                                                                   "PageDilationBorderSizeLocal=1");
    const PageRecord *pages = history->frames[0].pages;
    size_t of_first = 0;
    while (strcmp(pages[of_first].light, "0") == 0)
        of_first++;
    assert_true(of_first > 1);
    assert_int_equal(arrlenu(pages), of_first * MAX_FULL_MAPS);
}

static void check_benchmark(const char *name, const int expected[3]) {
    shell_ok("%s %s %s", data_path("bench/make-traces"), scratch_path("bench"), name);
    // The frames between become one, without the local lights, wind and shadow casting.
    const char *cut = "if .events then .frame |= (if . == 0 then 0 elif . <= 150 then 1 else 2 end) | del(.time) | "
                      ".events |= map(select(.op != \"light\" or (.type // \"directional\") == \"directional\")"
                      " | if .op == \"add\" then .cast_shadow = false | del(.wpo) else . end) else . end";
    shell_ok("cd $SCRATCH/bench && jq -c 'select((.frame // 0) <= 590) | %s' %s.jsonl >cut.jsonl", cut, name);
    const char *counts = shell_ok("vsmsim run $SCRATCH/bench/cut.jsonl -o - --set MaxPhysicalPages=1 "
                                  "--set DynamicRes.MaxResolutionLodBias=0 | "
                                  "jq -s 'map(select(.type == \"frame\") | .pages.requested - .pages.coarse)'");
    for (int i = 0; i < 3; i++) {
        double pages = number_at(parsed_json(counts), textf("%d", i));
        assert_near(pages, expected[i], 0.15 * expected[i]);
    }
}

// At frames 0, 150 and 590, against the benchmark's own ray casts.
TEST(the_benchmark_asks_for_the_pages_that_it_states) {
    check_benchmark("arena", (int[]){122, 114, 108});
    check_benchmark("patrol", (int[]){212, 216, 219});
    check_benchmark("sunset", (int[]){1095, 983, 779});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sun_asks_for_the_levels_and_pages_of_the_model),
        cmocka_unit_test(each_of_several_suns_has_its_own_grid),
        cmocka_unit_test(local_lights_ask_for_the_mips_and_pages_of_the_model),
        cmocka_unit_test(strides_and_screen_percentage_pick_the_samples),
        cmocka_unit_test(depth_of_field_coarsens_what_is_out_of_focus),
        cmocka_unit_test(views_have_their_own_clipmaps_and_share_local_lights),
        cmocka_unit_test(every_kind_of_receiver_follows_its_rule),
        cmocka_unit_test(hair_asks_in_addition_to_what_is_behind_it),
        cmocka_unit_test(a_pixel_serves_all_of_8192_lights),
        cmocka_unit_test(the_benchmark_asks_for_the_pages_that_it_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
