// Plans a frame: decides and uploads all that it needs from the scene, so that it can be recorded again without it.
#pragma once

#include "vsm/pipeline.h"

// Drains the pipeline first where a buffer that earlier frames use must change.
bool plan_frame(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error);
