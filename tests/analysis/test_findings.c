// Planted culprits come first, their cost is what their absence saves, and their cures work as they are printed.
#include "analysis/explain/patterns.h"
#include "support/explained.h"
#include "support/pipeline.h"

#define LAMP(id, fields) LIGHT(id, "spot", "'direction':[0,-1,0],'range':8,'cone':50," fields)
#define HEAVY "'nanite':false,'position':[%g,1,%g]"

enum { LAST_FRAME = 5, CROWD = 40 };

// A pebble that rolls at the side is the decoy.
static void begin_stage(void) {
    trace_begin(160, 90);
    trace_add(0, BARE_GROUND SUN ONLOOKER ADD("pebble", "box", "'position':[7,0.1,-4],'scale':0.1,'group':'decoy'"));
}

static void roll_pebble(int frame) {
    trace_add(frame, UPDATE("pebble", "'position':[%g,0.1,-4]"), 7 + 0.01 * frame);
}

static double x_of(int i) {
    return i % 8 - 5.0;
}

static double z_of(int i) {
    return (i - i % 8) / -8.0 + 2;
}

// `count` spheres, in the group `planted` or, if they are a crowd, each in its own. `event` is sent to each in every
// frame, with its number, and a position that changes if it `drifts`.
static const char *planted(int count, const char *fields, const char *event, bool drifts) {
    begin_stage();
    for (int i = 0; i < count; i++)
        trace_add(0, ADD("thing %d", "sphere", "'position':[%g,1,%g],'group':'%s'%s%s"), i, x_of(i), z_of(i),
                  count == CROWD ? textf("kind %d", i) : "planted", fields,
                  strstr(fields, "resident_lod") ? "" : ",'nanite':false");
    for (int frame = 1; frame <= LAST_FRAME; frame++) {
        roll_pebble(frame);
        for (int i = 0; event && i < count; i++)
            trace_add(frame, "{'op':'update','id':'thing %d',%s'position':[%g,1,%g]},", i, event,
                      x_of(i) + 0.05 * frame * drifts, z_of(i));
    }
    return trace_end(LAST_FRAME);
}

static const cJSON *first_finding(const char *trace, const char *options, const char *kind) {
    const cJSON *found = json_at(vsmsim_json("explain %s --warmup 2 %s", trace, options), "findings.0");
    assert_non_null(found);
    assert_string_equal(text_at(found, "kind"), kind);
    return found;
}

TEST(a_planted_group_of_each_kind_comes_first) {
    const struct {
        const char *kind, *fields, *event;
        bool drifts;
    } cases[] = {{"wpo", "," WIND, NULL, false},
                 {"deformation", ",'deforming':true", NULL, false},
                 {"always", ",'invalidation':'always'", NULL, false},
                 {"moved", "", "", true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cJSON *found =
            first_finding(planted(6, cases[i].fields, cases[i].event, cases[i].drifts), "", cases[i].kind);
        assert_string_equal(text_at(found, "subject"), "planted");
    }
    const cJSON *resent = first_finding(planted(6, "", "", false), "", "resent");
    assert_string_equal(text_at(resent, "options"), "--instances 'thing *:invalidation=static'");
    first_finding(planted(6, ",'resident_lod':9,'scale':3", NULL, false), "--set r.Nanite.VSMInvalidateOnLODDelta=1",
                  "lod_delta");
    first_finding(planted(6, "", NULL, false), "--set Cache=0", "cache_off");
    first_finding(planted(6, "", NULL, false), "--set MaxPhysicalPages=8", "overflow");
}

TEST(instances_that_come_and_go_come_first) {
    begin_stage();
    for (int frame = 1; frame <= LAST_FRAME; frame++) {
        roll_pebble(frame);
        for (int i = 0; i < 6; i++)
            trace_add(frame, "%s" ADD("%d", "sphere", HEAVY ",'group':'debris'"),
                      frame > 1 ? textf(REMOVE("%d"), 10 * (frame - 1) + i) : "", 10 * frame + i, x_of(i), z_of(i));
    }
    assert_string_equal(text_at(first_finding(trace_end(LAST_FRAME), "", "edited"), "subject"), "debris");
}

// A level square with an alpha mask.
static void add_leaf_mesh(void) {
    shell_ok("cp traces/device-check/leaf.gltf $SCRATCH/");
    trace_add(0, "{'op':'mesh','id':'leaf','file':'leaf.gltf'},");
}

// The camera runs along a row of still things, so there are always new pages.
static const char *passed_by(const char *mesh, const char *lamp_fields) {
    begin_stage();
    add_leaf_mesh();
    for (int i = 0; i < 100 && mesh; i++)
        trace_add(0, ADD("%d", "%s", HEAVY ",'scale':3,'group':'row'"), i, mesh, 2.0 * i + 20, 0.0);
    for (int i = 0; i < 40 && lamp_fields; i++)
        trace_add(0,
                  LAMP("lamp %d", "'position':[%d,4,0]%s")
                      ADD("slab %d", "box", "'position':[%d,0.1,0],'scale':[5,0.1,9]"),
                  i, 5 * i + 20, lamp_fields, i, 5 * i + 20);
    for (int frame = 1; frame <= LAST_FRAME; frame++)
        trace_add(frame, CAMERA("'position':[%d,9,2],'look_at':[%d,0,0]"), 40 * frame, 40 * frame);
    return trace_end(LAST_FRAME);
}

TEST(still_things_that_are_costly_to_draw_come_first) {
    assert_string_equal(text_at(first_finding(passed_by("sphere", NULL), "", "triangles"), "subject"), "row");
    assert_string_equal(text_at(first_finding(passed_by("leaf", NULL), "", "masked"), "subject"), "row");
    const cJSON *lamps = first_finding(passed_by(NULL, ",'group':'street'"), "", "lamps");
    assert_contains(text_at(lamps, "text"), "light group `street`");
}

// The camera goes back and forth between two places.
static const char *commuted(void) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN);
    for (int frame = 0; frame <= LAST_FRAME; frame++)
        trace_add(frame, CAMERA("'position':[%d,4,4],'look_at':[%d,0,0]"), 9 * (frame % 2), 9 * (frame % 2));
    return trace_end(LAST_FRAME);
}

// It is moved once, in frame 1.
static const char *nudged(void) {
    trace_begin(160, 90);
    trace_add(0, BARE_GROUND SUN ONLOOKER ADD("boulder", "sphere", "'position':[0,2,0],'scale':4"));
    trace_add(1, UPDATE("boulder", "'position':[1,2,0]"));
    return trace_end(LAST_FRAME);
}

TEST(a_planted_setting_of_each_kind_comes_first_and_its_cure_helps) {
    const struct {
        const char *kind, *(*trace)(void), *options;
    } cases[] = {{"expired", commuted, "--set Cache.MaxPageAgeSinceLastRequest=0"},
                 {"receiver_mask", nudged, ""},
                 {"evicted", commuted, "--set MaxPhysicalPages=24 --set DynamicRes.MaxPagePoolLoadFactor=0"},
                 {"layer_change", nudged, NO_MASK " --set Cache.FramesStaticThreshold=2"},
                 {"projection", commuted, "--project --set SMRT.AdaptiveRayCount=0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *trace = cases[i].trace();
        first_finding(trace, cases[i].options, cases[i].kind);
        assert_true(bool_at(first_finding(trace, textf("%s --try", cases[i].options), cases[i].kind), "tried.helped"));
    }
}

TEST(a_pool_that_is_resized_in_every_frame_comes_first) {
    begin_stage();
    for (int frame = 1; frame <= LAST_FRAME; frame++) {
        roll_pebble(frame);
        trace_add(frame, SET("MaxPhysicalPages", "%d"), 256 + frame);
    }
    assert_contains(text_at(first_finding(trace_end(LAST_FRAME), "", "pool_reset"), "suggestion"), "once");
}

// Each is below what a finding needs.
TEST(a_crowd_of_small_groups_is_one_finding) {
    const cJSON *found = first_finding(planted(CROWD, "", "", true), "", "moved");
    assert_true(cJSON_IsNull(json_at(found, "subject")));
    assert_contains(text_at(found, "text"), "movement in 41 groups");
    assert_string_equal(text_at(found, "options"), "--instances 'kind *:auto_lods=true'");
}

// Three groups of unequal size, which sway within `reach` metres of the camera.
static const char *orchard(int reach, const char *lights) {
    trace_begin(160, 90);
    trace_add(0, BARE_GROUND ONLOOKER "%s", lights);
    for (int i = 0; i < 9; i++)
        trace_add(0, ADD("%d", "sphere", HEAVY ",'group':'%s','wpo':{'amplitude':0.3,'disable_distance':%d}"), i,
                  x_of(i), z_of(i),
                  i < 7   ? "apple"
                  : i < 8 ? "pear"
                          : "plum",
                  reach);
    return trace_end(LAST_FRAME);
}

// At 4 m the wind is at rest, and only the receiver mask redraws the trees.
TEST(wind_is_one_finding_that_costs_what_stopping_it_saves) {
    for (int reach = 4; reach <= 40; reach *= 10) {
        const char *trace = orchard(reach, SUN SET("Clipmap.WPODisableDistance", "0"));
        const cJSON *result = vsmsim_json("explain %s --warmup 2 --try", trace), *wind = finding(result, "wpo");
        assert_contains(text_at(first_finding(trace, "", "wpo"), "text"), "wind on 3 groups");
        assert_true(number_at(wind, "cost") > 0);
        assert_near(number_at(result, "total.cost") - number_at(cure_with(wind, "rigid"), "tried.cost"),
                    number_at(wind, "cost"), LAST_FRAME);
        assert_int_equal(number_at(result, "causes.wpo") == 0, reach == 4);
        assert_int_equal(cure_with(wind, "UseReceiverMask") != NULL, reach == 4);
        assert_int_equal(cure_with(wind, "disable_distance") != NULL, reach != 4);
    }
}

TEST(a_lamp_over_instances_that_change_follows_their_finding) {
    const char *trace = orchard(60, LIGHT("lantern", "point", "'position':[-2,4,2],'range':9"));
    const cJSON *result = vsmsim_json("explain %s --warmup 2", trace);
    assert_string_equal(text_at(result, "findings.0.kind"), "wpo");
    assert_string_equal(text_at(result, "findings.1.subject"), "lantern");
    assert_near(number_at(result, "findings.1.cost"), figure(result, "lights", "lantern", "cost"), 1);
    assert_contains(text_at(result, "findings.1.evidence"), "Instances that change in the light cause 100%");
}

static const char *flickering_lamps(void) {
    begin_stage();
    trace_add(0, ADD("floor", "box", "'scale':[14,0.1,10]") LAMP("steady", "'position':[3,3,3]"));
    for (int frame = 0; frame <= LAST_FRAME; frame++) {
        roll_pebble(frame);
        for (int i = 0; i < CROWD; i++)
            trace_add(frame, LAMP("torch %d", "'position':[%g,%g,%g]"), i, x_of(i), 2 + 0.01 * frame, z_of(i));
    }
    return trace_end(LAST_FRAME);
}

TEST(a_crowd_of_lamps_comes_first_and_its_options_do_what_the_trial_did) {
    const char *trace = flickering_lamps();
    const cJSON *found = first_finding(trace, "--try", "light_moved");
    assert_contains(text_at(found, "text"), "the movement of 40 lights");
    assert_string_equal(text_at(found, "options"), "--lights 'torch *:cast_shadow=false'");
    const cJSON *pasted = vsmsim_json("run %s --warmup 2 %s -o /dev/null", trace, text_at(found, "options"));
    assert_near(number_at(found, "tried.cost"), number_at(pasted, "total.work.cost"), 0);
    const cJSON *before = vsmsim_json("run %s --warmup 2 -o /dev/null", trace);
    assert_near(number_at(before, "total.work.cost") - number_at(pasted, "total.work.cost"), number_at(found, "cost"),
                LAST_FRAME + 1);
}

// Out of sight and on pages of their own, so that each one's absence changes nothing else.
TEST(a_groups_cost_is_what_its_absence_saves) {
    trace_begin(160, 90);
    add_leaf_mesh();
    trace_at(0, GROUND, LIGHT("sun", "directional", "'direction':[0,-1,0]"),
             CAMERA("'position':[0,9,0],'look_at':[0,0,0],'ortho_width':60"),
             ADD("a", "leaf", "'position':[-26,20,0],'scale':3," WIND),
             ADD("b", "sphere", "'position':[26,20,0],'scale':3,'nanite':false,'deforming':true"));
    const char *trace = trace_end(LAST_FRAME), *options = "--warmup 2 --set ResolutionLodBiasDirectional=-2 " NO_MASK;
    const cJSON *both = vsmsim_json("explain %s %s", trace, options);
    assert_true(number_at(vsmsim_json("run %s %s -o /dev/null", trace, options), "total.work.masked_texels") > 0);
    const char *groups[] = {"leaf", "sphere"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const cJSON *rest =
            vsmsim_json("run %s %s --instances %s:cast_shadow=false -o /dev/null", trace, options, groups[i]);
        assert_true(figure(both, "groups", groups[i], "cost") > 0);
        assert_near(number_at(both, "total.cost") - number_at(rest, "total.work.cost"),
                    figure(both, "groups", groups[i], "cost"), LAST_FRAME);
    }
}

TEST(who_invalidates_a_static_layer_pays_for_what_is_drawn_into_it) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("statue", "sphere", "'position':[0,1,0],'scale':2,'nanite':false")
                     ADD("bird", "box", "'position':[0,3,0],'scale':0.2"));
    trace_add(3, REMOVE("bird"));
    const cJSON *result = vsmsim_json("explain %s --frame 3", trace_end(3));
    assert_true(figure(result, "instances", "statue", "triangles") > 0);
    assert_near(figure(result, "instances", "bird", "cost"), number_at(result, "total.cost"), 0);
}

TEST(walkers_are_not_told_to_be_rigid) {
    assert_non_null(cure_with(first_finding(planted(2, ",'deforming':true", NULL, false), "", "deformation"), "rigid"));
    assert_lacks(shell_ok("vsmsim explain %s", planted(2, ",'deforming':true", "", true)), "rigid");
}

// The mode `always` is not what keeps these in the dynamic layer, so its cure saves nothing.
TEST(trials_order_by_saving_and_set_apart_what_did_not_help) {
    trace_begin(160, 90);
    trace_add(0, BARE_GROUND SUN ONLOOKER ADD(
                     "flag", "sphere",
                     "'position':[-3,2,0],'scale':4,'nanite':false,'invalidation':'always','deforming':true")
                     ADD("bush", "sphere", "'position':[4,1,0],'scale':2,'nanite':false,'group':'bushes'," WIND));
    const char *trace = trace_end(LAST_FRAME);
    first_finding(trace, "", "always");
    const cJSON *result = vsmsim_json("explain %s --warmup 2 --try --error", trace);
    assert_string_equal(text_at(result, "findings.0.kind"), "wpo");
    assert_true(bool_at(result, "findings.0.tried.helped"));
    assert_false(bool_at(finding(result, "always"), "tried.helped"));
    const cJSON *cured =
        vsmsim_json("run %s --warmup 2 --error %s -o /dev/null", trace, text_at(result, "findings.0.options"));
    assert_near(number_at(result, "findings.0.tried.error_percent"),
                100 * number_at(cured, "total.error.wrong") / number_at(cured, "total.error.pairs"), 1e-9);
    const char *text = shell_ok("vsmsim explain %s --warmup 2 --try --error", trace);
    assert_contains(text, "points)");
    assert_contains(strstr(text, "Nothing that was tried helped"), "Did not help: Set the invalidation mode to auto");
}

static const char *patterns_of(const char *const *wanted, const char *const *others) {
    const char **lists[2] = {0}, *joined = "";
    for (; *wanted; wanted++)
        arrput(lists[0], *wanted);
    for (; *others; others++)
        arrput(lists[1], *others);
    char **patterns = patterns_for(lists[0], lists[1]);
    for (size_t i = 0; i < arrlenu(patterns); i++)
        joined = textf("%s%s|", joined, patterns[i]);
    texts_free(patterns);
    arrfree(lists[0]);
    arrfree(lists[1]);
    return joined;
}

#define NAMES(...) \
    (const char *const[]) { \
        __VA_ARGS__, NULL \
    }

TEST(patterns_spare_the_others) {
    assert_string_equal(patterns_of(NAMES("lamp21", "lamp10", "lamp22", "lamp11"), NAMES("sun")), "lamp*|");
    assert_string_equal(patterns_of(NAMES("lamp21", "lamp10", "lamp22", "lamp11"), NAMES("LAMP12")),
                        "lamp10|lamp11|lamp2*|");
    assert_string_equal(patterns_of(NAMES("tree", "trees"), NAMES("tree stump")), "tree|trees|");
    assert_string_equal(patterns_of(NAMES("a*[b]=c\n", " x"), NAMES("sun")), "?x|a[*][[]b]?c?|");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_group_of_each_kind_comes_first),
        cmocka_unit_test(instances_that_come_and_go_come_first),
        cmocka_unit_test(still_things_that_are_costly_to_draw_come_first),
        cmocka_unit_test(a_planted_setting_of_each_kind_comes_first_and_its_cure_helps),
        cmocka_unit_test(a_pool_that_is_resized_in_every_frame_comes_first),
        cmocka_unit_test(a_crowd_of_small_groups_is_one_finding),
        cmocka_unit_test(wind_is_one_finding_that_costs_what_stopping_it_saves),
        cmocka_unit_test(a_lamp_over_instances_that_change_follows_their_finding),
        cmocka_unit_test(a_crowd_of_lamps_comes_first_and_its_options_do_what_the_trial_did),
        cmocka_unit_test(a_groups_cost_is_what_its_absence_saves),
        cmocka_unit_test(who_invalidates_a_static_layer_pays_for_what_is_drawn_into_it),
        cmocka_unit_test(walkers_are_not_told_to_be_rigid),
        cmocka_unit_test(trials_order_by_saving_and_set_apart_what_did_not_help),
        cmocka_unit_test(patterns_spare_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
