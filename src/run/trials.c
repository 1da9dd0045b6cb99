#include "run/trials.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"
#include "import/what_ifs.h"

typedef struct {
    const Selection *selection;
    const CostModel *cost_model;
    uint64_t frames_seen;
    Totals *totals;
} TrialCount;

static bool count_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration, (void)error;
    TrialCount *trial = context;
    FrameStats timed = cost_model_timed(trial->cost_model, &result->stats);
    totals_add(trial->totals, trial->selection, &trial->frames_seen, &timed);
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

static bool try_remedy(const ExplainRun *run, Advice *advice, Error *error) {
    TrialCount trial = {&run->explanation.selection, &run->cost_model, .totals = &advice->trial};
    advice->trial.timed = run->cost_model.given;
    Session session = {.options.layers = setting_layers_copy(run->session->plan.configurations),
                       .plan = run->session->plan};
    session.plan.configurations = &session.options.layers;
    session.plan.gpu = run->session->replay->pipeline->gpu;
    session.plan.outputs = (Outputs){.counters = counter_set_of((StatsParts){0})};
    session.plan.observer = (Observer){&trial, .on_frame = count_frame};
    WhatIfs *what_ifs = session.plan.playback.what_ifs = what_ifs_copy(session.plan.playback.what_ifs);
    char *fields = remedy_instance_fields(&advice->remedy);
    if (advice->remedy.edit != EDIT_NONE && !fields)
        session.plan.editor = (SceneEditor){&advice->remedy, begin_editing, edited_scene_follow, end_editing};
    bool ok = (!fields || field_rules_add(&what_ifs->rules[TARGET_INSTANCES], advice->remedy.target, fields, error)) &&
              apply_settings(&advice->remedy, &session.options.layers, error) && session_open(&session, error) &&
              session_play(&session, trial.selection->last, error);
    advice->tried = ok && !session.replay->interrupted;
    session_close(&session);
    if (!interrupt_requested()) // see replay_close()
        what_ifs_free(what_ifs);
    free(fields);
    return ok || interrupt_requested();
}

// A trial that fails, as with a pool too large for the device, does not cost the user the explanation.
void trials_run(ExplainRun *run) {
    for (size_t i = 0; i < arrlenu(run->advice) && !interrupt_requested(); i++) {
        Advice *advice = &run->advice[i];
        Error error = {0};
        if (remedy_can_be_tried(&advice->remedy) && !try_remedy(run, advice, &error))
            warning("could not try suggestion %zu: %s", i + 1, error.message);
    }
}
