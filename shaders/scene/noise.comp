#version 460
// Under VSMSIM_NOISE, fills a buffer that the frame will write before it reads.
#include "common/kernel.glsl"
#include "scene/noise.h"

OWN_UNIFORMS(Noise);

void main() {
    uint count = unless_halted(OWN.count);
    for (uint i = thread_index(); i < count; i += gl_NumWorkGroups.x * LANES)
        OWN.quads.at[i] = scramble(OWN.seed + i) * uvec4(1u, 0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
}
