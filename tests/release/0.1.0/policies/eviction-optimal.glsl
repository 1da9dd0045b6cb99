// Knows the future, and evicts the page that is needed last (Belady). No policy has fewer new pages.

uint rank(Page page) {
    return ~next_use(page);
}
