#version 460
// All that marking takes from the cache is the global bias. One thread.
#include "common/kernel.glsl"

#include "features/share/peers.glsl"

void main() {
    ROLE(u.sharing.own, SHARED_MARKING).signature.x = u.paging.feedback.at[0].bias;
}
