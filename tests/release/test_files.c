// What users made with release 0.1.0 must open whole. The files in 0.1.0/ are that release's own output, or came with
// it, so they are never renewed.
#include "base/memory.h"
#include "support/stats_files.h"
#include "support/testing.h"

// The start of a command line, in a copy of the files.
#define IN_COPY "cp -rn tests/release/0.1.0 $SCRATCH && cd $SCRATCH/0.1.0 && "

static const cJSON *json_of(const char *words) {
    Outcome outcome = shell(IN_COPY "vsmsim %s --json", words);
    if (outcome.status != 0 || strstr(outcome.err, "warning"))
        fail_msg("vsmsim %s: %s", words, outcome.err);
    return parsed_json(outcome.out);
}

// Every value in `then` is in `now` too.
static void assert_kept(const cJSON *then, const cJSON *now) {
    assert_non_null(then);
    if (!now || (!cJSON_IsObject(then) && !cJSON_Compare(then, now, true)))
        fail_msg("%s was lost or changed", then->string);
    for (const cJSON *member = cJSON_IsObject(then) ? then->child : NULL; member; member = member->next)
        assert_kept(member, cJSON_GetObjectItemCaseSensitive(now, member->string));
}

static const cJSON *record_of(const char *stats, const char *line) {
    return parsed_json(shell_ok(IN_COPY "zstdcat -f '%s' | sed -n '%sp'", stats, line));
}

TEST(traces_are_the_same_input) {
    static const struct {
        const char *name;
        double frames;
    } traces[] = {{"yard.jsonl", 4}, {"every_field.jsonl", 7}, {"imported.jsonl.zst", 4}};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const cJSON *summary = json_of(textf("run %s --resolution 32x18 -o /dev/null", traces[i].name));
        assert_true(number_at(summary, "frames") == traces[i].frames &&
                    number_at(summary, "total.pages.requested") > 0);
        if (i == 0)
            assert_kept(json_at(record_of("yard.stats.jsonl.zst", "$"), "trace_hash"), json_at(summary, "trace_hash"));
    }
}

TEST(stats_give_the_figures_that_they_were_written_with) {
    static const char *const files[] = {"whole.stats.jsonl", "yard.stats.jsonl.zst"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_kept(record_of(files[i], "$"), json_of(textf("show %s", files[i])));
        shell_ok(IN_COPY "vsmsim show %1$s && vsmsim diff %1$s %1$s && vsmsim report %1$s -o page.html", files[i]);
        assert_string_equal(shell_ok(IN_COPY "vsmsim show %s --csv | wc -l", files[i]), "5\n");
        assert_true(matches_stats_schema(textf("zstdcat -f tests/release/0.1.0/%s", files[i])));
    }
    assert_true(number_at(json_of("curve --requests requests.csv"), "requests") ==
                number_at(record_of("yard.stats.jsonl.zst", "$"), "total.pages.requested"));
}

TEST(stats_serve_as_a_baseline) {
    shell_ok(IN_COPY "vsmsim run yard.jsonl --quality epic -o now.stats.jsonl && "
                     "vsmsim report yard.stats.jsonl.zst now.stats.jsonl -o both.html");
    shell_ok(IN_COPY "vsmsim diff yard.stats.jsonl.zst now.stats.jsonl --tolerance 'pages.requested.total=+10%%'");
}

TEST(sweeps_open_join_and_resume) {
    const cJSON *then = parsed_json(file_text("tests/release/0.1.0/sweep/index.json")),
                *now = json_of("show sweep --warmup 1");
    assert_int_equal(cJSON_GetArraySize(json_at(now, "runs")), 4);
    for (int run = 0; run < 4; run++)
        assert_kept(json_at(then, textf("runs.%d.summary", run)), json_at(now, textf("runs.%d.summary", run)));
    shell_ok(
        IN_COPY
        "vsmsim show sweep && vsmsim show sweep --csv && vsmsim report sweep -o sweep.html && vsmsim diff sweep sweep");
    const cJSON *joined = json_of("join shard1 shard2 -o joined");
    assert_true(bool_at(joined, "complete") && cJSON_GetArraySize(json_at(joined, "runs")) == 2);
    assert_true(bool_at(json_of("sweep yard.jsonl --vary MaxPhysicalPages=8,64 -o joined"), "complete"));
}

static void sweep_policies(const char *setting, const char *files, int count) {
    const cJSON *sweep = json_of(textf("sweep yard.jsonl --set MaxPhysicalPages=26 --set DeferredInvalidationBudget=2 "
                                       "--vary %s=$(ls policies/%s-* | paste -sd ,) -o %s",
                                       setting, files, files));
    assert_true(bool_at(sweep, "complete"));
    for (int run = 0; run < count; run++)
        assert_true(number_at(sweep, textf("runs.%d.summary.frames", run)) == 4);
}

TEST(policy_sources_run) {
    sweep_policies("sim.Policy", "eviction", 10);
    sweep_policies("sim.InvalidationPolicy", "invalidation", 4);
}

TEST(no_option_or_setting_is_gone) {
    shell_ok(IN_COPY "while read -r name options; do help=$(vsmsim $name --help) || exit; for option in $options; do "
                     "grep -qE -- \"^  (-., )?$option( |$)\" <<<$help || { echo $name $option >&2; exit 1; }; done; "
                     "done < options.txt");
    const char *words = "";
    const cJSON *settings = json_at(record_of("whole.stats.jsonl", "1"), "settings");
    for (const cJSON *setting = settings->child; setting; setting = setting->next)
        words = textf("%s --set %s=%s", words, setting->string,
                      cJSON_IsString(setting) ? setting->valuestring : textf("%.17g", setting->valuedouble));
    json_of(textf("settings %s", words));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traces_are_the_same_input),
        cmocka_unit_test(stats_give_the_figures_that_they_were_written_with),
        cmocka_unit_test(stats_serve_as_a_baseline),
        cmocka_unit_test(sweeps_open_join_and_resume),
        cmocka_unit_test(policy_sources_run),
        cmocka_unit_test(no_option_or_setting_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
