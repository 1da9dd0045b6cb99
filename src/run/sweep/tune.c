#include "run/sweep/tune.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "run/sweep/unread.h"
#include "settings/pool_memory.h"

#include <string.h>

enum { MAX_ROUNDS = 4, POOL_STEPS = 8 };

static const char *const searched_values[] = {
    "Cache.MaxPageAgeSinceLastRequest=30,1000,30000",
    "Cache.MaxLightAgeSinceLastRequest=10,100,1000",
    "Cache.FramesStaticThreshold=2,10,30,100,300,1000",
    "UseReceiverMaskDirectional=0,1",
    "UseReceiverMaskLocal=0,1",
};

typedef struct {
    const TunePlan *plan;
    Runner *runner;
    Tuning *tuning;
    SettingGrid knobs;
    const Trial *reference; // whose staleness may not be exceeded
    // Of the replays under way.
    size_t trace, jobs_done, job_count;
} Search;

void tuning_free(Tuning *tuning) {
    for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
        cJSON_Delete(tuning->trials[i]->settings);
        free(tuning->trials[i]->stale_pixels);
        free(tuning->trials[i]);
    }
    arrfree(tuning->trials);
    arrfree(tuning->front);
}

// Takes the settings, and finds their trial or adds it.
static Trial *trial_of(Tuning *tuning, cJSON *settings) {
    for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
        if (cJSON_Compare(tuning->trials[i]->settings, settings, true)) {
            cJSON_Delete(settings);
            return tuning->trials[i];
        }
    }
    arrput(tuning->trials, NEW(Trial));
    arrlast(tuning->trials)->settings = settings;
    return arrlast(tuning->trials);
}

static void put_setting(cJSON *settings, const char *name, cJSON *value) {
    if (cJSON_HasObjectItem(settings, name))
        cJSON_ReplaceItemInObject(settings, name, value);
    else
        cJSON_AddItemToObject(settings, name, value);
}

// Takes the value.
static Trial *trial_with(Tuning *tuning, const Trial *base, const char *name, cJSON *value) {
    cJSON *settings = cJSON_Duplicate(base->settings, true);
    put_setting(settings, name, value);
    return trial_of(tuning, settings);
}

static Trial *trial_with_pool(Tuning *tuning, const Trial *base, double pool) {
    return trial_with(tuning, base, setting_table[SETTING_MAX_PHYSICAL_PAGES].name, cJSON_CreateNumber(pool));
}

static void on_progress(void *context, size_t jobs, double share) {
    const Search *search = context;
    double done = (double)search->jobs_done + (double)jobs * MAX(share, 0);
    search->plan->on_progress(search->plan->context, arrlenu(search->tuning->trials), done / (double)search->job_count);
}

static void on_done(void *context, Job *job, char *const *inputs) {
    (void)inputs;
    Search *search = context;
    Trial *trial = job->context;
    search->jobs_done++;
    score_add(&trial->score, &job->summary, 0);
    if (search->trace == 0)
        trial->setup = job->summary.setup;
    trial->peak_requests = MAX(trial->peak_requests, job->summary.values[STATISTIC_MAX][COUNTER_PAGES_REQUESTED]);
    if (trial->stale_pixels)
        trial->stale_pixels[search->trace] = job->summary.values[STATISTIC_TOTAL][COUNTER_STALE_PIXELS];
}

static bool run_trace(Search *search, Job *jobs, Error *error) {
    const PlaybackOptions *trace = &search->plan->traces[search->trace];
    if (!runner_run(search->runner, trace, jobs, arrlenu(jobs), error))
        return false;
    if (interrupt_requested())
        return fail_check(error, "interrupted");
    for (size_t i = 0; i < arrlenu(jobs); i++) {
        if (jobs[i].error.status != STATUS_OK) {
            *error = jobs[i].error;
            return false;
        }
        if (jobs[i].summary.measured_frames == 0)
            return fail_input(error, "%s has no frame after the warm-up", trace->path);
    }
    return true;
}

// Replays the trials that lack what is asked for, and frees the array. Verifying costs several times as much.
static bool measure(Search *search, Trial **trials, bool verify, Error *error) {
    Job *jobs = NULL;
    for (size_t i = 0; i < arrlenu(trials); i++) {
        Trial *trial = trials[i];
        if (verify ? trial->stale_pixels != NULL : trial->score.traces > 0)
            continue;
        trial->score = (Score){0};
        trial->stale_pixels = verify ? NEW_ARRAY(double, search->plan->trace_count) : NULL;
        arrput(jobs,
               ((Job){.layers = configuration_layers(search->plan->layers, trial->settings, NULL), .context = trial}));
    }
    arrfree(trials);
    search->runner->parts.stale = verify;
    search->jobs_done = 0;
    search->job_count = arrlenu(jobs) * search->plan->trace_count;
    bool ok = true;
    for (search->trace = 0; ok && search->trace < search->plan->trace_count; search->trace++)
        ok = run_trace(search, jobs, error);
    for (size_t i = 0; i < arrlenu(jobs); i++)
        setting_layers_free(&jobs[i].layers);
    arrfree(jobs);
    return ok;
}

static bool has_room(const Trial *trial) {
    return trial->score.overflow == 0 && trial->score.dynamic_bias == 0;
}

static bool is_acceptable(const Search *search, const Trial *trial) {
    bool acceptable = trial->stale_pixels && has_room(trial) && trial->score.pool <= search->plan->largest_pool;
    for (size_t i = 0; acceptable && i < search->plan->trace_count; i++)
        acceptable = trial->stale_pixels[i] <= search->reference->stale_pixels[i];
    return acceptable;
}

// The cheapest acceptable trial that beats `best` with a pool of at least `least_pool`, or else `best`.
static const Trial *cheapest(const Search *search, const Trial *best, double least_pool) {
    for (size_t i = 0; i < arrlenu(search->tuning->trials); i++) {
        const Trial *trial = search->tuning->trials[i];
        if (is_acceptable(search, trial) && trial->score.pool >= least_pool &&
            score_work(&trial->score) < score_work(&best->score))
            best = trial;
    }
    return best;
}

static Trial **neighbours_along(Search *search, const Trial *center, const Axis *knob, Trial **trials) {
    for (const cJSON *value = knob->values->child; value; value = value->next)
        arrput(trials, trial_with(search->tuning, center, knob->name, cJSON_Duplicate(value, false)));
    return trials;
}

// The neighbours that gain, and one trial with the best value of every knob.
static Trial **promising(Search *search, const Trial *center) {
    Trial **trials = NULL;
    cJSON *merged = cJSON_Duplicate(center->settings, true);
    for (size_t k = 0; k < arrlenu(search->knobs.axes); k++) {
        const Axis *knob = &search->knobs.axes[k];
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
    arrput(trials, trial_of(search->tuning, merged));
    return trials;
}

static bool descend(Search *search, const Trial **center, Error *error) {
    const Trial *previous = NULL;
    for (int round = 0; round < MAX_ROUNDS && *center != previous; round++) {
        Trial **neighbours = NULL;
        for (size_t k = 0; k < arrlenu(search->knobs.axes); k++)
            neighbours = neighbours_along(search, *center, &search->knobs.axes[k], neighbours);
        if (!measure(search, neighbours, false, error) || !measure(search, promising(search, *center), true, error))
            return false;
        previous = *center;
        *center = cheapest(search, *center, search->plan->largest_pool);
    }
    return true;
}

// From the peak of the requests up to the budget, in equal ratios.
static bool shrink_pool(Search *search, const Trial *center, Error *error) {
    double largest = search->plan->largest_pool, peak = MAX(center->peak_requests, 1);
    Trial **trials = NULL;
    for (int step = 0; step < POOL_STEPS; step++) {
        double pool = peak * exact_exp2(exact_log2(largest / peak) * step / POOL_STEPS);
        arrput(trials, trial_with_pool(search->tuning, center, MIN(pool_in_whole_rows(pool), largest)));
    }
    return measure(search, trials, true, error);
}

// Among equals the earlier trial wins, which changes fewer settings.
static void find_front(const Search *search) {
    Tuning *tuning = search->tuning;
    for (double cost = INFINITY;; cost = score_work(&tuning->best->score)) {
        const Trial *next = NULL;
        for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
            const Trial *trial = tuning->trials[i];
            if (is_acceptable(search, trial) && score_work(&trial->score) < cost &&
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

static bool run_search(Search *search, Error *error) {
    Tuning *tuning = search->tuning;
    Trial **first = NULL;
    arrput(first, trial_of(tuning, cJSON_CreateObject()));
    tuning->start = first[0];
    arrput(first, trial_with_pool(tuning, tuning->start, search->plan->largest_pool));
    const Trial *center = first[1];
    if (!measure(search, first, true, error))
        return false;
    if (!has_room(center))
        return fail_for_room(center, error);
    // Missing and coarse pages hide staleness, so a start that has them is no measure.
    search->reference = has_room(tuning->start) ? tuning->start : center;
    if (!descend(search, &center, error) || !shrink_pool(search, center, error))
        return false;
    find_front(search);
    return tuning->best || fail_check(error, "every setting within the budget that was tried adds stale pixels");
}

static bool is_fixed(const SettingLayers *layers, const char *name) {
    const Assignment *list = layers->assignments[LAYER_SET];
    for (size_t i = 0; i < arrlenu(list); i++)
        if (strcmp(list[i].name, name) == 0)
            return true;
    return false;
}

static bool choose_knobs(const TunePlan *plan, SettingGrid *knobs, Error *error) {
    for (size_t i = 0; i < COUNT_OF(searched_values); i++) {
        if (!grid_add_axis(knobs, searched_values[i], error))
            return false;
        if (is_fixed(plan->layers, arrlast(knobs->axes).name))
            grid_drop_last_axis(knobs);
    }
    char *policies = plan->policies ? format_text("sim.Policy=%s", plan->policies) : NULL;
    bool ok = !policies || grid_add_axis(knobs, policies, error) || fail_within(error, "--policies");
    free(policies);
    return ok;
}

bool tune(const TunePlan *plan, Runner *runner, Tuning *tuning, Error *error) {
    *tuning = (Tuning){0};
    Search search = {.plan = plan, .runner = runner, .tuning = tuning};
    runner->observer = (JobObserver){&search, on_progress, on_done};
    bool ok = choose_knobs(plan, &search.knobs, error) && run_search(&search, error);
    runner->observer = (JobObserver){0};
    grid_free(&search.knobs);
    return ok;
}
