// Redraws far pages less often: a page waits one frame for every so many metres from the camera.

PARAMETER float metres = 20.0;
PARAMETER uint longest = 8u; // frames

uint schedule(Page page) {
    bool due = page.waited >= longest || float(page.waited + 1u) * metres > page.distance;
    return due ? REDRAW_LATER - 1u - page.waited : REDRAW_LATER;
}
