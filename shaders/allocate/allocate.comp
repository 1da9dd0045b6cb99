#version 460
// Sorts the pool into its lists and hands pages to the requests that have none (4.1, 4.3 to 4.5). One group. Prefix
// sums and selection stand where the engine has atomics, so that every choice is the same on every run.
#include "common/kernel.glsl"
#include "common/scan.glsl"
#include "common/tables.glsl"

#include "allocate/select.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer SharedLists {
    uint at[];
};

#define LIST(list, index) AS(SharedLists, u.paging.lists).at[(list)*u.target.slot_count + (index)]

// The w of a page's key is 1 for a retained page; otherwise x tells an empty page from a requested one.
#define KEY_EMPTY uvec4(0u)
#define KEY_REQUESTED uvec4(1u, 0u, 0u, 0u)

uvec4 age_and_classify(uint slot, inout uint expired) {
    PhysicalPage page = PAGES[slot];
    if (!has(page.flags, PAGE_RESIDENT))
        return KEY_EMPTY;
    if (page.last_tick == frame.world.tick)
        return KEY_REQUESTED;
    if (frame.world.tick - page.last_tick <= u.rules.max_page_age || has(page.flags, PAGE_OUT_OF_VIEW))
        return rule(RULE_LRU) ? uvec4(page.rank, page.last_tick, page.order, 1u) : uvec4(0u, 0u, slot, 1u);
    PAGE_TABLES[page.entry] = ENTRY_EXPIRED;
    PAGES[slot].flags = 0u;
    expired++;
    return KEY_EMPTY;
}

// Fills the lists, and returns how many of the misses are served. `hits` is the length of REQUESTED so far.
uint sort_pool(uvec2 share, uint misses, out uint hits) {
    uint own_hits = 0u, own_empty = 0u, expired = 0u;
    for (uint slot = share.x; slot < share.y; slot++) {
        uvec4 key = age_and_classify(slot, expired);
        u.paging.page_keys.at[slot] = key;
        own_hits += uint(key == KEY_REQUESTED);
        own_empty += uint(key == KEY_EMPTY);
    }
    count(COUNTER_LRU_EXPIRED, expired);
    uint totals;
    uint before = group_prefix(own_hits | own_empty << 16, totals);
    hits = totals & 0xffffu;
    uint empty = totals >> 16;
    uint retained = unless_halted(u.target.slot_count) - hits - empty;
    uint served = min(misses, empty + retained);
    uint filled = min(served, empty);
    uint evicted = served - filled;

    uvec3 limit = limit_of_lowest(u.paging.page_keys, share, evicted, retained);
    uint own_victims = 0u;
    for (uint slot = share.x; slot < share.y && evicted != 0u; slot++)
        own_victims += uint(key_at_most(u.paging.page_keys.at[slot], limit));
    uint next_victim = group_prefix(own_victims, totals);
    uint next_hit = before & 0xffffu;
    uint next_empty = before >> 16;
    uint next_kept = share.x - next_hit - next_empty - next_victim;
    for (uint slot = share.x; slot < share.y; slot++) {
        uvec4 key = u.paging.page_keys.at[slot];
        uvec2 place;
        if (key == KEY_REQUESTED)
            place = uvec2(LIST_REQUESTED, next_hit++);
        else if (key == KEY_EMPTY)
            place =
                next_empty < filled ? uvec2(LIST_AVAILABLE, next_empty++) : uvec2(LIST_EMPTY, next_empty++ - filled);
        else if (evicted != 0u && key_at_most(key, limit))
            place = uvec2(LIST_AVAILABLE, filled + next_victim++);
        else
            place = uvec2(LIST_LRU, next_kept++);
        LIST(place.x, place.y) = slot;
    }
    if (LANE == 0u) {
        CONTROL.list_lengths = uint[](hits + served, retained - evicted, empty - filled, served);
        add_to_counter(COUNTER_LRU_RETAINED, retained - evicted);
        add_to_counter(COUNTER_LRU_FREE, empty - filled);
    }
    return served;
}

// Keys the requests that have `flag`, and returns how many there are.
uint key_requests(uvec2 share, uint flag) {
    uint found = 0u, total;
    for (uint i = share.x; i < share.y; i++) {
        bool flagged = has(REQUESTS[i].flags, flag);
        u.paging.request_keys.at[i] = uvec4(REQUESTS[i].priority, i, 0u, flagged);
        found += uint(flagged);
    }
    group_prefix(found, total);
    return total;
}

void serve_misses(uvec2 share, uint misses, uint served, uint hits) {
    uvec3 limit = limit_of_lowest(u.paging.request_keys, share, served, misses);
    uint found = 0u, total;
    for (uint i = share.x; i < share.y && served != 0u; i++)
        found += uint(key_at_most(u.paging.request_keys.at[i], limit));
    memoryBarrierBuffer();
    uint next = group_prefix(found, total);
    for (uint i = share.x; i < share.y && found != 0u; i++) {
        if (!key_at_most(u.paging.request_keys.at[i], limit))
            continue;
        uint slot = LIST(LIST_AVAILABLE, next);
        LIST(LIST_REQUESTED, hits + next++) = slot;
        REQUESTS[i].slot = slot;
    }
}

// Gives `deferral` to the requests with `flag` that the budget does not reach.
void defer_past_budget(uvec2 share, uint budget, uint flag, uint deferral) {
    uint wanting = key_requests(share, flag);
    uvec3 limit = limit_of_lowest(u.paging.request_keys, share, budget, wanting);
    for (uint i = share.x; i < share.y; i++) {
        uvec4 key = u.paging.request_keys.at[i];
        if (key.w != 0u && (budget == 0u || !key_at_most(key, limit)))
            REQUESTS[i].flags |= deferral;
    }
}

void main() {
    uint request_count = queue_length(QUEUE_REQUESTS);
    uvec2 requests = share_of(request_count);
    uint misses = key_requests(requests, REQUEST_NEW);
    uint hits;
    uint served = sort_pool(share_of(unless_halted(u.target.slot_count)), misses, hits);
    serve_misses(requests, misses, served, hits);
    if (u.rules.deferred_budget != NONE)
        defer_past_budget(requests, u.rules.deferred_budget, REQUEST_OPTIONAL, REQUEST_DEFERRED);
    if (u.rules.invalidation_budget != NONE)
        defer_past_budget(requests, u.rules.invalidation_budget, REQUEST_MAY_WAIT, REQUEST_POSTPONED);
    if (LANE == 0u && !halted())
        add_to_counter(COUNTER_PAGES_POOL, u.target.slot_count);
}
