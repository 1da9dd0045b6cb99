// The engine's: evicts the page that was requested longest ago.

uint rank(Page page) {
    return ~page.age;
}
