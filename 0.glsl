PARAMETER float patience = 30.0; // sim.Policy.patience

uint rank(Page page) {
    return in_order(float(page.state.x) * reciprocal(float(page.age) + patience));
}

void on_allocate(inout Page page) {
    page.state.x = page.memory + 1u;
}
void on_hit(inout Page page) {
    page.state.x += uint(page.age > 1u);
}
void on_evict(inout Page page) {
    page.memory = page.state.x;
}
