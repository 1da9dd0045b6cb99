// Replays a trace, and saves the map of its cost from above as a PNG file.
#pragma once

#include "run/explain_run.h"

typedef struct {
    ExplainRun explain; // start with its selection set
    const char *output;
    uint32_t width, height;
    double metres_per_pixel;
} HeatRun;

// Opens the session and plays it. Free `explain` afterwards.
bool heat_run(HeatRun *run, Session *session, Error *error);
