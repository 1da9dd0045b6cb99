#include "run/replay.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "import/what_ifs.h"
#include "run/foresight.h"
#include "settings/notices.h"

bool replay_resolve_settings(const Playback *playback, SettingLayers *layers, Settings *settings, Error *error) {
    if (!playback_assign_settings(playback, layers, error))
        return false;
    size_t count;
    const TraceSetting *given = playback_settings(playback, &count);
    return setting_layers_resolve(layers, settings, error) ||
           (count && fail_within(error, "%s", given[count - 1].source));
}

static bool resolve_and_warn(Replay *replay, size_t configuration, Settings *settings, Error *error) {
    if (!replay_resolve_settings(replay->playback, &replay->layers[configuration], settings, error))
        return false;
    setting_layers_warn(&replay->layers[configuration]);
    return true;
}

typedef struct {
    Replay *replay;
    const ReplayPlan *plan;
} Opening;

static void keep_hashes(Replay *replay) {
    replay->so_far = (RunEnd){.trace_hash = playback_trace_hash(replay->playback),
                              .geometry_hash = playback_geometry_hash(replay->playback)};
}

static Gpu *open_device(Replay *replay, const char *device, Error *error) {
    slow_call_begin();
    replay->own_gpu = gpu_open(device, error);
    slow_call_end();
    return replay->own_gpu;
}

static void create_pipeline(Replay *replay, const ReplayPlan *plan, Gpu *gpu, const Settings *settings) {
    const Outputs *outputs = &plan->outputs;
    PipelineOptions options = {outputs->counters,
                               outputs->evidence ? LOG_PAGE_STATES : outputs->log,
                               plan->timing,
                               plan->hardware_raster,
                               .needs_depths = outputs->picture.mode != PICTURE_NONE,
                               .draws_in_full = plan->configuration_count == 1 && !outputs->evidence};
    Outputs inputs = *outputs;
    for (size_t i = 0; i < plan->configuration_count; i++)
        inputs.costs |= policies_read_costs(&replay->policy_library, &settings[i]);
    replay->features = features_for(&inputs, gpu, plan->configuration_count);
    replay->pipeline =
        pipeline_create(gpu, settings, plan->configuration_count, options, replay->features.all, plan->observer);
    for (size_t i = 0; plan->futures && replay->features.policies && i < plan->configuration_count; i++) {
        replay->features.policies->configurations[i].future = plan->futures[i];
        plan->futures[i] = NULL;
    }
}

static bool load(void *context, Error *error) {
    Replay *replay = ((Opening *)context)->replay;
    const ReplayPlan *plan = ((Opening *)context)->plan;
    slow_call_begin();
    replay->playback = playback_open(&replay->source, error);
    slow_call_end();
    if (!replay->playback)
        return false;
    keep_hashes(replay);
    Settings *settings = NEW_ARRAY(Settings, plan->configuration_count);
    bool ok = true;
    for (size_t i = 0; ok && i < plan->configuration_count; i++) {
        arrput(replay->layers, setting_layers_copy(&plan->configurations[i]));
        ok = resolve_and_warn(replay, i, &settings[i], error);
        if (ok)
            arrput(replay->means, setting_means_start(&settings[i]));
    }
    Gpu *gpu = ok && !plan->gpu ? open_device(replay, plan->device, error) : plan->gpu;
    ok = ok && gpu;
    if (ok)
        create_pipeline(replay, plan, gpu, settings);
    free(settings);
    return ok && replay_choose_policies(replay, error) && gpu_ok(gpu, error);
}

Replay *replay_open(const ReplayPlan *plan, Error *error) {
    double start = clock_seconds();
    Replay *replay = NEW(Replay);
    replay->frame_limit = plan->frame_limit;
    replay->source = plan->playback;
    bool ok = interruptible_run(load, &(Opening){replay, plan}, error);
    replay->load_seconds = clock_seconds() - start;
    if (ok || (interrupt_requested() && replay->pipeline))
        return replay;
    replay_close(replay);
    return NULL;
}

void replay_close(Replay *replay) {
    if (!replay || interrupt_requested())
        return;
    pipeline_free(replay->pipeline);
    gpu_close(replay->own_gpu);
    if (replay->playback)
        playback_close(replay->playback);
    for (size_t i = 0; i < arrlenu(replay->layers); i++)
        setting_layers_free(&replay->layers[i]);
    arrfree(replay->layers);
    arrfree(replay->means);
    policy_library_free(&replay->policy_library);
    free(replay);
}

static bool follow_settings(Replay *replay, Error *error) {
    size_t count;
    playback_settings(replay->playback, &count);
    for (size_t i = 0; count && i < arrlenu(replay->layers); i++) {
        Settings settings;
        if (!resolve_and_warn(replay, i, &settings, error))
            return false;
        cache_change_settings(replay->pipeline->caches[i], &settings);
    }
    for (size_t i = 1; i < arrlenu(replay->layers); i++)
        if (!camera_rules_equal(camera_rules(replay_settings(replay, 0)), camera_rules(replay_settings(replay, i))))
            return fail_input(error, "configurations that differ in the camera pass cannot share a replay");
    return !count || replay_choose_policies(replay, error);
}

static void add_to_means(Replay *replay, const Scene *scene) {
    double light_bias = 0;
    for (const Light *light = scene->lights; light < arrend(scene->lights); light++)
        light_bias += light->cast_shadow ? light->lod_bias : 0;
    for (size_t i = 0; i < arrlenu(replay->means); i++)
        setting_means_add(&replay->means[i], replay_settings(replay, i), light_bias);
}

bool replay_advance(Replay *replay, Error *error) {
    double start = clock_seconds();
    Pipeline *pipeline = replay->pipeline;
    bool stop = pipeline->submitted == replay->frame_limit;
    // Ctrl-C also ends the program that feeds a pipe. That is not taken for the trace's end: the call never comes back.
    slow_call_begin();
    PlaybackStatus status = stop ? PLAYBACK_END : playback_next(replay->playback, error);
    slow_call_end();
    keep_hashes(replay);
    if (status == PLAYBACK_END) {
        replay->ended = true;
        return pipeline_drain(pipeline, error);
    }
    replay->trace_failed = status == PLAYBACK_FAILED;
    if (replay->trace_failed || !follow_settings(replay, error)) {
        pipeline_drain(pipeline, &(Error){0});
        return false;
    }
    bool first = pipeline->submitted == 0;
    const Scene *scene = playback_scene(replay->playback);
    add_to_means(replay, scene);
    bool ok = pipeline_submit(pipeline, scene, error);
    if (first)
        replay->load_seconds += clock_seconds() - start;
    return ok;
}

typedef struct {
    Replay *replay;
    int64_t last_frame;
    ReplayWatcher watcher;
} Course;

static bool play(void *context, Error *error) {
    const Course *course = context;
    Replay *replay = course->replay;
    while (!replay->ended) {
        if (!replay_advance(replay, error))
            return false;
        if (playback_scene(replay->playback)->frame >= course->last_frame)
            replay->frame_limit = replay->pipeline->submitted;
        if (course->watcher.on_advance)
            course->watcher.on_advance(course->watcher.context, replay);
    }
    return true;
}

bool replay_play(Replay *replay, int64_t last_frame, ReplayWatcher watcher, Error *error) {
    bool ok = interruptible_run(play, &(Course){replay, last_frame, watcher}, error);
    replay->interrupted = !ok && interrupt_requested();
    return ok || replay->interrupted;
}

const Settings *replay_settings(const Replay *replay, size_t configuration) {
    return &replay->pipeline->caches[configuration]->settings;
}

double replay_progress(const Replay *replay) {
    double share = playback_progress(replay->playback);
    if (replay->frame_limit == UINT64_MAX)
        return share;
    return MAX(share, (double)replay->pipeline->delivered / (double)MAX(replay->frame_limit, 1));
}

StatsOptions replay_stats_options(const Replay *replay, size_t configuration) {
    const Scene *scene = playback_scene(replay->playback);
    return (StatsOptions){.device = replay->pipeline->gpu->info.name,
                          .resolution = {scene->resolution[0], scene->resolution[1]},
                          .hardware_raster = replay->pipeline->options.hardware_raster,
                          .what_ifs = replay->source.what_ifs ? replay->source.what_ifs->options : NULL,
                          .settings = replay_settings(replay, configuration),
                          .layers = &replay->layers[configuration]};
}

RunEnd replay_end(const Replay *replay, size_t configuration, bool succeeded) {
    RunEnd end = replay->so_far;
    end.outcome = !succeeded ? RUN_FAILED : replay->interrupted ? RUN_INTERRUPTED : RUN_COMPLETE;
    end.whole_trace = !replay->interrupted && replay->pipeline->submitted < replay->frame_limit;
    end.means = replay->means[configuration];
    end.setup = run_setup_of(replay_settings(replay, configuration), playback_scene(replay->playback)->resolution);
    return end;
}
