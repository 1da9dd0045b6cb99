// The hardware rasterizer's items (6.4). A visit that walked few pages is drawn once, over a window of them; a wide
// one is drawn for each page, so that no fragment falls on a page that does not want it.

#define WINDOW_TEXELS 512.0 // NARROW_PAGES pages
// Items whose material is two-sided have their own list, in a queue that this path has no other use for.
#define QUEUE_TWO_SIDED_ITEMS QUEUE_LARGE
#define VISIBLE_PAGES_SHIFT 8u // in VisibleCluster.result: a bit for each page of the window, for each pass

ivec4 window_pages(uint window) {
    return ivec4(unpack_page(window), unpack_page(window >> 16));
}

uint page_in_window(ivec4 window, ivec2 page) {
    return uint((page.y - window.y) * (window.z - window.x + 1) + page.x - window.x);
}
