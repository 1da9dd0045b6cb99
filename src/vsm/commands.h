// Turns a dispatch into Vulkan's commands.
#pragma once

#include "vsm/dispatch.h"

// Specialization constant 0.
uint32_t dispatch_variant(const Dispatch *dispatch);
// `step` is as in PassArguments.
void dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);
