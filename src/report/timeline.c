#include "report/timeline.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/pool_memory.h"

enum { WORST_FRAMES = 10 };

bool timeline_add(Timeline *timeline, const FrameStats *frame, Error *error) {
    bool warms_up = ++timeline->frames_seen <= timeline->selection.warmup;
    if (!selection_covers(&timeline->selection, frame))
        return true;
    if (arrlenu(timeline->table.frames) == MAX_REPORT_FRAMES)
        return fail_input(error, "%s: a report holds up to %s frames of a run; choose some with --range",
                          timeline->name, number_text_grouped(MAX_REPORT_FRAMES).text);
    frame_table_add(&timeline->table, frame);
    timeline->warmup_rows += warms_up;
    timeline->builder.warmup = timeline->warmup_rows;
    if (summary_add(&timeline->builder, frame))
        stretches_add(&timeline->stretches, frame);
    return true;
}

bool timeline_finish(Timeline *timeline, Error *error) {
    timeline->summary = summary_finish(&timeline->builder, &timeline->table.set);
    timeline->builder = (SummaryBuilder){0};
    if (!timeline->table.frames)
        return fail_input(error, "%s has no frames%s", timeline->name, timeline->frames_seen ? " in that range" : "");
    return timeline->summary.measured_frames || fail_input(error, "--warmup leaves no frame of %s", timeline->name);
}

bool timeline_read(Timeline *timeline, const char *path, Error *error) {
    timeline->name = copy_text(text_equal(path, "-") ? "standard input" : path);
    StatsReader *reader = stats_reader_open_timed(path, &timeline->cost_model, error);
    if (!reader)
        return false;
    timeline->header = cJSON_Duplicate(stats_reader_header(reader), true);
    timeline->table.set = *stats_reader_counters(reader);
    FrameStats frame;
    ReadStatus status;
    do
        status = stats_reader_next(reader, &frame, error);
    while (status == READ_FRAME && timeline_add(timeline, &frame, error));
    bool ok = status == READ_END && timeline_finish(timeline, error);
    if (ok)
        stats_reader_ending(reader, &timeline->summary);
    stats_reader_close(reader);
    return ok;
}

void timeline_free(Timeline *timeline) {
    summary_finish(&timeline->builder, &timeline->table.set);
    frame_table_free(&timeline->table);
    stretches_free(&timeline->stretches);
    cJSON_Delete(timeline->header);
    free(timeline->name);
    free(timeline->capture_note);
}

bool timeline_agrees(const Timeline *timeline, const FrameStats *frame) {
    size_t row = (size_t)(frame->frame - timeline->table.frames[0]);
    if (row >= arrlenu(timeline->table.frames) || timeline->table.frames[row] != frame->frame)
        return true;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (timeline->table.set.has[id] && !counter_option(id) &&
            timeline->table.columns[id][row] != frame->counters[id])
            return false;
    return true;
}

bool timelines_share_a_counter(const Timeline *timelines, size_t count, Error *error) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        size_t having = 0;
        while (having < count && timelines[having].table.set.has[id])
            having++;
        if (having == count)
            return true;
    }
    return count > 1 ? fail_input(error, "the runs have no counter in common")
                     : fail_input(error, "%s has no counter to plot", timelines->name);
}

int64_t *timeline_worst_frames(const Timeline *timeline, size_t count, size_t gap) {
    CounterId work = counter_set_work(&timeline->table.set);
    if (work == COUNTER_COUNT)
        return NULL;
    const uint64_t *costs = timeline->table.columns[work];
    size_t rows = arrlenu(costs);
    bool *taken = NEW_ARRAY(bool, rows);
    int64_t *frames = NULL;
    while (arrlenu(frames) < count) {
        size_t worst = rows;
        for (size_t row = timeline->warmup_rows; row < rows; row++)
            if (!taken[row] && (worst == rows || costs[row] > costs[worst]))
                worst = row;
        if (worst == rows)
            break;
        arrput(frames, timeline->table.frames[worst]);
        for (size_t row = worst - MIN(worst, gap - 1); row < MIN(worst + gap, rows); row++)
            taken[row] = true;
    }
    free(taken);
    return frames;
}

static void write_integers(const int64_t *values, JsonWriter *json, const char *key) {
    json_begin_array(json, key);
    for (size_t i = 0; i < arrlenu(values); i++)
        json_write_integer(json, NULL, values[i]);
    json_end_array(json);
}

// As stored, before the counter's scale. One that never changes is a single number.
static void write_column(const uint64_t *column, JsonWriter *json, const char *key) {
    if (memcmp(column, column + 1, (arrlenu(column) - 1) * sizeof *column) == 0)
        json_write_integer(json, key, (int64_t)column[0]);
    else
        write_integers((const int64_t *)column, json, key);
}

void timeline_write_json(const Timeline *timeline, JsonWriter *json) {
    char *header = cJSON_PrintUnformatted(timeline->header);
    int64_t *worst = timeline_worst_frames(timeline, WORST_FRAMES, 1);
    json_begin_object(json, NULL);
    json_write_text(json, "name", timeline->name);
    json_write_raw(json, "header", header);
    json_begin_object(json, "summary");
    summary_write_members(&timeline->summary, json);
    json_end_object(json);
    json_write_number(json, "pool_mib", pool_mebibytes(timeline->summary.pressure.pool));
    stretches_write_json(&timeline->stretches, &timeline->table.set, json, "stretches");
    json_write_bool(json, "more_stretches", timeline->stretches.cut_short);
    CounterId work = counter_set_work(&timeline->table.set);
    json_write_text(json, "worst_by", work == COUNTER_COUNT ? NULL : counter_table[work].full_name);
    write_integers(worst, json, "worst_frames");
    write_integers(timeline->table.frames, json, "frames");
    json_begin_object(json, "columns");
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (timeline->table.set.has[id])
            write_column(timeline->table.columns[id], json, counter_table[id].full_name);
    json_end_object(json);
    json_end_object(json);
    arrfree(worst);
    cJSON_free(header);
}
