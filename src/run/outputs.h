// What a replay is asked for. The features that it needs follow from that, and so do the passes that run.
#pragma once

#include "features/policy/policies.h"
#include "features/policy/steering.h"
#include "features/verify/verifier.h"
#include "vsm/pipeline.h"

// Zeroed, it is nothing.
typedef struct {
    CounterSet counters; // with the `stale` group, results also get Findings
    PageLogging log;
    bool evidence;          // results get Evidence and page states, and arrive while the scene is still in their frame
    bool blames;            // Findings also list reasons and instances
    bool costs;             // a light or resolution policy reads them; the replay finds that out itself
    struct TruthLog *truth; // optional, for the `error` group: as for error_meter_create()
    PictureRequest picture;
    uint32_t second_mode; // of a second picture of the same frames; not PICTURE_STALE or PICTURE_ERROR
} Outputs;

// The pipeline owns them.
typedef struct {
    Feature *all[MAX_FEATURES + 1]; // up to a NULL
    PolicyFeature *policies;        // NULL if nothing that is wanted depends on the pool
    Steering *steering;
    Verifier *verifier; // may be NULL
} Features;

Features features_for(const Outputs *outputs, Gpu *gpu, size_t configurations);
