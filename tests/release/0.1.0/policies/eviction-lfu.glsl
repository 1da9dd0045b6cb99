// Evicts the page that the fewest frames have requested since it was allocated.

uint rank(Page page) {
    return page.uses;
}
