// The hardware rasterizer's windows (6.4). A narrow cluster is drawn once, over the window of pages under it. A wide
// one is drawn for each page, so that no fragment falls on a page that does not want it.

const float WINDOW_TEXELS = float(NARROW_PAGES * PAGE_SIZE);
const uint WINDOW_BITS = (1u << NARROW_PAGES) - 1u;

ivec4 window_pages(uint window) {
    return ivec4(unpack_page(window), unpack_page(window >> 16));
}

uint bit_of_page(uint window, ivec2 page) {
    ivec4 pages = window_pages(window);
    return 1u << ((page.y - pages.y) * (pages.z - pages.x + 1) + page.x - pages.x);
}

// Where VisibleCluster.result has the bits of the pages that this round draws it on.
uint pages_shift() {
    return VISIBLE_PAGES_SHIFT + uint(NARROW_PAGES) * uint(arguments.round == ROUND_POST);
}
