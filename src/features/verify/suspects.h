// Follows the scene's changes for verification, and says which of them the model overlooks on purpose. It reads the
// scene and not the pipeline's invalidations, so that an invalidation which the pipeline loses shows as unexplained.
#pragma once

#include "features/verify/checks.h"
#include "vsm/cache.h"

// What an instance handle held in the last frame.
typedef struct {
    uint32_t name;  // in Suspects.names; 0 in a free handle
    uint32_t label; // as in Change
    uint32_t resident_lod;
    bool outgrows_bounds; // its wind reaches past the bounds that it declares
} Suspect;

typedef struct {
    char *key;
    bool value;
} SuspectName;

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    Suspect *handles;
    SuspectName *names;        // every id so far, in order; a name is an index from 1
    Change *changes;           // this frame's: first those with a reason
    uint32_t overlooked_count; // of those with a reason
} Suspects;

// Takes every frame in turn, after `cache` is planned.
void suspects_update(Suspects *suspects, const Cache *cache, const Scene *scene, const World *world);
// NULL for 0.
const char *suspects_id(const Suspects *suspects, uint32_t name);
void suspects_free(Suspects *suspects);
