// Evicts the page that is least worth keeping: the cost of its redraw, times a guess at how likely that is.
// Costs run from two triangles to over 100,000, so the few dear pages are worth keeping long after the cheap ones.

PARAMETER uint page_cost = 2000u; // of drawing an empty page, in triangles; more favours fewer new pages
PARAMETER uint patience = 20u;    // frames of age that hardly matter
PARAMETER uint absence = 4u;      // frames without a request that end a visit; pages at the view's edge flicker
PARAMETER uint reach = 4u;        // a sun's pages are requested at about this many of their own widths

uint rank(Page page) {
    float widths = max(page.sun ? page.distance * reciprocal(page.size) : 0.0, float(max(reach, 1u)));
    float chance = (float(page.state.x) + 1.0) * inverse_root(float(page.age) + float(patience)) * reciprocal(widths);
    return in_order((float(page.cost) + float(page_cost)) * chance);
}

// state.x counts the address's visits, through any evictions.
void on_allocate(inout Page page) {
    page.state.x = page.memory + uint(!page.returned || page.age > absence);
}

void on_hit(inout Page page) {
    page.state.x += uint(page.age > absence);
}

void on_evict(inout Page page) {
    page.memory = page.state.x;
}
