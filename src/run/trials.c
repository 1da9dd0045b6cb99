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

static bool is_wanted(void *context, int64_t frame) {
    return frame >= ((const TrialCount *)context)->selection->first;
}

// As the command line would take it.
static bool apply(const Cure *cure, SettingLayers *layers, WhatIfs *what_ifs, Error *error) {
    FieldRules *rules = &what_ifs->rules[cure->option == CURE_LIGHTS ? TARGET_LIGHTS : TARGET_INSTANCES];
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(cure->arguments); i++)
        ok = cure->option == CURE_SET
                 ? setting_layers_assign_pair(layers, LAYER_VARY, cure->arguments[i], "--try", error)
                 : field_rules_read(rules, cure->arguments[i], error);
    return ok;
}

static bool try_cure(const ExplainRun *run, Cure *cure, Error *error) {
    TrialCount trial = {&run->explanation.selection, &run->cost_model, .totals = &cure->trial};
    cure->trial = (Totals){.timed = run->cost_model.given, .has_error = run->parts.error};
    Session session = {.options.layers = setting_layers_copy(run->session->plan.configurations),
                       .plan = run->session->plan};
    session.plan.configurations = &session.options.layers;
    session.plan.gpu = run->session->replay->pipeline->gpu;
    session.plan.outputs = (Outputs){.counters = counter_set_of(run->parts)};
    session.plan.observer = (Observer){&trial, .on_frame = count_frame, .is_wanted = is_wanted};
    WhatIfs *what_ifs = session.plan.playback.what_ifs = what_ifs_copy(session.plan.playback.what_ifs);
    bool ok = apply(cure, &session.options.layers, what_ifs, error) && session_open(&session, error) &&
              session_play(&session, trial.selection->last, error);
    cure->tried = ok && !session.replay->interrupted;
    session_close(&session);
    if (!interrupt_requested()) // see replay_close()
        what_ifs_free(what_ifs);
    return ok || interrupt_requested();
}

static bool are_same(const Cure *a, const Cure *b) {
    bool same = a->option == b->option && arrlenu(a->arguments) == arrlenu(b->arguments);
    for (size_t i = 0; same && i < arrlenu(a->arguments); i++)
        same = text_equal(a->arguments[i], b->arguments[i]);
    return same;
}

// Several findings may suggest one change.
static bool recall_trial(const Advice *advice, Cure *cure) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        for (const Cure *other = advice[i].cures; other < arrend(advice[i].cures); other++) {
            if (other->tried && are_same(other, cure)) {
                cure->trial = other->trial;
                return cure->tried = true;
            }
        }
    }
    return false;
}

// A trial that fails, as with a pool too large for the device, does not cost the user the explanation.
void trials_run(ExplainRun *run) {
    for (size_t i = 0; i < arrlenu(run->advice); i++) {
        for (size_t n = 0; n < arrlenu(run->advice[i].cures) && !interrupt_requested(); n++) {
            Cure *cure = &run->advice[i].cures[n];
            Error error = {0};
            if (cure->arguments && !recall_trial(run->advice, cure) && !try_cure(run, cure, &error))
                warning("could not try \"%s\": %s", cure->text, error.message);
        }
    }
    advice_order_by_saving(run->advice, &run->explanation.totals);
}
