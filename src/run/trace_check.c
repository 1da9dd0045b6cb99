#include "run/trace_check.h"

#include "base/progress.h"

bool check_trace(Playback *playback, TraceTotals *totals, Error *error) {
    SettingLayers layers = {0};
    Progress progress = progress_begin("frames");
    Step step = STEP_FRAME;
    for (uint64_t frames = 1; step == STEP_FRAME; frames++) {
        step = playback_assign_settings(playback, &layers, error) ? playback_next(playback, error) : STEP_FAILED;
        if (step == STEP_FRAME && totals)
            trace_totals_add_frame(totals, playback_scene(playback));
        progress_update(&progress, frames, playback_progress(playback));
    }
    progress_end(&progress);
    setting_layers_free(&layers);
    return step == STEP_END;
}
