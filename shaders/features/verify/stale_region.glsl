// Writes stale regions: the cells and depths of a page in which an instance's box may hold stale texels.

#include "common/bounds.glsl"
#include "common/caster.glsl"
#include "features/verify/page_status.glsl"

#define DEPTH_MARGIN (1.0 / 262144.0)

uint layer_of(Caster caster) {
    return caster.dynamic ? LAYER_DYNAMIC : LAYER_STATIC;
}

// Coarse pages pass over dynamic casters only.
uint skipped_for(PageStatus status, Caster caster) {
    return status.skips == STALE_COARSE_PAGE && !caster.dynamic ? STALE_NONE : status.skips;
}

// The first of this thread's `arguments.index` suspects; the next is LANES further on.
uint first_suspect() {
    return (arguments.first + gl_WorkGroupID.x) * LANES * arguments.index + LANE;
}

uint suspects_end(uint count) {
    return min(first_suspect() + LANES * arguments.index, unless_halted(count));
}

void allow_staleness(uint slot, PhysicalPage page, uint plane, Map map, Caster caster, uint blame) {
    ivec2 at = unpack_page(page.page);
    // Snapped vertices can reach a texel past their box.
    ivec4 rect = (caster.footprint.rect >> (page.mip_view % MAP_MIPS)) + ivec4(-1, -1, 1, 1);
    bool touches = !is_empty(caster.footprint.rect) && !is_empty(intersect(rect, texels_of(at.xyxy)));
    ivec4 cells = within_page(rect, at) >> REGION_CELL_SHIFT;
    bool perspective = has(map.flags, MAP_PERSPECTIVE);
    float back = perspective ? reciprocal(max(caster.box.center.z + caster.box.extent.z, 1.0))
                             : caster.box.center.z - caster.box.extent.z;
    uint nearest = floatBitsToUint(clamp(caster.footprint.nearest * (1.0 + DEPTH_MARGIN), 1e-6, 1.0));
    uint farthest = floatBitsToUint(clamp(back * (1.0 - DEPTH_MARGIN), 1e-30, 1.0));
    for (uint n = 0u; touches && blame >> BLAME_SHIFT != STALE_NONE && n < area_of(cells); n++) {
        ivec2 cell = nth_of(cells, n);
        uint index = plane * REGION_CELLS + uint(cell.y) * REGION_SIDE + uint(cell.x);
        atomicMax(OWN.checks.at[slot].regions[index].blame, blame);
        atomicMax(OWN.checks.at[slot].regions[index].nearest, nearest);
        atomicMax(OWN.checks.at[slot].regions[index].inverted_farthest, back <= 0.0 ? NONE : ~farthest);
    }
}
