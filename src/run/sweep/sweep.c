#include "run/sweep/sweep.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "base/system.h"
#include "base/text.h"
#include "import/what_ifs.h"
#include "run/sweep/baseline.h"
#include "run/sweep/manifest.h"
#include "run/sweep/unread.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    const SweepPlan *plan;
    Runner *runner;
    SweepResults *results;
    Manifests manifests;
    UnreadSetting *unread;
    cJSON **configurations;
    char **trace_folders;
    uint64_t options_key;
    size_t done;
} Sweep;

// A run that has to be made.
typedef struct {
    SweepRun *run;
    char *name, *path; // of its stats: below the folder, and in full
    uint64_t key;
} Task;

static uint64_t hash_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint64_t hash_number(uint64_t hash, uint64_t number) {
    return XXH3_64bits_withSeed(&number, sizeof number, hash);
}

static uint64_t hash_layers(uint64_t hash, const SettingLayers *layers) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const Assignment *list = layers->assignments[layer];
        for (size_t i = 0; i < arrlenu(list); i++)
            hash = hash_text(hash_text(hash_number(hash, (uint64_t)layer), list[i].name), list[i].value);
    }
    return hash;
}

// What bears on every run. The device does not, unless its own rasterizer draws.
static bool find_options_key(Sweep *sweep, Error *error) {
    Runner *runner = sweep->runner;
    if (runner->hardware_raster && !runner_open(runner, error))
        return false;
    const uint32_t *resolution = sweep->plan->traces[0].resolution;
    char *options =
        format_text("%" PRIu64 " %" PRIu64 " %ux%u %d %d %d %d %s", runner->frame_limit, runner->warmup, resolution[0],
                    resolution[1], runner->parts.shading, runner->parts.stale, runner->parts.depth_hash,
                    runner->parts.error, runner->hardware_raster ? runner->gpu->info.name : "");
    sweep->options_key = hash_text(manifests_hash_of(&sweep->manifests, OWN_PROGRAM_PATH), options);
    sweep->options_key = XXH3_64bits_withSeed(&runner->parts.only, sizeof runner->parts.only, sweep->options_key);
    free(options);
    return true;
}

static uint64_t hash_trace(Sweep *sweep, uint64_t hash, const PlaybackOptions *trace) {
    const char *lines = trace->lines_path ? trace->lines_path : trace->path;
    hash = what_ifs_hash(trace->what_ifs, hash);
    return hash_number(hash_text(hash, trace->path), manifests_hash_of(&sweep->manifests, lines));
}

static uint64_t sweep_id(Sweep *sweep) {
    const SweepPlan *plan = sweep->plan;
    uint64_t hash = hash_layers(sweep->options_key, plan->layers);
    for (size_t i = 0; i < plan->trace_count; i++)
        hash = hash_trace(sweep, hash, &plan->traces[i]);
    for (size_t i = 0; i < arrlenu(sweep->configurations); i++) {
        char *text = configuration_text(sweep->configurations[i]);
        hash = hash_text(hash, text);
        free(text);
    }
    return hash;
}

static bool has_text(const cJSON *values, const char *text) {
    for (const cJSON *item = values->child; item; item = item->next)
        if (text_equal(cJSON_GetStringValue(item), text))
            return true;
    return false;
}

// A replay reads the policy files of all its runs, but editing one should not cost the others their results.
static bool belongs_to_others(const SettingGrid *grid, const SweepRun *run, const char *input) {
    for (size_t i = 0; i < arrlenu(grid->axes); i++)
        if (has_text(grid->axes[i].values, input))
            return !has_text(run->settings, input);
    return false;
}

static bool write_manifest(Sweep *sweep, const Task *task, uint64_t stats_hash, char *const *inputs, Error *error) {
    const char **own = NULL;
    for (size_t i = 0; i < arrlenu(inputs); i++)
        if (strcmp(inputs[i], "-") != 0 && !belongs_to_others(sweep->plan->grid, task->run, inputs[i]))
            arrput(own, inputs[i]);
    bool ok = manifest_write(&sweep->manifests, task->path, stats_hash, task->key, own, arrlenu(own), error);
    arrfree(own);
    return ok;
}

static void on_progress(void *context, size_t jobs, double share) {
    const Sweep *sweep = context;
    double done = (double)sweep->done + (double)jobs * MAX(share, 0);
    sweep->plan->on_progress(sweep->plan->context, done, arrlenu(sweep->results->runs));
}

static void on_written(void *context, Job *job, const WrittenStats *written, char *const *inputs) {
    const Task *task = job->context;
    if (!write_manifest(context, task, written->hash, inputs, &job->error))
        return;
    task->run->stats = copy_text(task->name);
    sweep_run_adopt(task->run, &job->summary, written);
}

static void on_done(void *context, Job *job) {
    const Task *task = job->context;
    task->run->error = job->error;
    ((Sweep *)context)->done++;
}

static void free_job(Job *job) {
    Task *task = job->context;
    free(task->name);
    free(task->path);
    free(task);
    setting_layers_free(&job->layers);
}

static Job job_for(Sweep *sweep, SweepRun *run, size_t trace) {
    Job job = {.layers = configuration_layers(sweep->plan->layers, run->settings, sweep->unread), .context = NEW(Task)};
    Task *task = job.context;
    char *file = configuration_file_name(run->settings);
    task->run = run;
    task->name = format_text("%s/%s" STATS_SUFFIX, sweep->trace_folders[trace], file);
    job.stats_path = task->path = path_join(sweep->plan->folder, task->name);
    task->key = hash_layers(hash_trace(sweep, sweep->options_key, &sweep->plan->traces[trace]), &job.layers);
    free(file);
    return job;
}

typedef struct {
    Sweep *sweep;
    const Job *jobs;
} Reuse;

static void try_to_reuse(void *context, size_t index) {
    Sweep *sweep = ((const Reuse *)context)->sweep;
    const Task *task = ((const Reuse *)context)->jobs[index].context;
    if (manifest_holds(&sweep->manifests, task->path, task->key)) {
        task->run->stats = copy_text(task->name);
        task->run->reused = sweep_run_load(task->run, sweep->plan->folder, sweep->results->warmup, &(Error){0});
    }
    output_remove_left_over(task->path);
}

// An stb_ds array, for the runs whose stats cannot be reused.
static Job *jobs_to_do(Sweep *sweep, size_t trace, SweepRun *runs, size_t count) {
    Job *jobs = NULL;
    for (size_t i = 0; i < count; i++)
        arrput(jobs, job_for(sweep, &runs[i], trace));
    parallel_for(count, try_to_reuse, &(Reuse){sweep, jobs});
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (runs[i].reused)
            free_job(&jobs[i]);
        else
            jobs[left++] = jobs[i];
    }
    arrsetlen(jobs, left);
    sweep->done += count - left;
    return jobs;
}

static bool run_trace(Sweep *sweep, size_t trace, SweepRun *runs, size_t count, Error *error) {
    Job *jobs = jobs_to_do(sweep, trace, runs, count);
    char *folder = path_join(sweep->plan->folder, sweep->trace_folders[trace]);
    bool ok = folder_create(folder, error) &&
              runner_run(sweep->runner, &sweep->plan->traces[trace], jobs, arrlenu(jobs), error);
    free(folder);
    for (size_t i = 0; i < arrlenu(jobs); i++)
        free_job(&jobs[i]);
    arrfree(jobs);
    return ok;
}

static bool run_traces(Sweep *sweep, Error *error) {
    SweepRun *runs = sweep->results->runs;
    size_t per_trace = sweep->results->configuration_count;
    for (size_t i = 0, count; i < arrlenu(runs) && !interrupt_requested(); i += count) {
        count = MIN(per_trace - runs[i].number % per_trace, arrlenu(runs) - i);
        if (!run_trace(sweep, runs[i].number / per_trace, &runs[i], count, error))
            return false;
    }
    return true;
}

static bool list_runs(const Sweep *sweep, Error *error) {
    const SweepPlan *plan = sweep->plan;
    SweepResults *results = sweep->results;
    size_t per_trace = results->configuration_count = arrlenu(sweep->configurations);
    size_t total = per_trace * plan->trace_count;
    if (total > MAX_SWEEP_RUNS)
        return fail_input(error, "%zu traces under %zu configurations are more runs than the limit of %d",
                          plan->trace_count, per_trace, MAX_SWEEP_RUNS);
    for (size_t number = shard_start(plan->shard, total); number < shard_end(plan->shard, total); number++)
        arrput(results->runs,
               ((SweepRun){.number = number,
                           .trace = copy_text(plan->traces[number / per_trace].path),
                           .settings = cJSON_Duplicate(sweep->configurations[number % per_trace], true)}));
    return !plan->baseline || ((results->baseline = baseline_parse(plan->baseline, error)) &&
                               baseline_check(results->baseline, sweep->configurations, error));
}

static char **name_folders(const SweepPlan *plan) {
    const char **paths = NEW_ARRAY(const char *, plan->trace_count);
    for (size_t i = 0; i < plan->trace_count; i++)
        paths[i] = plan->traces[i].path;
    char **names = trace_folder_names(paths, plan->trace_count);
    free(paths);
    return names;
}

static bool prepare_folder(const char *folder, Error *error) {
    char *index = path_join(folder, INDEX_NAME);
    bool ok = folder_create(folder, error) && output_check(index, error);
    free(index);
    return ok;
}

// What was finished before the device was lost is listed all the same.
static bool run_and_save(Sweep *sweep, Error *error) {
    const SweepPlan *plan = sweep->plan;
    if (run_traces(sweep, error) || interrupt_requested())
        return shard_save(sweep->results, plan->shard, plan->folder, interrupt_requested(), error);
    if (sweep->runner->gpu && sweep->runner->gpu->lost)
        shard_save(sweep->results, plan->shard, plan->folder, true, &(Error){0});
    return false;
}

bool sweep_run(const SweepPlan *plan, Runner *runner, SweepResults *results, Error *error) {
    *results = (SweepResults){.warmup = runner->warmup, .trace_count = plan->trace_count};
    Sweep sweep = {plan, runner, results, .manifests = manifests_open(), .trace_folders = name_folders(plan)};
    sweep.unread = unread_settings_find(plan->grid, plan->layers);
    sweep.configurations = distinct_configurations(plan->grid, sweep.unread);
    runner->observer = (JobObserver){&sweep, on_progress, on_done, on_written};
    bool ok = list_runs(&sweep, error) && find_options_key(&sweep, error) && prepare_folder(plan->folder, error);
    results->id = sweep_id(&sweep);
    ok = ok && run_and_save(&sweep, error);
    runner->observer = (JobObserver){0};
    manifests_close(&sweep.manifests);
    configurations_free(sweep.configurations);
    unread_settings_free(sweep.unread);
    texts_free(sweep.trace_folders);
    return ok;
}
