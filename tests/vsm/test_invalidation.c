// What redraws a cached page, when, and under which cause.
#include "support/pipeline.h"
#include "support/sample_scenes.h"

#define SMALL "MaxPhysicalPages=128 DynamicRes.MaxResolutionLodBias=0 "
#define NO_MASK SMALL "UseReceiverMaskDirectional=0 "
#define CRATE(fields) UPDATE("crate", fields)
#define LAMP(position) LIGHT("lamp", "spot", "'direction':[0,-1,0],'range':8,'position':" position)
#define AWAY CAMERA("'position':[0,4,300],'look_at':[0,0,309]")
#define WIND "'wpo':{'amplitude':0.3}"

// A crate on the ground. The events come in frames 0, 3 and 6 of 9.
typedef struct {
    const char *settings, *events[3];
} Story;

static const History *tell(Story story) {
    trace_begin(160, 90);
    trace_at(0, GROUND, SUN, ONLOOKER, ADD("crate", "box", "'position':[0,1,3],'scale':2"));
    for (int i = 0; i < 3; i++)
        if (story.events[i])
            trace_at(3 * i, story.events[i]);
    return replay_file(trace_end(8), textf(NO_MASK "%s", story.settings ? story.settings : ""));
}

// After the two frames that build the cache, a bit for each frame in which the counter is not 0.
static uint32_t frames_with(const History *history, const char *name) {
    uint32_t frames = 0;
    for (size_t frame = 2; frame < arrlenu(history->frames); frame++)
        frames |= (uint32_t)(counter_at(history, frame, name) != 0) << frame;
    return frames;
}

#define AT(frame) (1U << (frame))
#define BETWEEN(first, last) (AT((last) + 1) - AT(first))

// The twin has the story's settings, then its own, and the story's events where it gives none.
static const struct {
    const char *cause;
    uint32_t frames;
    Story story, twin;
} causes[] = {
    {"cache_off",
     BETWEEN(2, 8),
     {"Cache.ForceInvalidateDirectional=1", {0}},
     {"Cache.ForceInvalidateDirectional=0 Cache.ForceInvalidateLocal=1", {0}}},
    {"pool_reset", AT(3), {0, {0, SET("Clipmap.ZRangeScale", "500")}}, {0, {0, SET("Clipmap.ZRangeScale", "1000")}}},
    {"light_moved", AT(3) | AT(4), {0, {0, LIGHT("sun", "directional", "'direction':[0.4,-1,0.31]")}}, {0, {0, SUN}}},
    {"distant_refresh", BETWEEN(2, 8), {"DistantLightMode=2", {LAMP("[0,5,0]")}}, {"MaxDistantUpdatePerFrame=0", {0}}},
    {"evicted", AT(6), {"MaxPhysicalPages=34", {0, AWAY, ONLOOKER}}, {"MaxPhysicalPages=128", {0}}},
    {"expired",
     AT(6),
     {"Cache.MaxPageAgeSinceLastRequest=2", {0, AWAY, ONLOOKER}},
     {"Cache.MaxPageAgeSinceLastRequest=3", {0}}},
    {"first_use", AT(3), {0, {0, AWAY, ONLOOKER}}, {0, {0, CAMERA("'cut':true")}}},
    {"scene_update", AT(3), {0, {0, CRATE("'position':[0,1,3]")}}, {0, {CRATE("'invalidation':'static'")}}},
    {"layer_change",
     AT(7),
     {"Cache.FramesStaticThreshold=4", {0, CRATE("'position':[1,1,3]")}},
     {"Cache.FramesStaticThreshold=6", {0}}},
    {"request_flags",
     AT(3) | AT(6),
     {"Clipmap.FirstCoarseLevel=16", {0, SET("MarkPixelPages", "0"), SET("MarkPixelPages", "1")}},
     {"MarkCoarsePagesDirectional=0", {0}}},
    {"lod_delta",
     BETWEEN(4, 6),
     {"r.Nanite.VSMInvalidateOnLODDelta=1",
      {0, ADD("ball", "sphere", "'scale':9,'resident_lod':7"), UPDATE("ball", "'resident_lod':0")}},
     {"r.Nanite.VSMInvalidateOnLODDelta=0", {0}}},
    {"deformation",
     BETWEEN(3, 6),
     {0, {0, CRATE("'deforming':true"), CRATE("'deforming':false")}},
     {"Cache.DeformableMeshesInvalidate=0", {0}}},
    {"wpo", BETWEEN(4, 8), {0, {0, CRATE(WIND)}}, {0, {CRATE("'invalidation':'rigid'")}}},
    {"receiver_mask", BETWEEN(2, 8), {"UseReceiverMaskLocal=1", {LAMP("[0,5,0]")}}, {"UseReceiverMaskLocal=0", {0}}},
};

TEST(each_cause_has_a_story_and_a_near_twin_without_it) {
    assert_int_equal(COUNT_OF(causes), COUNTER_CAUSES_RECEIVER_MASK - COUNTER_CAUSES_CACHE_OFF + 1);
    int wrong = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        assert_string_equal(causes[i].cause, counter_table[COUNTER_CAUSES_CACHE_OFF + i].name);
        const char *name = counter_table[COUNTER_CAUSES_CACHE_OFF + i].full_name;
        Story story = causes[i].story, twin = causes[i].twin;
        twin.settings = textf("%s %s", story.settings ? story.settings : "", twin.settings ? twin.settings : "");
        for (int at = 0; at < 3; at++)
            twin.events[at] = twin.events[at] ? twin.events[at] : story.events[at];
        uint32_t in_story = frames_with(tell(story), name), in_twin = frames_with(tell(twin), name);
        if (in_story == causes[i].frames && !in_twin)
            continue;
        print_error("%s is in frames %#x, and in the twin's %#x\n", name, in_story, in_twin);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static void check_redraws(Story story, uint32_t static_frames, uint32_t dynamic_frames) {
    const History *history = tell(story);
    assert_int_equal(frames_with(history, "pages.static_invalidated"), static_frames);
    assert_int_equal(frames_with(history, "pages.dynamic_invalidated"), dynamic_frames);
}

TEST(each_change_redraws_the_layer_that_the_instance_is_in) {
    const char *first = CRATE("'position':[1,1,3]"), *second = CRATE("'position':[2,1,3]");
    check_redraws((Story){0}, 0, 0);
    check_redraws((Story){0, {0, first, second}}, AT(3), AT(3) | AT(6));
    check_redraws((Story){0, {CRATE("'invalidation':'rigid'"), first, second}}, AT(3), AT(3) | AT(6));
    check_redraws((Story){0, {CRATE("'invalidation':'always'")}}, 0, BETWEEN(2, 8));
    check_redraws((Story){0, {0, CRATE("'visible':false"), CRATE("'visible':true")}}, AT(3), AT(3) | AT(6));
    check_redraws((Story){0, {CRATE("'cast_shadow':false"), first, CRATE("'cast_shadow':true")}}, 0, AT(6));
    check_redraws((Story){0, {0, REMOVE("crate"), ADD("new", "box", "'position':[0,1,0]")}}, AT(3) | AT(6),
                  AT(3) | AT(6));
    check_redraws((Story){0, {0, CRATE("'deforming':true")}}, 0, BETWEEN(3, 8));
    check_redraws((Story){0, {0, CRATE("'group':'other'"), CRATE("'resident_lod':2")}}, 0, 0);
}

TEST(retained_pages_are_redrawn_when_they_return) {
    const History *history = tell((Story){0, {0, AWAY CRATE("'position':[1,1,3]"), ONLOOKER}});
    assert_true(counter_at(history, 6, "causes.scene_update") > 0);
    assert_int_equal(counter_at(history, 6, "pages.new"), 0);
}

TEST(a_change_that_the_light_cannot_see_redraws_nothing) {
    Story story = {0, {ADD("roof", "box", "'position':[-2,6,2],'scale':[14,0.2,14]"), CRATE("'position':[0.5,1,3]")}};
    story.settings = "MarkCoarsePagesDirectional=0";
    check_redraws(story, 0, 0);
    story.settings = "MarkCoarsePagesDirectional=0 Cache.InvalidateUseHZB=0";
    check_redraws(story, AT(3), AT(3));
}

TEST(coarse_mode_2_overlooks_dynamic_changes_only) {
    Story story = {"MarkPixelPages=0", {0, CRATE("'position':[1,1,3]"), CRATE("'position':[2,1,3]")}};
    check_redraws(story, AT(3), AT(3));
    story.settings = "MarkPixelPages=0 MarkCoarsePagesDirectional=1";
    check_redraws(story, AT(3), AT(3) | AT(6));
}

// The crate is 6.7 m from the camera, then 5.7 m, then 6.7 m again. Marks take a frame to act.
TEST(wind_resumes_within_its_disable_distance_and_stops_outside) {
    const History *history = tell(
        (Story){"Clipmap.WPODisableDistance.LodBias=8",
                {CRATE("'wpo':{'amplitude':0.3,'disable_distance':6}"), CAMERA("'position':[0,4,7.9]"), ONLOOKER}});
    assert_int_equal(frames_with(history, "causes.wpo"), BETWEEN(4, 6));
    assert_int_equal(counter_at(history, 2, "work.dynamic_triangles"), 0);
    assert_int_equal(history->frames[8].stats.depth_hash, history->frames[2].stats.depth_hash);
}

TEST(redraws_for_detail_keep_to_their_budget) {
    Story story = {"r.Nanite.VSMInvalidateOnLODDelta=1 ResolutionLodBiasDirectional=-2",
                   {ADD("ball", "sphere", "'scale':9,'resident_lod':4"), UPDATE("ball", "'resident_lod':0")}};
    uint64_t wanting = counter_at(tell(story), 2, "causes.lod_delta");
    assert_in_range(wanting, 5, 100);
    story.settings = textf("%s DeferredInvalidationBudget=2", story.settings);
    const History *history = tell(story);
    for (size_t frame = 2; frame < 9; frame++) {
        uint64_t redrawn = MIN(wanting, 2);
        assert_int_equal(counter_at(history, frame, "causes.lod_delta"), redrawn);
        assert_int_equal(counter_at(history, frame, "pages.deferred"), wanting - redrawn);
        wanting -= frame >= 3 ? redrawn : 0;
    }
}

TEST(a_walking_character_leaves_the_static_layer_alone_until_it_settles) {
    enum { START = 3, STOP = 9, THRESHOLD = 5 };
    for (int nanite = 0; nanite < 2; nanite++) {
        trace_begin(160, 90);
        trace_add_clutter(1, 12, (Vec3){0, 0, -4}, 3, NULL);
        trace_at(0, figure_mesh(), GROUND, SUN, ONLOOKER);
        trace_add(0, ADD("walker", "figure", "'position':[-2,0,4],'nanite':%s"), nanite ? "true" : "false");
        for (int frame = START; frame < STOP; frame++)
            trace_add(frame, UPDATE("walker", "'position':[%g,0,4],'animation':'pace'"), frame * 0.5 - 3);
        trace_at(STOP, UPDATE("walker", "'animation':null"));
        const History *history = replay_file(trace_end(STOP + THRESHOLD + 2), NO_MASK "Cache.FramesStaticThreshold=5");
        assert_int_equal(frames_with(history, "pages.static_invalidated"), AT(START) | AT(STOP + THRESHOLD));
        assert_int_equal(frames_with(history, "causes.layer_change"), AT(STOP + THRESHOLD));
        assert_int_equal(frames_with(history, "work.dynamic_triangles"), BETWEEN(START, STOP));
    }
}

// Figures that slide, turn and settle. Another group changes no counter, but has the whole state sent to the device.
static const History *slide_figures(bool regroup) {
    const char *const kinds[] = {"'nanite':true",           "'nanite':false,'scale':[-1,1,1]",
                                 "'invalidation':'static'", "'invalidation':'always'",
                                 "'animation':'pace'",      WIND,
                                 "'draw_distance':1",       "'visible':false,'cast_hidden_shadow':true"};
    trace_begin(160, 90);
    trace_at(0, figure_mesh(), GROUND, SUN, ONLOOKER);
    for (int i = 0; i < (int)COUNT_OF(kinds); i++)
        trace_add(0, ADD("%d", "figure", "'position':[%d,0,4],%s"), i, i - 4, kinds[i]);
    for (int frame = 2; frame < 7; frame++) {
        for (int i = 0; i < (int)COUNT_OF(kinds); i++) {
            if (frame == 4)
                trace_add(frame, UPDATE("%d", "'rotation':[0,0.6,0,0.8]"), i);
            trace_add(frame, UPDATE("%d", "'position':[%d,0,%g],'group':'%d'"), i, i - 4, 4 - 0.375 * MIN(frame, 5),
                      regroup ? frame : 0);
        }
    }
    return replay_file(trace_end(10), NO_MASK "Cache.FramesStaticThreshold=3");
}

TEST(a_position_that_is_sent_alone_draws_what_a_whole_state_does) {
    const History *whole = slide_figures(true);
    assert_int_equal(frames_with(whole, "causes.layer_change"), AT(9));
    assert_same_frames(slide_figures(false), whole);
}

TEST(distant_lights_take_turns_and_ignore_changes) {
    trace_begin(160, 90);
    trace_at(0, GROUND, ONLOOKER, ADD("crate", "box", "'position':[0,1,-60]"));
    for (int i = 0; i < 3; i++)
        trace_add(0, LIGHT("%d", "spot", "'position':[%d,3,-60],'direction':[0,-1,0],'range':5"), i, i);
    trace_at(4, CRATE("'position':[1,1,-60]"));
    const History *history = replay_file(trace_end(8), SMALL);
    for (size_t frame = 2; frame < 9; frame++) {
        const PageRecord *pages = history->frames[frame].pages;
        assert_int_equal(counter_at(history, frame, "maps.single_page"), 3);
        assert_int_equal(arrlenu(pages), 3);
        for (size_t i = 0; i < 3; i++)
            assert_int_equal(pages[i].cause, i == (frame - 2) % 3 ? COUNTER_CAUSES_DISTANT_REFRESH : COUNTER_COUNT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cause_has_a_story_and_a_near_twin_without_it),
        cmocka_unit_test(each_change_redraws_the_layer_that_the_instance_is_in),
        cmocka_unit_test(retained_pages_are_redrawn_when_they_return),
        cmocka_unit_test(a_change_that_the_light_cannot_see_redraws_nothing),
        cmocka_unit_test(coarse_mode_2_overlooks_dynamic_changes_only),
        cmocka_unit_test(wind_resumes_within_its_disable_distance_and_stops_outside),
        cmocka_unit_test(redraws_for_detail_keep_to_their_budget),
        cmocka_unit_test(a_walking_character_leaves_the_static_layer_alone_until_it_settles),
        cmocka_unit_test(a_position_that_is_sent_alone_draws_what_a_whole_state_does),
        cmocka_unit_test(distant_lights_take_turns_and_ignore_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
