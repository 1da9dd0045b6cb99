// Lets configurations that would do the same marking or the same drawing in a frame do it once. The host finds those
// whose settings and maps agree, and the device those among them whose caches do. A lone configuration has no passes.
#pragma once

#include "vsm/cache.h"

// One frame's. Zeroed, nothing is shared.
typedef struct {
    CacheFrame *caches; // stb_ds array, the frame's
    bool shares[SHARED_KINDS];
    GpuUpload targets, peers;
} SharedWork;

// After the caches' plans. Drawing is shared only with `counters_only`, since a follower's sampled depths go wrong.
SharedWork sharing_plan(CacheFrame *caches, bool counters_only);
// After pass_begin(), for buffers may have moved.
void sharing_describe(const SharedWork *work, bool from_start);

// The steps of a kind of work that `shares` names, with barriers between them.
void sharing_sign(const SharedWork *work, uint32_t kind);
void sharing_elect(const SharedWork *work, uint32_t kind);
// The work itself comes here.
void sharing_copy(const SharedWork *work, uint32_t kind);
