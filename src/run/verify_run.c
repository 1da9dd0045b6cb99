#include "run/verify_run.h"

static bool add_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration, (void)error;
    verdict_add(context, result->stats.frame, result->findings);
    return true;
}

bool verify_run(Session *session, Verdict *verdict, Error *error) {
    session->plan.observer = (Observer){verdict, .on_frame = add_frame};
    session->plan.outputs = (Outputs){counter_set_of((StatsParts){.stale = true}), .blames = true};
    if (!session_open(session, error) || !session_play(session, ALL_FRAMES, error))
        return false;
    verdict->setup = session_setup(session);
    verdict_finish(verdict);
    return true;
}
