#include "base/line_reader.h"
#include "base/memory.h"
#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>

// "number:text|" for each line, and then the error if there is one.
static const char *read_all(const char *path, size_t limit, LineStatus expected) {
    Error error = {0};
    LineReader *reader = line_reader_open(path, limit, &error);
    assert_non_null(reader);
    const char *result = "";
    Line line;
    LineStatus status;
    while ((status = line_reader_next(reader, &line, &error)) == LINE_READ)
        result = textf("%s%" PRIu64 ":%s|", result, line.number, line.text);
    line_reader_close(reader);
    assert_int_equal(status, expected);
    return textf("%s%s", result, error.message);
}

TEST(lines_lose_their_marks_and_ends) {
    const char *path = scratch_file("a", "\xef\xbb\xbfone\r\n\r\n \t\n  two \nthree");
    assert_string_equal(read_all(path, 100, LINE_END), "1:one|4:two|5:three|");
    assert_string_equal(read_all(scratch_file("empty", ""), 100, LINE_END), "");
    assert_string_equal(read_all(scratch_file("short", "a\nb"), 100, LINE_END), "1:a|2:b|");
}

TEST(a_line_may_span_zstd_frames) {
    shell_ok("cd $SCRATCH; (printf 'one\\ntw' | zstd; printf 'o\\n' | zstd) > joined");
    assert_string_equal(read_all(scratch_path("joined"), 100, LINE_END), "1:one|2:two|");
}

// From a pipe, zstd cannot shrink the window to the size of the text.
TEST(the_largest_zstd_window_is_read) {
    shell_ok("cd $SCRATCH; printf 'one\\ntwo' | zstd --long=31 > wide && ! zstd -t wide");
    assert_string_equal(read_all(scratch_path("wide"), 100, LINE_END), "1:one|2:two|");
}

TEST(a_cut_off_stream_gives_its_whole_lines_first) {
    shell_ok("cd $SCRATCH; printf 'one\\ntw' | zstd > cut; printf 'o\\n' | zstd | head -c 8 >> cut");
    const char *result = read_all(scratch_path("cut"), 100, LINE_CUT_OFF);
    assert_contains(result, textf("1:one|%s:2: the zstd stream is cut off", scratch_path("cut")));
}

TEST(other_encodings_are_named) {
    shell_ok("cd $SCRATCH; echo '{}' | gzip > gz; for e in 16 16LE 16BE; do echo '{}' | iconv -t UTF-$e > $e; done");
    assert_contains(read_all(scratch_path("gz"), 100, LINE_FAILED), "gzip");
    assert_contains(read_all(scratch_path("16"), 100, LINE_FAILED), "UTF-16");
    assert_contains(read_all(scratch_path("16LE"), 100, LINE_FAILED), "UTF-16");
    assert_contains(read_all(scratch_path("16BE"), 100, LINE_FAILED), "UTF-16");
    const char *pointer = scratch_file("pointer.zst", "version https://git-lfs.github.com/spec/v1\n");
    assert_contains(read_all(pointer, 100, LINE_FAILED), "git lfs pull");
}

TEST(the_limit_is_exact) {
    const char *path = scratch_file("long", "12345\n123456\n");
    assert_string_equal(read_all(path, 6, LINE_END), "1:12345|2:123456|");
    assert_contains(read_all(path, 5, LINE_FAILED), ":2: the line is longer than the limit of 5 bytes");
}

static void check_growing_lines(const char *path) {
    Error error;
    Line line;
    LineReader *reader = line_reader_open(path, 1 << 20, &error);
    for (size_t length = 1; length < 1 << 20; length += length / 4 + 1) {
        assert_int_equal(line_reader_next(reader, &line, &error), LINE_READ);
        assert_int_equal(line.length, length);
        assert_int_equal(strspn(line.text, (char[]){(char)('a' + length % 26), 0}), length);
    }
    assert_int_equal(line_reader_next(reader, &line, &error), LINE_END);
    assert_near(line_reader_progress(reader), 1, 1e-9);
    line_reader_close(reader);
}

TEST(lines_of_any_length_cross_the_buffer) {
    FILE *file = fopen(scratch_path("growing"), "w");
    for (size_t length = 1; length < 1 << 20; length += length / 4 + 1)
        for (size_t i = 0; i <= length; i++)
            fputc(i < length ? 'a' + (int)(length % 26) : '\n', file);
    fclose(file);
    shell_ok("zstd -q $SCRATCH/growing");
    check_growing_lines(scratch_path("growing"));
    check_growing_lines(scratch_path("growing.zst"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_lose_their_marks_and_ends),
        cmocka_unit_test(a_line_may_span_zstd_frames),
        cmocka_unit_test(the_largest_zstd_window_is_read),
        cmocka_unit_test(a_cut_off_stream_gives_its_whole_lines_first),
        cmocka_unit_test(other_encodings_are_named),
        cmocka_unit_test(the_limit_is_exact),
        cmocka_unit_test(lines_of_any_length_cross_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
