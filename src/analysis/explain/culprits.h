// Keeps, for each physical page, the instances that have invalidated it since it was last drawn, and its occupants:
// those in its dynamic layer, for whose sake a receiver mask has that layer seeded again.
#pragma once

#include "analysis/explain/ledger.h"
#include "scene/scene.h"
#include "stats/evidence.h"
#include "stats/result.h"

// Numbers from ledger_name().
typedef struct {
    uint32_t instance, group;
} Names;

typedef struct {
    Names names;
    uint16_t reasons; // a bit for each Reason
    uint8_t band;     // where it last swayed
    bool of_static_layer;
    float x, z; // its origin when it last did so
} Culprit;

typedef struct {
    Names now, before;
    Reason last_change; // why it would be in the dynamic layer without swaying or deforming
} HandleNames;

// Repeats are merged when the list has doubled, so a page that nobody requests costs only its new invalidators.
typedef struct {
    Culprit *list; // stb_ds
    size_t merged; // how many at its start are distinct
} Pending;

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    HandleNames *handles; // by instance handle
    Pending *pending;     // by physical page
    Pending *occupants;   // likewise
    uint32_t *places;     // by instance name; scratch
    Culprit *settled, *ousted;
} Culprits;

// The band of the distance from the nearest camera to a box.
uint8_t band_of(const Scene *scene, Box box);

// At the start of each frame.
void culprits_follow_scene(Culprits *culprits, const Scene *scene, Ledger *instances, Ledger *groups);
void culprits_add(Culprits *culprits, const Scene *scene, const Invalidator *invalidators, size_t count);
// Takes each request in turn, between the frame's invalidators of changes and its invalidators from drawing. Returns
// those who asked for this redraw, each once: an stb_ds array, valid until the next call.
const Culprit *culprits_settle(Culprits *culprits, const PageRecord *page);
// Takes each request likewise. Returns the occupants that this redraw wipes out, in the same way.
const Culprit *culprits_oust(Culprits *culprits, const PageRecord *page);
// What keeps an instance in the dynamic layer, or REASON_DRAWN if it has come to rest. `flags` are its DrawWork's.
Reason reason_to_be_dynamic(const Instance *instance, uint32_t flags);
void culprits_free(Culprits *culprits);
