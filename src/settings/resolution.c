#include "settings/resolution.h"

#include "base/maths.h"

#include <math.h>

// In pixels. A share such as 1440 / 2160 is not exact, and its rounding must not add a row.
static const double ROUNDING_SLACK = 1e-6;

uint32_t rendered_pixels(uint32_t output_pixels, double percentage) {
    return (uint32_t)ceil(output_pixels * percentage / 100 - ROUNDING_SLACK);
}

bool resolution_limit(const Settings *settings, uint32_t output_rows, double *percentage, SettingId *limit) {
    double wanted = output_rows * settings_real(settings, SETTING_SCREEN_PERCENTAGE) / 100;
    double fewest = settings_real(settings, SETTING_SCREEN_PERCENTAGE_MIN_RESOLUTION);
    double most = settings_real(settings, SETTING_SCREEN_PERCENTAGE_MAX_RESOLUTION);
    bool capped = most > 0 && MAX(wanted, fewest) > most;
    if (!capped && wanted >= fewest)
        return false;
    const SettingInfo *range = &setting_table[SETTING_SCREEN_PERCENTAGE];
    *limit = capped ? SETTING_SCREEN_PERCENTAGE_MAX_RESOLUTION : SETTING_SCREEN_PERCENTAGE_MIN_RESOLUTION;
    *percentage = MIN(MAX(100 * settings_real(settings, *limit) / output_rows, range->minimum), range->maximum);
    return true;
}
