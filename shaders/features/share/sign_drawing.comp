#version 460
// Hashes all that culling and rasterizing take from the cache: each request's page, flags, mask and HZB. Slots do not
// show. Two independent words make a false match about as likely as one in 2^64.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/share/peers.h"

OWN_UNIFORMS(SharingUniforms);

uvec2 mixed(uvec2 hash, uint word) {
    return uvec2(scramble(hash.x + word), scramble((hash.y ^ word) * 0x9e3779b1u + 1u));
}

uvec2 mixed(uvec2 hash, uvec4 words) {
    return mixed(mixed(mixed(mixed(hash, words.x), words.y), words.z), words.w);
}

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_REQUESTS) || OWN.has_drawing_peers == 0u)
        return;
    Request request = REQUESTS[index];
    uint flags = request.slot == NONE ? 0u : PAGES[request.slot].flags & (PAGE_FRAME_FLAGS | PAGE_HZB_VALID);
    uvec2 hash = mixed(mixed(uvec2(0u), index), uvec4(request.mip_view, request.page, request.mask));
    // An HZB that is built from a layer of an earlier frame is the cache's own.
    bool builds_from_old =
        rule(RULE_BUILD_HZB) && flags != 0u && !has(flags, PAGE_HZB_VALID | WANTS_STATIC | PAGE_UNCACHED_VIEW);
    hash = mixed(mixed(hash, flags), builds_from_old ? configuration : NONE);
    bool reads_hzb = rule(RULE_NANITE_HZB | RULE_NON_NANITE_HZB) && has(flags, WANTS_ANY) &&
                     has(flags, PAGE_HZB_VALID | PAGE_HZB_GUESS);
    // The finest cells decide the others.
    for (uint i = 0u; i < (reads_hzb ? hzb_mip_start(1) / 4u : 0u); i++)
        hash = mixed(hash, AS(QuadArray, u.target.hzb).at[hzb_of(request.slot, 0u) / 4u + i]);
    hash = subgroupAdd(hash);
    if (subgroupElect()) {
        atomicAdd(OWN.signature.at[0].x, hash.x);
        atomicAdd(OWN.signature.at[0].y, hash.y);
    }
}
