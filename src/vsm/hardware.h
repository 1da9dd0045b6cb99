// --raster hardware: shadow depths through the graphics pipeline (6.4). It is a cross-check, and not exact.
#pragma once

#include "vsm/draw.h"

// Follows that round's occlusion test, in place of the compute rasterizer.
void hardware_add_rasterizer(const Drawing *drawing, uint32_t round);
