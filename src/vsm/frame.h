// One frame in flight. Once planned it no longer needs the scene, and can be recorded again from any phase.
#pragma once

#include "features/project/inspection.h"
#include "features/share/sharing.h"

typedef struct {
    GpuTiming timing;
    bool hash_depth, log_pages, hardware_raster;
    InspectionOptions inspect;
    bool requests_only; // nothing is drawn and no policy runs, so only the requests are right
    bool explain;       // with `log_pages`: results carry Evidence, and arrive while the scene is still in their frame
    bool counters_only; // nobody looks at the depths, so configurations may share their drawing
} FrameOptions;

// The arrays are stb_ds's.
typedef struct {
    GpuBatch *batch;
    int64_t number;
    char *mark;
    Pass camera;
    Receivers *grids;
    CacheFrame *caches; // one for each configuration
    Pass **shadows;     // their passes
    Inspection inspection;
    SharedWork shared;
} Frame;

// Records the stages from `from` on, and the copies that bring the results back.
void frame_record(Frame *frame, Phase from, const FrameOptions *options);
// After the batch has run to its end.
FrameStats frame_stats(const Frame *frame, const CacheFrame *cache);
