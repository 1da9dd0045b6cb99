// What a frame requests does not depend on what the cache holds, unless a light or resolution policy reads costs: even
// dynamic resolution reads only the number of requests and the pool's size. So a first replay with the same settings
// and edits, which draws nothing, finds the future.
#include "run/foresight.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

// A future takes 4 bytes for each request.
#define MOST_REQUESTS_FOR_LATER ((uint64_t)1 << 26)

typedef struct {
    Future **futures;
    size_t count, needed;
    uint64_t requests_for_later;
} Scout;

static bool add_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    (void)error;
    Scout *scout = context;
    if (configuration >= scout->count)
        return true;
    future_add_frame(scout->futures[configuration], frame);
    scout->requests_for_later += configuration < scout->needed ? 0 : frame->page_count;
    while (scout->requests_for_later > MOST_REQUESTS_FOR_LATER && scout->count > scout->needed) {
        future_free(scout->futures[--scout->count]);
        scout->futures[scout->count] = NULL;
    }
    return true;
}

bool foresight_find(const ReplayPlan *plan, size_t needed, Future **futures, Error *error) {
    Scout scout = {futures, plan->configuration_count, .needed = needed};
    for (size_t i = 0; i < scout.count; i++)
        futures[i] = future_create();
    ReplayPlan scouting = {.playback = plan->playback,
                           .gpu = plan->gpu,
                           .frame_limit = plan->frame_limit,
                           .configurations = plan->configurations,
                           .configuration_count = plan->configuration_count,
                           .outputs = {.log = LOG_REQUESTS},
                           .observer = {&scout, .on_frame = add_frame}};
    Replay *first = replay_open(&scouting, error);
    bool ok = first && replay_play(first, ALL_FRAMES, (ReplayWatcher){0}, error);
    replay_close(first);
    return ok;
}

static bool can_read_again(const PlaybackOptions *playback) {
    const char *path = playback->lines_path ? playback->lines_path : playback->path;
    return strcmp(path, "-") != 0 && path_is_regular_file(path);
}

// `owners` and `configurations` are parallel stb_ds arrays.
static bool give_futures(Policies **owners, const SettingLayers *configurations, const Replay *replay, Error *error) {
    if (!can_read_again(&replay->source))
        return fail_input(error, "a policy that knows the future, such as optimal, reads the trace twice; "
                                 "give it a file, not a pipe");
    ReplayPlan plan = {.playback = replay->source,
                       .gpu = replay->pipeline->gpu,
                       .frame_limit = replay->frame_limit,
                       .configurations = configurations,
                       .configuration_count = arrlenu(owners)};
    Future *futures[MAX_CONFIGURATIONS];
    bool ok = foresight_find(&plan, arrlenu(owners), futures, error);
    for (size_t i = 0; i < arrlenu(owners); i++)
        owners[i]->future = futures[i];
    // The real replay meets a fault in the trace too, after it has delivered the frames before it.
    return ok || (error->status == STATUS_BAD_INPUT && gpu_ok(plan.gpu, error));
}

static bool foresees(const Policies *policies) {
    return policies->kernels[POLICY_EVICTION].needs.future || policies->kernels[POLICY_INVALIDATION].needs.future;
}

static bool foresee(Replay *replay, Error *error) {
    Policies **owners = NULL;
    SettingLayers *configurations = NULL;
    for (size_t i = 0; i < arrlenu(replay->layers); i++) {
        Policies *policies = &replay->features.policies->configurations[i];
        if (policies->future || !foresees(policies))
            continue;
        SettingLayers before_trace = replay->layers[i];
        before_trace.assignments[LAYER_TRACE] = NULL;
        arrput(owners, policies);
        arrput(configurations, before_trace);
    }
    bool ok = !owners || give_futures(owners, configurations, replay, error);
    arrfree(owners);
    arrfree(configurations);
    return ok;
}

static bool choose(Replay *replay, size_t configuration, Error *error) {
    const Settings *settings = replay_settings(replay, configuration);
    if (!steering_choose(replay->features.steering, configuration, &replay->policy_library, settings, error))
        return false;
    if (!replay->features.policies)
        return true;
    Policies *policies = &replay->features.policies->configurations[configuration];
    for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++)
        if (!policy_choose(&policies->kernels[kind], &replay->policy_library, kind, settings, replay->pipeline->gpu,
                           error))
            return false;
    return policies_check_future(&replay->policy_library, settings, error);
}

bool replay_choose_policies(Replay *replay, Error *error) {
    for (size_t i = 0; i < arrlenu(replay->pipeline->caches); i++)
        if (!choose(replay, i, error))
            return false;
    return !replay->features.policies || foresee(replay, error);
}
