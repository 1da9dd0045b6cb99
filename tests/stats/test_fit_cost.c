// scripts/fit-cost on made-up runs, whose times follow from planted weights.
#include "support/stats_files.h"
#include "support/testing.h"

static void fill(FrameStats *frame) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        frame->counters[id] = 1000 * (uint64_t)((frame->frame + 3) * (frame->frame + id) * (id + 1) % 101);
    frame->counters[COUNTER_WORK_HZB_PAGES] = 0;
}

// The times are in picoseconds, above a constant. One of the planted weights is negative.
static void write_run(const char *name, bool projects) {
    enum { FRAMES = 60 };
    stats_file(textf("runs/%s.stats.jsonl", name),
               (MadeUpRun){.frames = FRAMES, .fill = fill, .parts.shading = projects});
    const char *events = "";
    for (FrameStats frame = {0}; frame.frame < FRAMES; frame.frame++) {
        fill(&frame);
#define OF(id) (double)frame.counters[COUNTER_##id]
        double triangles = OF(WORK_STATIC_TRIANGLES) + OF(WORK_DYNAMIC_TRIANGLES);
        const char *stages[] = {"shadow_raster", "shadow_cull", "merge", "project"};
        double times[] = {30 * triangles + 500 * OF(WORK_MASKED_TRIANGLES) + 9 * OF(WORK_MASKED_TEXELS), 12 * triangles,
                          -20 * OF(PAGES_MERGED), 15 * OF(SHADING_TAPS) + 80 * OF(SHADING_RAYS)};
        for (int i = 0; i < 3 + projects; i++)
            events = textf("%s,{\"name\":\"%s\",\"dur\":%.9f,\"args\":{\"frame\":%d}}", events, stages[i],
                           6 + times[i] / 1e6, (int)frame.frame);
    }
    scratch_file(textf("runs/%s.profile.json", name), textf("{\"traceEvents\":[%s]}", events + 1));
}

TEST(planted_weights_are_found_again) {
    scratch_file("runs/other.txt", "");
    assert_fails(shell("$PYTHON scripts/fit-cost fit $SCRATCH/runs"), 1, "has no NAME.profile.json");
    write_run("plain", false);
    write_run("projected", true);
    const char *printed = shell_ok("$PYTHON scripts/fit-cost fit $SCRATCH/runs");
    const char *weights[] = {"TRIANGLE 42", "MASKED_TRIANGLE 500", "MASKED_TEXEL 9", "TEXEL 0", "TAP 15", "RAY 80",
                             "MERGE 0"};
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++)
        assert_contains(printed, textf("#define COST_OF_%su\n", weights[i]));
    assert_contains(printed, "No run has work for COST_OF_HZB");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(planted_weights_are_found_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
