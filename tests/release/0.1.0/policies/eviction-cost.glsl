// Evicts the page whose redraw costs least for each frame that it has gone unused.

PARAMETER uint page_cost = 1000u; // of drawing an empty page, in triangles

uint rank(Page page) {
    return in_order((float(page.cost) + float(page_cost)) * reciprocal(float(page.age)));
}
