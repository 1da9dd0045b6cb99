// Fits a cost model to the shadow times that an engine measured.
#pragma once

#include "stats/cost_model.h"

#include <stddef.h>

typedef struct {
    const char *const *paths; // in pairs: stats, then the capture or CSV with their times
    size_t pair_count;
    const char *time_column;
    int64_t frame_offset; // added to the captures' frame numbers
    uint64_t warmup;
    CounterSet counters; // those that may get a weight
} CalibrationPlan;

// The counters of drawing and of handling pages, as far as the plan's stats are new enough to have them.
CounterSet calibration_default_counters(const CalibrationPlan *plan);

typedef enum { WEIGHT_PINNED, WEIGHT_UNCHANGING, WEIGHT_UNCERTAIN } WeightStatus;

typedef struct {
    CounterId counter;
    double margin; // two standard errors of its weight; infinite if the data says nothing
    double share;  // of the mean time
    WeightStatus status;
} FittedCounter;

typedef struct {
    int lag;
    uint64_t frames, hitches;   // those fitted, and those left out because no counter explains their long time
    double measured, predicted; // mean ms
} FittedPair;

// Each capture is cut into stretches. Every prediction and error here comes from a fit that did not see that stretch.
typedef struct {
    CostModel model;
    FittedCounter *counters; // stb_ds, as is the next
    FittedPair *pairs;
    uint64_t frames;
    double mean;                // ms
    double frame_error;         // mean absolute, in ms
    double worst_stretch_error; // of a stretch's mean, in ms
    double explained;           // R²
} Calibration;

// Free the calibration whether or not this fails.
bool calibrate(const CalibrationPlan *plan, Calibration *calibration, Error *error);
// Fails as a check if the fit explains too little to be used.
bool calibration_check(const Calibration *calibration, Error *error);
// A cost model's file, which also tells how good the fit was.
void calibration_write_json(const Calibration *calibration, JsonWriter *json);
void calibration_free(Calibration *calibration);
