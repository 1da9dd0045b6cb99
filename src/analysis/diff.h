// Compares runs frame by frame. Side A is the baseline.
#pragma once

#include "analysis/agreement.h"
#include "analysis/diff_blame.h"
#include "analysis/diff_rules.h"

enum { SIDE_A, SIDE_B, SIDE_COUNT };

typedef struct {
    uint64_t frames;
    int64_t first_frame;
} Difference;

typedef struct {
    Tolerance tolerance;
    double values[SIDE_COUNT];
    bool passed;
} Check;

typedef struct {
    char *name;
    Summary summaries[SIDE_COUNT]; // of the frames that both sides have
    Difference any, counters[COUNTER_COUNT], depth_hash;
    Check *checks;            // stb_ds, as are the next two
    char **problems;          // each fails the diff, whatever the tolerances
    char **notes;             // likely causes, which fail nothing
    bool unsimulated_differs; // the engine may differ where the counters do not
    BlameChange *blame;       // stb_ds; empty unless both sides have blame
    bool models_differ;
    bool passed;
    // Beside Unreal's capture, where equality is not asked for. Both are stb_ds, and parallel.
    Agreement *agreements;
    char **captured_headings;
} FileDiff;

typedef struct {
    FileDiff *files; // stb_ds
    bool of_folders, passed;
} Diff;

// Takes two stats files, two folders, or a stats file and a CSV or capture. Free the diff whether or not this fails.
bool diff_paths(Diff *diff, const char *const paths[SIDE_COUNT], const DiffRules *rules, Error *error);
void diff_free(Diff *diff);

bool file_diff_is_equal(const FileDiff *file);
// Not finite when the baseline is 0 and the value moved.
double percent_change(double before, double after);
