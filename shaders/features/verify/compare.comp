#version 460
// Finds whether one mapped page differs from its fresh copy anywhere, and takes the copy out of the scratch tables.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    uint slot = group_index();
    PhysicalPage page = PAGES[slot];
    bool mapped = !halted() && has(page.flags, PAGE_MAPPED);
    bool differs = false;
    for (uint i = LANE; i < (mapped ? PAGE_TEXELS / 4u : 0u); i += LANES) {
        uint quad = slot * (PAGE_TEXELS / 4u) + i;
        uvec4 fresh =
            max(AS(QuadArray, u.audit.fresh_layers[0]).at[quad], AS(QuadArray, u.audit.fresh_layers[1]).at[quad]);
        differs = fresh != AS(QuadArray, u.target.dynamic_layer).at[quad] ? true : differs;
    }
    if (differs)
        atomicOr(u.audit.notes.at[slot].differs, 1u);
    if (!mapped || LANE != 0u)
        return;
    uint mip = page.mip_view % MAP_MIPS;
    u.audit.fresh_tables.at[page.entry] = 0u;
    for (uint height = 0u; height + mip < MAP_MIPS; height++)
        u.audit.fresh_tables.at[page.pyramid + pyramid_byte(mip, height, unpack_page(page.page)) / 4u] = 0u;
}
