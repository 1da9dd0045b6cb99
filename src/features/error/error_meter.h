// Measures the shadows' error: traces rays through the full-detail scene, once for all configurations, and counts the
// pairs of pixel and light for which each one's shadow maps say otherwise.
#pragma once

#include "features/error/truth_log.h"
#include "features/project/projector.h"

// Without `painter` it samples every frame. With one, it traces every pixel of the frames of that projector's
// PICTURE_ERROR, and marks the wrong ones. It must come before its painter among the features.
// `log` is NULL with a painter, and optional without. If it is complete, the truth comes from it and no ray is traced.
// Otherwise the truth is added to it.
Feature *error_meter_create(Gpu *gpu, const Projector *painter, TruthLog *log);
