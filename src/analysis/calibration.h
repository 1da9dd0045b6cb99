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
    const CounterSet *counters; // each gets a weight of its own; NULL to start from the built-in weights
} CalibrationPlan;

// Only the first is pinned down. The last is the built-in weight, times the calibration's scale.
typedef enum { WEIGHT_PINNED, WEIGHT_UNCHANGING, WEIGHT_UNCERTAIN, WEIGHT_SCALED } WeightStatus;

typedef struct {
    CounterId counter;
    double margin; // two standard errors of its weight; infinite if the data says nothing, or it is scaled
    double share;  // of the mean time
    WeightStatus status;
} FittedCounter;

typedef struct {
    int lag;
    bool lag_found;             // or else it is 0
    uint64_t frames, hitches;   // those fitted, and those left out because no counter explains their long time
    double measured, predicted; // mean ms
} FittedPair;

// Each capture is cut into stretches. Every prediction and error here comes from a fit that did not see that stretch.
typedef struct {
    CostModel model;
    FittedCounter *counters; // stb_ds, as is the next
    FittedPair *pairs;
    uint64_t frames;
    double scale;               // of the built-in weights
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
bool calibration_save(const Calibration *calibration, const char *path, Error *error);
void calibration_free(Calibration *calibration);
