// A run's frames, held in memory for plotting.
#pragma once

#include "stats/frame_table.h"
#include "stats/reader.h"
#include "stats/selection.h"
#include "stats/stretches.h"

enum { MAX_REPORT_FRAMES = 500000 };

// Start with {.selection, .cost_model}. Frames of the warm-up are plotted, and count in nothing else.
typedef struct {
    Selection selection;
    CostModel cost_model;
    char *name;
    char *capture_note; // how a capture was lined up; NULL for a run
    cJSON *header;
    FrameTable table;
    uint64_t frames_seen;
    size_t warmup_rows;
    Stretches stretches;
    SummaryBuilder builder;
    Summary summary;
} Timeline;

// Free the timeline whether or not this fails.
bool timeline_read(Timeline *timeline, const char *path, Error *error);
// For a run that has no file: set `name`, `header` and `table.set`, add each frame, then finish.
bool timeline_add(Timeline *timeline, const FrameStats *frame, Error *error);
bool timeline_finish(Timeline *timeline, Error *error);
void timeline_free(Timeline *timeline);

// Whether the frame has the counters that the timeline holds for it, if any, among those that every run has.
bool timeline_agrees(const Timeline *timeline, const FrameStats *frame);
// Fails if there would be nothing to plot.
bool timelines_share_a_counter(const Timeline *timelines, size_t count, Error *error);
// An stb_ds array of the costliest frames after the warm-up by counter_set_work(), worst first, at least `gap` rows
// apart.
int64_t *timeline_worst_frames(const Timeline *timeline, size_t count, size_t gap);

void timeline_write_json(const Timeline *timeline, JsonWriter *json);
