// What both kinds of search do: keep their trials, and replay them in batches.
#pragma once

#include "run/sweep/unread.h"
#include "run/tune/tune.h"

typedef struct {
    const TunePlan *plan;
    Runner *runner;
    Tuning *tuning;
    UnreadSetting *unread; // owned
    // Of the replays under way.
    size_t trace, jobs_done, job_count;
} Search;

// Whether --set gives the setting of this full name.
bool search_is_fixed(const Search *search, const char *name);
// Adds the engine's settings that trade no resolution, unless they are fixed.
void search_add_cache_axes(const Search *search, SettingGrid *grid);
// Whether it limits time or work from above.
bool budget_is_on_cost(const Budget *budget);

// Takes the value. A null puts the setting back to the start's.
void put_setting(cJSON *settings, const char *name, cJSON *value);
// Both find a trial or add it, and take their JSON.
Trial *trial_of(Search *search, cJSON *settings);
Trial *trial_with(Search *search, const Trial *base, const char *name, cJSON *value);

// Both give an stb_ds array. The start, and then the same with the largest pool.
Trial **first_trials(Search *search);
// With pools from the peak of the requests up to the budget.
Trial **trials_with_smaller_pools(Search *search, const Trial *center);

typedef enum {
    MEASURE_PLAIN,
    MEASURE_VERIFIED, // it costs several times as much
    MEASURE_TENTATIVE // a trial that fails is only marked, with a warning
} Measuring;

// Replays the trials that lack what is asked for, and frees the stb_ds array.
bool search_measure(Search *search, Trial **trials, Measuring measuring, Error *error);
