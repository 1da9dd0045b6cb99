// Prints the result of `curve`.
#pragma once

#include "analysis/curve.h"
#include "stats/setup.h"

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

void curve_print_text(const CurveResult *result);
void curve_print_csv(const CurveResult *result);
void curve_print_json(const CurveResult *result);
