// Keeps the pages near the camera, and evicts the farthest.

PARAMETER bool relative = true; // measures in the page's own widths, which treats all levels alike

uint rank(Page page) {
    return ~in_order(relative ? page.distance * reciprocal(page.size) : page.distance);
}
