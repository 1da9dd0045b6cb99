// Evicts the page that was allocated longest ago.

uint rank(Page page) {
    return ~page.lifetime;
}
