#include "base/memory.h"
#include "stats/reader.h"
#include "support/stats_files.h"
#include "support/testing.h"

static void scatter(FrameStats *frame) {
    for (CounterId id = 0; id < COUNTER_TIME_SHADOW_MS; id++) // the stored ones
        frame->counters[id] = ((uint64_t)frame->frame + 1) * (id + 1) * 0x9E3779B97F4A7C15U >> (id % 30 + 30);
    frame->depth_hash = ~(uint64_t)frame->frame;
    frame->mark = frame->frame % 20 < 10 ? NULL : "naïve \"mark\"";
}

static const char *sample(const char *name, uint64_t frames) {
    return stats_file(name, (MadeUpRun){frames, scatter, .parts = {true, true, .depth_hash = true, .error = true}});
}

static void assert_reads_back(const char *path) {
    Error error;
    StatsReader *reader = stats_reader_open(path, &error);
    assert_non_null(reader);
    FrameStats frame;
    for (FrameStats expected = {0}; expected.frame < 50; expected.frame++) {
        scatter(&expected);
        assert_int_equal(stats_reader_next(reader, &frame, &error), READ_FRAME);
        assert_int_equal(frame.frame, expected.frame);
        assert_memory_equal(frame.counters, expected.counters, sizeof frame.counters);
        assert_int_equal(frame.depth_hash, expected.depth_hash);
        assert_string_equal(frame.mark ? frame.mark : "", expected.mark ? expected.mark : "");
    }
    assert_int_equal(stats_reader_next(reader, &frame, &error), READ_END);
    Summary summary;
    stats_reader_ending(reader, &summary);
    assert_true(summary.complete);
    stats_reader_close(reader);
}

TEST(every_spelling_gives_the_same_frames) {
    static const char *const filters[] = {"cat",
                                          "zstd",
                                          "jq -acS .",
                                          "jq -c '{time: 0.5} + .'",
                                          "jq -c '{depth: \"0123456789abcdef\", list: [1]} + .'",
                                          "sed 's/\":/\": /g'",
                                          "sed 's/$/\\r\\n/; 1s/^/\\xef\\xbb\\xbf/'",
                                          "head -c -1",
                                          "sed -E 's/(\"new\":[0-9]+)/\\1.0/'",
                                          "sed '3i{\"type\":\"remark\"}'"};
    const char *path = sample("sample.jsonl", 50);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        shell_ok("%s < %s > $SCRATCH/variant", filters[i], path);
        assert_reads_back(scratch_path("variant"));
    }
}

TEST(no_truncation_passes_for_a_whole_run) {
    static const char *const names[] = {"cut.jsonl", "cut.zst"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = sample(names[i], 3);
        const char *bytes = file_text(path);
        long size = strtol(shell_ok("wc -c < %s", path), NULL, 10) - (i == 0); // the last line end may go
        for (long length = size - 1; length >= 0; length -= length > size - 20 ? 1 : 61) {
            Summary summary;
            Error error;
            bool readable = stats_summarize(scratch_bytes("cut", bytes, (size_t)length), 0, &summary, &error);
            assert_true(readable ? !summary.complete : error.status == STATUS_BAD_INPUT);
        }
    }
}

TEST(a_lost_line_makes_the_run_incomplete) {
    assert_false(bool_at(vsmsim_json("show <(sed 4d %s)", sample("sample.jsonl", 50)), "complete"));
}

TEST(damage_is_reported_with_its_line) {
    static const char *const cases[][2] = {
        {"sed 1d", "not a stats file"},
        {"sed d", "the file is empty"},
        {"sed 1s/vsmsim-stats/vsmsim-trace/", "this is a trace"},
        {"sed '1s/\"version\":1/\"version\":2/'", "stats version 2"},
        {"jq .", "pretty-printed"},
        {"sed 3p", ":4: frame 1 comes after frame 1"},
        {"sed '3s/}$//'", ":3: not a JSON object"},
        {"sed '3s/$/}/'", ":3: not a JSON object"},
        {"sed '3s/\"frame\":1/&.5/'", ":3: a frame record needs a whole number"},
        {"sed '3s/\"depth\":\"/&x/'", ":3: hash.depth must be a string"},
        {"sed '3s/\"new\":/&-/'", ":3: pages.new must be a whole number"},
        {"sed -E '3s/\"new\":[0-9]+/\"new\":1e999/'", ":3: pages.new must be"},
        {"sed -E '3s/\"new\":[0-9]+,//'", ":3: this frame has other counters"},
        {"sed '$r /dev/stdin' $SCRATCH/sample.jsonl", ":6: a line after the summary"},
    };
    const char *path = sample("sample.jsonl", 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(shell("%s < %s > $SCRATCH/bad; vsmsim show $SCRATCH/bad", cases[i][0], path), 2, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_frames),
        cmocka_unit_test(no_truncation_passes_for_a_whole_run),
        cmocka_unit_test(a_lost_line_makes_the_run_incomplete),
        cmocka_unit_test(damage_is_reported_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
