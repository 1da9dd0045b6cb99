#include "cli/session.h"

#include "base/interrupt.h"
#include "cli/progress.h"
#include "settings/notices.h"

typedef struct {
    const Arguments *arguments;
    PlaybackOptions *playback;
} ModelImport;

static bool import_model_if_given(void *context, Error *error) {
    ModelImport import = *(ModelImport *)context;
    PlaybackOptions own = *import.playback; // the session may not outlive the call
    slow_call_begin();
    bool ok = import_for_playback(import.arguments, &own, error);
    slow_call_end();
    *import.playback = own;
    return ok;
}

bool session_prepare(Session *session, const Arguments *arguments, Error *error) {
    *session = (Session){.warns_of_settings = true};
    ReplayOptions options;
    if (!replay_options_parse(arguments, &options, error))
        return false;
    session->options = options;
    session->plan = (ReplayPlan){
        .playback = {.path = arguments->operands[0], .resolution = {options.resolution[0], options.resolution[1]}},
        .device = options.device,
        .frame_limit = options.frame_limit,
        .configurations = &session->options.layers,
        .configuration_count = 1,
        .frames = {.hardware_raster = options.hardware_raster},
    };
    return interruptible_run(import_model_if_given, &(ModelImport){arguments, &session->plan.playback}, error);
}

bool session_open(Session *session, Error *error) {
    interrupt_catch();
    session->replay = replay_open(&session->plan, error);
    return session->replay;
}

void session_close(Session *session) {
    if (session->replay && session->warns_of_settings)
        setting_layers_warn(session->replay->layers);
    replay_close(session->replay);
    replay_options_free(&session->options);
}

static void show_progress(void *progress, const Replay *replay) {
    progress_update(progress, replay->pipeline->delivered, replay_progress(replay));
}

bool session_run(Session *session, int64_t last_frame, Error *error) {
    Progress progress = progress_begin("frames");
    bool ok = replay_play(session->replay, last_frame, (ReplayWatcher){&progress, show_progress}, error);
    progress_end(&progress);
    return ok;
}

StatsOptions session_stats_options(const Session *session) {
    StatsOptions options = replay_stats_options(session->replay, 0);
    options.trace_path = session->plan.playback.path;
    options.warmup = session->options.warmup;
    return options;
}

RunSetup session_setup(const Session *session) {
    return replay_end(session->replay, 0, true).setup;
}
