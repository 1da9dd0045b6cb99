// Spends the budget on the pages that have been shown stale for longest.

PARAMETER int deadline = -1; // frames that a page may wait before it is redrawn outside the budget; -1 is no limit

uint schedule(Page page) {
    return page.waited >= uint(deadline) ? REDRAW_NOW : REDRAW_LATER - 1u - page.waited;
}
