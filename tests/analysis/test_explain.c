// Attribution against counters, against replays without the culprit, and against arithmetic.
#include "support/drivers.h"
#include "support/explained.h"
#include "support/pipeline.h"
#include "support/random_trace.h"

// No finding has more of a cause than the cause has, and one about a group names only that group's instances.
static void check_findings(const cJSON *result) {
    for (const cJSON *found = json_at(result, "findings")->child; found; found = found->next) {
        const cJSON *cause = json_at(json_at(result, "cause_costs"), text_at(found, "kind"));
        assert_true(number_at(found, "cost") <= (cause ? cause->valuedouble : number_at(result, "total.cost")));
        for (const cJSON *row = json_at(result, "instances")->child; row; row = row->next)
            if (strstr(text_at(found, "text"), "group `") &&
                strstr(text_at(found, "evidence"), textf("`%s`", text_at(row, "id"))))
                assert_string_equal(text_at(row, "group"), text_at(found, "subject"));
    }
}

// Returns the pages that instances invalidated.
static double check_against_a_run(const char *trace, const char *options) {
    const cJSON *run = json_at(vsmsim_json("run %s %s -o $SCRATCH/run.jsonl", trace, options), "total");
    const cJSON *result = vsmsim_json("explain %s %s", trace, options);
    assert_true(cJSON_Compare(json_at(run, "causes"), json_at(result, "causes"), true));
    assert_near(number_at(result, "total.cost"), number_at(run, "work.cost"), 0);
    double blamed = 0;
    const char *causes[] = {"scene_update", "layer_change", "lod_delta", "deformation", "wpo"};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        blamed += number_at(json_at(run, "causes"), causes[i]);
    assert_near(number_at(result, "total.instance_pages"), blamed, 0);
    assert_true(sum(result, "instances", "exclusive_pages") + number_at(result, "total.shared_pages") <= blamed);
    assert_true(sum(result, "groups", "pages") >= blamed);
    double triangles = number_at(run, "work.static_triangles") + number_at(run, "work.dynamic_triangles");
    const char *lists[] = {"instances", "groups", "lights", "light_groups"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_near(sum(result, lists[i], "triangles"), triangles, 0);
        assert_near(sum(result, lists[i], "cost"), number_at(run, "work.cost"), 0);
    }
    assert_near(sum(result, "cause_costs", NULL), number_at(run, "work.cost"), 0);
    assert_near(sum(result, "levels", "cost"), number_at(run, "work.cost"), 0);
    assert_near(sum(result, "levels", "requested"), number_at(run, "pages.requested"), 0);
    assert_near(sum(result, "levels", "hits"), number_at(run, "pages.mapped") - number_at(run, "pages.new"), 0);
    check_findings(result);
    assert_near(sum(result, "cause_triangles", NULL), triangles, 0);
    assert_near(sum(result, "lights", "pages"), sum(run, "causes", NULL), 0);
    assert_near(sum(result, "overflow_lights", "overflow"), number_at(run, "pages.overflow"), 0);
    assert_near(sum(result, "large_jobs", "large_jobs"), number_at(run, "non_nanite.large_jobs"), 0);
    return blamed;
}

TEST(every_page_triangle_and_nanosecond_has_an_owner) {
    const char *options[] = {"", NO_MASK " --set sim.InvalidationPolicy=oldest --set sim.InvalidationBudget=3"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        double blamed = 0;
        for (uint32_t seed = 1; seed <= 3; seed++)
            blamed += check_against_a_run(random_trace(seed + 3 * i, false), options[i]);
        assert_true(blamed > 0);
    }
}

TEST(measuring_changes_no_counter_and_no_depth) {
    ReplaySpec spec = {random_trace(5, false), .frame_limit = 20, .options = {.hash_depth = true, .log_pages = true}};
    const History *plain = replay_with(spec);
    spec.options.explain = true;
    assert_same_frames(plain, replay_with(spec));
}

TEST(every_driver_gives_the_same_explanation) {
    const char *explain = "vsmsim explain traces/device-check.jsonl --json";
    const char *plain = shell_ok("%s", explain);
    assert_string_equal(shell_ok("VSMSIM_GPU_VARIANTS=1 VSMSIM_NOISE=4 %s", explain), plain);
    assert_string_equal(shell_ok("%s %s", current_lavapipe(), explain), plain);
}

static const char *haystack(bool with_needle) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER "%s", with_needle ? ADD("needle", "box", "'position':[1,1.5,1]," WIND) : "");
    for (int i = 0; i < 10000; i++)
        trace_add(0, ADD("%d", "box", "'position':[%g,0.1,%g],'scale':0.2"), i, i % 100 * 0.8 - 40,
                  (i - i % 100) * -0.008 + 5);
    return trace_end(7);
}

TEST(a_culprit_among_ten_thousand_ranks_first_and_its_pages_are_saved) {
    const cJSON *with = vsmsim_json("explain %s --warmup 2 " NO_MASK, haystack(true));
    assert_string_equal(text_at(with, "instances.0.id"), "needle");
    assert_near(sum(with, "instances", "pages"), number_at(with, "instances.0.pages"), 0);
    const cJSON *without = vsmsim_json("explain %s --warmup 2 " NO_MASK, haystack(false));
    assert_true(number_at(with, "instances.0.exclusive_pages") > 0);
    assert_near(number_at(with, "total.pages") - number_at(without, "total.pages"),
                number_at(with, "instances.0.exclusive_pages"), 0);
}

// All three cast onto shared pages, from out of sight, so that leaving one out changes no request.
static const char *trio(char absent) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER "%s%s%s",
              absent == 'a' ? "" : ADD("a", "box", "'position':[-8,20,-6],'scale':3,'group':'g'," WIND),
              absent == 'b' ? "" : ADD("b", "box", "'position':[-6,20,-5],'scale':3,'group':'g','deforming':true"),
              absent == 'c' ? "" : ADD("c", "box", "'position':[-10,20,-4],'scale':3"));
    for (int frame = 1; frame <= 6 && absent != 'c'; frame++)
        trace_add(frame, UPDATE("c", "'position':[%g,20,-4]"), -10 + 0.3 * frame);
    return trace_end(6);
}

TEST(shared_pages_count_once_and_are_nobodys_own) {
    const cJSON *all = vsmsim_json("explain %s --warmup 2 " NO_MASK, trio(0));
    double pages = number_at(all, "total.pages");
    assert_true(number_at(all, "total.shared_pages") > 0 && sum(all, "instances", "pages") > pages);
    assert_near(number_at(all, "total.instance_pages"), pages, 0);
    for (const char *id = "abc"; *id; id++) {
        double rest = number_at(vsmsim_json("explain %s --warmup 2 " NO_MASK, trio(*id)), "total.pages");
        assert_near(pages - rest, figure(all, "instances", textf("%c", *id), "exclusive_pages"), 0);
        if (*id == 'c')
            assert_near(figure(all, "groups", "g", "pages"), rest, 0);
    }
}

TEST(the_mask_is_set_apart_and_both_culprits_are_named) {
    for (int mask = 0; mask <= 1; mask++) {
        const cJSON *result = vsmsim_json(
            "explain traces/who-invalidates.jsonl --warmup 2 --try --set UseReceiverMaskDirectional=%d", mask);
        double tree = figure(result, "instances", "tree", "reasons.wpo"),
               prop = figure(result, "instances", "prop", "reasons.resent");
        assert_true(tree > 0 && prop > 0);
        assert_near(sum(result, "instances", "pages"), tree + prop, 0);
        assert_near(sum(result, "instances", "masked_pages"), mask * (tree + prop), 0);
        assert_int_equal(number_at(result, "causes.receiver_mask") > 0, mask);
        assert_string_equal(text_at(result, "resends.0.id"), "prop");
        assert_near(number_at(result, "resends.0.resends"), number_at(result, "frames"), 0);
        assert_contains(text_at(finding(result, "wpo"), "evidence"), "`tree`");
        // Turning the mask off would only have the tree drawn into whole pages.
        assert_null(entry(result, "findings", "kind", "receiver_mask"));
        double saved = number_at(result, "total.pages") - number_at(finding(result, "resent"), "tried.pages");
        assert_near(saved, mask ? 0 : figure(result, "instances", "prop", "exclusive_pages"), 0);
    }
}

TEST(large_jobs_rank_the_huge_mesh_first) {
    const cJSON *result = vsmsim_json("explain traces/large-jobs.jsonl");
    assert_string_equal(text_at(result, "large_jobs.0.id"), "terrain");
    assert_null(entry(result, "groups", "id", "hidden"));
    assert_string_equal(text_at(finding(result, "large_jobs"), "subject"), "box");
    assert_null(cure_with(finding(result, "large_jobs"), "nanite")); // for twelve triangles
}

TEST(a_heavy_static_asset_shows_by_its_triangles) {
    trace_begin(320, 180);
    trace_add(0, BARE_GROUND SUN ONLOOKER ADD("statue", "sphere", "'position':[0,2,0],'scale':4,'nanite':false")
                     ADD("crate", "box", "'position':[4,1,0]"));
    const cJSON *result = vsmsim_json("explain %s --try", trace_end(3));
    assert_string_equal(text_at(result, "instances.0.id"), "statue");
    assert_near(number_at(result, "instances.0.pages"), 0, 0);
    // It is drawn whole: 64 segments of 32 rings, with one triangle at each pole.
    assert_int_equal((int)number_at(result, "instances.0.triangles") % (64 * 31 * 2), 0);
    assert_true(number_at(cure_with(finding(result, "triangles"), "'sphere:nanite=true'"), "tried.triangles") <
                number_at(result, "total.triangles"));
}

TEST(blame_outlives_an_instance_and_waits_for_its_page) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER ADD("gone", "box", "'position':[0,1,0]"));
    trace_add(3, CAMERA("'position':[0,4,9],'look_at':[0,400,18]"));
    trace_add(4, REMOVE("gone") ADD("heir", "box", "'position':[150,1,150],'cast_shadow':false"));
    trace_add(6, "{'op':'mark','label':'back'}," ONLOOKER);
    const char *trace = trace_end(7);
    const cJSON *result = vsmsim_json("explain %s --mark back " NO_MASK, trace);
    assert_near(number_at(result, "first_frame"), 6, 0);
    assert_true(number_at(result, "causes.scene_update") > 0);
    assert_near(figure(result, "instances", "gone", "reasons.edited"), number_at(result, "causes.scene_update"), 0);
    assert_null(entry(result, "instances", "id", "heir"));
    assert_near(number_at(vsmsim_json("explain %s --frame 7 " NO_MASK, trace), "total.pages"), 0, 0);
    assert_fails(vsmsim("explain %s --frame 8", trace), 2, "ends at frame 7");
    assert_fails(vsmsim("explain %s --mark front", trace), 2, "the mark 'front'");
    assert_fails(vsmsim("explain %s --warmup 8", trace), 2, "leaves no frame");
}

// More notes than the queues start with room for.
TEST(no_note_is_lost_when_queues_grow) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER);
    for (int i = 0; i < 3000; i++)
        trace_add(3, ADD("%d", "box", "'position':[0,1,0],'scale':1.5," WIND), i);
    const cJSON *result = vsmsim_json("explain %s --range 3: " NO_MASK, trace_end(4));
    assert_true(number_at(result, "instances.0.reasons.edited") > 2 &&
                number_at(result, "instances.0.reasons.wpo") > 2);
    assert_near(sum(result, "instances", "pages"), 3000 * number_at(result, "total.instance_pages"), 0);
    assert_near(sum(result, "instances", "reasons.wpo"), 3000 * number_at(result, "causes.wpo"), 0);
}

static const char *pines(const char *wind_fields) {
    trace_begin(640, 360);
    trace_add(0, GROUND SUN CAMERA("'position':[0,8,0],'look_at':[0,0,-50]"));
    for (int i = 0; i < 9; i++)
        trace_add(
            0, ADD("pine %d", "box", "'position':[%d,3,-50],'scale':[2,6,2],'group':'pine','wpo':{'amplitude':0.3%s}"),
            i, 8 * i - 32, wind_fields);
    return trace_end(4);
}

TEST(a_tried_edit_equals_the_edited_trace) {
    const cJSON *wind = finding(vsmsim_json("explain - --try --warmup 2 " NO_MASK " < %s", pines("")), "wpo");
    assert_contains(text_at(wind, "text"), "of the cost comes from wind on group `pine`");
    wind = cure_with(wind, "--instances 'pine:wpo.disable_distance=40");
    const cJSON *edited = vsmsim_json("explain %s --warmup 2 " NO_MASK, pines(",'disable_distance':40"));
    assert_near(number_at(wind, "tried.pages"), number_at(edited, "total.pages"), 0);
    assert_near(number_at(wind, "tried.cost"), number_at(edited, "total.cost"), 0);
}

TEST(overflow_and_a_turning_sun_get_remedies_that_work) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER LIGHT("lamp", "point", "'position':[0,1,0],'range':1.5"));
    for (int frame = 1; frame < 10; frame++)
        trace_add(frame, LIGHT("sun", "directional", "'direction':[%g,-1,0.3]"), 0.4 + 1e-4 * frame);
    const char *trace = trace_end(9);
    const cJSON *tight = vsmsim_json("explain %s --try --set MaxPhysicalPages=32", trace);
    assert_string_equal(text_at(tight, "findings.0.kind"), "overflow");
    assert_string_equal(text_at(tight, "overflow_lights.0.id"), "sun");
    assert_near(number_at(tight, "findings.0.tried.overflow") + number_at(tight, "findings.0.tried.biased_frames"), 0,
                0);
    const cJSON *turning = json_at(vsmsim_json("explain %s --try --warmup 2 " NO_MASK, trace), "findings.0");
    assert_string_equal(text_at(turning, "subject"), "sun");
    assert_true(number_at(cure_with(turning, "sim.LightPolicy=step"), "tried.saving") > 0.3);
    assert_null(cure_with(turning, "cast_shadow"));
}

TEST(ids_stay_text) {
    trace_begin(320, 180);
    trace_add(0, GROUND SUN ONLOOKER ADD("</script><b>|\\u001b[2J", "box", "'position':[0,1,0]," WIND));
    const char *trace = trace_end(3);
    assert_string_equal(text_at(vsmsim_json("explain %s --warmup 2", trace), "instances.0.id"), "</script><b>|\033[2J");
    assert_lacks(shell_ok("vsmsim explain %s --warmup 2", trace), "\033");
    const char *markdown = shell_ok("vsmsim explain %s --warmup 2 --markdown", trace);
    assert_contains(markdown, "script");
    assert_lacks(markdown, "<b>");
}

TEST(options_in_markdown_can_be_copied_and_pick_their_group) {
    const char *groups[] = {"it\\u0027s_a *tree*", "=cmd|a`b", "<script>", "\u677e\u306e\u6728: x"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        trace_begin(64, 36);
        trace_add(0, GROUND SUN ONLOOKER ADD("tree", "box", "'position':[0,1,0],'scale':3,'group':'%s'," WIND),
                  groups[i]);
        const char *trace = trace_end(3);
        shell_ok("vsmsim explain %s --warmup 2 --markdown > $SCRATCH/findings.md", trace);
        const char *options = shell_ok("grep -A1 '^ *```sh$' $SCRATCH/findings.md | grep -m1 rigid | tr -d '\\n'");
        assert_near(number_at(vsmsim_json("run %s %s -o /dev/null", trace, options), "total.causes.wpo"), 0, 0);
        assert_lacks(shell_ok("grep -v '^ *--' $SCRATCH/findings.md"), "<script>");
        if (i == 0)
            assert_contains(file_text(scratch_path("findings.md")), "wind on group `it's_a *tree*`.");
    }
}

TEST(a_long_name_is_whole_and_widens_only_its_own_row) {
    trace_begin(64, 36);
    trace_add(0, GROUND SUN ONLOOKER ADD("tree", "box", "'position':[0,1,0],'scale':3,'group':'%04090d'," WIND), 7);
    const char *text = shell_ok("vsmsim explain %s", trace_end(3));
    assert_contains(text, "07:invalidation=rigid'\n");
    assert_true(strcspn(strstr(text, "\nGroup ") + 1, "\n") < 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_page_triangle_and_nanosecond_has_an_owner),
        cmocka_unit_test(measuring_changes_no_counter_and_no_depth),
        cmocka_unit_test(every_driver_gives_the_same_explanation),
        cmocka_unit_test(a_culprit_among_ten_thousand_ranks_first_and_its_pages_are_saved),
        cmocka_unit_test(shared_pages_count_once_and_are_nobodys_own),
        cmocka_unit_test(the_mask_is_set_apart_and_both_culprits_are_named),
        cmocka_unit_test(large_jobs_rank_the_huge_mesh_first),
        cmocka_unit_test(a_heavy_static_asset_shows_by_its_triangles),
        cmocka_unit_test(blame_outlives_an_instance_and_waits_for_its_page),
        cmocka_unit_test(no_note_is_lost_when_queues_grow),
        cmocka_unit_test(a_tried_edit_equals_the_edited_trace),
        cmocka_unit_test(overflow_and_a_turning_sun_get_remedies_that_work),
        cmocka_unit_test(ids_stay_text),
        cmocka_unit_test(a_long_name_is_whole_and_widens_only_its_own_row),
        cmocka_unit_test(options_in_markdown_can_be_copied_and_pick_their_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
