#include "cli/session.h"

#include "base/interrupt.h"
#include "settings/notices.h"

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
    return import_for_playback(arguments, &session->plan.playback, error);
}

bool session_open(Session *session, Error *error) {
    session->replay = replay_open(&session->plan, error);
    interrupt_catch();
    session->progress = progress_begin("frames");
    return session->replay;
}

void session_close(Session *session) {
    if (session->replay && session->warns_of_settings)
        setting_layers_warn(session->replay->layers);
    replay_close(session->replay);
    replay_options_free(&session->options);
}

bool session_step(Session *session, Error *error) {
    Replay *replay = session->replay;
    bool ok = replay_step(replay, error);
    if (ok && !replay->ended)
        progress_update(&session->progress, replay->pipeline->delivered, replay_progress(replay));
    else
        progress_end(&session->progress);
    return ok;
}

bool session_run(Session *session, Error *error) {
    while (!session->replay->ended)
        if (!session_step(session, error))
            return false;
    return true;
}

StatsOptions session_stats_options(const Session *session) {
    StatsOptions options = replay_stats_options(session->replay, 0);
    options.trace_path = session->plan.playback.path;
    options.warmup = session->options.warmup;
    return options;
}
