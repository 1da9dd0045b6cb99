// A pipe can be read only once, and some commands replay their trace several times.
#pragma once

#include "base/error.h"
#include "scene/playback.h"

// If the trace comes through a pipe, points `trace` at a copy, which lasts as long as the process.
bool pipe_copy_make(PlaybackOptions *trace, Error *error);
