// --path walk against rays cast by Embree, which shares nothing with the voxels that the walk is planned on.
#include "run/trace_what_ifs.h"
#include "support/blockout.h"
#include "support/embree.h"

#define FPS 10
#define UP ((Vec3){0, 1, 0})
#define DOWN ((Vec3){0, -1, 0})
#define GRID 0.5

typedef struct {
    Vec3 *eyes; // stb_ds, by frame
    RayScene *rays;
    Box bounds;
    double mean_turn; // between the way it looks and the way it goes, in degrees
} Walk;

static Walk walk;

static int free_walk(void **state) {
    (void)state;
    arrfree(walk.eyes);
    if (walk.rays)
        rays_free(walk.rays);
    walk = (Walk){.bounds = BOX_EMPTY};
    return 0;
}

static double degrees_between(Vec3 a, Vec3 b) {
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b)) * 180 / PI;
}

// To the nearest surface, whichever way it faces.
static double distance_to_surface(Vec3 from, Vec3 direction, double far) {
    RayHit front = rays_cast(walk.rays, from, direction, 0, far);
    double distance = front.instance ? front.distance : far;
    RayHit back =
        rays_cast(walk.rays, vec3_add(from, vec3_scale(direction, distance)), vec3_scale(direction, -1), 0, distance);
    return back.instance ? distance - back.distance : distance;
}

static bool is_clear(Vec3 from, Vec3 to) {
    return vec3_equal(from, to) || distance_to_surface(from, vec3_sub(to, from), 1) == 1;
}

static Vec3 lowered(Vec3 point, double metres) {
    return (Vec3){point.x, point.y - metres, point.z};
}

// A foot spans the gap between two planks.
static double height_above_floor(Vec3 eye) {
    double height = INFINITY;
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        height =
            MIN(height, distance_to_surface(vec3_add(eye, (Vec3){0.1 * (column - 1), 0, 0.1 * (row - 1)}), DOWN, 9));
    }
    return height;
}

static void check_steps(void) {
    size_t count = arrlenu(walk.eyes);
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 eye = walk.eyes[i], before = walk.eyes[i ? i - 1 : 0];
        double height = height_above_floor(eye), step = vec3_length(vec3_sub(eye, before));
        bool is_open = distance_to_surface(eye, UP, 1) > 0.05 && is_clear(before, eye) &&
                       is_clear(lowered(before, 0.8), lowered(eye, 0.8));
        if (height < 1.3 || height > 2.2 || !is_open || step * FPS > 1.51)
            fail_msg("frame %zu at %.2f, %.2f, %.2f: %.2f m above the floor, %.2f m/s, %s", i, eye.x, eye.y, eye.z,
                     height, step * FPS, is_open ? "in the open" : "through a surface");
        length += step;
    }
    assert_true(length / (double)(count - 1) * FPS > 1.4);
    assert_in_range(walk.mean_turn, 10, 60);
}

static void follow(const Scene *scene, size_t most_frames) {
    free_walk(NULL);
    walk.rays = rays_of_surfaces(scene, UINT32_MAX);
    do {
        const Camera *camera = &scene->cameras[0];
        if (walk.eyes && !vec3_equal(camera->position, arrlast(walk.eyes)))
            walk.mean_turn += degrees_between(camera->forward, vec3_sub(camera->position, arrlast(walk.eyes)));
        arrput(walk.eyes, camera->position);
        walk.bounds = box_with_point(walk.bounds, camera->position);
    } while (arrlenu(walk.eyes) < most_frames && playback_next(playing(), &(Error){0}) == PLAYBACK_FRAME);
    walk.mean_turn /= (double)arrlenu(walk.eyes);
}

static void walk_through(const char *model, const char *options) {
    follow(play_imported(model, textf("--path walk --fps %d --animation none %s", FPS, options)), SIZE_MAX);
    check_steps();
}

// Whether a person half a metre wide gets from one point of the floor to above the next, and then sets its height.
static bool can_step(Vec3 from, Vec3 *to) {
    RayHit ground = rays_cast(walk.rays, lowered(*to, -1), DOWN, 0.6, 1.4);
    to->y += 1 - ground.distance;
    if (!ground.instance || ground.normal.y < 0.75 || distance_to_surface(lowered(*to, -0.1), UP, 2) < 1.8)
        return false;
    Vec3 side = vec3_scale(vec3_cross(vec3_sub(*to, from), UP), 0.25 / GRID);
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        Vec3 offset = lowered(vec3_scale(side, column - 1), -0.5 - 0.6 * row);
        if (!is_clear(vec3_add(from, offset), vec3_add(*to, offset)))
            return false;
    }
    return true;
}

static bool was_passed(Vec3 ground) {
    Vec3 eye = lowered(ground, -1.7);
    for (size_t i = 0; i < arrlenu(walk.eyes); i++)
        if (vec3_length(vec3_sub(walk.eyes[i], eye)) < 4 && is_clear(walk.eyes[i], eye))
            return true;
    return false;
}

// Floods the floor from the walk's start, and returns the share that the walk has seen from within 4 m.
static double share_passed(void) {
    typedef struct {
        int x, y, z;
    } Key;
    struct {
        Key key;
    } *reached = NULL;
    Vec3 start = lowered(walk.eyes[0], height_above_floor(walk.eyes[0])), *pending = NULL;
    size_t passed = 0;
    for (arrput(pending, start); arrlenu(pending) > 0;) {
        Vec3 from = arrpop(pending);
        for (int side = 0; side < 4; side++) {
            Vec3 to = vec3_add(from, (Vec3){GRID * ((side == 0) - (side == 1)), 0, GRID * ((side == 2) - (side == 3))});
            if (!can_step(from, &to))
                continue;
            Vec3 offset = vec3_sub(to, start);
            Key key = {(int)lround(offset.x / GRID), (int)lround(offset.y), (int)lround(offset.z / GRID)};
            if (hmgeti(reached, key) >= 0)
                continue;
            hmputs(reached, (typeof(*reached)){key});
            arrput(pending, to);
            passed += was_passed(to);
        }
    }
    double share = (double)passed / (double)hmlenu(reached);
    print_message("%zu frames pass %.0f%% of %.0f square metres\n", arrlenu(walk.eyes), 100 * share,
                  (double)hmlenu(reached) * GRID * GRID);
    hmfree(reached);
    arrfree(pending);
    return share;
}

// Each is a name, and the least and greatest x, y and z.
typedef struct {
    const char *name;
    double x[2], y[2], z[2];
} Block;

static const char *level_of(const Block *blocks, size_t count) {
    const char *roots = "", *nodes = "";
    for (const Block *b = blocks; b < blocks + count; b++) {
        roots = textf("%s%s%td", roots, *roots ? "," : "", b - blocks);
        nodes = textf("%s%s{'name':'%s'," CUBE ",'translation':[%g,%g,%g],'scale':[%g,%g,%g]}", nodes,
                      *nodes ? "," : "", b->name, (b->x[0] + b->x[1]) / 2, (b->y[0] + b->y[1]) / 2,
                      (b->z[0] + b->z[1]) / 2, b->x[1] - b->x[0], b->y[1] - b->y[0], b->z[1] - b->z[0]);
    }
    return blockout("a/level.gltf", roots, nodes, NULL);
}

// Three rooms in a row, under a roof that is larger than they are. The second door is shut.
static const Block FLAT[] = {
    {"floor", {0, 18}, {-0.2, 0}, {0, 6}},       {"roof", {-1, 19}, {2.5, 2.7}, {-1, 7}},
    {"wall", {0, 18}, {0, 2.5}, {-0.1, 0}},      {"wall", {0, 18}, {0, 2.5}, {6, 6.1}},
    {"wall", {-0.1, 0}, {0, 2.5}, {0, 6}},       {"wall", {18, 18.1}, {0, 2.5}, {0, 6}},
    {"wall", {6, 6.02}, {0, 2.5}, {0, 4.6}},     {"wall", {6, 6.02}, {0, 2.5}, {5.4, 6}},
    {"lintel", {6, 6.02}, {2, 2.5}, {4.6, 5.4}}, {"wall", {12, 12.1}, {0, 2.5}, {1.8, 6}},
    {"wall", {12, 12.1}, {0, 2.5}, {0, 1}},      {"door", {12, 12.1}, {0, 2.5}, {1, 1.8}},
    {"table", {2, 4}, {0.7, 0.75}, {2, 3}},      {"beam", {8, 10}, {1.5, 2.5}, {2, 4}},
};

TEST(in_a_flat_it_goes_through_the_doors_that_are_open) {
    walk_through(level_of(FLAT, COUNT_OF(FLAT)), "");
    assert_true(walk.bounds.max.y < 1.8 && walk.bounds.min.x < 3 && walk.bounds.max.x > 9 && walk.bounds.max.x < 12);
    assert_true(share_passed() > 0.9);
    walk_through(level_of(FLAT, COUNT_OF(FLAT)), "--instances door:visible=false --duration 90");
    assert_true(arrlen(walk.eyes) == 90L * FPS && walk.bounds.min.x < 3 && walk.bounds.max.x > 15);
}

TEST(in_a_city_it_keeps_to_the_streets) {
    Block city[10] = {{"ground", {-3, 78}, {-1, 0}, {-3, 78}}};
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        city[1 + i] = (Block){"tower", {26 * column, 26 * column + 23}, {0, 41}, {26 * row, 26 * row + 23}};
    }
    walk_through(level_of(city, COUNT_OF(city)), "--duration 500");
    assert_true(walk.bounds.max.y < 1.8);
    assert_true(share_passed() > 0.7);
}

TEST(it_climbs_stairs_and_does_not_jump_down) {
    Block hall[18] = {{"ground", {0, 16}, {-1, 0}, {0, 10}}, {"gallery", {8, 16}, {2.7, 2.88}, {0, 10}}};
    for (int i = 0; i < 16; i++)
        hall[2 + i] = (Block){"stair", {8 - 0.28 * (16 - i), 8}, {0, 0.18 * (i + 1)}, {0, 1.2}};
    walk_through(level_of(hall, COUNT_OF(hall)), "");
    assert_true(walk.bounds.min.y < 1.8 && walk.bounds.max.y > 4.5);
    assert_true(share_passed() > 0.9);
}

TEST(it_finds_the_floor_under_an_inside_out_outline) {
    const char *nodes =
        "{" SQUARE ",'scale':[9,1,9]},{" SQUARE ",'translation':[0,0.2,0],'rotation':[1,0,0,0],'scale':[9,1,9]}";
    walk_through(blockout("a/outlined.gltf", "0,1", nodes, NULL), "");
}

TEST(without_room_to_walk_it_orbits) {
    play_imported(level_of(&(Block){"crate", {0, 1}, {0, 1}, {0, 1}}, 1), "--path walk");
    assert_contains(import_output(), "has no floor with room to walk");
    assert_contains(import_output(), "one orbit");
}

static void walk_through_trace(const char *path, size_t frames) {
    PlaybackOptions trace = {path, .without_clusters = true, .what_ifs = what_ifs_create()};
    assert_true(what_ifs_prepare(&trace, &(ImportOptions){.has_made_path = true, .made_path = MADE_WALK}, &(Error){0}));
    print_message("%s\n", trace.what_ifs->path.description);
    follow(play_with(trace), frames);
    size_t stride = (size_t)playback_header(playing())->fps / FPS, kept = 0;
    for (size_t i = 0; i < arrlenu(walk.eyes); i += stride)
        walk.eyes[kept++] = walk.eyes[i];
    arrsetlen(walk.eyes, kept);
    check_steps();
    play(TRACE_HEADER "{'frame':0}\n"); // the what-ifs must outlive their playback
    what_ifs_free(trace.what_ifs);
}

TEST(a_trace_is_walked_for_as_long_as_it_lasts) {
    level_of(FLAT, COUNT_OF(FLAT));
    walk_through_trace(
        quoted_file("flat.jsonl",
                    TRACE_HEADER FRAME(600,
                                       "{'op':'scene','id':'flat','file':'a/level.gltf',"
                                       "'position':[9000,50,0]},{'op':'remove','id':'flat/door'}") "{'frame':2999}\n"),
        SIZE_MAX);
    assert_true(arrlen(walk.eyes) == 40L * FPS && walk.bounds.min.x < 9003 && walk.bounds.max.x > 9015);
}

TEST(real_levels) {
    static const char *const levels[][2] = {
        {"bevy_room/VolumetricFogExample.glb", ""},
        {"desert_race_track/track-draco.glb", ""},
        {"littlest_tokyo/LittlestTokyo-transformed.glb", "--scale 0.05"},
        {"terrain_lowpoly/terrain.glb", ""},
        {"truck_town/town_model.gltf", ""},
    };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        walk_through(data_path(textf("data/scenes/%s", levels[i][0])), levels[i][1]);
        assert_lacks(import_output(), "wrong unit");
    }
    play_imported(data_path("data/scenes/littlest_tokyo/LittlestTokyo-transformed.glb"), "");
    assert_contains(import_output(), "wrong unit");
}

TEST(most_of_sponza_is_seen) {
    walk_through(data_path("engine/sponza.glb"), "");
    assert_true(walk.bounds.max.y < 2 && box_width(walk.bounds) > 15);
    assert_true(share_passed() > 0.8);
}

TEST(real_races) {
    static const char *const races[] = {"hacienda", "cornfield_crossing", "cocoa_temple"};
    for (size_t i = 0; i < COUNT_OF(races); i++)
        walk_through_trace(data_path(textf("games/%s/trace.jsonl.zst", races[i])), 6000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_flat_it_goes_through_the_doors_that_are_open),
        cmocka_unit_test(in_a_city_it_keeps_to_the_streets),
        cmocka_unit_test(it_climbs_stairs_and_does_not_jump_down),
        cmocka_unit_test(it_finds_the_floor_under_an_inside_out_outline),
        cmocka_unit_test(without_room_to_walk_it_orbits),
        cmocka_unit_test(a_trace_is_walked_for_as_long_as_it_lasts),
        cmocka_unit_test(real_levels),
        cmocka_unit_test(most_of_sponza_is_seen),
        cmocka_unit_test(real_races),
    };
    return cmocka_run_group_tests(tests, NULL, free_walk);
}
