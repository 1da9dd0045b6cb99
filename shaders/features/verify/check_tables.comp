#version 460
// Checks that every resident entry in one map's page tables leads to a page that names that entry.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

bool is_dangling(uint index) {
    uint slot = slot_of_entry(PAGE_TABLES[index]);
    return slot != NONE &&
           (slot >= u.target.slot_count || !has(PAGES[slot].flags, PAGE_RESIDENT) || PAGES[slot].entry != index);
}

void main() {
    uint map = group_index();
    if (map >= unless_halted(u.target.map_count))
        return;
    uint mip_end = u.target.maps.at[map].mip_end;
    uint dangling = 0u;
    for (uint mip = u.target.maps.at[map].first_mip; mip < mip_end; mip++) {
        uint table = table_of(map * MAP_MIPS + mip);
        for (uint i = LANE; i < table_words(mip); i += LANES)
            dangling += uint(is_dangling(table + i));
    }
    if (dangling != 0u)
        atomicAdd(OWN.broken.at[BROKEN_TABLES], dangling);
}
