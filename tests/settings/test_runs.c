// What settings do to a real run, and what the run says of them.
#include "base/memory.h"
#include "support/stats_files.h"
#include "support/testing.h"

#define SUN "{'op':'light','id':'sun','type':'directional','direction':[0.5,-1,0.2]}"
#define LAMP "{'op':'light','id':'lamp','type':'point','position':[0,2,0],'range':6}"

// A floor under a sun and a lamp, with `settings` in its header and `later` as the events of frame 2.
static const char *yard(const char *settings, const char *later) {
    char *text = format_text("{'format':'vsmsim-trace','version':1,'resolution':[96,54],'settings':{%s}}\n"
                             "{'frame':0,'events':[{'op':'mesh','id':1,'shape':'plane'},"
                             "{'op':'add','id':1,'mesh':1,'scale':30}," SUN "," LAMP ","
                             "{'op':'camera','position':[2,1.7,7],'look_at':[0,0.5,0]}]}\n"
                             "{'frame':2,'events':[%s]}\n{'frame':4}\n",
                             settings, later);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_file("yard.jsonl", text);
    free(text);
    return path;
}

static const char *project(const char *lines) {
    scratch_file("Game/Config/DefaultEngine.ini", textf("[/Script/Engine.RendererSettings]\n%s", lines));
    return "--ini $SCRATCH/Game";
}

static const cJSON *run(const char *trace, const char *options) {
    return vsmsim_json("run %s %s -o $SCRATCH/out", trace, options);
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(shadows_that_are_off_give_no_pages_and_say_why) {
    static const char *const switches[][2] = {{"r.Shadow.Virtual.Enable=0", "--set Enable=1"},
                                              {"r.ShadowQuality=0", "--set r.ShadowQuality=5"}};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *options = project(switches[i][0]);
        Outcome off = vsmsim("run %s %s --json -o /dev/null", yard("", ""), options);
        assert_fails(off, 0, textf("DefaultEngine.ini:2: %s turns virtual shadow maps off", switches[i][0]));
        assert_contains(off.err, switches[i][1]);
        assert_near(number_at(parsed_json(off.out), "total.pages.requested"), 0, 0);
        assert_near(number_at(parsed_json(off.out), "total.work.cost"), 0, 0);
        assert_fails(vsmsim("settings %s", options), 0, switches[i][1]);
        Outcome on = vsmsim("run %s %s %s --json -o /dev/null", yard("", ""), options, switches[i][1]);
        assert_string_equal(on.err, "");
        assert_true(number_at(parsed_json(on.out), "total.pages.requested") > 0);
    }
}

// "true" or "false" for each frame.
static const char *frames_have_pages(const char *trace) {
    return shell_ok("vsmsim run %s --project --verify -o - | jq -j '.pages // empty | .requested > 0'", trace);
}

TEST(shadows_go_off_and_come_on_within_a_trace) {
    const char *goes_off = yard("", "{'op':'set','settings':{'Enable':0}}");
    assert_string_equal(frames_have_pages(goes_off), "truetruefalsefalsefalse");
    const char *comes_on = yard("'r.ShadowQuality':0", "{'op':'set','settings':{'r.ShadowQuality':3}}");
    assert_string_equal(frames_have_pages(comes_on), "falsefalsetruetruetrue");
    assert_true(number_at(run(comes_on, ""), "total.causes.pool_reset") > 0);
}

TEST(only_a_forced_invalidation_of_2_reaches_distant_lights) {
    static const struct {
        int distant_mode, force;
        bool uncached;
    } cases[] = {{0, 0, false}, {0, 1, true}, {0, 2, true}, {2, 1, false}, {2, 2, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *options = project(textf("r.Shadow.Virtual.Cache.ForceInvalidateLocal=%d\n"
                                            "r.Shadow.Virtual.DistantLightMode=%d\n",
                                            cases[i].force, cases[i].distant_mode));
        assert_int_equal(number_at(run(yard("", ""), options), "total.causes.cache_off") > 0, cases[i].uncached);
    }
}

TEST(a_limit_on_rows_renders_as_the_smaller_resolution_does) {
    const char *trace = yard("", "");
    const char *limited = project("r.ScreenPercentage.Default=75\nr.ScreenPercentage.MaxResolution=144\n");
    const cJSON *large = run(trace, textf("%s --resolution 384x216", limited));
    assert_near(number_at(large, "render_resolution.0"), 256, 0);
    assert_near(number_at(large, "render_resolution.1"), 144, 0);
    const cJSON *same = run(trace, textf("%s --resolution 256x144", project("")));
    assert_true(cJSON_Compare(json_at(large, "total"), json_at(same, "total"), true));
    const cJSON *full = run(trace, textf("%s --resolution 384x216", project("")));
    assert_true(number_at(full, "total.pages.requested") > number_at(large, "total.pages.requested"));
}

TEST(every_summary_states_the_tier_and_the_rendering_resolution) {
    const char *trace = yard("", "{'op':'set','settings':{'sg.ShadowQuality':1,'sg.ResolutionQuality':50}}");
    const char *at_the_end = "quality tier medium, rendered at 48x27";
    assert_contains(shell_ok("vsmsim run %s -o $SCRATCH/out", trace), at_the_end);
    assert_contains(shell_ok("vsmsim show $SCRATCH/out"), at_the_end);
    assert_string_equal(text_at(vsmsim_json("show $SCRATCH/out"), "tier"), "medium");
    assert_true(matches_stats_schema("cat $SCRATCH/out"));
    assert_contains(shell_ok("head -n 2 $SCRATCH/out | vsmsim show -"), "quality tier none, rendered at 96x54");
    assert_contains(shell_ok("vsmsim explain %s", trace), at_the_end);
    assert_contains(shell_ok("vsmsim verify %s", trace), at_the_end);
    assert_contains(shell_ok("vsmsim tune %s --memory 64M", trace), at_the_end);
    assert_contains(shell_ok("vsmsim curve %s", trace), at_the_end);
    assert_contains(shell_ok("vsmsim sweep %s --vary Cache=0,1 -o $SCRATCH/sweep", trace), at_the_end);
    assert_contains(shell_ok("vsmsim show $SCRATCH/sweep"), at_the_end);
    assert_contains(shell_ok("vsmsim run %s %s -o /dev/null", yard("", ""), project("")), "quality tier epic");
}

TEST(a_report_replays_at_the_resolution_of_its_stats) {
    const char *trace = yard("", "");
    static const char *const options[] = {"--set sg.ResolutionQuality=30",
                                          "--set sg.ResolutionQuality=30 --set r.ScreenPercentage=100",
                                          "--set r.ScreenPercentage.Default=30 --set r.ScreenPercentage=100"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        run(trace, textf("--resolution 384x216 %s", options[i]));
        assert_string_equal(vsmsim("report $SCRATCH/out %s --pictures 0 -o $SCRATCH/page.html", trace).err, "");
    }
}

TEST(an_unsimulated_change_is_named_once_kept_and_noted) {
    const char *trace = yard("", "{'op':'set','settings':{'NormalBias':1}}");
    const char *options = project("r.Nanite.MaxPixelsPerEdge=0.02\nr.Nanite.MaxPixelsPerEdge=0.05\n"
                                  "r.Shadow.Virtual.OnePassProjection=True\nr.Shadow.DistanceScale=1.0\n");
    Outcome outcome = vsmsim("run %s %s -o $SCRATCH/changed", trace, options);
    assert_fails(outcome, 0, "DefaultEngine.ini:3: r.Nanite.MaxPixelsPerEdge=0.05 is not simulated");
    assert_int_equal(count_of(outcome.err, "not simulated"), 1);
    assert_string_equal(shell_ok("jq -c '.unsimulated // empty' $SCRATCH/changed"),
                        "{\"r.Nanite.MaxPixelsPerEdge\":0.05}\n");
    assert_true(matches_stats_schema("cat $SCRATCH/changed"));
    run(trace, project(""));
    const char *noted = shell_ok("vsmsim diff $SCRATCH/out $SCRATCH/changed");
    assert_contains(noted, "equal in all 5 frames, but variables that are not simulated differ");
    assert_contains(noted, "r.Nanite.MaxPixelsPerEdge differs: 1 -> 0.05, which is not simulated");
    assert_contains(shell_ok("vsmsim diff $SCRATCH/changed $SCRATCH/out"), "differs: 0.05 -> 1");
    assert_lacks(shell_ok("vsmsim diff $SCRATCH/changed $SCRATCH/changed"), "simulated");
}

TEST(every_command_names_what_a_trace_sets_once) {
    // Frame 2 puts back what frame 1 changes, so neither the header nor the end shows it.
    const char *trace = yard("'r.Nanite.MaxPixelsPerEdge':0.5,'MaxPhysicalPage':8",
                             "{'op':'set','settings':{'r.Nanite':1,'Enable':1,'r.Nanite.MaxPixelsPerEdge':0.6}}");
    shell_ok("sed -i '2a {\"frame\":1,\"events\":[{\"op\":\"set\",\"settings\":{\"r.Nanite\":0,\"Enable\":0}}]}' %s",
             trace);
    static const char *const commands[] = {"run -o /dev/null", "curve", "tune --memory 64M",
                                           "sweep --vary Cache=0,1 -o $SCRATCH/named"};
    static const char *const subjects[] = {"MaxPixelsPerEdge=", "r.Nanite=0", "Enable=0", "MaxPhysicalPage is ignored"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *said = vsmsim("%s %s", commands[i], trace).err;
        for (size_t j = 0; j < COUNT_OF(subjects); j++)
            assert_int_equal(count_of(said, subjects[j]), 1);
    }
    assert_lacks(vsmsim("sweep %s --vary Enable=0,1 -o $SCRATCH/varied", yard("", "")).err, "warning");
}

TEST(stats_without_the_optional_members_compare_cleanly) {
    run(yard("'r.ScreenPercentage':50", ""), "--quality high");
    shell_ok("jq -c 'del(.unsimulated, .whole_trace, .tier, .render_resolution, .settings[\"r.ShadowQuality\"])' "
             "$SCRATCH/out > $SCRATCH/bare");
    assert_true(matches_stats_schema("cat $SCRATCH/bare"));
    assert_contains(shell_ok("vsmsim show $SCRATCH/bare"), "quality tier high, rendered at 48x27");
    assert_lacks(shell_ok("vsmsim diff $SCRATCH/bare $SCRATCH/out"), "note");
    run(yard("'r.ScreenPercentage':50", ""), "--quality high --set r.Nanite=0 --set r.ShadowQuality=4");
    const char *noted = shell_ok("vsmsim diff $SCRATCH/bare $SCRATCH/out");
    assert_contains(noted, "r.Nanite differs: not recorded -> 0");
    assert_contains(noted, "r.ShadowQuality differs: 5 -> 4");
}

TEST(a_limit_on_frames_is_no_change_of_the_trace) {
    const char *trace = yard("", "{'op':'mesh','id':2,'shape':'box'},{'op':'add','id':2,'mesh':2}");
    shell_ok("cd $SCRATCH && vsmsim run %s -o whole && vsmsim run %s --frames 2 -o two", trace, trace);
    static const char *const orders[] = {"whole two", "two whole", "whole two --range :1"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        Outcome outcome = shell("cd $SCRATCH && vsmsim diff %s", orders[i]);
        assert_int_equal(outcome.status, i < 2);
        assert_contains(outcome.out, "--frames");
        assert_lacks(outcome.out, "hash");
    }
    shell_ok("cd $SCRATCH && head -n 3 %s | vsmsim run - -o shortened", trace);
    assert_contains(shell("cd $SCRATCH && vsmsim diff whole shortened").out, "the trace hash differs");
    shell_ok("vsmsim run %s --frames 2 -o $SCRATCH/other", yard("'NormalBias':1", ""));
    assert_contains(shell("cd $SCRATCH && vsmsim diff two other").out, "the trace hash differs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadows_that_are_off_give_no_pages_and_say_why),
        cmocka_unit_test(shadows_go_off_and_come_on_within_a_trace),
        cmocka_unit_test(only_a_forced_invalidation_of_2_reaches_distant_lights),
        cmocka_unit_test(a_limit_on_rows_renders_as_the_smaller_resolution_does),
        cmocka_unit_test(every_summary_states_the_tier_and_the_rendering_resolution),
        cmocka_unit_test(a_report_replays_at_the_resolution_of_its_stats),
        cmocka_unit_test(an_unsimulated_change_is_named_once_kept_and_noted),
        cmocka_unit_test(every_command_names_what_a_trace_sets_once),
        cmocka_unit_test(stats_without_the_optional_members_compare_cleanly),
        cmocka_unit_test(a_limit_on_frames_is_no_change_of_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
