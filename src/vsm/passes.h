// The list of a frame's passes.
#pragma once

#include "vsm/pipeline.h"

// Adds the core's passes and the features', and leaves out those that no wanted output depends on.
void passes_declare(Pipeline *pipeline);
// For a shader that includes invalidate/walk.glsl: adds it for the narrow rectangles and for the wide ones.
void passes_add_invalidation_walk(PassList *list, Pass pass);
