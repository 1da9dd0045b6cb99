// --raster hardware: shadow depths through the graphics pipeline (6.4). It is the baseline for speed, and not exact.
#pragma once

#include "vsm/pass.h"

void hardware_prepare_draws(const Pass *pass, uint32_t post);
// After a barrier.
void hardware_draw(const Pass *pass, uint32_t post);
