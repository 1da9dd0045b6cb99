// Spends the budget near the camera. A page counts as nearer for each frame that it has waited, so none starves.

PARAMETER int deadline = -1; // frames that a page may wait before it is redrawn outside the budget; -1 is no limit

uint schedule(Page page) {
    return page.waited >= uint(deadline) ? REDRAW_NOW : in_order(page.distance * reciprocal(float(page.waited + 1u)));
}
