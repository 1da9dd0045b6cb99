// A curve, with the pool sizes at which it is shown.
#pragma once

#include "analysis/curve.h"
#include "stats/setup.h"

enum { MAX_CURVE_POOL = 1 << 24 }; // pages

typedef struct {
    Curve curve;
    size_t *pools; // stb_ds
    bool has_optimal;
    double load_limit; // 0 when dynamic resolution is off
    int64_t max_page_age;
    // What the figures hold for. A requests file tells none of it, and then the resolution is 0.
    uint32_t resolution[2];
    RunSetup setup;
} CurveResult;

// Computes the curve. Without `pools` it chooses them: every size that matters, or a spread around the demand.
void curve_result_compute(CurveResult *result, const RequestLog *log, uint64_t warmup, bool every_size);
void curve_result_free(CurveResult *result);

// The smallest pool, in pages, that dynamic resolution leaves alone.
uint64_t curve_full_resolution_pool(const CurveResult *result);
// The same in whole rows.
uint64_t curve_recommended_pool(const CurveResult *result);
