// Files with only some counters, and the commands that read them.
#include "stats/choice.h"
#include "support/stats_files.h"
#include "support/testing.h"

static void roomy(FrameStats *frame) {
    frame->mark = "street";
    frame->counters[COUNTER_PAGES_POOL] = 64;
    frame->counters[COUNTER_PAGES_REQUESTED] = 90;
    frame->counters[COUNTER_PAGES_NEW] = (uint64_t)frame->frame;
    frame->counters[COUNTER_WORK_COST] = 777;
}

static void tight(FrameStats *frame) {
    roomy(frame);
    frame->counters[COUNTER_PAGES_OVERFLOW] = frame->frame == 3 ? 26 : 0;
}

static void busier(FrameStats *frame) {
    roomy(frame);
    frame->counters[COUNTER_PAGES_NEW] += frame->frame == 7;
}

static StatsParts chosen(const char *list, StatsParts parts) {
    CounterSet named = {0};
    Error error;
    assert_true(counter_set_add_list(&named, list, &error));
    assert_true(stats_parts_choose(&parts, named, &(CostModel){0}, &error));
    return parts;
}

static int write_files(void **state) {
    (void)state;
    StatsParts few = chosen("pages.new,lru", (StatsParts){0});
    stats_file("both/full.jsonl", (MadeUpRun){10, .fill = roomy});
    stats_file("both/few.jsonl", (MadeUpRun){10, roomy, .parts = few});
    stats_file("tight", (MadeUpRun){10, tight, .parts = few});
    stats_file("busier", (MadeUpRun){10, busier, .parts = few});
    stats_file("hash", (MadeUpRun){10, roomy, .parts = chosen("hash.depth", (StatsParts){0})});
    return 0;
}

static Outcome in_scratch(const char *command) {
    return shell("cd $SCRATCH && %s", command);
}

TEST(lists_are_forgiving_and_typos_get_a_suggestion) {
    StatsParts plain = chosen("pages.new,lru", (StatsParts){0}), typed = chosen(" LRU.* , Pages.New,", (StatsParts){0});
    assert_memory_equal(&plain.only, &typed.only, sizeof plain.only);
    assert_true(plain.only.has[COUNTER_LRU_CHURN] && !plain.only.has[COUNTER_PAGES_MAPPED]);
    static const char *const cases[][2] = {{"pages.nwe", "mean pages.new?"},
                                           {"lru,cuases", "mean causes?"},
                                           {"new", "mean pages.new?"},
                                           {" ,", "name counters or groups"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Error error;
        assert_false(counter_set_add_list(&(CounterSet){0}, cases[i][0], &error));
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(an_option_adds_its_group_unless_a_part_is_named) {
    assert_true(chosen("lru", (StatsParts){.shading = true}).only.has[COUNTER_SHADING_MISSING]);
    assert_false(chosen("shading.coarser", (StatsParts){.shading = true}).only.has[COUNTER_SHADING_MISSING]);
    assert_true(chosen("stale.pixels", (StatsParts){0}).stale);
    CounterSet counted = counters_to_count(chosen("lru", (StatsParts){0}));
    assert_true(counted.has[COUNTER_PAGES_OVERFLOW] && !counted.has[COUNTER_WORK_COST]);
}

TEST(show_has_no_counter_that_is_missing) {
    assert_true(matches_stats_schema("cat $SCRATCH/tight $SCRATCH/hash"));
    Outcome shown = in_scratch("vsmsim show tight");
    assert_contains(shown.out, "not listed were not recorded");
    assert_lacks(shown.out, "cost");
    assert_lacks(shown.out, "overflow");
    assert_contains(shown.err, "overflowed in 1 of 10 frames, worst at frame 3 with 26 pages");
    assert_null(json_at(vsmsim_json("show $SCRATCH/tight"), "mean.pages.overflow"));
    assert_contains(in_scratch("vsmsim show tight --csv").out, "frame,mark,pages.new,lru.retained,");
    assert_contains(in_scratch("vsmsim show hash --csv").out, "frame,mark,hash.depth\n");
    assert_contains(in_scratch("vsmsim show both | tr -s ' '").out, "few.jsonl 10 - 4.5");
    assert_fails(in_scratch("vsmsim show tight --budget 'work.cost.max<=0'"), 2, "work.cost was not recorded");
}

TEST(diff_compares_what_both_have) {
    Outcome beside_full = in_scratch("vsmsim diff both/full.jsonl both/few.jsonl");
    assert_int_equal(beside_full.status, 0);
    assert_contains(beside_full.out, "only what both have");
    assert_int_equal(in_scratch("vsmsim diff both/few.jsonl both/full.jsonl").status, 0);
    assert_int_equal(in_scratch("vsmsim diff both/full.jsonl busier").status, 1);
    assert_fails(in_scratch("vsmsim diff both/full.jsonl busier --tolerance work.cost.max=0"), 2, "not recorded");
    assert_fails(in_scratch("vsmsim diff hash busier"), 2, "no counter to compare");
    const char *gate = "vsmsim diff both/full.jsonl tight --tolerance pages.new.total=+5%";
    assert_contains(in_scratch(gate).out, "pages.overflow rose from 0 to 26");
    assert_int_equal(in_scratch(gate).status, 1);
    assert_int_equal(in_scratch(textf("%s --ignore pages.overflow", gate)).status, 0);
    assert_contains(in_scratch(textf("%s --range 5:9", gate)).out, "pages.overflow is not known");
}

TEST(a_damaged_file_does_not_pass_for_a_choice) {
    Outcome edited = in_scratch("jq -c 'del(.work)' both/full.jsonl | vsmsim diff both/full.jsonl -");
    assert_fails(edited, 1, "its header states no choice");
    assert_fails(in_scratch("jq -c 'del(.lru)' tight | vsmsim show -"), 2, "other counters than the header lists");
    assert_fails(in_scratch("sed '1s/\"counters\":[^]]*]/\"counters\":7/' tight | vsmsim show -"), 2,
                 "must be an array");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_forgiving_and_typos_get_a_suggestion),
        cmocka_unit_test(an_option_adds_its_group_unless_a_part_is_named),
        cmocka_unit_test(show_has_no_counter_that_is_missing),
        cmocka_unit_test(diff_compares_what_both_have),
        cmocka_unit_test(a_damaged_file_does_not_pass_for_a_choice),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
