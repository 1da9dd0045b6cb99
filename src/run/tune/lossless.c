#include "run/tune/lossless.h"

#include "base/memory.h"
#include "settings/pool_memory.h"

enum { MAX_ROUNDS = 4 };

typedef struct {
    Search *search;
    SettingGrid knobs;
    const Trial *reference; // whose staleness may not be exceeded
} Descent;

static bool has_room(const Trial *trial) {
    return trial->score.overflow == 0 && trial->score.dynamic_bias == 0;
}

static bool is_acceptable(const Descent *descent, const Trial *trial) {
    const TunePlan *plan = descent->search->plan;
    bool acceptable = trial->verified && has_room(trial) && trial->score.pool <= plan->largest_pool;
    for (size_t i = 0; acceptable && i < plan->trace_count; i++)
        acceptable = trial->qualities[i].stale_pixels <= descent->reference->qualities[i].stale_pixels;
    return acceptable;
}

// The cheapest acceptable trial with the largest pool that beats `best`, or else `best`.
static const Trial *cheapest(const Descent *descent, const Trial *best) {
    const Search *search = descent->search;
    for (size_t i = 0; i < arrlenu(search->tuning->trials); i++) {
        const Trial *trial = search->tuning->trials[i];
        if (is_acceptable(descent, trial) && trial->score.pool >= search->plan->largest_pool &&
            score_work(&trial->score) < score_work(&best->score))
            best = trial;
    }
    return best;
}

static Trial **neighbours_along(Search *search, const Trial *center, const Axis *knob, Trial **trials) {
    for (const cJSON *value = knob->values->child; value; value = value->next)
        arrput(trials, trial_with(search, center, knob->name, cJSON_Duplicate(value, false)));
    return trials;
}

// The neighbours that gain, and one trial with the best value of every knob.
static Trial **promising(const Descent *descent, const Trial *center) {
    Search *search = descent->search;
    Trial **trials = NULL;
    cJSON *merged = cJSON_Duplicate(center->settings, true);
    for (size_t k = 0; k < arrlenu(descent->knobs.axes); k++) {
        const Axis *knob = &descent->knobs.axes[k];
        Trial **neighbours = neighbours_along(search, center, knob, NULL);
        const Trial *best = center;
        for (size_t i = 0; i < arrlenu(neighbours); i++) {
            if (score_work(&neighbours[i]->score) < score_work(&center->score))
                arrput(trials, neighbours[i]);
            if (score_work(&neighbours[i]->score) < score_work(&best->score))
                best = neighbours[i];
        }
        if (best != center)
            put_setting(merged, knob->name, cJSON_Duplicate(cJSON_GetObjectItem(best->settings, knob->name), false));
        arrfree(neighbours);
    }
    arrput(trials, trial_of(search, merged));
    return trials;
}

static bool descend(const Descent *descent, const Trial **center, Error *error) {
    Search *search = descent->search;
    const Trial *previous = NULL;
    for (int round = 0; round < MAX_ROUNDS && *center != previous; round++) {
        Trial **neighbours = NULL;
        for (size_t k = 0; k < arrlenu(descent->knobs.axes); k++)
            neighbours = neighbours_along(search, *center, &descent->knobs.axes[k], neighbours);
        if (!search_measure(search, neighbours, MEASURE_PLAIN, error) ||
            !search_measure(search, promising(descent, *center), MEASURE_VERIFIED, error))
            return false;
        previous = *center;
        *center = cheapest(descent, *center);
    }
    return true;
}

// Among equals the earlier trial wins, which changes fewer settings.
static void find_front(const Descent *descent) {
    Tuning *tuning = descent->search->tuning;
    for (double cost = INFINITY;; cost = score_work(&tuning->best->score)) {
        const Trial *next = NULL;
        for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
            const Trial *trial = tuning->trials[i];
            if (is_acceptable(descent, trial) && score_work(&trial->score) < cost &&
                (!next || trial->score.pool < next->score.pool ||
                 (trial->score.pool == next->score.pool && score_work(&trial->score) < score_work(&next->score))))
                next = trial;
        }
        if (!next)
            return;
        arrput(tuning->front, next);
        tuning->best = next;
    }
}

static bool fail_for_room(const Trial *largest, Error *error) {
    return fail_check(error,
                      "the largest pool within the budget, %.0f pages (%g MiB), %s: a frame requests %.0f pages. "
                      "`vsmsim curve` gives the smallest pool that will do",
                      largest->score.pool, pool_mebibytes(largest->score.pool),
                      largest->score.overflow > 0 ? "overflows" : "loses resolution", largest->peak_requests);
}

static bool run_search(Descent *descent, Error *error) {
    Search *search = descent->search;
    Tuning *tuning = search->tuning;
    Trial **first = first_trials(search);
    const Trial *center = arrlast(first);
    if (!search_measure(search, first, MEASURE_VERIFIED, error))
        return false;
    if (!has_room(center))
        return fail_for_room(center, error);
    // Missing and coarse pages hide staleness, so a start that has them is no measure.
    descent->reference = has_room(tuning->start) ? tuning->start : center;
    if (!descend(descent, &center, error) ||
        !search_measure(search, trials_with_smaller_pools(search, center), MEASURE_VERIFIED, error))
        return false;
    find_front(descent);
    return tuning->best || fail_check(error, "every setting within the budget that was tried adds stale pixels");
}

bool search_lossless(Search *search, Error *error) {
    Descent descent = {.search = search};
    search_add_cache_axes(search, &descent.knobs);
    char *policies = search->plan->policies ? format_text("sim.Policy=%s", search->plan->policies) : NULL;
    bool ok = !policies || grid_add_axis(&descent.knobs, policies, error) || fail_within(error, "--policies");
    search->unread = unread_settings_find(&descent.knobs, search->plan->layers);
    ok = ok && run_search(&descent, error);
    free(policies);
    grid_free(&descent.knobs);
    return ok;
}
