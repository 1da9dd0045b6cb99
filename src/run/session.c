#include "run/session.h"

#include "base/interrupt.h"
#include "base/pipe_copy.h"
#include "base/progress.h"
#include "run/trace_what_ifs.h"

void session_init(Session *session, ReplayOptions options, const char *trace) {
    *session = (Session){.options = options};
    session->plan = (ReplayPlan){
        .playback = {.path = trace, .resolution = {options.resolution[0], options.resolution[1]}},
        .device = options.device,
        .frame_limit = options.frame_limit,
        .configurations = &session->options.layers,
        .configuration_count = 1,
        .hardware_raster = options.hardware_raster,
    };
}

bool session_keep_trace(Session *session, Error *error) {
    PlaybackOptions *trace = &session->plan.playback;
    return pipe_copy_make(trace->path, &trace->lines_path, error);
}

bool session_open(Session *session, Error *error) {
    interrupt_catch();
    session->replay = replay_open(&session->plan, error);
    return session->replay;
}

void session_close(Session *session) {
    replay_close(session->replay);
    what_ifs_finish(session->own_what_ifs, session->plan.playback.path);
    setting_layers_free(&session->options.layers);
}

static void show_progress(void *progress, const Replay *replay) {
    progress_update(progress, replay->pipeline->delivered, replay_progress(replay));
}

bool session_play(Session *session, int64_t last_frame, Error *error) {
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
