// What became of a page in this frame.

struct PageStatus {
    uint redrawn; // a bit for each layer
    uint skips;   // the reason for which it may pass over invalidations, or STALE_NONE
};

PageStatus status_of(uint slot) {
    uint flags = PAGES[slot].flags;
    if (!has(flags, PAGE_RESIDENT))
        return PageStatus(3u, STALE_NONE);
    bool mapped = has(flags, PAGE_MAPPED);
    uint request = mapped ? REQUESTS[PAGES[slot].order].flags : 0u;
    uint map_flags = u.target.maps.at[PAGES[slot].mip_view / MAP_MIPS].flags;
    // The mode may be 2 by the time that a retained page is asked for.
    bool lazy = !has(flags, PAGE_DETAIL) && (has(map_flags, MAP_COARSE_IS_LAZY) || !mapped);
    return PageStatus(flag_if(has(request, REQUEST_REDRAW_DYNAMIC), 1u << LAYER_DYNAMIC) |
                          flag_if(has(request, REQUEST_REDRAW_STATIC), 1u << LAYER_STATIC),
                      has(request, REQUEST_REDRAW_STATIC) ? STALE_NONE
                      : has(request, REQUEST_DEFERRED)    ? STALE_DEFERRED
                      : has(map_flags, MAP_DISTANT)       ? STALE_DISTANT_LIGHT
                      : lazy                              ? STALE_COARSE_PAGE
                                                          : STALE_NONE);
}
