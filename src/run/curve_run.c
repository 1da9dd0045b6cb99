#include "run/curve_run.h"

#include "base/memory.h"

#include <string.h>

static void start_log(CurveRun *run, const Settings *settings) {
    CurveResult *result = &run->result;
    result->load_limit = settings_real(settings, SETTING_DYNAMIC_RES_MAX_PAGE_POOL_LOAD_FACTOR);
    result->max_page_age = settings_int(settings, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST);
    run->log = request_log_create(result->max_page_age);
}

bool curve_run_read(CurveRun *run, const char *path, Error *error) {
    const ReplayOptions *options = &run->session.options;
    Settings settings;
    if (!setting_layers_resolve(&options->layers, &settings, error))
        return false;
    start_log(run, &settings);
    return request_log_read(run->log, path, options->frame_limit, error);
}

static bool log_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    CurveRun *run = context;
    // Not before now, because a trace may assign its settings in its first frame.
    if (!run->log)
        start_log(run, replay_settings(run->session.replay, configuration));
    arrsetlen(run->ids, frame->page_count);
    for (size_t i = 0; i < frame->page_count; i++)
        run->ids[i] = frame->pages[i].id;
    RequestFrame requests = {frame->stats.frame,   run->ids,        frame->page_count, frame->dropped_ids,
                             frame->dropped_count, frame->held_ids, frame->held_count};
    return request_log_add(run->log, &requests, error);
}

// Without dynamic resolution the requests do not depend on the pool.
bool curve_run_replay(CurveRun *run, Error *error) {
    Session *session = &run->session;
    const char *bias = setting_table[SETTING_DYNAMIC_RES_MAX_RESOLUTION_LOD_BIAS].name;
    if (!setting_layers_assign(&session->options.layers, LAYER_VARY, bias, "0", "curve", error))
        return false;
    session->plan.outputs.log = LOG_REQUESTS;
    session->plan.observer = (Observer){run, .on_frame = log_frame};
    if (!session_open(session, error) || !session_play(session, ALL_FRAMES, error))
        return false;
    const Settings *last = replay_settings(session->replay, 0);
    if (!run->log)
        start_log(run, last);
    if (session->replay->interrupted)
        warning("interrupted: the figures cover only the frames so far");
    if (settings_int(last, SETTING_CACHE_MAX_PAGE_AGE_SINCE_LAST_REQUEST) != run->result.max_page_age)
        warning("the trace changes the age at which pages expire; the figures keep to the first");
    run->result.setup = session_setup(session);
    memcpy(run->result.resolution, playback_scene(session->replay->playback)->resolution,
           sizeof run->result.resolution);
    return true;
}

void curve_run_free(CurveRun *run) {
    session_close(&run->session);
    request_log_free(run->log);
    arrfree(run->ids);
    curve_result_free(&run->result);
}
