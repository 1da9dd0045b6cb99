// Sums a replay's cost and redraws by cause, instance, group and light.
#pragma once

#include "analysis/explain/culprits.h"
#include "analysis/explain/heat_map.h"
#include "analysis/explain/reuse.h"
#include "analysis/explain/totals.h"

// A light's numbers from ledger_name(), and its distance's band, in the latest frame.
typedef struct {
    Names names;
    uint8_t band;
} LightState;

// Where an instance was when it was last drawn.
typedef struct {
    uint64_t frame; // as Explanation.frames_seen
    double width;
    uint8_t band, origin_band;
} Whereabouts;

// Start with {.selection = ...}, and perhaps the next two.
typedef struct {
    Selection selection;
    bool projects; // the cost includes projection
    bool analyzes; // `reuse` and `heat` are wanted
    uint64_t frames_seen;
    Totals totals;
    Amount causes[COST_CAUSE_COUNT];
    uint64_t cause_triangles[CAUSE_COUNT];
    uint64_t masked_picoseconds; // of the pages that only a receiver mask redraws, whoever pays
    Ledger instances, groups, lights, light_groups;
    Account all;           // every instance as one group: each page counts once
    uint64_t shared_pages; // with more than one culprit
    Culprits culprits;
    LightState *light_states; // stb_ds array, parallel to Scene.lights
    Whereabouts *whereabouts; // stb_ds array, by instance handle
    Reuse reuse;
    HeatMap heat;
} Explanation;

// Takes every frame in turn, with its pages and its evidence, while the scene is in that frame.
void explanation_add(Explanation *explanation, const Scene *scene, const FrameResult *frame);
// After the last frame: rounds every table, so that it adds up to the total cost.
void explanation_finish(Explanation *explanation);
void explanation_free(Explanation *explanation);

// For a part of the cost that is no table's row. It is rounded down.
uint64_t explanation_cost_of(const Explanation *explanation, uint64_t picoseconds);

// The accounts that a figure goes to. They are valid until the next call for the same ledgers.
enum { PAYER_COUNT = 3, LIGHT_PAYER_COUNT = 2 };

typedef struct {
    Account *at[PAYER_COUNT];
} Payers;

// An instance, its group and `all`.
Payers payers_of(Explanation *explanation, Names names);
// A light, by its index in Scene.lights, and its group.
Payers light_payers_of(Explanation *explanation, uint32_t light);
LevelAccount *level_of(Account *light, int32_t level);
