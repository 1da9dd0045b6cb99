#include "run/sweep/runner.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "features/error/truth_log.h"
#include "run/foresight.h"
#include "run/sweep/writers.h"
#include "stats/choice.h"
#include "vsm/frame_stats.h"

// A guess at the page tables and queues of one cache. If it is too low, the replay fails and is split.
#define CACHE_OVERHEAD_BYTES ((uint64_t)32 << 20)
// Each holds a file open.
#define MOST_KEPT_TRUTHS 256

// Jobs that can share a replay.
typedef struct {
    Job **jobs;       // stb_ds
    Job **foreseeing; // stb_ds: those among them that still lack the future that they need
    CameraRules camera;
    uint64_t bytes;
} JobGroup;

typedef struct KeptTruth {
    const PlaybackOptions *trace;
    uint32_t samples; // sim.ErrorSamples, the one setting that the truth depends on
    size_t jobs_left;
    TruthLog log;
} KeptTruth;

typedef struct {
    Runner *runner;
    Job **jobs;
    size_t count;
    TruthLog *truth; // or NULL
    Replay *replay;
    Writers writers;
    WrittenStats *written; // for each job
    char **inputs;         // stb_ds: the files that the replay read
} Attempt;

static bool open_device(void *context, Error *error) {
    Runner *runner = context;
    const char *device = runner->device;
    slow_call_begin();
    Gpu *gpu = gpu_open(device, error);
    slow_call_end();
    runner->gpu = gpu;
    return gpu;
}

static void close_device(Runner *runner) {
    if (!interrupt_requested()) // see replay_close()
        gpu_close(runner->gpu);
    runner->gpu = NULL;
}

bool runner_open(Runner *runner, Error *error) {
    if (runner->gpu && !gpu_failed(runner->gpu))
        return true;
    close_device(runner);
    return interruptible_run(open_device, runner, error);
}

static void forget_truths(Runner *runner) {
    for (size_t i = 0; i < arrlenu(runner->truths); i++) {
        truth_log_clear(&runner->truths[i]->log);
        free(runner->truths[i]);
    }
    arrfree(runner->truths);
}

void runner_close(Runner *runner) {
    close_device(runner);
    forget_truths(runner);
}

static KeptTruth *truth_of(Runner *runner, const PlaybackOptions *trace, const JobGroup *group) {
    for (size_t i = 0; i < arrlenu(runner->truths); i++)
        if (runner->truths[i]->trace == trace && runner->truths[i]->samples == group->camera.error_samples)
            return runner->truths[i];
    KeptTruth *truth = NEW(KeptTruth);
    *truth = (KeptTruth){trace, .samples = group->camera.error_samples,
                         .log.abandoned = arrlenu(runner->truths) >= MOST_KEPT_TRUTHS};
    arrput(runner->truths, truth);
    return truth;
}

// The next replay, of `count` jobs, writes the log only if another will read it.
static TruthLog *log_for(const Runner *runner, KeptTruth *truth, size_t count) {
    bool is_read_later = runner->revisits_traces || truth->jobs_left > count;
    return truth->log.complete || (is_read_later && !truth->log.abandoned) ? &truth->log : NULL;
}

static void fail_job(const Runner *runner, Job *job, const Error *error) {
    job->error = *error;
    runner->observer.on_done(runner->observer.context, job);
}

static bool on_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    Attempt *attempt = context;
    FrameStats timed = cost_model_timed(&attempt->runner->cost_model, &frame->stats);
    return writers_add(&attempt->writers, configuration, &timed, error);
}

// Without outputs. `configurations` has room for the jobs' layers.
static ReplayPlan plan_for(const Runner *runner, const PlaybackOptions *trace, Job *const *jobs, size_t count,
                           SettingLayers *configurations) {
    for (size_t i = 0; i < count; i++)
        configurations[i] = jobs[i]->layers;
    return (ReplayPlan){.playback = *trace,
                        .gpu = runner->gpu,
                        .frame_limit = runner->frame_limit,
                        .configurations = configurations,
                        .configuration_count = count,
                        .hardware_raster = runner->hardware_raster};
}

static bool open_replay(Attempt *attempt, const PlaybackOptions *trace, Error *error) {
    SettingLayers configurations[MAX_CONFIGURATIONS];
    Future *futures[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < attempt->count; i++)
        futures[i] = attempt->jobs[i]->future;
    ReplayPlan plan = plan_for(attempt->runner, trace, attempt->jobs, attempt->count, configurations);
    plan.futures = futures;
    plan.outputs = (Outputs){counters_to_count(attempt->runner->parts), .truth = attempt->truth};
    plan.observer = (Observer){attempt, .on_frame = on_frame};
    attempt->replay = replay_open(&plan, error);
    for (size_t i = 0; i < attempt->count; i++)
        attempt->jobs[i]->future = futures[i];
    return attempt->replay;
}

static bool open_writers(Attempt *attempt, const char *trace_path, Error *error) {
    StatsOptions *options = NEW_ARRAY(StatsOptions, attempt->count);
    for (size_t i = 0; i < attempt->count; i++) {
        options[i] = replay_stats_options(attempt->replay, i);
        options[i].path = attempt->jobs[i]->stats_path;
        options[i].trace_path = trace_path;
        options[i].parts = attempt->runner->parts;
        options[i].warmup = attempt->runner->warmup;
        options[i].written = &attempt->written[i];
    }
    bool ok = writers_open(&attempt->writers, options, attempt->count, error);
    free(options);
    return ok;
}

static void on_advance(void *context, const Replay *replay) {
    const Attempt *attempt = context;
    const JobObserver *observer = &attempt->runner->observer;
    observer->on_progress(observer->context, attempt->count, replay_progress(replay));
}

static void close_writer(void *context, size_t index) {
    const Attempt *attempt = context;
    const JobObserver *observer = &attempt->runner->observer;
    Job *job = attempt->jobs[index];
    RunEnd end = replay_end(attempt->replay, index, true);
    bool ok = stats_writer_close(attempt->writers.each[index], end, &job->summary, &job->error);
    job->summary.set.has[COUNTER_TIME_SHADOW_MS] = attempt->runner->cost_model.given;
    if (ok && job->stats_path && observer->on_written)
        observer->on_written(observer->context, job, &attempt->written[index], attempt->inputs);
}

static void complete_jobs(Attempt *attempt) {
    const JobObserver *observer = &attempt->runner->observer;
    parallel_for(attempt->count, close_writer, attempt);
    for (size_t i = 0; i < attempt->count; i++)
        observer->on_done(observer->context, attempt->jobs[i]);
}

static void free_attempt(Attempt *attempt) {
    replay_close(attempt->replay);
    writers_free(&attempt->writers);
    for (size_t i = 0; i < attempt->count; i++)
        free(attempt->written[i].header);
    free(attempt->written);
    texts_free(attempt->inputs);
}

// False if the jobs are left undone.
static bool try_together(Attempt *attempt, const PlaybackOptions *trace, bool *trace_failed, Error *error) {
    attempt->written = NEW_ARRAY(WrittenStats, attempt->count);
    output_watch_inputs(&attempt->inputs);
    bool ok = open_replay(attempt, trace, error) && open_writers(attempt, trace->path, error) &&
              replay_play(attempt->replay, ALL_FRAMES, (ReplayWatcher){attempt, on_advance}, error) &&
              !attempt->replay->interrupted && writers_flush(&attempt->writers, error);
    output_watch_inputs(NULL);
    if (ok)
        complete_jobs(attempt);
    else
        writers_discard(&attempt->writers);
    if (attempt->truth && !attempt->truth->complete)
        (ok ? truth_log_finish : truth_log_clear)(attempt->truth);
    *trace_failed = attempt->replay && attempt->replay->trace_failed;
    free_attempt(attempt);
    return ok;
}

// Trying again could reset a desktop's GPU over and over.
static bool fail_as_lost(const PlaybackOptions *trace, size_t count, const Error *cause, Error *error) {
    return fail_system(error,
                       "%s: %s. Most often a frame took longer than the driver allows. %s a lower --resolution, or "
                       "with --device choose one that drives no display",
                       trace->path, cause->message,
                       count > 1 ? "Replay fewer configurations at once with a smaller --device-memory, give" : "Give");
}

// Halving finds the job at fault, and also cures a want of memory.
static bool run_group(Runner *runner, KeptTruth *truth, Job **jobs, size_t count, Error *error) {
    const PlaybackOptions *trace = truth->trace;
    if (interrupt_requested())
        return true;
    if (!runner_open(runner, error))
        return false;
    runner->replays++;
    Error cause = {0};
    bool trace_failed = false;
    Attempt attempt = {runner, jobs, count, .truth = log_for(runner, truth, count)};
    bool done = try_together(&attempt, trace, &trace_failed, &cause) || interrupt_requested();
    if (!done && runner->gpu->lost)
        return fail_as_lost(trace, count, &cause, error);
    if (!done && count > 1 && !trace_failed)
        return run_group(runner, truth, jobs, count / 2, error) &&
               run_group(runner, truth, jobs + count / 2, count - count / 2, error);
    truth->jobs_left -= count;
    for (size_t i = 0; !done && i < count; i++)
        fail_job(runner, jobs[i], &cause);
    return true;
}

static uint64_t memory_budget(const Runner *runner) {
    const GpuInfo *device = &runner->gpu->info;
    if (runner->memory_limit)
        return runner->memory_limit;
    // A CPU driver's memory is also everyone else's, and running out of it kills the process.
    return device->is_cpu ? device->memory_bytes / 2 : device->memory_bytes / 4 * 3;
}

// A user's policy is not loaded yet, so it is taken to need depths.
static bool may_draw(const Runner *runner, const Settings *settings) {
    CounterSet counters = counters_to_count(runner->parts);
    bool draws = counters_need_drawing(&counters);
    for (PolicyKind kind = 0; kind < POLICY_KINDS && !draws; kind++) {
        const ShippedPolicy *policy = policy_find_shipped(kind, settings_text(settings, policy_setting(kind)));
        draws = kind != POLICY_INVALIDATION && (!policy || policy_needs(policy->code, kind).drawing);
    }
    return draws;
}

static void add_to_groups(const Runner *runner, JobGroup **groups, Job *job, const Settings *settings, bool foresees) {
    uint64_t budget = memory_budget(runner);
    CameraRules camera = camera_rules(settings);
    uint32_t pages = (uint32_t)settings_int(settings, SETTING_MAX_PHYSICAL_PAGES);
    uint64_t bytes =
        target_pool_bytes(&runner->gpu->info, may_draw(runner, settings) ? pages : 0) + CACHE_OVERHEAD_BYTES;
    bytes *= runner->parts.stale ? 2 : 1; // verification draws into a second pool
    JobGroup *group = NULL;
    for (size_t i = 0; !group && i < arrlenu(*groups); i++) {
        JobGroup *other = &(*groups)[i];
        if (arrlenu(other->jobs) < pipeline_most_configurations(&runner->gpu->info, runner->hardware_raster) &&
            other->bytes + bytes <= budget && camera_rules_equal(other->camera, camera))
            group = other;
    }
    if (!group) {
        arrput(*groups, (JobGroup){.camera = camera});
        group = &arrlast(*groups);
    }
    arrput(group->jobs, job);
    if (foresees)
        arrput(group->foreseeing, job);
    group->bytes += bytes;
}

static bool check_policies(PolicyLibrary *library, const Settings *settings, Error *error) {
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++)
        if (!policy_choose(&(PolicyKernel){0}, library, kind, settings, NULL, error))
            return false;
    return policies_check_future(library, settings, error);
}

// Jobs that cannot start fail here, before they split a group.
static JobGroup *form_groups(const Runner *runner, const PlaybackOptions *trace, Job *jobs, size_t count) {
    JobGroup *groups = NULL;
    Error cause;
    Playback *playback = playback_open(trace, &cause);
    PolicyLibrary library = {.silent = true}; // the replay gives the warnings
    for (size_t i = 0; i < count; i++) {
        SettingLayers layers = setting_layers_copy(&jobs[i].layers);
        Settings settings;
        if (playback && replay_resolve_settings(playback, &layers, &settings, &cause) &&
            check_policies(&library, &settings, &cause))
            add_to_groups(runner, &groups, &jobs[i], &settings, policies_foresee(&library, &settings));
        else
            fail_job(runner, &jobs[i], &cause);
        setting_layers_free(&layers);
    }
    policy_library_free(&library);
    playback_close(playback);
    return groups;
}

// Takes from the groups, as an stb_ds array, the foreseeing jobs of the first and of as many others as can replay with
// them.
static Job **take_foreseeing(const Runner *runner, JobGroup *groups, size_t count) {
    size_t most =
        MIN(pipeline_most_configurations(&runner->gpu->info, false), memory_budget(runner) / CACHE_OVERHEAD_BYTES);
    Job **jobs = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t more = arrlenu(groups[i].foreseeing);
        if (i > 0 && (arrlenu(jobs) + more > most || !camera_rules_equal(groups[i].camera, groups[0].camera)))
            continue;
        for (size_t n = 0; n < more; n++)
            arrput(jobs, groups[i].foreseeing[n]);
        arrfree(groups[i].foreseeing);
    }
    return jobs;
}

// A replay finds its own futures, but one scouting replay can serve several groups, since it needs no pools. If that
// goes wrong it is not tried again, and the replays meet the cause themselves. Fails only as runner_run() does.
static bool foresee_for_groups(Runner *runner, const PlaybackOptions *trace, JobGroup *groups, size_t count,
                               Error *error) {
    size_t needed = arrlenu(groups[0].foreseeing);
    if (needed == 0 || interrupt_requested())
        return true;
    if (!runner_open(runner, error))
        return false;
    Job **jobs = take_foreseeing(runner, groups, count);
    SettingLayers configurations[MAX_CONFIGURATIONS];
    Future *futures[MAX_CONFIGURATIONS] = {NULL};
    ReplayPlan plan = plan_for(runner, trace, jobs, arrlenu(jobs), configurations);
    Error cause = {0};
    bool failed = plan.configuration_count > needed && !foresight_find(&plan, needed, futures, &cause);
    for (size_t i = 0; i < plan.configuration_count; i++) {
        if (failed)
            future_free(futures[i]);
        else
            jobs[i]->future = futures[i];
    }
    arrfree(jobs);
    bool found_all = !failed && (plan.configuration_count == needed || futures[needed]);
    for (size_t i = 0; !found_all && i < count; i++)
        arrfree(groups[i].foreseeing);
    return interrupt_requested() || !runner->gpu->lost || fail_as_lost(trace, plan.configuration_count, &cause, error);
}

static void free_group(JobGroup *group) {
    for (size_t i = 0; i < arrlenu(group->jobs); i++) {
        future_free(group->jobs[i]->future);
        group->jobs[i]->future = NULL;
    }
    arrfree(group->jobs);
    arrfree(group->foreseeing);
}

bool runner_run(Runner *runner, const PlaybackOptions *trace, Job *jobs, size_t count, Error *error) {
    if (count == 0 || interrupt_requested())
        return true;
    if (!runner_open(runner, error))
        return false;
    JobGroup *groups = form_groups(runner, trace, jobs, count);
    for (size_t i = 0; i < arrlenu(groups); i++)
        truth_of(runner, trace, &groups[i])->jobs_left += arrlenu(groups[i].jobs);
    bool ok = true;
    for (size_t i = 0; i < arrlenu(groups); i++) {
        ok = ok && foresee_for_groups(runner, trace, &groups[i], arrlenu(groups) - i, error) &&
             run_group(runner, truth_of(runner, trace, &groups[i]), groups[i].jobs, arrlenu(groups[i].jobs), error);
        free_group(&groups[i]);
    }
    arrfree(groups);
    if (!runner->revisits_traces)
        forget_truths(runner);
    return ok;
}
