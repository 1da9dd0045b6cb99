#version 460
// Under VSMSIM_NOISE, fills `arguments.index` quads that the frame will write before it reads.
#include "common/kernel.glsl"

void main() {
    uint quads = unless_halted(arguments.index);
    for (uint i = thread_index(); i < quads; i += gl_NumWorkGroups.x * LANES) {
        uint word = scramble(scramble(arguments.seed + u.world.tick) + i);
        QuadArray(arguments.address).at[i] = word * uvec4(1u, 0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    }
}
