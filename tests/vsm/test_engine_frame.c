// Holds a replay against one frame that was dumped from Unreal Engine 5.8.1: Sponza under one sun.
#include "support/light_space.h"
#include "support/pipeline.h"

enum { FIRST_LISTED_LEVEL = 10, LAST_LEVEL = 22 };

// The dump's centre of a level, in centimetres along the light's axes.
static Vec3 engine_center(int level) {
    const char *row = strstr(file_text(data_path("engine/levels.tsv")), textf("\n%d\t", level));
    assert_non_null(row);
    for (int column = 0; column < 6; column++)
        row = strchr(row + 1, '\t');
    char *rest;
    double x = strtod(row, &rest), y = strtod(rest, &rest), z = strtod(rest, &rest);
    return in_axes(light_axes(replayed_scene()->lights), (Vec3){-x, -z, -y});
}

static Vec3 engine_center_in_pages(int level) {
    return vec3_scale(engine_center(level), 0.01 / sun_page_metres(level));
}

// The engine numbers pages within a level's window, with its u along our v and its v against our u.
static const PageRecord *page_at(const SeenFrame *frame, int level, long engine_x, long engine_y) {
    Vec3 center = engine_center_in_pages(level);
    long x = lround(center.x) + 63 - engine_y, y = lround(center.y) - 64 + engine_x;
    for (const PageRecord *page = frame->pages; page < frame->pages + arrlenu(frame->pages); page++)
        if (page->level == level && page->x == x && page->y == y)
            return page;
    return NULL;
}

static const SeenFrame *replay_frame(void) {
    const History *history = replay_file(data_path("engine/sponza.jsonl"), "MaxPhysicalPages=512");
    return &arrlast(history->frames);
}

// Reads the next row of a table of numbers. `cursor` starts at the heading.
static bool next_row(const char **cursor, double *numbers, int count) {
    *cursor = strchr(*cursor, '\n');
    if (!*cursor || !(*cursor)[1])
        return false;
    for (int i = 0; i < count; i++)
        numbers[i] = strtod(*cursor, (char **)cursor);
    return true;
}

TEST(the_pages_are_nearly_the_engines) {
    const SeenFrame *frame = replay_frame();
    int ours[LAST_LEVEL + 1] = {0}, engines[LAST_LEVEL + 1] = {0}, shared[LAST_LEVEL + 1] = {0};
    for (size_t i = 0; i < arrlenu(frame->pages); i++)
        ours[frame->pages[i].level]++;
    double row[3];
    for (const char *cursor = file_text(data_path("engine/pages.tsv")); next_row(&cursor, row, 3);) {
        engines[(int)row[0]]++;
        shared[(int)row[0]] += page_at(frame, (int)row[0], lround(row[1]), lround(row[2])) != NULL;
    }
    for (int level = FIRST_LISTED_LEVEL; level <= LAST_LEVEL; level++) {
        assert_int_equal(ours[level], shared[level]);
        assert_in_range(engines[level] - shared[level], 0, level == FIRST_LISTED_LEVEL ? 2 : 0);
    }
    assert_int_equal(engines[FIRST_LISTED_LEVEL], 99);
    // Of the finer levels only the counts are known.
    assert_int_equal(ours[6] + ours[7], 0);
    assert_in_range(ours[8], 10, 11);
    assert_in_range(ours[9], 75, 79);
}

TEST(every_window_snaps_to_the_engines_place) {
    replay_frame();
    const Map *maps = replaying()->pipeline->caches[0]->lights.list.maps;
    assert_int_equal(arrlenu(maps), 17);
    for (size_t i = 0; i < arrlenu(maps); i++) {
        Vec3 center = engine_center_in_pages(maps[i].sun_level);
        assert_near(maps[i].window.x + 64, center.x, 0.01);
        assert_near(maps[i].window.y + 64, center.y, 0.01);
    }
}

// In centimetres. The range of depth is 1,000 radii each way.
static double depth_gap(double ours, double engines, const Map *map) {
    double centers_apart = engine_center(map->sun_level).z - map->sun_depth_center;
    return fabs((ours - engines) * ldexp(2000, map->sun_level + 1) + centers_apart);
}

// A texel is half a centimetre wide there, and a float's step a quarter of one deep. The engine's scene has alpha masks
// and six small spheres that ours lacks.
TEST(level_10_holds_the_engines_depths) {
    const SeenFrame *frame = replay_frame();
    static float depths[PAGE_TEXELS];
    int compared = 0, close = 0;
    double row[5], worst = 0, worst_mean = 0;
    for (const char *cursor = file_text(data_path("engine/depths.tsv")); next_row(&cursor, row, 5);) {
        const PageRecord *page = page_at(frame, FIRST_LISTED_LEVEL, lround(row[0]), lround(row[1]));
        if (!page)
            continue;
        read_page(page->slot, LAYER_DYNAMIC, depths);
        double least = 1, greatest = 0, sum = 0;
        for (size_t i = 0; i < PAGE_TEXELS; i++) {
            least = fmin(least, depths[i]);
            greatest = fmax(greatest, depths[i]);
            sum += depths[i];
        }
        const Map *map = map_of_page(page);
        double mean_gap = depth_gap(sum / PAGE_TEXELS, row[4], map);
        double gap = fmax(mean_gap, fmax(depth_gap(least, row[2], map), depth_gap(greatest, row[3], map)));
        compared++;
        close += gap < 1;
        worst = fmax(worst, gap);
        worst_mean = fmax(worst_mean, mean_gap);
    }
    print_message("%d of %d pages are within 1 cm; the worst is %.1f cm off, and the worst mean %.1f cm\n", close,
                  compared, worst, worst_mean);
    assert_in_range(compared, 97, 99);
    assert_in_range(close, 88, compared);
    assert_true(worst < 30 && worst_mean < 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_are_nearly_the_engines),
        cmocka_unit_test(every_window_snaps_to_the_engines_place),
        cmocka_unit_test(level_10_holds_the_engines_depths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
