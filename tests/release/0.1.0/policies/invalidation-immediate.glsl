// The engine's: redraws an invalidated page as soon as it is requested.

uint schedule(Page page) {
    return REDRAW_NOW;
}
