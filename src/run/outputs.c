#include "run/outputs.h"

#include "features/explain/attribution.h"
#include "features/share/sharing.h"

#include <string.h>

// Of one group, or of any if that is NULL.
static bool counts_any_of(const Outputs *outputs, const char *group) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (outputs->counters.has[id] && (!group || strcmp(counter_table[id].group, group) == 0))
            return true;
    return false;
}

static bool needs_pool(const Outputs *outputs) {
    return outputs->counters.depth_hash || counts_any_of(outputs, NULL) || outputs->log == LOG_PAGE_STATES ||
           outputs->evidence || outputs->picture.mode != PICTURE_NONE;
}

Features features_for(const Outputs *outputs, Gpu *gpu, size_t configurations) {
    Features features = {0};
    Feature **next = features.all;
    if (configurations > 1)
        *next++ = sharing_feature_create();
    if (needs_pool(outputs)) {
        features.policies = policy_feature_create(gpu);
        *next++ = &features.policies->feature;
    }
    if (outputs->evidence)
        *next++ = attribution_feature_create(gpu);

    bool counts_stale = counts_any_of(outputs, "stale");
    ProjectorOptions projection = {.every_frame = counts_stale || counts_any_of(outputs, "shading"),
                                   .blames = counts_stale || outputs->picture.mode == PICTURE_STALE,
                                   .picture = outputs->picture};
    if (!projection.every_frame && outputs->picture.mode == PICTURE_NONE)
        return features;
    Projector *projector = projector_create(gpu, projection);
    if (projection.blames) {
        features.verifier = verifier_create(projector, outputs->blames);
        *next++ = &features.verifier->feature;
    }
    *next = &projector->feature;
    return features;
}
