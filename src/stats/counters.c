#include "stats/counters.h"

#include "base/text.h"

#include <string.h>

const CounterInfo counter_table[COUNTER_COUNT] = {
#define COUNTER(id, group, name, unit, scale, meaning) {group, name, group "." name, unit, meaning, scale},
#include "stats/counters.def"
#undef COUNTER
};

static bool in_group(CounterId id, const char *group) {
    return strcmp(counter_table[id].group, group) == 0;
}

CounterSet counter_set_of(StatsParts parts) {
    CounterSet set = {.depth_hash = parts.depth_hash};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        set.has[id] = (parts.shading || !in_group(id, "shading")) && (parts.stale || !in_group(id, "stale"));
    set.has[COUNTER_TIME_SHADOW_MS] = false;
    return set;
}

const char *counter_option(CounterId id) {
    if (in_group(id, "shading"))
        return "--project";
    if (in_group(id, "time"))
        return "--cost-model";
    return in_group(id, "stale") ? "--verify" : NULL;
}

CounterId counter_find(const char *full_name) {
    CounterId id = 0;
    while (id < COUNTER_COUNT && strcasecmp(counter_table[id].full_name, full_name) != 0)
        id++;
    return id;
}

bool counter_parse(const char *full_name, CounterId *id, Error *error) {
    *id = counter_find(full_name);
    return *id != COUNTER_COUNT ||
           fail_input(error, "unknown counter %s%s", full_name, suggestion(counter_nearest(full_name)).text);
}

const char *counter_nearest(const char *full_name) {
    Nearest nearest = {.wanted = full_name};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        nearest_offer(&nearest, counter_table[id].full_name);
    return nearest.best;
}
