// Made-up runs beside made-up captures of an engine whose lags, biases and weights are known.
#include "support/stats_files.h"
#include "support/testing.h"

#include "base/memory.h"
#include "stats/cost.h"

#include <math.h>
#include <xxhash.h>

enum { FRAMES = 400, OTHER_TRACE = 10000, POOL = 4096, COUNT_LAG = 2, TIME_LAG = 3 };
static const double CONSTANT_MS = 0.25, TRIANGLE_MS = 4e-7, TEXEL_MS = 2e-8, CLEAR_MS = 1.5e-3;

// From 0 to 1.
static double chance(int64_t frame, uint64_t stream) {
    return (double)(XXH64(&frame, sizeof frame, stream) >> 11) / 0x1p53;
}

// The other trace has another mix of work.
static void fill(FrameStats *frame) {
    int64_t number = frame->frame;
    double drift = 1.5 + sin((double)number / 40), mix = number >= OTHER_TRACE ? 3 : 1;
    uint64_t *counters = frame->counters;
    counters[COUNTER_PAGES_REQUESTED] = 10 * (uint64_t)(40 * drift + 5 * chance(number, 1));
    counters[COUNTER_LRU_RETAINED] = (uint64_t)(300 * chance(number, 2));
    counters[COUNTER_LRU_FREE] = POOL - counters[COUNTER_PAGES_REQUESTED] - counters[COUNTER_LRU_RETAINED];
    counters[COUNTER_MAPS_FULL] = 17 + (chance(number, 3) > 0.8);
    counters[COUNTER_PAGES_CLEARED] = (uint64_t)(400 * chance(number, 4) / mix);
    counters[COUNTER_WORK_DYNAMIC_TRIANGLES] = (uint64_t)(1e6 * mix * drift * chance(number, 5));
    counters[COUNTER_WORK_TEXELS] = (uint64_t)(3e7 * chance(number, 6));
    counters[COUNTER_PAGES_MERGED] = counters[COUNTER_PAGES_SEEDED] = (uint64_t)(50 * chance(number, 7));
    counters[COUNTER_NON_NANITE_DRAWN] = 12;
}

static double count_at(int64_t number, CounterId id) {
    FrameStats frame = {.frame = number};
    fill(&frame);
    return (double)frame.counters[id];
}

static double true_time(int64_t number) {
    return CONSTANT_MS + TRIANGLE_MS * count_at(number, COUNTER_WORK_DYNAMIC_TRIANGLES) +
           TEXEL_MS * count_at(number, COUNTER_WORK_TEXELS) + CLEAR_MS * count_at(number, COUNTER_PAGES_CLEARED);
}

static double mean_true_time(int64_t first) {
    double sum = 0;
    for (int64_t number = first; number < first + FRAMES; number++)
        sum += true_time(number);
    return sum / FRAMES;
}

#define HEADING "EVENTS,FrameTime,VSM/FullCount,VSM/FreePages,VSM/REQUESTED_THIS_FRAME_PAGES,VSM/NaniteNumTris,Other"

// The engine requests a tenth more pages than the run, and its time appears only once the first has been read back.
static void write_capture(const char *name, double noise) {
    FILE *file = fopen(scratch_path(name), "w");
    fputs(HEADING "\r\n", file);
    for (int64_t row = 0; row < FRAMES; row++) {
        double requested = count_at(row - COUNT_LAG, COUNTER_PAGES_REQUESTED);
        fprintf(file, ",16.6,%g,%g,%.4f,5,0", count_at(row, COUNTER_MAPS_FULL), POOL - requested, 1.1 * requested);
        if (row >= TIME_LAG)
            fprintf(file, ",%.4f", true_time(row - TIME_LAG) * (1 + noise * (2 * chance(row, 8) - 1)));
        fputs("\r\n", file);
    }
    fputs(HEADING ",GPU/ShadowDepths\r\n[HasHeaderRowAtEnd],1,[platform],Windows", file);
    fclose(file);
}

static int write_files(void **state) {
    (void)state;
    stats_file("run", (MadeUpRun){.frames = FRAMES, .fill = fill});
    stats_file("other", (MadeUpRun){FRAMES, fill, .first_frame = OTHER_TRACE});
    write_capture("Profile(1).csv", 0.1);
    write_capture("noise.csv", 1);
    scratch_file("true.json",
                 textf("{\"format\":\"vsmsim-cost-model\",\"version\":1,\"constant_ms\":%g,\"weights_ms\":{"
                       "\"work.dynamic_triangles\":%g,\"work.texels\":%g,\"pages.cleared\":%g}}",
                       CONSTANT_MS, TRIANGLE_MS, TEXEL_MS, CLEAR_MS));
    return 0;
}

static Outcome in_scratch(const char *arguments) {
    return shell("cd $SCRATCH && vsmsim %s", arguments);
}

static const cJSON *json_of(const char *arguments) {
    return parsed_json(shell_ok("cd $SCRATCH && vsmsim %s --json", arguments));
}

TEST(diff_finds_each_lag_and_bias) {
    static const struct {
        const char *name;
        double lag, bias, slack;
    } expected[] = {{"pages.requested", COUNT_LAG, 100 / 1.1 - 100, 1e-9},
                    {"lru.free", COUNT_LAG, 0, 1e-9},
                    {"maps.full", 0, 0, 1e-9},
                    {"time.shadow_ms", TIME_LAG, 0, 1}};
    static const char *const orders[] = {"run 'Profile(1).csv'", "'Profile(1).csv' run --range 50:99"};
    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        const cJSON *json = json_of(textf("diff %s --cost-model true.json", orders[order]));
        assert_int_equal(cJSON_GetArraySize(json_at(json, "agreement")), COUNT_OF(expected));
        assert_near(number_at(json, "lag"), COUNT_LAG, 0);
        assert_near(number_at(json, "frames"), order ? 50 : FRAMES - TIME_LAG, 0);
        for (size_t i = 0; i < COUNT_OF(expected); i++) {
            const cJSON *found = json_at(json, textf("agreement.%zu", i));
            assert_string_equal(text_at(found, "name"), expected[i].name);
            assert_near(number_at(found, "lag"), expected[i].lag, 0);
            assert_near(number_at(found, "bias_percent"), expected[i].bias, expected[i].slack * (order ? 3 : 1));
            assert_near(number_at(found, "correlation"), 1, expected[i].slack / 20);
        }
    }
}

TEST(beside_a_capture_only_tolerances_gate) {
    Outcome outcome = in_scratch("diff run 'Profile(1).csv'");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "a lag of 0 to 2 frames");
    assert_contains(outcome.out, "(see --map): VSM/NaniteNumTris\n");
    assert_contains(outcome.out, "GPU/ShadowDepths is compared only with --cost-model");
    assert_lacks(outcome.out, "differs");
    assert_lacks(outcome.out, "lacks values");
    assert_int_equal(in_scratch("diff run 'Profile(1).csv' --tolerance pages.requested.mean=11%").status, 0);
    assert_int_equal(in_scratch("diff run 'Profile(1).csv' --tolerance pages.requested.mean=9%").status, 1);
    outcome = in_scratch("diff other 'Profile(1).csv'");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "lacks values for 400 of the other side's 400 frames");
    const cJSON *mapped = json_at(json_of("diff run 'Profile(1).csv' --map Other=pages.pool"), "agreement.0");
    assert_string_equal(text_at(mapped, "column"), "Other");
    assert_false(bool_at(mapped, "lag_found"));
    assert_true(cJSON_IsNull(json_at(mapped, "correlation")));
}

TEST(planted_weights_are_found_again_and_predict_another_trace) {
    const cJSON *model = json_of("calibrate run 'Profile(1).csv' -o gpu.json");
    assert_near(number_at(model, "fit.pairs.0.lag"), TIME_LAG, 0);
    assert_near(number_at(model, "weights_ms.work.dynamic_triangles") / TRIANGLE_MS, 1, 0.07);
    assert_near(number_at(model, "weights_ms.work.texels") / TEXEL_MS, 1, 0.07);
    assert_near(number_at(model, "weights_ms.pages.cleared") / CLEAR_MS, 1, 0.07);
    // Noise that is even within a tenth misses by a twentieth in the mean.
    assert_near(number_at(model, "fit.frame_error_ms") / mean_true_time(0), 0.05, 0.005);
    const char *loose = shell_ok("jq -c .fit.not_pinned_down $SCRATCH/gpu.json");
    assert_contains(loose, "\"pages.seeded\",\"pages.merged\",\"non_nanite.drawn\",\"work.static_triangles\"");
    assert_lacks(loose, "work.texels");
    assert_lacks(loose, "dynamic_triangles");
    assert_true(mean_true_time(OTHER_TRACE) > 1.25 * mean_true_time(0));
    double predicted = number_at(json_of("show other --cost-model gpu.json"), "mean.time.shadow_ms");
    assert_near(predicted / mean_true_time(OTHER_TRACE), 1, 0.03);
}

// A table of times that `calibrate --time-column ms` reads.
static void write_times(const char *name, int64_t first, int count, double (*time)(int64_t number)) {
    FILE *file = fopen(scratch_path(name), "w");
    fputs("frame,ms\n", file);
    for (int64_t number = first; number < first + count; number++)
        fprintf(file, "%d,%.6f\n", (int)number, time(number));
    fclose(file);
}

// A GPU that takes 8 times as long as the built-in weights say, but 20 times that for a cleared page.
static double slow_time(int64_t number) {
    double picoseconds = 19 * COST_OF_CLEAR * count_at(number, COUNTER_PAGES_CLEARED);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        picoseconds += cost_weight(id) * count_at(number, id);
    return (CONSTANT_MS + 8e-9 * picoseconds) * (0.95 + 0.1 * chance(number, 9));
}

TEST(work_that_a_capture_lacks_is_not_free) {
    write_times("slow.csv", 0, FRAMES, slow_time);
    const cJSON *model = json_of("calibrate run slow.csv --time-column ms");
    assert_near(number_at(model, "weights_ms.pages.cleared") / (20 * 8e-9 * COST_OF_CLEAR), 1, 0.05);
    assert_near(number_at(model, "weights_ms.work.texels") / (8e-9 * COST_OF_TEXEL), 1, 0.1);
    assert_near(number_at(model, "weights_ms.work.masked_triangles") / (8e-9 * COST_OF_MASKED_TRIANGLE), 1, 0.5);
    assert_contains(in_scratch("calibrate run slow.csv --time-column ms").out, "the built-in weight, scaled");
}

static double one_ms(int64_t number) {
    return 1 + 0.001 * chance(number, 9);
}

static double ten_ms(int64_t number) {
    return 10 * one_ms(number);
}

TEST(each_capture_counts_the_same_by_its_relative_error) {
    write_times("1.csv", 0, 50, one_ms);
    write_times("10.csv", 0, FRAMES, ten_ms);
    Outcome outcome = in_scratch("calibrate run 1.csv run 10.csv --time-column ms --fit non_nanite.drawn --json");
    // The least (c / 1 - 1)² + (c / 10 - 1)².
    assert_near(number_at(parsed_json(outcome.out), "constant_ms"), 1.1 / 1.01, 0.001);
}

static double unrelated_time(int64_t number) {
    return 1 + chance(number, 10);
}

static double late_time(int64_t number) {
    return true_time(number - TIME_LAG) * (0.95 + 0.1 * chance(number, 9));
}

// Whether or not the fit is refused.
static const cJSON *short_pair(const char *times) {
    Outcome outcome = in_scratch(textf("calibrate short %s --time-column ms --warmup 0 --json", times));
    return json_at(parsed_json(outcome.out), "fit.pairs.0");
}

TEST(a_few_frames_give_a_lag_only_if_it_is_there) {
    for (int first = 10; first < 250; first += 30) {
        // These are just enough frames, so a false lag would also get them refused.
        stats_file("short", (MadeUpRun){30, fill, .first_frame = first});
        write_times("unrelated.csv", first, 30, unrelated_time);
        const cJSON *pair = short_pair("unrelated.csv");
        assert_false(bool_at(pair, "lag_found"));
        assert_near(number_at(pair, "lag"), 0, 0);
        write_times("late.csv", first, 30 + TIME_LAG, late_time);
        pair = short_pair("late.csv");
        assert_true(bool_at(pair, "lag_found"));
        assert_near(number_at(pair, "lag"), TIME_LAG, 0);
    }
}

TEST(hitches_do_not_spoil_a_fit) {
    shell_ok("cd $SCRATCH && sed -E '8s/[0-9.]+\\r/900/; 90~100s/[0-9.]+\\r/45/' 'Profile(1).csv' > hitches.csv");
    const cJSON *model = json_of("calibrate run hitches.csv --fit work.dynamic_triangles,work.texels,pages.cleared");
    assert_near(number_at(model, "fit.pairs.0.hitches"), 5, 0);
    assert_near(number_at(model, "fit.pairs.0.lag"), TIME_LAG, 0);
    assert_near(number_at(model, "weights_ms.work.dynamic_triangles") / TRIANGLE_MS, 1, 0.07);
    assert_near(number_at(model, "weights_ms.pages.cleared") / CLEAR_MS, 1, 0.07);
    assert_near(number_at(json_of("calibrate run 'Profile(1).csv'"), "fit.pairs.0.hitches"), 0, 0);
}

TEST(a_time_of_zero_has_not_arrived_and_any_name_will_do) {
    shell_ok("cd $SCRATCH && sed -E '10~2s/[0-9.]+\\r/0/' 'Profile(1).csv' > zeros.txt");
    const cJSON *time = json_at(json_of("diff run zeros.txt --cost-model true.json"), "agreement.3");
    assert_near(number_at(time, "frames"), FRAMES / 2.0, 4);
    assert_fails(in_scratch("calibrate zeros.txt run"), 2, "this is a capture, where stats belong");
}

TEST(a_capture_may_be_trimmed_and_saved_again) {
    // The last has only carriage returns for line ends, and no closing rows.
    static const char *const edits[] = {"cut -d, -f2-", "cut -d, -f2,4,8",
                                        "sed \"1s/\\r/,GPU\\/ShadowDepths&/; 402,403d\" | tr -d '\\n'"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell_ok("cd $SCRATCH && cat 'Profile(1).csv' | %s > edited.csv", edits[i]);
        const cJSON *model = json_of("calibrate run edited.csv --fit work.dynamic_triangles,work.texels,pages.cleared");
        assert_near(number_at(model, "fit.frames"), FRAMES - 2 - TIME_LAG, 0);
        assert_near(number_at(model, "fit.pairs.0.lag"), TIME_LAG, 0);
    }
}

TEST(pairs_keep_their_own_lags_and_any_table_will_do) {
    shell_ok("cd $SCRATCH && vsmsim show other --cost-model true.json --csv > other.csv &&"
             "sed s,GPU/ShadowDepths,time.shadow_ms, 'Profile(1).csv' > renamed.csv");
    const cJSON *model = json_of("calibrate run renamed.csv other other.csv --time-column time.shadow_ms");
    assert_near(number_at(model, "fit.pairs.0.lag"), TIME_LAG, 0);
    assert_near(number_at(model, "fit.pairs.1.lag"), 0, 0);
    assert_near(number_at(model, "fit.frames"), 2 * (FRAMES - 2) - TIME_LAG, 0);
    model = json_of("calibrate other other.csv --time-column time.shadow_ms --fit work.texels --fit pages.cleared "
                    "--fit work.dynamic_triangles");
    assert_near(number_at(model, "constant_ms"), CONSTANT_MS, 1e-6);
    assert_near(number_at(model, "fit.r_squared"), 1, 1e-9);
    assert_null(json_at(model, "fit.not_pinned_down.0"));
}

TEST(poor_fits_and_bad_input_are_refused) {
    assert_fails(in_scratch("calibrate run noise.csv -o poor.json"), 1, "of how the time varies");
    assert_false(file_exists(scratch_path("poor.json")));
    shell_ok("cd $SCRATCH && (echo ms; for i in {1..99}; do echo 0.7; done) > flat.csv &&"
             "head -n 200 'Profile(1).csv' > cut.csv");
    assert_fails(in_scratch("calibrate run flat.csv --time-column ms"), 1, "explain 0%");
    assert_fails(in_scratch("calibrate run cut.csv"), 2, "cut off before its whole heading");
    assert_fails(in_scratch("calibrate run cut.csv"), 2, "no column 'GPU/ShadowDepths'");
    shell_ok("cd $SCRATCH && sed '3a A remark' noise.csv > remark.csv");
    assert_fails(in_scratch("diff run remark.csv"), 2, "remark.csv:4: the row has no FrameTime");
    shell_ok("cd $SCRATCH && (head -n 21 noise.csv; echo Total,332,340) > total.csv");
    assert_fails(in_scratch("diff run total.csv"), 2, "total.csv:22: the row is the total");
    assert_fails(in_scratch("calibrate other noise.csv"), 2, "has a time for 0 of the frames");
    assert_fails(in_scratch("calibrate run noise.csv other"), 2, "takes pairs");
    assert_fails(in_scratch("calibrate run noise.csv --fit work.texel"), 2, "did you mean work.texels");
    assert_fails(in_scratch("calibrate run noise.csv --fit shading.shadowed"), 2, "run --project");
}

TEST(a_report_lays_the_capture_over_the_run) {
    const cJSON *page = parsed_json(
        shell_ok("cd $SCRATCH && vsmsim report 'Profile(1).csv' run --cost-model true.json --warmup 4 -o - |"
                 "sed -n 's/.*id=\"data\">//p'"));
    assert_contains(text_at(page, "notes.0.0"), "a lag of 0 to 3 frames");
    assert_near(number_at(page, "runs.1.summary.warmup"), 4, 0);
    for (int frame = 0; frame < FRAMES - TIME_LAG; frame += 33) {
        assert_near(number_at(page, textf("runs.1.columns.pages.requested.%d", frame)),
                    1.1 * count_at(frame, COUNTER_PAGES_REQUESTED), 1e-9);
        for (int run = 0; run < 2; run++)
            assert_near(number_at(page, textf("runs.%d.columns.time.shadow_ms.%d", run, frame)) / 1e6, true_time(frame),
                        run ? 0.101 * true_time(frame) : 1e-6);
    }
    assert_fails(in_scratch("report noise.csv -o page.html"), 2, "laid over stats files");
    assert_fails(in_scratch("report other noise.csv -o page.html"), 2, "none of the frames");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diff_finds_each_lag_and_bias),
        cmocka_unit_test(beside_a_capture_only_tolerances_gate),
        cmocka_unit_test(planted_weights_are_found_again_and_predict_another_trace),
        cmocka_unit_test(work_that_a_capture_lacks_is_not_free),
        cmocka_unit_test(each_capture_counts_the_same_by_its_relative_error),
        cmocka_unit_test(a_few_frames_give_a_lag_only_if_it_is_there),
        cmocka_unit_test(hitches_do_not_spoil_a_fit),
        cmocka_unit_test(a_time_of_zero_has_not_arrived_and_any_name_will_do),
        cmocka_unit_test(a_capture_may_be_trimmed_and_saved_again),
        cmocka_unit_test(pairs_keep_their_own_lags_and_any_table_will_do),
        cmocka_unit_test(poor_fits_and_bad_input_are_refused),
        cmocka_unit_test(a_report_lays_the_capture_over_the_run),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
