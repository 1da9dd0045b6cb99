#version 460
// Finds whether one mapped page differs from its fresh copy anywhere, and takes the copy out of the scratch tables.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PhysicalPage page = PAGES[slot];
    bool mapped = has(page.flags, PAGE_MAPPED);
    bool differs = false;
    for (uint i = LANE; i < (mapped ? PAGE_QUADS : 0u); i += LANES) {
        uint quad = slot * PAGE_QUADS + i;
        uvec4 fresh =
            max(AS(QuadArray, OWN.fresh_dynamic_layer).at[quad], AS(QuadArray, OWN.fresh_static_layer).at[quad]);
        differs = fresh != AS(QuadArray, u.target.dynamic_layer).at[quad] ? true : differs;
    }
    if (differs)
        atomicOr(OWN.checks.at[slot].differs, 1u);
    if (!mapped || LANE != 0u)
        return;
    uint mip = page.mip_view % MAP_MIPS;
    OWN.fresh_page_tables.at[page.entry] = 0u;
    for (uint height = 0u; height + mip < MAP_MIPS; height++)
        OWN.fresh_flag_pyramids.at[page.pyramid + pyramid_byte(mip, height, unpack_page(page.page)) / 4u] = 0u;
}
