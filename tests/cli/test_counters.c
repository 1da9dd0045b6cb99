// --counters on run and sweep.
#include "support/played.h"

#define SMALL " small.jsonl --frames 3 "
#define SWEEP "sweep" SMALL "--vary MaxPhysicalPages=4,512 --set DynamicRes.MaxResolutionLodBias=0 "

static int write_files(void **state) {
    (void)state;
    quoted_file("gpu.json",
                "{'format':'vsmsim-cost-model','version':1,'constant_ms':1,'weights_ms':{'pages.mapped':2}}");
    shell_ok("cd $SCRATCH && sed 's/\\[640,360\\]/[64,36]/' $OLDPWD/traces/pinned-setting.jsonl > small.jsonl &&"
             "vsmsim run" SMALL "--verify --project --hash-depth --pages full.pages --requests full.requests -o full");
    return 0;
}

static Outcome in_scratch(const char *arguments) {
    return shell("cd $SCRATCH && vsmsim %s", arguments);
}

static const cJSON *json_of(const char *arguments) {
    return parsed_json(shell_ok("cd $SCRATCH && vsmsim %s --json", arguments));
}

// Returns the names of the counters that were written, which must have the full run's values.
static const char *written_by(const char *options) {
    return shell_ok("cd $SCRATCH && vsmsim run" SMALL "%s -o few >&2 && vsmsim diff full few >&2 &&"
                    "vsmsim show few --csv | sed -n '1s/frame,mark,//p' | tr -d '\\n'",
                    options);
}

TEST(only_the_named_counters_are_written) {
    assert_string_equal(written_by("--counters 'Pages.New, maps' --counters lru.churn"),
                        "pages.new,lru.churn,maps.full,maps.single_page");
    assert_string_equal(written_by("--counters work.cost,shading.missing"), "work.cost,shading.missing");
    assert_string_equal(written_by("--counters shading.missing"), "shading.missing");
    assert_string_equal(written_by("--counters pages.new --verify --hash-depth"),
                        "pages.new,stale.pixels,stale.unexplained_pixels,hash.depth");
    assert_string_equal(written_by("--counters pages.new --pages few.pages --requests few.requests"), "pages.new");
    shell_ok("cd $SCRATCH && cmp full.pages few.pages && cmp full.requests few.requests");
    assert_fails(in_scratch("run" SMALL "--counters pages.nwe"), 2, "--counters: unknown counter pages.nwe; did you");
}

TEST(a_cost_with_projection_is_not_compared_with_one_without) {
    Outcome outcome = in_scratch("run" SMALL "-o plain >&2 && vsmsim diff plain full");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "work.cost is not compared");
    assert_int_equal(in_scratch("run" SMALL "--counters work.cost -o few >&2 && vsmsim diff plain few").status, 0);
}

TEST(budgets_and_cost_models_get_their_counters) {
    assert_string_equal(written_by("--counters pages.new --budget 'work.texels.max>0'"), "pages.new");
    assert_string_equal(written_by("--counters time --cost-model gpu.json"), "pages.mapped");
    assert_fails(in_scratch("run" SMALL "--counters time"), 2, "needs --cost-model");
    assert_fails(in_scratch("run" SMALL "--counters lru --budget 'stale.pixels.max<=0'"), 2, "run --verify");
}

TEST(an_overflowing_pool_is_still_reported) {
    const char *run = "run" SMALL "--set MaxPhysicalPages=4";
    const char *warnings = in_scratch(run).err;
    assert_contains(warnings, "the pool overflowed");
    assert_string_equal(in_scratch(textf("%s --counters pages.new", run)).err, warnings);
}

TEST(a_sweep_ranks_by_what_it_has) {
    const cJSON *full = json_of(SWEEP "-o swept");
    assert_string_equal(text_at(full, "ranked_by"), "work.cost");
    Outcome few = in_scratch(SWEEP "--counters pages.new,lru -o swept");
    assert_contains(few.err, "2 made, 0 reused");
    assert_contains(few.out, "then pages.new, then memory");
    assert_lacks(few.out, "work.cost");
    assert_contains(in_scratch(SWEEP "--counters lru --counters pages.new -o swept").err, "0 made, 2 reused");
    const cJSON *joined = json_of("join swept");
    assert_string_equal(text_at(joined, "ranked_by"), "pages.new");
    assert_true(cJSON_IsNull(json_at(joined, "ranking.0.cost")));
    // The small pool has fewer new pages, but only because it overflows.
    assert_true(number_at(joined, "ranking.1.work") < number_at(joined, "ranking.0.work"));
    static const char *const figures[] = {"ranking.0.new", "ranking.0.pool", "ranking.1.overflow"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_near(number_at(joined, figures[i]), number_at(full, figures[i]), 0);
    assert_int_equal(in_scratch(SWEEP "--counters maps --shard 1/2 -o other").status, 0);
    assert_int_equal(in_scratch("join swept other -o joined").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_named_counters_are_written),
        cmocka_unit_test(a_cost_with_projection_is_not_compared_with_one_without),
        cmocka_unit_test(budgets_and_cost_models_get_their_counters),
        cmocka_unit_test(an_overflowing_pool_is_still_reported),
        cmocka_unit_test(a_sweep_ranks_by_what_it_has),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
