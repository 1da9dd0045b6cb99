PARAMETER uint least = 1000u; // sim.ResolutionPolicy.least

float bias(Shadow shadow) {
    return !shadow.sun && shadow.pixels < least ? 2.0 : 0.0;
}
