// --cost-model in every command that takes it. This GPU pays for the size of its pool, which work.cost ignores.
#include "support/played.h"

#define MODEL(members) "{'format':'vsmsim-cost-model','version':1," members "}"
#define TIMED " --cost-model 'my gpu.json'"

static double time_of(double pool, double new_pages) {
    return 0.5 + 0.01 * pool + 0.25 * new_pages;
}

static int write_files(void **state) {
    (void)state;
    quoted_file("my gpu.json", "\xef\xbb\xbf" MODEL("\r\n'constant_ms':0.5,'weights_ms':{'pages.pool':0.01,"
                                                    "'Pages.New':0.25}"));
    shell_ok("cd $SCRATCH && sed 's/\\[640,360\\]/[64,36]/' $OLDPWD/traces/pinned-setting.jsonl > small.jsonl &&"
             "vsmsim run small.jsonl -o plain.jsonl");
    return 0;
}

static Outcome in_scratch(const char *arguments) {
    return shell("cd $SCRATCH && vsmsim %s", arguments);
}

static const cJSON *json_of(const char *arguments) {
    return parsed_json(shell_ok("cd $SCRATCH && vsmsim %s --json", arguments));
}

static double mean_time_of(const cJSON *summary) {
    return time_of(number_at(summary, "mean.pages.pool"), number_at(summary, "mean.pages.new"));
}

TEST(run_show_and_diff_have_the_time_and_the_file_does_not) {
    const cJSON *run = json_of("run small.jsonl -o timed.jsonl" TIMED);
    assert_near(number_at(run, "mean.time.shadow_ms"), mean_time_of(run), 1e-9);
    shell_ok("cmp $SCRATCH/plain.jsonl $SCRATCH/timed.jsonl");
    assert_lacks(file_text(scratch_path("timed.jsonl")), "shadow_ms");
    assert_null(json_at(json_of("show timed.jsonl"), "mean.time"));
    double worst = time_of(number_at(run, "max.pages.pool"), number_at(run, "max.pages.new"));
    static const char *const commands[] = {"run small.jsonl", "show timed.jsonl"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *budget = textf("%s --budget 'time.shadow_ms.max<'", commands[i]);
        assert_int_equal(in_scratch(textf("%s%g" TIMED, budget, worst + 0.01)).status, 0);
        assert_fails(in_scratch(textf("%s%g" TIMED, budget, worst - 0.01)), 1, "first over at frame 0");
        assert_fails(in_scratch(textf("%s1", budget)), 2, "needs --cost-model");
    }
    shell_ok("cd $SCRATCH && vsmsim run small.jsonl --set MaxPhysicalPages=4096 -o larger.jsonl");
    assert_int_equal(in_scratch("diff plain.jsonl larger.jsonl --tolerance time.shadow_ms.mean=+5%" TIMED).status, 1);
    assert_int_equal(in_scratch("diff larger.jsonl plain.jsonl --tolerance time.shadow_ms.mean=+5%" TIMED).status, 0);
}

TEST(a_sweep_ranks_by_time_and_stores_none) {
    // Without a cache work.cost is higher, but this model charges only for pages that were reused.
    quoted_file("odd.json", MODEL("'constant_ms':0,'weights_ms':{'pages.static_cached':1}"));
    const char *sweep = "sweep small.jsonl --vary Cache=1,0 -o swept";
    const cJSON *timed = json_of(textf("%s --cost-model odd.json", sweep));
    assert_near(number_at(timed, "ranking.0.shadow_ms"), 0, 0);
    assert_true(number_at(timed, "ranking.0.cost") > number_at(timed, "ranking.1.cost"));
    assert_int_equal(shell("grep -r shadow_ms $SCRATCH/swept").status, 1);
    const cJSON *plain = json_of(sweep);
    assert_near(number_at(plain, "ranking.0.cost"), number_at(timed, "ranking.1.cost"), 0);
    const cJSON *summary = json_at(json_of("show swept" TIMED), "runs.0.summary");
    assert_near(number_at(summary, "mean.time.shadow_ms"), mean_time_of(summary), 1e-9);
    assert_contains(in_scratch("join swept" TIMED).out, "time.shadow_ms");
    assert_contains(in_scratch("report swept -o -" TIMED).out, "\"worst_shadow_ms\"");
}

TEST(tune_lowers_the_time) {
    const cJSON *tuned = json_of("tune small.jsonl --frames 2 --memory 40M" TIMED);
    static const char *const trials[] = {"start", "best"};
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        const cJSON *trial = json_at(tuned, trials[i]);
        assert_near(number_at(trial, "shadow_ms"), time_of(number_at(trial, "pool"), number_at(trial, "new")), 1e-9);
    }
    assert_true(number_at(tuned, "best.shadow_ms") < number_at(tuned, "start.shadow_ms"));
}

TEST(explain_and_report_have_the_time) {
    double mean = mean_time_of(json_of("show plain.jsonl"));
    assert_near(number_at(json_of("explain small.jsonl" TIMED), "total.shadow_ms_per_frame"), mean, 1e-9);
    const cJSON *tried = json_at(json_of("explain small.jsonl --set Cache=0 --try" TIMED), "findings.0.tried");
    assert_near(number_at(tried, "shadow_ms_per_frame"), mean, 1e-9);
    const cJSON *page = parsed_json(
        shell_ok("cd $SCRATCH && vsmsim report small.jsonl --pictures 0 -o -" TIMED "| sed -n 's/.*id=\"data\">//p'"));
    assert_near(number_at(page, "runs.0.summary.mean.time.shadow_ms"), mean, 1e-9);
}

TEST(a_bad_model_is_refused) {
    static const char *const cases[][2] = {
        {"{\n'version':1,\n}", "bad.json:3: the JSON is broken"},
        {"{'format':1}", "bad.json: not a JSON object of format vsmsim-cost-model"},
        {"{'format':'vsmsim-cost-model','version':2}", "must be the number 1"},
        {MODEL("'weights_ms':{}"), "constant_ms must be a number"},
        {MODEL("'constant_ms':1"), "weights_ms must be an object"},
        {MODEL("'constant_ms':1,'weights_ms':{'work.texels':-1}"), "work.texels must be a number"},
        {MODEL("'constant_ms':1,'weights_ms':{'work.texel':1}"), "did you mean work.texels"},
        {MODEL("'constant_ms':1,'weights_ms':{'lru.free':1,'lru.free':2}"), "two weights"},
        {MODEL("'constant_ms':1,'weights_ms':{'time.shadow_ms':1}"), "is the result"},
        {MODEL("'constant_ms':1,'weights_ms':{'shading.shadowed':1}"), "only counted by `run --project`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        quoted_file("bad.json", cases[i][0]);
        assert_fails(in_scratch("show plain.jsonl --cost-model bad.json"), 2, cases[i][1]);
    }
    static const char *const replays[] = {"run", "explain", "tune", "sweep -o refused", "report -o refused.html"};
    for (size_t i = 0; i < COUNT_OF(replays); i++)
        assert_fails(in_scratch(textf("%s small.jsonl --cost-model bad.json", replays[i])), 2, "run --project");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_show_and_diff_have_the_time_and_the_file_does_not),
        cmocka_unit_test(a_sweep_ranks_by_time_and_stores_none),
        cmocka_unit_test(tune_lowers_the_time),
        cmocka_unit_test(explain_and_report_have_the_time),
        cmocka_unit_test(a_bad_model_is_refused),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
