#version 460
// Finds a request's cached page and decides which layers to redraw (4.3), or says why it has none.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "allocate/receiver_mask.glsl"

uint cause_of_miss(Map map, uint entry) {
    if (map.new_cause != NONE)
        return map.new_cause;
    if (entry == 0u)
        return COUNTER_CAUSES_FIRST_USE;
    // An evicted page that would have expired since is not churn.
    uint age = (frame.world.tick - entry) & ~ENTRY_KIND;
    bool evicted = (entry & ENTRY_KIND) == ENTRY_EVICTED && age - 1u <= u.rules.max_page_age;
    return evicted ? COUNTER_CAUSES_EVICTED : COUNTER_CAUSES_EXPIRED;
}

uint cause_of_redraw(bool refresh, bool other_flags, uint pending) {
    return refresh                               ? COUNTER_CAUSES_DISTANT_REFRESH
           : has(pending, DIRTY_BY_SCENE_UPDATE) ? COUNTER_CAUSES_SCENE_UPDATE
           : has(pending, DIRTY_BY_LAYER_CHANGE) ? COUNTER_CAUSES_LAYER_CHANGE
           : other_flags                         ? COUNTER_CAUSES_REQUEST_FLAGS
           : has(pending, DIRTY_BY_DEFORMATION)  ? COUNTER_CAUSES_DEFORMATION
           : has(pending, DIRTY_BY_WPO)          ? COUNTER_CAUSES_WPO
                                                 : COUNTER_CAUSES_RECEIVER_MASK;
}

void judge_hit(inout Request request, Map map, PhysicalPage page) {
    bool detail = has(request.flags, REQUEST_PIXEL);
    bool distant = has(map.flags, MAP_DISTANT);
    bool lazy = distant || (!detail && has(map.flags, MAP_COARSE_IS_LAZY));
    bool refresh = has(map.flags, MAP_REFRESH);
    bool other_flags = detail != has(page.flags, PAGE_DETAIL);
    uint pending = distant ? 0u : page.pending;
    if (lazy && !has(pending, DIRTY_INVALID_STATIC))
        pending &= DIRTY_LOD_DELTA;

    bool redraw_static = refresh || other_flags || has(pending, DIRTY_INVALID_STATIC);
    bool masked = !lazy && has(map.flags, MAP_RECEIVER_MASK);
    bool catches_up = !lazy && has(page.flags, PAGE_DYNAMIC_STALE);
    bool forced = refresh || other_flags || catches_up;
    bool redraw_dynamic = redraw_static || has(pending, DIRTY_INVALID_DYNAMIC) || masked || catches_up;
    bool optional = !redraw_static && has(pending, DIRTY_LOD_DELTA);
    bool may_wait = page.priority != REDRAW_NOW && !forced && !optional &&
                    has(pending, DIRTY_INVALID_STATIC | flag_if(!masked, DIRTY_INVALID_DYNAMIC));
    request.flags |= flag_if(redraw_static, REQUEST_REDRAW_STATIC) | flag_if(redraw_dynamic, REQUEST_REDRAW_DYNAMIC) |
                     flag_if(optional, REQUEST_OPTIONAL) | flag_if(masked, REQUEST_MASKED) |
                     flag_if(lazy, REQUEST_LAZY) | flag_if(forced, REQUEST_FORCED) |
                     flag_if(may_wait, page.priority == REDRAW_LATER ? REQUEST_POSTPONED : REQUEST_MAY_WAIT);
    request.cause = redraw_dynamic ? cause_of_redraw(refresh, other_flags || catches_up, pending) : NONE;
    request.priority = flag_if(may_wait, page.priority);
}

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_REQUESTS))
        return;
    RequestedPage requested = ITEMS(RequestedPageArray, QUEUE_REQUESTS)[index];
    Request request = Request(requested.mip_view, requested.page, requested.flags, NONE, uvec2(NONE), NONE, 0u);
    Map map = u.target.maps.at[request.mip_view / MAP_MIPS];
    uint mip = request.mip_view % MAP_MIPS;
    uint table = table_of_mip(map.storage, map.storage_halves, mip);
    uint entry = PAGE_TABLES[entry_index(table, wrap_of(map.window), mip, unpack_page(request.page))];
    if (has(map.flags, MAP_RECEIVER_MASK) && !has(request.flags, REQUEST_COARSE))
        request.mask = RECEIVER_MASKS[mask_index(table, requested)];
    request.slot = slot_of_entry(entry);
    bool revived = false;
    if (request.slot == NONE) {
        // On overflow, coarse requests are served first, then coarser levels.
        uint coarseness = has(map.flags, MAP_SUN) ? uint(map.sun_level - u.rules.first_sun_level) : mip;
        request.priority = flag_if(!has(request.flags, REQUEST_COARSE), 32u) | (31u - coarseness);
        request.flags |= REQUEST_NEW | REQUEST_REDRAW_STATIC | REQUEST_REDRAW_DYNAMIC;
        request.cause = cause_of_miss(map, entry);
    } else {
        PhysicalPage page = PAGES[request.slot];
        judge_hit(request, map, page);
        revived = page.last_tick + 1u != frame.world.tick;
        PAGES[request.slot].last_tick = frame.world.tick;
    }
    REQUESTS[index] = request;
    count_if(COUNTER_PAGES_REQUESTED, true);
    count_if(COUNTER_PAGES_COARSE, !has(request.flags, REQUEST_PIXEL));
    count_if(COUNTER_LRU_REVIVED, revived);
}
