#include "run/tune/search.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/pool_memory.h"

#include <string.h>

enum { POOL_STEPS = 8 };

bool search_is_fixed(const Search *search, const char *name) {
    return assignments_winner(search->plan->layers->assignments[LAYER_SET], name);
}

void search_add_cache_axes(const Search *search, SettingGrid *grid) {
    static const char *const axes[] = {
        "Cache.MaxPageAgeSinceLastRequest=30,1000,30000",
        "Cache.MaxLightAgeSinceLastRequest=10,100,1000",
        "Cache.FramesStaticThreshold=2,10,30,100,300,1000",
        "UseReceiverMaskDirectional=0,1",
        "UseReceiverMaskLocal=0,1",
    };
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        if (grid_add_axis(grid, axes[i], &(Error){0}) && search_is_fixed(search, arrlast(grid->axes).name))
            grid_drop_last_axis(grid);
}

bool budget_is_on_cost(const Budget *budget) {
    const char *group = counter_table[budget->measure.counter].group;
    return budget->allows_less && (text_equal(group, "time") || text_equal(group, "work"));
}

void put_setting(cJSON *settings, const char *name, cJSON *value) {
    if (cJSON_IsNull(value)) {
        cJSON_DeleteItemFromObject(settings, name);
        cJSON_Delete(value);
    } else if (cJSON_HasObjectItem(settings, name)) {
        cJSON_ReplaceItemInObject(settings, name, value);
    } else {
        cJSON_AddItemToObject(settings, name, value);
    }
}

Trial *trial_of(Search *search, cJSON *settings) {
    Tuning *tuning = search->tuning;
    for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
        if (cJSON_Compare(tuning->trials[i]->settings, settings, true)) {
            cJSON_Delete(settings);
            return tuning->trials[i];
        }
    }
    Trial *trial = NEW(Trial);
    *trial = (Trial){settings, .qualities = NEW_ARRAY(TraceQuality, search->plan->trace_count)};
    arrput(tuning->trials, trial);
    return trial;
}

Trial *trial_with(Search *search, const Trial *base, const char *name, cJSON *value) {
    cJSON *settings = cJSON_Duplicate(base->settings, true);
    put_setting(settings, name, value);
    return trial_of(search, settings);
}

static Trial *trial_with_pool(Search *search, const Trial *base, double pool) {
    return trial_with(search, base, setting_table[SETTING_MAX_PHYSICAL_PAGES].name, cJSON_CreateNumber(pool));
}

Trial **first_trials(Search *search) {
    Trial **trials = NULL;
    arrput(trials, trial_of(search, cJSON_CreateObject()));
    search->tuning->start = trials[0];
    arrput(trials, trial_with_pool(search, search->tuning->start, search->plan->largest_pool));
    return trials;
}

// In equal ratios.
Trial **trials_with_smaller_pools(Search *search, const Trial *center) {
    double largest = search->plan->largest_pool, peak = MAX(center->peak_requests, 1);
    Trial **trials = NULL;
    for (int step = 0; step < POOL_STEPS; step++) {
        double pool = peak * exact_exp2(exact_log2(largest / peak) * step / POOL_STEPS);
        arrput(trials, trial_with_pool(search, center, MIN(pool_in_whole_rows(pool), largest)));
    }
    return trials;
}

static void on_progress(void *context, size_t jobs, double share) {
    const Search *search = context;
    double done = (double)search->jobs_done + (double)jobs * MAX(share, 0);
    search->plan->on_progress(search->plan->context, arrlenu(search->tuning->trials), done / (double)search->job_count);
}

static void add_budget(Trial *trial, const Budget *budget, const Summary *summary) {
    static const double LEAST = 1e-9;
    double value = summary_value(summary, budget->measure), unit = MAX(fabs(budget->limit), LEAST);
    if (budget_is_on_cost(budget))
        trial->load = MAX(trial->load, value / unit);
    if (!budget_is_met(budget, summary))
        trial->overrun = MAX(trial->overrun, fabs(value - budget->limit) / unit + LEAST);
}

static void on_done(void *context, Job *job) {
    Search *search = context;
    Trial *trial = job->context;
    const Summary *summary = &job->summary;
    const double *means = summary->values[STATISTIC_MEAN];
    search->jobs_done++;
    score_add(&trial->score, summary, (Concessions){.bias = search->runner->parts.error ? NAN : 0});
    if (search->trace == 0)
        trial->setup = summary->setup;
    trial->peak_requests = MAX(trial->peak_requests, summary->values[STATISTIC_MAX][COUNTER_PAGES_REQUESTED]);
    trial->invalidated = MAX(trial->invalidated, means[COUNTER_PAGES_DYNAMIC_INVALIDATED]);
    trial->qualities[search->trace] =
        (TraceQuality){summary->values[STATISTIC_TOTAL][COUNTER_STALE_PIXELS], summary_error_percent(summary)};
    for (size_t i = 0; i < arrlenu(search->plan->budgets.items); i++)
        add_budget(trial, &search->plan->budgets.items[i], summary);
}

static bool judge_job(const Job *job, const char *trace, Measuring measuring, Error *error) {
    Trial *trial = job->context;
    if (job->error.status == STATUS_OK)
        return job->summary.measured_frames > 0 || fail_input(error, "%s has no frame after the warm-up", trace);
    if (measuring != MEASURE_TENTATIVE) {
        *error = job->error;
        return false;
    }
    char *text = configuration_text(trial->settings);
    if (!trial->failed)
        warning("%s is left out: %s", text, job->error.message);
    free(text);
    return trial->failed = true;
}

static bool run_trace(Search *search, Job *jobs, Measuring measuring, Error *error) {
    const PlaybackOptions *trace = &search->plan->traces[search->trace];
    bool ok = runner_run(search->runner, trace, jobs, arrlenu(jobs), error) &&
              (!interrupt_requested() || fail_check(error, "interrupted"));
    for (size_t i = 0; ok && i < arrlenu(jobs); i++)
        ok = judge_job(&jobs[i], trace->path, measuring, error);
    return ok;
}

bool search_measure(Search *search, Trial **trials, Measuring measuring, Error *error) {
    bool verify = measuring == MEASURE_VERIFIED;
    Job *jobs = NULL;
    for (size_t i = 0; i < arrlenu(trials); i++) {
        Trial *trial = trials[i];
        if (verify ? trial->verified : trial->measured)
            continue;
        *trial = (Trial){trial->settings, .measured = true, .verified = verify, .qualities = trial->qualities};
        SettingLayers layers = configuration_layers(search->plan->layers, trial->settings, search->unread);
        arrput(jobs, ((Job){.layers = layers, .context = trial}));
    }
    arrfree(trials);
    search->runner->parts.stale = verify;
    search->runner->observer = (JobObserver){search, on_progress, .on_done = on_done};
    search->jobs_done = 0;
    search->job_count = arrlenu(jobs) * search->plan->trace_count;
    bool ok = true;
    for (search->trace = 0; ok && search->trace < search->plan->trace_count; search->trace++)
        ok = run_trace(search, jobs, measuring, error);
    search->runner->observer = (JobObserver){0};
    for (size_t i = 0; i < arrlenu(jobs); i++)
        setting_layers_free(&jobs[i].layers);
    arrfree(jobs);
    return ok;
}
