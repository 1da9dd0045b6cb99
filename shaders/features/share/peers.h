// Configurations of one replay that are about to do the same work. The first of them, the leader, does it, and the
// others, its followers, copy what it leaves.
#ifndef FEATURES_SHARE_PEERS_H
#define FEATURES_SHARE_PEERS_H

#include "common/uniforms.h"

#define SHARED_MARKING 0u
#define SHARED_DRAWING 1u // from the clears to the merge
#define SHARED_KINDS 2u

#define VARIANT_SHARED_DRAWING VARIANT_FIRST_FREE

SHARED_STRUCT(SharingUniforms) {
    PairArray signature; // of what drawing depends on and only the device knows
    // The first configuration that agrees with this one in all that the host knows. Only peers can follow each other.
    uint first_peer[SHARED_KINDS];
    uint has_drawing_peers;
    uint padding;
};

#endif
