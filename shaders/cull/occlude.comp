#version 460
// Two-pass occlusion (5.3, 5.6). The main pass draws what last frame's depths show; the rest waits for the post pass,
// which tests it against what the main pass drew. A wrong guess costs time but never changes a depth.
// Non-Nanite casters come last, and meet the HZB of both. Candidates that pass set their page's dirty flags (8.3) and
// go to the rasterizer.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/hardware.glsl"

const bool FATES = (VARIANT & VARIANT_FATES) != 0u;

// After a camera cut, things nearer than this many centimetres go first.
#define CUT_DISTANCE 3000.0

// Moves a rectangle to where it was in the previous frame's window. Returns the slot that was there, or NONE.
uint reproject(Map map, ivec2 page, inout ivec4 rect, inout float nearest) {
    ivec2 center = (page << PAGE_SHIFT) + (rect.xy + rect.zw) / 2;
    vec4 was;
    [[unroll]] for (int i = 0; i < 4; i++) {
        was[i] = dot3(map.to_previous[i].xyz, vec3(center, nearest)) + map.to_previous[i].w;
    }
    vec3 point = was.xyz * reciprocal(max(was.w, 1e-6));
    ivec2 moved = ivec2(clamp(point.xy, vec2(0.0), map.size - 1.0));
    ivec2 old_page = moved >> PAGE_SHIFT;
    rect = within_page(rect + (page.xyxy << PAGE_SHIFT) + (moved - center).xyxy, old_page);
    nearest = point.z;
    if (CAMERA)
        return map.storage + old_page.y * ((uint(map.size.x) + PAGE_SIZE - 1u) / PAGE_SIZE) + old_page.x;
    uint table = previous_table_of_sun(map.storage, map.storage_halves);
    return slot_of_entry(PAGE_TABLES[entry_index(table, wrap_of(map.previous_window), 0u, old_page)]);
}

// What the main round gives a candidate that it leaves to the post pass.
#define WAIT (ROUND_POST << CANDIDATE_ROUND_SHIFT)

uint judge(Candidate candidate, uint draw_flags, uint mip_view, uint page_flags) {
    bool nanite = CAMERA || has(draw_flags, DRAW_NANITE);
    if (!rule(nanite ? RULE_NANITE_HZB : RULE_NON_NANITE_HZB))
        return CANDIDATE_DRAWN;
    // Only the static layer hides static casters, since dynamic ones may leave.
    uint merged = uint(rule(RULE_MERGED_HZB) && has(draw_flags, DRAW_DYNAMIC) && !has(page_flags, PAGE_UNCACHED_VIEW));
    bool may_wait = arguments.round == ROUND_MAIN && rule(RULE_POST_PASS);
    if (!has(page_flags, (may_wait ? PAGE_HZB_GUESS | PAGE_HZB_VALID : PAGE_HZB_VALID) << merged))
        merged = 0u;
    bool certain = has(page_flags, PAGE_HZB_VALID << merged);
    if (!certain && !may_wait)
        return CANDIDATE_DRAWN;

    ivec2 page = unpack_page(candidate.dirty >> CANDIDATE_PAGE_SHIFT);
    ivec4 rect = within_page(unpack_rect(candidate.rect), page);
    float nearest = candidate.nearest;
    uint slot = certain || has(page_flags, PAGE_HZB_GUESS << merged) ? candidate.slot : NONE;
    if (slot == NONE) {
        Map map = u.target.maps.at[mip_view / MAP_MIPS];
        if (has(map.flags, MAP_REPROJECT))
            slot = reproject(map, page, rect, nearest);
        else if (CAMERA && has(map.flags, MAP_PERSPECTIVE) && nearest * CUT_DISTANCE * map.rows[2].w < 1.0)
            return WAIT;
    }
    if (slot == NONE || !is_occluded(hzb_of(slot, merged), rect, nearest))
        return CANDIDATE_DRAWN;
    return certain ? CANDIDATE_HIDDEN : WAIT;
}

void set_dirty_flags(uint slot, uint page_flags, uint dirty) {
    uint layers = dirty & (DIRTY_DYNAMIC | DIRTY_STATIC);
    dirty |= flag_if(arguments.round == ROUND_POST, layers << DIRTY_POST_SHIFT);
    uint before = PAGES[slot].dirty;
    if ((before & dirty) != dirty)
        before = atomicOr(PAGES[slot].dirty, dirty);
    uint occluders =
        DIRTY_STATIC | flag_if(rule(RULE_MERGED_HZB) || has(page_flags, PAGE_UNCACHED_VIEW), DIRTY_DYNAMIC);
    bool first_occluder = has(dirty, occluders) && !has(before, occluders);
    queue_push_word(QUEUE_OCCLUDER_PAGES, first_occluder && arguments.round == ROUND_MAIN && rule(RULE_POST_PASS),
                    slot);
}

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[index];
    // After a halt the main round meets the candidates that it has passed on, and passes them on again.
    uint its_round = (candidate.dirty & CANDIDATE_ROUND) >> CANDIDATE_ROUND_SHIFT;
    if (its_round != arguments.round && (arguments.round != ROUND_MAIN || its_round != ROUND_POST))
        return;
    uint draw_flags = ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw].flags;
    uint mip_view = ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw].mip_view;
    uint page_flags = CAMERA ? flag_if(arguments.round == ROUND_POST, PAGE_HZB_VALID) : PAGES[candidate.slot].flags;
    uint dirty = candidate.dirty & DIRTY_ALL;
    uint page = candidate.dirty >> CANDIDATE_PAGE_SHIFT;
    bool watch_only = has(page_flags, PAGE_WATCH_ONLY);
    uint fate = watch_only ? CANDIDATE_WATCHED : judge(candidate, draw_flags, mip_view, page_flags);
    if (fate == WAIT || FATES || (!CAMERA && fate == CANDIDATE_HIDDEN))
        ITEMS(CandidateArray, QUEUE_CANDIDATES)[index].dirty = candidate.dirty | fate;

#define VISIBLE ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible]
    if (!CAMERA) {
        if (fate == CANDIDATE_DRAWN || watch_only)
            set_dirty_flags(candidate.slot, page_flags, watch_only ? dirty & ~DIRTY_DYNAMIC : dirty);
        uint result = flag_if(!watch_only, VISIBLE_WANTED) |
                      flag_if(fate == CANDIDATE_DRAWN, arguments.round == ROUND_POST ? VISIBLE_POST : VISIBLE_MAIN);
        if (HARDWARE && fate == CANDIDATE_DRAWN && VISIBLE.window != NONE)
            result |= bit_of_page(VISIBLE.window, unpack_page(page)) << pages_shift();
        if ((VISIBLE.result & result) != result)
            atomicOr(VISIBLE.result, result);
    }
    uint page_layer = candidate.slot * 2u + (CAMERA || has(draw_flags, DRAW_DYNAMIC) ? LAYER_DYNAMIC : LAYER_STATIC);
    bool skipped =
        !CAMERA && rule(RULE_LEAD_IN) && has(page_flags, PAGE_DYNAMIC_SKIPPED) && has(draw_flags, DRAW_DYNAMIC);
    uint job = queue_reserve(of_this_pass(QUEUE_RASTER_JOBS),
                             uint(fate == CANDIDATE_DRAWN && candidate.cluster != NONE && !skipped));
    if (job != NONE)
        ITEMS(RasterJobArray, of_this_pass(QUEUE_RASTER_JOBS))[job] =
            RasterJob(candidate.draw, candidate.cluster, page_layer, page);
}
