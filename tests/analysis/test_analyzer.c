// The histograms against a plain model, and the map against where things stand.
#include "analysis/explain/reuse.h"
#include "support/explained.h"
#include "support/images.h"
#include "support/pipeline.h"

enum { PAGES = 300, FRAMES = 150, WARMUP = 10 };

// Frames count from 1, and 0 is none.
typedef struct {
    int last[PAGES], born[PAGES];
    Histogram distances, lifetimes;
    uint64_t first_requests;
} Model;

static void count(Histogram *histogram, int value) {
    int bin = 0;
    while (value > 1 << bin)
        bin++;
    histogram->bins[bin]++;
}

static void model_end_life(Model *model, int page) {
    if (model->born[page] > WARMUP)
        count(&model->lifetimes, model->last[page] - model->born[page] + 1);
    model->born[page] = 0;
}

static void model_measure(Model *model, int page) {
    int since = 0;
    for (int other = 0; other < PAGES; other++)
        since += model->last[other] >= model->last[page];
    if (model->last[page])
        count(&model->distances, since);
    model->first_requests += !model->last[page];
}

TEST(reuse_distances_and_lifetimes_equal_a_plain_count) {
    static Model model;
    Reuse reuse = {0};
    uint64_t seed = 1, ids[PAGES], dropped[PAGES];
    for (int page = 0; page < PAGES; page++)
        ids[page] = (uint64_t)page;
    for (int frame = 1; frame <= FRAMES; frame++) {
        PageRecord records[PAGES];
        FrameResult result = {.pages = records, .dropped_ids = dropped};
        for (int page = 0; page < PAGES; page++) {
            if (random_below(&seed, 60) == 0) {
                dropped[result.dropped_count++] = ids[page];
                ids[page] += PAGES;
                model_end_life(&model, page);
                model.last[page] = 0;
            }
            bool is_new = !model.last[page] || random_below(&seed, 10) == 0;
            if (random_below(&seed, 1 + page) < 3)
                records[result.page_count++] =
                    (PageRecord){ids[page], .state = is_new ? PAGE_STATE_NEW : PAGE_STATE_CACHED};
        }
        for (size_t i = 0; frame > WARMUP && i < result.page_count; i++)
            model_measure(&model, (int)(records[i].id % PAGES));
        for (size_t i = 0; i < result.page_count; i++) {
            int page = (int)(records[i].id % PAGES);
            if (records[i].state == PAGE_STATE_NEW) {
                model_end_life(&model, page);
                model.born[page] = frame;
            }
            model.last[page] = frame;
        }
        reuse_add(&reuse, &result, frame > WARMUP);
    }
    for (int page = 0; page < PAGES; page++)
        model_end_life(&model, page);
    reuse_finish(&reuse);
    assert_true(histogram_length(&model.distances) > 6 && histogram_length(&model.lifetimes) > 6);
    assert_memory_equal(&reuse.distances, &model.distances, sizeof(Histogram));
    assert_memory_equal(&reuse.lifetimes, &model.lifetimes, sizeof(Histogram));
    assert_int_equal(reuse.first_requests, model.first_requests);
    reuse_free(&reuse);
}

// Far from the origin, a tree sways at (1006, -497). The camera creeps along x.
static const char *grove(const char *light) {
    trace_begin(320, 180);
    trace_add(0,
              ADD("ground", "plane", "'position':[1000,0,-500],'scale':60") "%s" ADD(
                  "tree", "sphere", "'position':[1006,2,-497],'scale':2," WIND),
              light);
    for (int frame = 0; frame <= 5; frame++)
        trace_add(frame, CAMERA("'position':[%g,12,-488],'look_at':[1000,0,-500],'cut':%s"), 1000 + 0.002 * frame,
                  frame == 4 ? "true" : "false");
    return trace_end(5);
}

#define SLANTED_LAMP LIGHT("lamp", "point", "'position':[1002,7,-494],'range':20")

TEST(the_map_has_the_cost_where_the_caster_stands) {
    const char *lights[] = {SUN, SLANTED_LAMP};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        const cJSON *result = vsmsim_json("explain %s --warmup 2", grove(lights[i])), *map = json_at(result, "map");
        double side = number_at(map, "cell_size"), z = number_at(map, "z") + side / 2, whole = 0, near = 0;
        for (const cJSON *row = json_at(map, "rows")->child; row; row = row->next, z += side) {
            double x = number_at(map, "x") + side / 2;
            for (const cJSON *cell = row->child; cell; cell = cell->next, x += side) {
                whole += cell->valuedouble;
                near += hypot(x - 1006, z + 497) < 3 ? cell->valuedouble : 0;
            }
        }
        assert_near(whole + number_at(map, "elsewhere"), number_at(result, "total.cost"), 0);
        print_message("%.0f%% of the cost lies within 3 m of the tree\n", 100 * near / number_at(result, "total.cost"));
        assert_true(near > 0.7 * number_at(result, "total.cost"));
        assert_int_equal(cJSON_GetArraySize(json_at(map, "paths")), 2);
        assert_near(number_at(map, "paths.0.0.0"), 1000, 0.01);
        assert_near(number_at(map, "paths.0.0.1"), -488, 0);
        assert_near(sum(result, "reuse_distances", "count") + number_at(result, "total.first_requests"),
                    sum(result, "levels", "requested"), 0);
    }
}

TEST(the_picture_and_the_text_show_the_same_map) {
    const char *trace = grove(SUN);
    const cJSON *saved = vsmsim_json("render %s --mode heat --range 2: -o $SCRATCH/heat.png", trace);
    const Picture *picture = rendered("%s --mode heat --range 2:", trace);
    double x = number_at(saved, "pictures.0.x"), z = number_at(saved, "pictures.0.z");
    double pixel = number_at(saved, "pictures.0.metres_per_pixel");
    assert_near(picture->width, number_at(saved, "pictures.0.width"), 0);
    assert_int_equal(pixel_at(picture, (uint32_t)((1000 - x) / pixel), (uint32_t)((-488 - z) / pixel)), 0x56b4e9);
    size_t brightest = 0;
    for (uint32_t i = 0; i < picture->width * picture->height; i++) {
        uint32_t column = i % picture->width, row = i / picture->width;
        if (pixel_at(picture, column, row) != 0xfcf0a0)
            continue;
        brightest++;
        assert_true(hypot(x + column * pixel - 1006, z + row * pixel + 497) < 3);
    }
    assert_true(brightest > 0);
    const char *sketch = strstr(shell_ok("vsmsim explain %s --warmup 2", trace), "\n|");
    assert_true(sketch && strchr(sketch, '@') && strchr(sketch, 'o') > strchr(sketch, '@'));
    assert_fails(vsmsim("render %s --mode heat --light sun -o $SCRATCH/no.png", trace), 2, "takes no --light");
    assert_fails(vsmsim("render %s --mode heat --frame 9 -o $SCRATCH/no.png", trace), 2, "ends at frame 5");
    assert_false(file_exists(scratch_path("no.png")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reuse_distances_and_lifetimes_equal_a_plain_count),
        cmocka_unit_test(the_map_has_the_cost_where_the_caster_stands),
        cmocka_unit_test(the_picture_and_the_text_show_the_same_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
