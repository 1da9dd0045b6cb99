#include "cli/inquiry.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

static bool explain_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    Inquiry *inquiry = context;
    explanation_add(&inquiry->explanation, playback_scene(inquiry->session->replay->playback), result);
    return !inquiry->also.on_frame || inquiry->also.on_frame(inquiry->also.context, configuration, result, error);
}

static bool run_selection(Session *session, const Selection *selection, Error *error) {
    return session_open(session, error) && session_run(session, selection->last, error);
}

static bool check_selection(const Inquiry *inquiry, Error *error) {
    const Explanation *explanation = &inquiry->explanation;
    const Selection *selection = &explanation->selection;
    if (explanation->totals.frames || !explanation->frames_seen || !inquiry->complete)
        return true;
    if (explanation->frames_seen <= selection->warmup)
        return fail_input(error, "--warmup %" PRIu64 " leaves no frame to explain", selection->warmup);
    if (selection->mark)
        return fail_input(error, "none of the frames has the mark '%s'; `vsmsim show` lists a run's marks",
                          selection->mark);
    int64_t last = playback_scene(inquiry->session->replay->playback)->frame;
    return fail_input(error, "there is no such frame to explain: the replay %s at frame %" PRId64,
                      last > selection->last ? "starts" : "ends", last);
}

bool inquiry_run(Inquiry *inquiry, Session *session, Error *error) {
    inquiry->session = session;
    session->plan.frames.log_pages = session->plan.frames.explain = true;
    session->plan.observer = (Observer){inquiry, .on_frame = explain_frame};
    if (!run_selection(session, &inquiry->explanation.selection, error))
        return false;
    inquiry->complete = !session->replay->interrupted;
    inquiry->advice = advise(&inquiry->explanation, replay_settings(session->replay, 0));
    return check_selection(inquiry, error);
}

typedef struct {
    const Selection *selection;
    uint64_t frames_seen;
    Totals *totals;
} Trial;

static bool count_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration, (void)error;
    Trial *trial = context;
    totals_add(trial->totals, trial->selection, &trial->frames_seen, &result->stats);
    return true;
}

static bool apply_settings(const Remedy *remedy, SettingLayers *layers, Error *error) {
    for (size_t i = 0; i < remedy->setting_count; i++)
        if (!setting_layers_assign(layers, LAYER_VARY, setting_table[remedy->settings[i].id].name,
                                   number_text(remedy->settings[i].value).text, "--try", error))
            return false;
    return true;
}

static void *begin_editing(const void *remedy) {
    EditedScene *edited = NEW(EditedScene);
    edited->remedy = remedy;
    return edited;
}

static void end_editing(void *edited) {
    edited_scene_free(edited);
    free(edited);
}

static bool try_remedy(const Inquiry *inquiry, Advice *advice, Error *error) {
    Trial trial = {&inquiry->explanation.selection, .totals = &advice->trial};
    Session session = {.options.layers = setting_layers_copy(inquiry->session->plan.configurations),
                       .plan = inquiry->session->plan};
    session.plan.configurations = &session.options.layers;
    session.plan.gpu = inquiry->session->replay->pipeline->gpu;
    session.plan.frames = (FrameOptions){.hardware_raster = session.plan.frames.hardware_raster};
    session.plan.observer = (Observer){&trial, .on_frame = count_frame};
    if (advice->remedy.edit != EDIT_NONE)
        session.plan.editor = (SceneEditor){&advice->remedy, begin_editing, edited_scene_follow, end_editing};
    bool ok = apply_settings(&advice->remedy, &session.options.layers, error) &&
              run_selection(&session, trial.selection, error);
    advice->tried = ok && !session.replay->interrupted;
    session_close(&session);
    return ok || interrupt_requested();
}

// A trial that fails, as with a pool too large for the device, does not cost the user the explanation.
void inquiry_try_advice(Inquiry *inquiry) {
    for (size_t i = 0; i < arrlenu(inquiry->advice) && !interrupt_requested(); i++) {
        Advice *advice = &inquiry->advice[i];
        Error error = {0};
        if (remedy_can_be_tried(&advice->remedy) && !try_remedy(inquiry, advice, &error))
            warning("could not try suggestion %zu: %s", i + 1, error.message);
    }
}

void inquiry_free(Inquiry *inquiry) {
    advice_free(inquiry->advice);
    explanation_free(&inquiry->explanation);
}
