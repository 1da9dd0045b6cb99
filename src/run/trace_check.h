// Reads a trace to its end without a GPU, to find any fault that a replay would.
#pragma once

#include "scene/census.h"
#include "scene/playback.h"

// `census` may be NULL.
bool check_trace(Playback *playback, Census *census, Error *error);
