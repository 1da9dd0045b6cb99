// Sums a replay's redraws by cause, instance, group and light.
#pragma once

#include "analysis/explain/culprits.h"
#include "stats/result.h"
#include "stats/selection.h"

#define FIRST_CAUSE COUNTER_CAUSES_CACHE_OFF

typedef struct {
    char *key; // its id
    bool is_sun;
    Vec3 direction; // in the latest frame
    uint64_t requested, pages, triangles;
    uint64_t causes[CAUSE_COUNT];
    uint64_t overflow_demand, overflow; // its requests in the frames that overflowed, and those that went unserved
    uint64_t moves;
    double turned_degrees;
} LightAccount;

// The selected frames' counters, summed.
typedef struct {
    uint64_t frames;
    int64_t first_frame, last_frame;
    uint64_t counters[COUNTER_COUNT];
    uint64_t overflow_frames, biased_frames;
    uint64_t overflow_demand; // the requests of the frames that overflowed
    uint64_t peak_requested, largest_pool;
    int64_t peak_frame;
    double peak_bias;
    double full_demand; // the peak that requests would reach without dynamic resolution, estimated
    bool timed;         // by a cost model
} Totals;

// `frames_seen` counts every frame, for the warm-up. Returns whether the frame is selected.
bool totals_add(Totals *totals, const Selection *selection, uint64_t *frames_seen, const FrameStats *frame);
uint64_t totals_redrawn(const Totals *totals);
uint64_t totals_triangles(const Totals *totals);
double totals_ms_per_frame(const Totals *totals);

// Start with {.selection = ...}.
typedef struct {
    Selection selection;
    uint64_t frames_seen;
    Totals totals;
    uint64_t cause_triangles[CAUSE_COUNT];
    Ledger instances, groups;
    Account all;           // every instance as one group: each page counts once
    uint64_t shared_pages; // with more than one culprit
    LightAccount *lights;  // stb_ds string map
    Culprits culprits;
} Explanation;

// Takes every frame in turn, with its pages and its evidence, while the scene is in that frame.
void explanation_add(Explanation *explanation, const Scene *scene, const FrameResult *frame);
void explanation_free(Explanation *explanation);

// An stb_ds array, costliest first: by redrawn pages, or only those with demand in frames that overflowed.
const LightAccount **explanation_rank_lights(const Explanation *explanation, bool by_overflow);
