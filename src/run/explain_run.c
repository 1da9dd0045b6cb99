#include "run/explain_run.h"

#include <inttypes.h>

static bool explain_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    ExplainRun *run = context;
    FrameResult timed = *result;
    timed.stats = cost_model_timed(&run->cost_model, &result->stats);
    explanation_add(&run->explanation, playback_scene(run->session->replay->playback), &timed);
    return !run->also.on_frame || run->also.on_frame(run->also.context, configuration, &timed, error);
}

static bool is_wanted(void *context, int64_t frame) {
    return frame >= ((const ExplainRun *)context)->explanation.selection.first;
}

static bool check_selection(const ExplainRun *run, Error *error) {
    const Explanation *explanation = &run->explanation;
    const Selection *selection = &explanation->selection;
    if (explanation->totals.frames || !explanation->frames_seen || !run->complete)
        return true;
    if (explanation->frames_seen <= selection->warmup)
        return fail_input(error, "--warmup %" PRIu64 " leaves no frame to explain", selection->warmup);
    if (selection->mark)
        return fail_input(error, "none of the frames has the mark '%s'; `vsmsim show` lists a run's marks",
                          selection->mark);
    int64_t last = playback_scene(run->session->replay->playback)->frame;
    return fail_input(error, "there is no such frame to explain: the replay %s at frame %" PRId64,
                      last > selection->last ? "starts" : "ends", last);
}

bool explain_run(ExplainRun *run, Session *session, Error *error) {
    run->session = session;
    CounterSet counters = counter_set_of(run->parts);
    session->plan.outputs = (Outputs){counters, .evidence = true};
    if (!cost_model_extend(&run->cost_model, &counters, error))
        return false;
    run->explanation.analyzes = true;
    run->explanation.projects = run->parts.shading;
    run->explanation.totals.has_error = run->parts.error;
    run->explanation.totals.timed = run->cost_model.given;
    session->plan.observer = (Observer){run, .on_frame = explain_frame, .is_wanted = is_wanted};
    if (!session_open(session, error) || !session_play(session, run->explanation.selection.last, error))
        return false;
    run->complete = !session->replay->interrupted;
    explanation_finish(&run->explanation);
    run->advice = advise(&run->explanation, replay_settings(session->replay, 0));
    return check_selection(run, error);
}

void explain_run_free(ExplainRun *run) {
    advice_free(run->advice);
    explanation_free(&run->explanation);
}
