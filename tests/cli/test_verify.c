#include "analysis/verdict.h"
#include "support/stage.h"

#define SMALL "--resolution 320x180"

// The reasons and instances that `verify` names, as "reason:instance" words.
static const char *blamed(const cJSON *result) {
    assert_true(number_at(result, "violations") == 0 && number_at(result, "unexplained_pixels") == 0);
    const char *words = "";
    const cJSON *total;
    cJSON_ArrayForEach(total, json_at(result, "totals")) {
        words = textf("%s%s%s:%s", words, *words ? " " : "", text_at(total, "reason"), text_at(total, "instance"));
    }
    return words;
}

TEST(scenario_wind_bounds) {
    assert_string_equal(blamed(vsmsim_json("verify traces/wind-bounds.jsonl " SMALL)), "wind_bounds:tight-reed");
    shell_ok("sed 's/\"bounds\":0.1/\"bounds\":1.5/' traces/wind-bounds.jsonl | vsmsim verify - --strict " SMALL);
}

TEST(scenario_double_shadow) {
    const cJSON *result = vsmsim_json("verify traces/double-shadow.jsonl " SMALL);
    assert_string_equal(blamed(result), "double_shadow:guard");
    // The clip starts in frame 4, from the standing pose.
    assert_true(number_at(result, "stale.0.frame") == 5);
    double pixels = 0;
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_at(result, "stale")) {
        pixels += number_at(entry, "pixels");
    }
    assert_true(pixels == number_at(result, "stale_pixels"));
    const cJSON *run = vsmsim_json("run traces/double-shadow.jsonl --verify -o /dev/null " SMALL);
    assert_true(number_at(run, "total.stale.pixels") == pixels);
    assert_true(number_at(run, "total.stale.unexplained_pixels") == 0);
    shell_ok("vsmsim verify traces/double-shadow.jsonl --strict --set Cache=0 " SMALL);
}

static const char *tree(const char *mode) {
    trace_begin(160, 90);
    trace_add(0, SET("UseReceiverMaskDirectional", "0") SET("MarkCoarsePagesDirectional", "1") GROUND SUN ONLOOKER);
    trace_add(0,
              ADD("<oak> & co", "box", "'position':[0,2,0],'scale':[1,4,1],'wpo':{'amplitude':1},'invalidation':'%s'"),
              mode);
    return trace_end(5);
}

TEST(rigid_foliage_is_stale_and_auto_is_not) {
    assert_string_equal(blamed(vsmsim_json("verify %s", tree("rigid"))), "rigid:<oak> & co");
    assert_string_equal(blamed(vsmsim_json("verify %s --strict", tree("auto"))), "");
}

TEST(strict_fails_and_junit_says_why) {
    const char *trace = tree("rigid");
    Outcome strict = vsmsim("verify %s --strict --junit $SCRATCH/out.xml", trace);
    assert_fails(strict, 1, "--strict accepts none");
    assert_contains(strict.out, "<oak> & co");
    const char *failures =
        shell_ok("$PYTHON -c 'import sys, xml.etree.ElementTree as xml\n"
                 "for f in xml.parse(sys.argv[1]).iter(\"failure\"): print(f.text)' $SCRATCH/out.xml");
    assert_contains(failures, "<oak> & co");
    assert_contains(shell_ok("vsmsim verify %s --junit -", trace), "tests=\"3\" failures=\"0\"");
    assert_fails(vsmsim("verify %s --junit - --json", trace), 2, "standard output");
    shell_ok("vsmsim verify %s --strict --warmup 6", trace);
}

TEST(many_traces_give_what_each_gives_alone) {
    const char *rigid = scratch_file("rigid.jsonl", file_text(tree("rigid"))), *fresh = tree("auto");
    double stale = number_at(vsmsim_json("verify %s", rigid), "stale_pixels");
    const cJSON *all = vsmsim_json("verify %s %s %s", rigid, fresh, rigid);
    assert_true(stale > 0 && bool_at(all, "passed") && number_at(all, "frames") == 18);
    assert_true(number_at(all, "stale_pixels") == 2 * stale && number_at(all, "traces.2.stale_pixels") == stale);
    assert_true(number_at(all, "traces.1.stale_pixels") == 0);

    Outcome strict = vsmsim("verify %s %s --strict", rigid, fresh);
    assert_fails(strict, 1, "of 2 traces, 1 did not pass");
    assert_contains(strict.out, textf("FAILED %s: Frames: 6.", rigid));
    assert_contains(strict.out, "Traces: 2, of which failed: 1. Frames: 12.");
    Outcome broken = vsmsim("verify $SCRATCH/none.jsonl %s --junit -", fresh);
    assert_fails(broken, 2, textf("passed %s", fresh));
    assert_contains(broken.out, "tests=\"4\" failures=\"1\"");

    shell_ok("cp %s $SCRATCH/exact-1.jsonl", fresh);
    assert_contains(shell_ok("JOBS=1 scripts/verify-traces $SCRATCH/exact-1.jsonl %s %s", rigid, fresh),
                    textf("In all, frames: 18. Violations: 0. Stale pixels: %.0f,", stale));
    assert_fails(shell("cp %s $SCRATCH/exact-1.jsonl; scripts/verify-traces $SCRATCH/exact-1.jsonl", rigid), 1,
                 "Not every");
}

TEST(violations_and_unexplained_pixels_fail_even_in_the_warm_up) {
    for (int kind = 0; kind < 3; kind++) {
        Findings findings = {0};
        if (kind == 0)
            arrput(findings.violations, ((Violation){"a rule", 2}));
        else
            arrput(findings.stale, ((Staleness){kind == 1 ? STALE_UNEXPLAINED : STALE_RIGID, NULL, 5}));
        Verdict verdict = {.warmup = 1};
        verdict_add(&verdict, 0, &findings);
        assert_int_equal(verdict_passed(&verdict), kind == 2);
        verdict_free(&verdict);
        arrfree(findings.violations);
        arrfree(findings.stale);
    }
}

TEST(every_bundled_trace_passes) {
    shell_ok("vsmsim verify traces/*.jsonl* --resolution 160x90 --frames 12");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenario_wind_bounds),
        cmocka_unit_test(scenario_double_shadow),
        cmocka_unit_test(rigid_foliage_is_stale_and_auto_is_not),
        cmocka_unit_test(strict_fails_and_junit_says_why),
        cmocka_unit_test(many_traces_give_what_each_gives_alone),
        cmocka_unit_test(violations_and_unexplained_pixels_fail_even_in_the_warm_up),
        cmocka_unit_test(every_bundled_trace_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
