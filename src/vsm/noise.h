// Under VSMSIM_NOISE, fills the buffers that a frame writes before it reads with random bits, so that a read of what
// was never written changes a result.
#pragma once

#include "vsm/frame.h"

// Overwrites what the previous frame left in them. A shader does it rather than a transfer, since it must do nothing
// if that frame has halted and still needs them. `step` is as in PassArguments.
void noise_record(const Frame *frame, Stream stream, uint32_t step);
