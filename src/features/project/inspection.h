// The optional stages after the merge: projection, verification and pictures.
#pragma once

#include "features/verify/verifier.h"

typedef struct {
    bool project; // adds the `shading` counters
    bool verify;  // adds the `stale` counters, and Findings with the violations
    bool blame;   // with `verify`: the Findings also list reasons and instances
    PictureRequest picture;
} InspectionOptions;

// What lasts through a replay.
typedef struct {
    InspectionOptions options;
    Gpu *gpu;
    Verifier **verifiers; // stb_ds array: one for each configuration, or none
    GpuBuffer overdraw;
    Picture picture;
} Inspector;

// One frame in flight. The arrays are stb_ds's, by configuration, and are empty for a stage that is off.
typedef struct {
    Inspector *inspector;
    const CacheFrame *caches;
    bool pictured;
    Projection *projections;
    Verification *verifications;
    Pass **fresh_passes;
} Inspection;

Inspector inspector_create(Gpu *gpu, InspectionOptions options, size_t configurations);
void inspector_free(Inspector *inspector);
// Whether the frame needs every pixel from the camera pass.
bool inspector_looks_at(const Inspector *inspector, int64_t frame);

// `caches` is an stb_ds array of planned frames.
bool inspection_plan(Inspection *inspection, Inspector *inspector, const CacheFrame *caches, const Planned *planned,
                     Error *error);
void inspection_free(Inspection *inspection);
// The passes that draw into scratch pools, then NULL.
Pass *inspection_pass(const Inspection *inspection, size_t index);
// Fills in the buffers that outlive a frame.
void inspection_describe(Inspection *inspection);
// All of it is one phase, PHASE_VERIFY.
void inspection_record(Inspection *inspection, const RasterTarget *cameras);
// Once the batch has run: adds the findings and the picture to a result that has its stats.
void inspection_collect(const Inspection *inspection, size_t configuration, FrameResult *result);
