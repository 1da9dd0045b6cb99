#version 460
// Maps a served request (4.5), publishes what its page must have drawn (4.6), and picks the layers to clear or
// seed (4.8).
#include "common/kernel.glsl"
#include "common/tables.glsl"

// Returns whether the slot held another page.
bool take_over(inout PhysicalPage page, Request request, Map map, uint table) {
    bool evicts = has(page.flags, PAGE_RESIDENT);
    if (evicts)
        PAGE_TABLES[page.entry] = ENTRY_EVICTED | (page.last_tick & ~ENTRY_KIND);
    ivec2 at = unpack_page(request.page);
    page.flags = PAGE_RESIDENT;
    page.mip_view = request.mip_view;
    page.address = map.window + at;
    page.entry = entry_index(table, wrap_of(map.window), request.mip_view % MAP_MIPS, at);
    page.rank = 0u;
    page.priority = REDRAW_NOW;
    page.previous_entry = PAGE_TABLES[page.entry];
    PAGE_TABLES[page.entry] = ENTRY_RESIDENT | request.slot;
    return evicts;
}

void grant_optional_redraw(inout Request request) {
    if ((request.flags & (REQUEST_OPTIONAL | REQUEST_DEFERRED)) != REQUEST_OPTIONAL)
        return;
    request.flags |= REQUEST_REDRAW_STATIC | REQUEST_REDRAW_DYNAMIC;
    request.cause = min(request.cause, COUNTER_CAUSES_LOD_DELTA); // the counters are in order of precedence
}

void postpone_redraw(inout Request request) {
    if (!has(request.flags, REQUEST_POSTPONED))
        return;
    bool masked = has(request.flags, REQUEST_MASKED);
    request.flags &= ~(REQUEST_REDRAW_STATIC | flag_if(!masked, REQUEST_REDRAW_DYNAMIC));
    request.flags |= REQUEST_DEFERRED;
    request.cause = masked ? COUNTER_CAUSES_RECEIVER_MASK : NONE;
}

void demote_hzb(inout uint flags, uint merged) {
    if (has(flags, PAGE_HZB_VALID << merged))
        flags = (flags & ~(PAGE_HZB_VALID << merged)) | PAGE_HZB_GUESS << merged;
}

uint flags_for_frame(uint flags, uint pending, Request request, Map map) {
    bool uncached = has(map.flags, MAP_UNCACHED);
    bool redraw_static = has(request.flags, REQUEST_REDRAW_STATIC);
    bool redraw_dynamic = has(request.flags, REQUEST_REDRAW_DYNAMIC);
    bool detail = has(request.flags, REQUEST_PIXEL);
    bool watch_only = !redraw_dynamic && has(flags, PAGE_FORCE_CACHED);
    uint wants =
        flag_if(redraw_static && !uncached, WANTS_STATIC) | flag_if(redraw_dynamic || watch_only, WANTS_DYNAMIC);
    if (redraw_static)
        demote_hzb(flags, 0u);
    if (redraw_dynamic)
        demote_hzb(flags, 1u);
    if (redraw_dynamic)
        flags &= ~PAGE_DYNAMIC_STALE;
    else if (has(request.flags, REQUEST_LAZY) && has(pending, DIRTY_INVALID_DYNAMIC))
        flags |= PAGE_DYNAMIC_STALE;
    return (flags & ~(PAGE_FORCE_CACHED | PAGE_DETAIL)) | PAGE_MAPPED | wants |
           flag_if(detail, PAGE_DETAIL | wants << WANTS_DETAIL_SHIFT) | flag_if(watch_only, PAGE_WATCH_ONLY) |
           flag_if(uncached, PAGE_UNCACHED_VIEW);
}

void publish(PhysicalPage page) {
    uint mip = page.mip_view % MAP_MIPS;
    ivec2 at = unpack_page(page.page);
    uint flags = page.flags & (WANTS_ANY | PAGE_MAPPED);
    for (uint height = 0u; height + mip < MAP_MIPS; height++) {
        uint index = pyramid_byte(mip, height, at);
        uint bits = flags << (index % 4u * 8u);
        // Whoever set these first carries them on up.
        if ((atomicOr(PYRAMIDS[page.pyramid + index / 4u], bits) & bits) == bits)
            break;
    }
    if (has(flags, WANTS_ANY))
        GROW_PAGE_RECT(u.target.uncached_rects.at[page.mip_view], at);
}

// Whether the redrawn dynamic layer is never read, or is sure to be redrawn before it is.
bool can_skip_dynamic(PhysicalPage page, Request request) {
    bool masked = (request.flags & (REQUEST_MASKED | REQUEST_PIXEL)) == (REQUEST_MASKED | REQUEST_PIXEL);
    return !rule(RULE_MERGED_HZB) && !has(page.flags, PAGE_UNCACHED_VIEW) &&
           (rule(RULE_DYNAMIC_UNREAD) || (rule(RULE_LEAD_IN) && masked));
}

void choose_page_work(inout PhysicalPage page, inout Request request) {
    uint clean = rule(RULE_FULL_CLEARS) ? 0u : page.flags;
    bool clear_static = has(page.flags, WANTS_STATIC) && !has(clean, PAGE_STATIC_INITIALIZED);
    bool start_dynamic =
        clear_static || (has(request.flags, REQUEST_REDRAW_DYNAMIC) && !has(clean, PAGE_DYNAMIC_INITIALIZED));
    bool seed = start_dynamic && !has(request.flags, REQUEST_REDRAW_STATIC);
    bool lacks_hzb =
        !has(page.flags, PAGE_HZB_VALID) || (rule(RULE_MERGED_HZB) && !has(page.flags, PAGE_HZB_VALID << 1));
    bool finish = has(page.flags, WANTS_STATIC) || (rule(RULE_BUILD_HZB) && (lacks_hzb || rule(RULE_FULL_HZB)));
    page.flags |= flag_if(clear_static, PAGE_STATIC_INITIALIZED | PAGE_STATIC_CLEARED) |
                  flag_if(start_dynamic, PAGE_DYNAMIC_INITIALIZED);
    bool was_skipped = has(page.flags, PAGE_DYNAMIC_SKIPPED), redrawn = has(request.flags, REQUEST_REDRAW_DYNAMIC);
    bool skipped = redrawn ? can_skip_dynamic(page, request) : was_skipped;
    page.flags = (page.flags & ~PAGE_DYNAMIC_SKIPPED) | flag_if(skipped, PAGE_DYNAMIC_SKIPPED);
    request.flags |= flag_if(clear_static, REQUEST_CLEAR_STATIC) | flag_if(start_dynamic, REQUEST_START_DYNAMIC) |
                     flag_if((start_dynamic || was_skipped) && !skipped, REQUEST_FILL_DYNAMIC) |
                     flag_if(finish, REQUEST_FINISH);
    count_if(COUNTER_PAGES_CLEARED, clear_static);
    count_if(COUNTER_PAGES_CLEARED, start_dynamic && !seed);
    count_if(COUNTER_PAGES_SEEDED, seed);
    count_if(COUNTER_PAGES_INITIALIZED, start_dynamic);
}

void count_request(Request request, bool evicts) {
    bool reused = !has(request.flags, REQUEST_NEW);
    bool redraw_static = has(request.flags, REQUEST_REDRAW_STATIC);
    bool redraw_dynamic = has(request.flags, REQUEST_REDRAW_DYNAMIC);
    count_if(COUNTER_PAGES_MAPPED, true);
    count_if(COUNTER_PAGES_NEW, !reused);
    count_if(COUNTER_PAGES_STATIC_CACHED, reused && !redraw_static);
    count_if(COUNTER_PAGES_STATIC_INVALIDATED, reused && redraw_static);
    count_if(COUNTER_PAGES_DYNAMIC_CACHED, reused && !redraw_dynamic);
    count_if(COUNTER_PAGES_DYNAMIC_INVALIDATED, reused && redraw_dynamic);
    count_if(COUNTER_PAGES_DEFERRED, has(request.flags, REQUEST_DEFERRED));
    count_if(COUNTER_LRU_EVICTED, evicts);
    count_if(COUNTER_LRU_CHURN, request.cause == COUNTER_CAUSES_EVICTED);
    if (request.cause != NONE)
        atomicAdd(SUM_OF(request.cause)[0], 1u);
}

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_REQUESTS))
        return;
    Request request = REQUESTS[index];
    count_if(COUNTER_PAGES_OVERFLOW, request.slot == NONE);
    if (request.slot == NONE)
        return;
    grant_optional_redraw(request);
    postpone_redraw(request);

    Map map = u.target.maps.at[request.mip_view / MAP_MIPS];
    uint mip = request.mip_view % MAP_MIPS;
    uint table = table_of_mip(map.storage, map.storage_halves, mip);
    PhysicalPage page = PAGES[request.slot];
    bool evicts = has(request.flags, REQUEST_NEW) && take_over(page, request, map, table);
    page.flags = flags_for_frame(page.flags, page.pending, request, map);
    page.dirty = 0u;
    page.mask = request.mask;
    if (!has(request.flags, REQUEST_POSTPONED))
        page.pending = flag_if(has(request.flags, REQUEST_DEFERRED), DIRTY_LOD_DELTA);
    page.last_tick = frame.world.tick;
    page.order = index;
    page.pyramid = pyramid_of(table, mip);
    page.page = request.page;
    // An uncached page lasts one frame. Only a sun's guides the next frame's occlusion culling.
    bool passing = rule(RULE_LEAD_IN) && (map.flags & (MAP_UNCACHED | MAP_SUN)) == MAP_UNCACHED;
    if (rule(RULE_DRAWING) && !passing)
        choose_page_work(page, request);
    else
        page.flags &= ~WANTS_ANY;
    REQUESTS[index] = request;
    PAGES[request.slot] = page;
    publish(page);
    count_request(request, evicts);
}
