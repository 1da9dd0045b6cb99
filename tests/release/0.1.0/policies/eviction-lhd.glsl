// Least hit density: learns how soon pages of each kind and age come back, so that one sweep cannot flush the pool.
// After Beckmann, Chen and Cidon (NSDI 2018). A page's class is its number of visits, and only a return is a hit.

PARAMETER uint half_life = 1024u; // frames between halvings of what has been learnt

const uint CLASSES = 4u;
const uint AGES = 24u; // two to each doubling
// Three tables in the overall words, by class and age.
const uint HITS = 0u;
const uint LOSSES = CLASSES * AGES;
const uint DENSITIES = 2u * CLASSES * AGES;
const uint FRAMES_BETWEEN_LESSONS = 8u;

uint bucket_of(uint age) {
    int doublings = findMSB(age);
    return min(age < 2u ? 0u : 2u * uint(doublings) - 1u + ((age >> (doublings - 1)) & 1u), AGES - 1u);
}

uint frames_in(uint bucket) {
    return bucket == 0u ? 1u : 1u << ((bucket - 1u) / 2u);
}

uint cell_of(Page page) {
    return min(page.state.x, CLASSES - 1u) * AGES + bucket_of(page.age);
}

uint rank(Page page) {
    return overall(DENSITIES + cell_of(page));
}

void on_hit(inout Page page) {
    if (page.age == 1u)
        return;
    overall_add(HITS + cell_of(page), 1u);
    page.state.x++;
}

void on_evict(inout Page page) {
    overall_add(LOSSES + cell_of(page), 1u);
    page.memory = page.state.x;
}

void on_drop(Page page) {
    overall_add(LOSSES + cell_of(page), 1u);
}

void on_allocate(inout Page page) {
    page.state.x = page.returned ? page.memory + 1u : 0u;
}

// The density at an age is the hits that came at or after it, over the frames that those pages went on to stay.
void learn(uint first_cell) {
    uint hits = 0u, pages = 0u;
    float frames = 0.0;
    for (uint bucket = AGES; bucket-- > 0u;) {
        hits += overall(HITS + first_cell + bucket);
        pages += overall(HITS + first_cell + bucket) + overall(LOSSES + first_cell + bucket);
        // One imagined page, which hits late, keeps an age that has never been reached from looking worthless.
        frames += float(pages) * float(frames_in(bucket));
        float density = float(hits + 1u) * reciprocal(frames + float(frames_in(bucket)) * 64.0);
        overall_set(DENSITIES + first_cell + bucket, in_order(density));
    }
}

void on_frame() {
    for (uint i = 0u; i < DENSITIES && frame.tick % max(half_life, 1u) == 0u; i++)
        overall_set(i, overall(i) / 2u);
    for (uint kind = 0u; kind < CLASSES && frame.tick % FRAMES_BETWEEN_LESSONS == 0u; kind++)
        learn(kind * AGES);
}
