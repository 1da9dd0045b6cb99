#include "stats/choice.h"

#include "stats/summary.h"

// Naming a counter turns its part on. A part of which none is named is wanted whole.
static void reconcile(bool *part, CounterSet *named, const char *group) {
    if (counter_set_has_any_of(named, group))
        *part = true;
    else if (*part)
        counter_set_add_group(named, group);
}

bool stats_parts_choose(StatsParts *parts, CounterSet named, const CostModel *model, Error *error) {
    if (named.has[COUNTER_TIME_SHADOW_MS] && !model->given)
        return measure_require((Measure){.counter = COUNTER_TIME_SHADOW_MS}, &(CounterSet){0}, error);
    named.has[COUNTER_TIME_SHADOW_MS] = false;
    reconcile(&parts->shading, &named, "shading");
    reconcile(&parts->stale, &named, "stale");
    reconcile(&parts->error, &named, "error");
    parts->depth_hash = named.depth_hash |= parts->depth_hash;
    // The time is not stored, but worked out again from these.
    CounterSet offered = counters_on_offer(*parts);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        named.has[id] |= model->weights[id] > 0 && offered.has[id];
    parts->only = named;
    return !counter_set_is_empty(&named) || fail_input(error, "the cost model weighs no counter that could be written");
}

CounterSet counters_on_offer(StatsParts parts) {
    parts.only = (CounterSet){0};
    return counter_set_of(parts);
}

CounterSet counters_to_count(StatsParts parts) {
    if (parts.stale) // verification checks the sums of all counters
        return counters_on_offer(parts);
    CounterSet set = counter_set_of(parts);
    if (parts.shading)
        counter_set_add_group(&set, "shading");
    if (parts.error)
        counter_set_add_group(&set, "error");
    for (size_t i = 0; i < PRESSURE_COUNTERS; i++)
        set.has[pressure_counters[i]] = true;
    return set;
}
