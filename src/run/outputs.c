#include "run/outputs.h"

#include "features/error/error_meter.h"
#include "features/explain/attribution.h"
#include "features/share/sharing.h"

static bool needs_pool(const Outputs *outputs) {
    return !counter_set_is_empty(&outputs->counters) || outputs->log == LOG_PAGE_STATES || outputs->evidence ||
           outputs->costs || outputs->picture.mode != PICTURE_NONE;
}

Features features_for(const Outputs *outputs, Gpu *gpu, size_t configurations) {
    Features features = {0};
    Feature **next = features.all;
    if (configurations > 1)
        *next++ = sharing_feature_create();
    // Pictures need all the drawing in any case, so a trace may turn to such a policy at any time.
    features.steering = steering_create(gpu, outputs->costs || outputs->picture.mode != PICTURE_NONE);
    *next++ = &features.steering->feature;
    if (needs_pool(outputs)) {
        features.policies = policy_feature_create(gpu);
        *next++ = &features.policies->feature;
    }
    if (outputs->evidence)
        *next++ = attribution_feature_create(gpu);
    if (counter_set_has_any_of(&outputs->counters, "error"))
        *next++ = error_meter_create(gpu, NULL, outputs->truth);

    bool counts_stale = counter_set_has_any_of(&outputs->counters, "stale");
    ProjectorOptions projection = {.every_frame = counts_stale || counter_set_has_any_of(&outputs->counters, "shading"),
                                   .blames = counts_stale || outputs->picture.mode == PICTURE_STALE,
                                   .picture = outputs->picture};
    if (!projection.every_frame && outputs->picture.mode == PICTURE_NONE)
        return features;
    Projector *projector = projector_create(gpu, projection);
    if (projection.blames) {
        features.verifier = verifier_create(projector, outputs->blames);
        *next++ = &features.verifier->feature;
    }
    if (outputs->picture.mode == PICTURE_ERROR)
        *next++ = error_meter_create(gpu, projector, NULL);
    *next++ = &projector->feature;
    if (outputs->second_mode != PICTURE_NONE) {
        ProjectorOptions second = {.picture = outputs->picture};
        second.picture.mode = outputs->second_mode;
        *next = &projector_create(gpu, second)->feature;
    }
    return features;
}
