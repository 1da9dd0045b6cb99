// Checks each configuration's invariants, draws its mapped pages afresh into a scratch pool, and blames the pixels
// whose cached texels differ. It counts the `stale` group, and results get their Findings.
#pragma once

#include "features/project/projector.h"
#include "features/verify/suspects.h"
#include "stats/findings.h"

// What lasts through a replay, for one configuration.
typedef struct {
    GpuBuffer fresh_tables, fresh_pages, checks, labels, choices;
    Suspects suspects;
    FrameStats previous;
    Findings findings; // of the frame delivered last
} Audit;

// Its part in one frame in flight. The last two are for once the batch has run.
typedef struct {
    VerifyUniforms uniforms;
    GpuPlace broken;
    const uint32_t *read_broken;
    const uint32_t *read_blames[MAX_VIEWS];
} AuditFrame;

typedef struct {
    Feature feature;
    const Projector *projector;
    bool lists_blames;
    TargetSet *scratch;
    Audit audits[MAX_CONFIGURATIONS];
    AuditFrame frames[FRAMES_IN_FLIGHT][MAX_CONFIGURATIONS];
    bool compares[FRAMES_IN_FLIGHT]; // otherwise the frame's changes are only followed
    struct {
        Resource checks, labels, choices, lod_changes, broken;
    } resources;
    uint32_t uniforms; // the handle, in the frame being recorded
} Verifier;

// It compares in the frames that the projector looks at, and must come before that among the features,
// since pictures show its blames. Without
// `lists_blames` the findings have only the violations.
Verifier *verifier_create(const Projector *projector, bool lists_blames);
