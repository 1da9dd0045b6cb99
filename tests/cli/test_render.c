#include "run/pictures.h"
#include "support/images.h"
#include "support/pipeline.h"

// Seen from above at 10 cm a pixel: the crate in the middle, and its shadow from 1 to 3 m to the right.
static const char *yard(void) {
    trace_begin(128, 64);
    trace_add(0, SET("MaxPhysicalPages", "64") GROUND ADD("crate", "box", "'position':[0,1,0],'scale':2")
                     LIGHT("sun", "directional", "'direction':[1,-1,0],'source_angle':0")
                         CAMERA("'position':[0,20,0],'look_at':[0,0,0],'ortho_width':12.8"));
    trace_add(3, UPDATE("crate", "'position':[0,1,0]"));
    return trace_end(4);
}

#define IN_SHADOW 84, 32
#define IN_SUN 30, 22

static uint32_t colour_of(uint32_t mode, const char *meaning) {
    Legend legend = picture_legend(mode);
    for (uint32_t i = 0; i < legend.count; i++)
        if (strcmp(legend.meanings[i], meaning) == 0)
            return legend.colours[i];
    fail_msg("no colour means %s", meaning);
    return 0;
}

TEST(the_mask_has_the_traces_resolution_whatever_the_screen_percentage) {
    const Picture *mask = rendered("%s --mode mask", yard());
    assert_true(mask->width == 128 && mask->height == 64 && mask->channels == 1);
    assert_near((double)pixels_of(mask, 0), 20 * 20, 80);
    assert_int_equal(pixels_of(mask, 0) + pixels_of(mask, 255), 128 * 64);
    const Picture *doubled = rendered("%s --mode mask --set r.ScreenPercentage=200", yard());
    assert_true(pixels_differing(mask, doubled) < 100);
    assert_int_equal(pixel_at(doubled, IN_SHADOW), 0);
}

TEST(pixels_outside_every_view_are_empty) {
    trace_begin(64, 32);
    trace_add(0, GROUND SUN ADD("lid", "plane", "'position':[0,9,0],'scale':99")
                     CAMERA("'view':2,'position':[0,4,0],'look_at':[0,0,0],'viewport':[8,4,16,12]"));
    const Picture *mask = rendered("%s --mode mask", trace_end(0));
    assert_int_equal(pixels_of(mask, 255), 64 * 32 - 16 * 12);
    assert_int_equal(pixel_at(mask, 8, 4) + pixel_at(mask, 23, 15), 0);
}

TEST(lit_is_darker_in_shadow) {
    const Picture *lit = rendered("%s", yard());
    assert_true(2 * (pixel_at(lit, IN_SHADOW) >> 16) < pixel_at(lit, IN_SUN) >> 16);
}

TEST(page_modes_show_the_state_of_each_pixels_page) {
    const char *trace = yard();
    const struct {
        const char *options;
        uint32_t mode;
        const char *meaning;
    } cases[] = {
        {"cache --frame 0", PICTURE_CACHE, "redrawn"},
        {"cache --frame 2", PICTURE_CACHE, "static layer cached"},
        {"cache --frame 2 --set UseReceiverMaskDirectional=0", PICTURE_CACHE, "cached"},
        {"cause --frame 1", PICTURE_CAUSE, "light_moved"},
        {"cause --frame 2", PICTURE_CAUSE, "receiver_mask"},
        {"mip", PICTURE_MIP, "mip 7, or level 7, 15"}, // whose texel of 16 cm is one to two pixels
        {"overdraw --frame 1", PICTURE_OVERDRAW, "1 triangle"},
        {"overdraw --frame 1 --raster hardware", PICTURE_OVERDRAW, "1 triangle"},
        {"overdraw --frame 2", PICTURE_OVERDRAW, "not drawn in this frame"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(pixel_at(rendered("%s --mode %s", trace, cases[i].options), IN_SUN),
                         colour_of(cases[i].mode, cases[i].meaning));
    assert_true(pixels_of(rendered("%s --mode cause --frame 3", trace), colour_of(PICTURE_CAUSE, "scene_update")) > 99);
    // On the crate's top, which is over the ground.
    assert_int_equal(pixel_at(rendered("%s --mode overdraw", trace), 64, 32), colour_of(PICTURE_OVERDRAW, "2 to 3"));
}

TEST(a_virtual_page_keeps_its_colour) {
    const Picture *first = rendered("%s --mode vpage", yard());
    assert_int_equal(pixels_differing(first, rendered("%s --mode vpage --frame 4", yard())), 0);
    assert_int_not_equal(pixel_at(first, 30, 10), pixel_at(first, 30, 54));
}

TEST(the_pool_shows_its_free_pages) {
    const char *trace = yard();
    const Picture *pool = rendered("%s --mode pool --frame 2", trace);
    assert_true(pool->width == 8 * 128 && pool->height == 8 * 128);
    assert_int_equal(pixels_of(pool, colour_of(PICTURE_POOL, "free")),
                     counter_at(replay_file(trace, NULL), 2, "lru.free") * 127 * 127);
}

TEST(stale_shows_the_pixels_that_verify_counts) {
    const char *trace = "traces/double-shadow.jsonl --resolution 160x90";
    const cJSON *result = vsmsim_json("verify %s --frames 6", trace);
    assert_true(number_at(result, "stale.0.frame") == 5);
    assert_int_equal(pixels_of(rendered("%s --mode stale --frame 5", trace), colour_of(PICTURE_STALE, "double_shadow")),
                     (size_t)number_at(result, "stale.0.pixels"));
}

TEST(a_range_numbers_its_files_and_matches_the_pictures_in_memory) {
    const char *trace = yard();
    const cJSON *result = vsmsim_json("render %s --mode cause --range :3 --every 2 -o $SCRATCH/a##b.png", trace);
    assert_int_equal(cJSON_GetArraySize(json_at(result, "pictures")), 2);
    shell_ok("cd $SCRATCH && vsmsim render %s --range 2 -o c.png", trace);

    PicturePair pairs[3];
    ReplayPlan plan = {.playback = {.path = trace},
                       .gpu = test_gpu(),
                       .frame_limit = UINT64_MAX,
                       .configurations = &(SettingLayers){.output_rows = 0}};
    assert_true(pictures_render(plan, (const int64_t[]){2, 99, 0}, 3, pairs, &(Error){0}));
    assert_int_not_equal(pixels_differing(image_at(scratch_path("a00b.png")), image_at(scratch_path("a02b.png"))), 0);
    const struct {
        Bytes png;
        const char *file;
    } same[] = {{pairs[0].cause, "a02b.png"}, {pairs[2].cause, "a00b.png"}, {pairs[0].lit, "c-0002.png"}};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_int_equal(
            pixels_differing(image_decoded(same[i].png.data, same[i].png.size), image_at(scratch_path(same[i].file))),
            0);
    assert_null(pairs[1].lit.data);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        free(pairs[i].lit.data);
        free(pairs[i].cause.data);
    }
}

TEST(bad_requests_are_refused_and_write_nothing) {
    const char *render = textf("render %s -o $SCRATCH/refused.png", yard());
    assert_fails(vsmsim("%s --frame 5", render), 2, "ends at frame 4");
    assert_fails(vsmsim("%s --light sum", render), 2, "did you mean sun?");
    assert_fails(vsmsim("%s --frame 1 --range 2:3", render), 2, "not both");
    assert_fails(vsmsim("%s --mode pool --light sun", render), 2, "--light");
    assert_fails(vsmsim("%s --range 0:1 -o -", render), 2, "one picture");
    assert_fails(vsmsim("%s -o $SCRATCH/nowhere/a.png", render), 2, "folder does not exist");
    assert_false(file_exists(scratch_path("refused.png")));
}

TEST(swiftshader_gives_the_same_picture_and_counters) {
    const char *driver = "/usr/lib/chromium/vk_swiftshader_icd.json";
    if (!file_exists(driver))
        skip();
    const char *trace = "traces/courtyard.jsonl --resolution 160x90 --set MaxPhysicalPages=256";
    const char *commands = textf("vsmsim render %s --frame 1 -o - | sha256sum && vsmsim run %s --frames 4 --project "
                                 "--verify -o - | grep '\"type\":\"frame\"'",
                                 trace, trace);
    assert_string_equal(shell_ok("export VK_DRIVER_FILES=%s; %s", driver, commands), shell_ok("%s", commands));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_has_the_traces_resolution_whatever_the_screen_percentage),
        cmocka_unit_test(pixels_outside_every_view_are_empty),
        cmocka_unit_test(lit_is_darker_in_shadow),
        cmocka_unit_test(page_modes_show_the_state_of_each_pixels_page),
        cmocka_unit_test(a_virtual_page_keeps_its_colour),
        cmocka_unit_test(the_pool_shows_its_free_pages),
        cmocka_unit_test(stale_shows_the_pixels_that_verify_counts),
        cmocka_unit_test(a_range_numbers_its_files_and_matches_the_pictures_in_memory),
        cmocka_unit_test(bad_requests_are_refused_and_write_nothing),
        cmocka_unit_test(swiftshader_gives_the_same_picture_and_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
