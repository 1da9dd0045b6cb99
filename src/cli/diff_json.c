#include "cli/diff_view.h"

#include "base/memory.h"
#include "cli/diff_blame_view.h"

#include <math.h>

static void begin_difference(JsonWriter *json, const FileDiff *file, const char *name, const Difference *difference) {
    json_begin_object(json, NULL);
    json_write_text(json, "name", name);
    json_write_text(json, "file", file->name);
    json_write_integer(json, "first_frame", difference->first_frame);
    json_write_integer(json, "frames", (int64_t)difference->frames);
}

static void write_statistics(JsonWriter *json, const Summary summaries[SIDE_COUNT], CounterId id) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        json_begin_object(json, side == SIDE_A ? "a" : "b");
        for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
            json_write_number(json, statistic_names[statistic], summaries[side].values[statistic][id]);
        json_write_integer(json, "max_frame", summaries[side].max_frame[id]);
        json_end_object(json);
    }
    json_begin_object(json, "change_percent");
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        json_write_number(
            json, statistic_names[statistic],
            percent_change(summaries[SIDE_A].values[statistic][id], summaries[SIDE_B].values[statistic][id]));
    json_end_object(json);
}

static void write_counters(JsonWriter *json, const FileDiff *file) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (file->counters[id].frames == 0)
            continue;
        begin_difference(json, file, counter_table[id].full_name, &file->counters[id]);
        write_statistics(json, file->summaries, id);
        json_end_object(json);
    }
    if (file->depth_hash.frames) {
        begin_difference(json, file, DEPTH_HASH_NAME, &file->depth_hash);
        json_end_object(json);
    }
}

static void write_checks(JsonWriter *json, const FileDiff *file) {
    json_begin_array(json, "checks");
    for (size_t i = 0; i < arrlenu(file->checks); i++) {
        const Check *check = &file->checks[i];
        json_begin_object(json, NULL);
        json_write_text(json, "counter", counter_table[check->tolerance.measure.counter].full_name);
        json_write_text(json, "statistic", statistic_names[check->tolerance.measure.statistic]);
        json_write_text(json, "tolerance", check->tolerance.limits);
        json_write_number(json, "a", check->values[SIDE_A]);
        json_write_number(json, "b", check->values[SIDE_B]);
        json_write_bool(json, "passed", check->passed);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_agreements(JsonWriter *json, const FileDiff *file) {
    int usual = agreements_usual_lag(file->agreements);
    json_write_number(json, "lag", usual == NO_LAG ? NAN : (double)usual);
    json_begin_array(json, "agreement");
    for (size_t i = 0; i < arrlenu(file->agreements); i++) {
        const Agreement *agreement = &file->agreements[i];
        json_begin_object(json, NULL);
        json_write_text(json, "name", counter_table[agreement->counter].full_name);
        json_write_text(json, "column", file->captured_headings[i]);
        json_write_integer(json, "lag", agreement->lag);
        json_write_bool(json, "lag_found", agreement->lag_found);
        json_write_integer(json, "frames", (int64_t)agreement->frames);
        json_write_number(json, "run_mean", agreement->run_mean);
        json_write_number(json, "capture_mean", agreement->capture_mean);
        json_write_number(json, "bias_percent", percent_change(agreement->capture_mean, agreement->run_mean));
        json_write_number(json, "correlation", agreement->correlation);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_texts(JsonWriter *json, const char *key, char *const *texts) {
    json_begin_array(json, key);
    for (size_t i = 0; i < arrlenu(texts); i++)
        json_write_text(json, NULL, texts[i]);
    json_end_array(json);
}

// The members that one pair of files and a pair of folders have in common.
static void write_result(JsonWriter *json, const FileDiff *files, size_t count) {
    bool equal = true;
    bool passed = true;
    double first_frame = INFINITY;
    for (size_t i = 0; i < count; i++) {
        equal &= file_diff_is_equal(&files[i]);
        passed &= files[i].passed;
        if (files[i].any.frames)
            first_frame = fmin(first_frame, (double)files[i].any.first_frame);
    }
    json_write_bool(json, "equal", equal);
    json_write_bool(json, "passed", passed);
    json_write_number(json, "first_frame", first_frame);
    blame_write_json(files, count, json);
    json_begin_array(json, "counters");
    for (size_t i = 0; i < count; i++)
        write_counters(json, &files[i]);
    json_end_array(json);
}

static void write_file(JsonWriter *json, const FileDiff *file) {
    json_write_text(json, "name", file->name);
    write_result(json, file, 1);
    json_write_integer(json, "frames", (int64_t)file->summaries[SIDE_A].frames);
    json_write_bool(json, "models_differ", file->models_differ);
    if (file->agreements)
        write_agreements(json, file);
    write_checks(json, file);
    write_texts(json, "problems", file->problems);
    write_texts(json, "notes", file->notes);
}

void diff_print_json(const Diff *diff, FILE *stream) {
    JsonWriter json = {.stream = stream, .indented = true};
    json_begin_object(&json, NULL);
    if (diff->of_folders) {
        write_result(&json, diff->files, arrlenu(diff->files));
        json_begin_array(&json, "files");
        for (size_t i = 0; i < arrlenu(diff->files); i++) {
            json_begin_object(&json, NULL);
            write_file(&json, &diff->files[i]);
            json_end_object(&json);
        }
        json_end_array(&json);
    } else {
        write_file(&json, diff->files);
    }
    json_end_object(&json);
}
