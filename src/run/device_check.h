// Replays a small built-in trace that takes every route through the rasterizer, and compares its frames with the
// golden ones.
#pragma once

#include "base/error.h"

// `device` is as for gpu_open(). A difference is a failed check, whose message names the first one.
bool device_check(const char *device, Error *error);
