// Replays a small built-in trace that takes every route through the rasterizer, and compares its frames with the
// golden ones.
#pragma once

#include "gpu/adapter.h"

typedef struct {
    bool ran;
    Error failure; // a difference is a failed check, whose message names the first one
} DeviceCheck;

// Checks each usable device of gpu_list() that `choice` means, or all if it is NULL. `checks` has a zeroed entry for
// each device. Fails as the last failing device did, or if there was none to check.
bool device_check_each(const GpuInfo *devices, const char *choice, DeviceCheck *checks, Error *error);
