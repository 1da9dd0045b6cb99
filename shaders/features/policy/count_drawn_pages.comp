#version 460
// Counts a request towards its map if a layer of its page is started anew.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/measures.h"

OWN_UNIFORMS(MeasureUniforms);

void main() {
    if (thread_index() >= queue_length(QUEUE_REQUESTS))
        return;
    Request request = REQUESTS[thread_index()];
    if (request.slot != NONE && has(request.flags, REQUEST_START_DYNAMIC | REQUEST_REDRAW_STATIC))
        atomicAdd(OWN.measures.at[request.mip_view / MAP_MIPS].drawn_pages, 1u);
}
