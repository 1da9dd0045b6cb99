// The rendering resolution: a share of the trace's, which the limits on its rows may override.
#pragma once

#include "settings/settings.h"

// The pixels rendered along `output_pixels` of the trace's.
uint32_t rendered_pixels(uint32_t output_pixels, double percentage);
// The percentage that keeps the rendered rows within the settings' limits, and the limit that forces it. Returns
// false if r.ScreenPercentage already does.
bool resolution_limit(const Settings *settings, uint32_t output_rows, double *percentage, SettingId *limit);
