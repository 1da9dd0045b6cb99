// VSMSIM_NOISE for the buffers that a frame writes before it reads.
#pragma once

#include "vsm/frame.h"

// Overwrites what the previous frame left in them. It is a pass of its own, since that frame may have halted and still
// need them. `step` is as in PassArguments.
void noise_record(const Frame *frame, uint32_t step);
