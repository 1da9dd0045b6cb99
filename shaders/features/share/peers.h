// Configurations of one replay that are about to do the same work. The first of them, the leader, does it, and the
// others copy what it leaves.
#ifndef COMMON_SHARING_H
#define COMMON_SHARING_H

#include "common/work.h"

#define SHARED_MARKING 0u
#define SHARED_DRAWING 1u // from the clears to the merge
#define SHARED_KINDS 2u

// One configuration's part in one kind of work.
SHARED_STRUCT(PeerRole) {
    uvec2 signature; // of what the work depends on and only the device knows
    QuadArray gates; // the indirect dispatches that start the work
    uint gate_count;
    uint kin; // the first configuration that agrees with it in all that the host knows
    uint leader;
    uint padding;
};

SHARED_STRUCT(Peer) {
    PeerRole roles[SHARED_KINDS];
    Queue copied_pages; // a follower's QUEUE_FINISHED_PAGES
};

SHARED_ARRAY(PeerArray, Peer, 16);

SHARED_STRUCT(Sharing) {
    PairArray targets; // every configuration's Target
    PeerArray peers;
    uint count;
    uint own;
};

#endif
