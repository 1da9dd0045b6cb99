// Checks one configuration's invariants, draws its mapped pages afresh into a scratch pool, and blames the pixels
// whose cached texels differ.
#pragma once

#include "features/verify/suspects.h"
#include "stats/findings.h"

typedef struct {
    RasterTarget canvas;
    GpuBuffer tables, pages, notes, labels;
    Suspects suspects;
    FrameStats previous;
    Findings findings;
} Verifier;

// A verifier's part in one frame in flight.
typedef struct {
    Verifier *verifier;
    bool compares; // otherwise it only notes the frame's changes
    Pass fresh;
    Audit audit;
    GpuPlace broken;
    const uint32_t *read_broken; // once the batch has run
} Verification;

Verifier *verifier_create(Gpu *gpu);
void verifier_free(Verifier *verifier);

// Takes every frame in turn, after `cache` is planned.
void verification_plan(Verification *verification, const CacheFrame *cache, const Planned *planned);
// Fills in the buffers that outlive a frame.
void verification_describe(Verification *verification);

// `pass` is the cache's, after the merge. The first can run again; the redraw into `fresh` comes between them.
void verification_prepare(const Verification *verification, const Pass *pass);
void verification_judge(Verification *verification, const Pass *pass, Projection *projection,
                        const RasterTarget *cameras, bool read_blames);

// Once the batch has run. The result lasts until the next call.
const Findings *verification_findings(const Verification *verification, const Projection *projection,
                                      const FrameStats *stats);
