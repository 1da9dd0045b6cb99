#include "stats/counters.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

const CounterInfo counter_table[COUNTER_COUNT] = {
#define COUNTER(id, group, name, unit, scale, meaning) {group, name, group "." name, unit, meaning, scale},
#include "stats/counters.def"
#undef COUNTER
};

static bool in_group(CounterId id, const char *group) {
    return strcasecmp(counter_table[id].group, group) == 0;
}

CounterSet counter_set_of(StatsParts parts) {
    if (!counter_set_is_empty(&parts.only))
        return parts.only;
    CounterSet set = {.depth_hash = parts.depth_hash};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        set.has[id] = (parts.shading || !in_group(id, "shading")) && (parts.stale || !in_group(id, "stale")) &&
                      (parts.error || !in_group(id, "error"));
    set.has[COUNTER_TIME_SHADOW_MS] = false;
    return set;
}

bool counter_set_has_any_of(const CounterSet *set, const char *group) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (set->has[id] && in_group(id, group))
            return true;
    return false;
}

bool counter_set_is_empty(const CounterSet *set) {
    return !set->depth_hash && !memchr(set->has, true, sizeof set->has);
}

// Files of the same format from release 0.1.0 are whole without these.
static bool is_later_addition(CounterId id) {
    return id == COUNTER_PAGES_INITIALIZED;
}

CounterId counter_set_first_lacking(const CounterSet *set) {
    CounterId id = 0;
    while (id < COUNTER_COUNT && (set->has[id] || counter_option(id) || is_later_addition(id)))
        id++;
    return id;
}

bool counter_set_add_group(CounterSet *set, const char *group) {
    bool found = strcasecmp(group, "hash") == 0;
    set->depth_hash |= found;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (in_group(id, group))
            found = set->has[id] = true;
    return found;
}

bool counter_set_add_name(CounterSet *set, const char *full_name) {
    if (strcasecmp(full_name, DEPTH_HASH_NAME) == 0)
        return set->depth_hash = true;
    CounterId id = counter_find(full_name);
    if (id != COUNTER_COUNT)
        set->has[id] = true;
    return id != COUNTER_COUNT;
}

static bool add_word(CounterSet *set, char *word, Error *error) {
    if (text_ends_with(word, ".*"))
        word[strlen(word) - 2] = '\0';
    if (counter_set_add_name(set, word) || counter_set_add_group(set, word))
        return true;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) // the group was left out
        if (strcasecmp(word, counter_table[id].name) == 0)
            return fail_input(error, "unknown counter %s%s", word, suggestion(counter_table[id].full_name).text);
    Nearest nearest = {.wanted = word};
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        nearest_offer(&nearest, counter_table[id].group);
        nearest_offer(&nearest, counter_table[id].full_name);
    }
    nearest_offer(&nearest, DEPTH_HASH_NAME);
    return fail_input(error, "unknown counter %s%s", word, suggestion(nearest.best).text);
}

bool counter_set_add_list(CounterSet *set, const char *list, Error *error) {
    static const char separators[] = ", \t\r\n";
    char *copy = copy_text(list), *rest = NULL, *word = strtok_r(copy, separators, &rest);
    bool ok = word || fail_input(error, "name counters or groups, such as pages.new,lru");
    for (; ok && word; word = strtok_r(NULL, separators, &rest))
        ok = add_word(set, word, error);
    free(copy);
    return ok;
}

CounterId counter_set_work(const CounterSet *set) {
    static const CounterId best_first[] = {COUNTER_TIME_SHADOW_MS,
                                           COUNTER_WORK_COST,
                                           COUNTER_WORK_TEXELS,
                                           COUNTER_WORK_DYNAMIC_TRIANGLES,
                                           COUNTER_WORK_STATIC_TRIANGLES,
                                           COUNTER_PAGES_NEW,
                                           COUNTER_LRU_CHURN,
                                           COUNTER_CAUSES_EVICTED,
                                           COUNTER_PAGES_STATIC_INVALIDATED,
                                           COUNTER_PAGES_DYNAMIC_INVALIDATED,
                                           COUNTER_PAGES_CLEARED,
                                           COUNTER_NANITE_CLUSTERS_MAIN,
                                           COUNTER_NON_NANITE_DRAWN,
                                           COUNTER_LRU_EVICTED,
                                           COUNTER_PAGES_REQUESTED};
    for (size_t i = 0; i < COUNT_OF(best_first); i++)
        if (set->has[best_first[i]])
            return best_first[i];
    return COUNTER_COUNT;
}

const char *counter_option(CounterId id) {
    if (in_group(id, "shading"))
        return "--project";
    if (in_group(id, "error"))
        return "--error";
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
