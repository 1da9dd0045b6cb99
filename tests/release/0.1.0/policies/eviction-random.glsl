// Evicts pages at random.

PARAMETER uint seed = 1u;

uint rank(Page page) {
    return scramble(scramble(scramble(seed) + frame.tick) + page.slot);
}
