#include "base/progress.h"

#include "base/clock.h"
#include "base/system.h"
#include "base/text.h"

#include <math.h>

static const double REDRAW_SECONDS = 0.1;
static const char FULL_BAR[] = "========================";

Progress progress_begin(const char *unit) {
    double now = clock_seconds();
    return (Progress){.unit = unit, .started_at = now, .drawn_at = now, .enabled = stream_is_terminal(stderr)};
}

void progress_update(Progress *progress, uint64_t done, double share) {
    if (!progress->enabled || clock_seconds() - progress->drawn_at < REDRAW_SECONDS)
        return;
    progress->drawn_at = clock_seconds();
    double elapsed = progress->drawn_at - progress->started_at;
    char bar[80] = "";
    if (share > 0 && share <= 1) {
        int width = (int)sizeof FULL_BAR - 1;
        snprintf(bar, sizeof bar, "[%-*.*s] %3.0f%%  %.0f s left  ", width, (int)(share * width), FULL_BAR,
                 floor(100 * share), ceil(elapsed / share - elapsed));
    }
    fprintf(stderr, "\r%s%s %s, %s/s\033[K", bar, number_text_grouped((double)done).text, progress->unit,
            number_text_grouped((double)done / elapsed).text);
}

void progress_end(Progress *progress) {
    if (progress->enabled && progress->drawn_at > progress->started_at)
        fputs("\r\033[K", stderr);
    progress->enabled = false;
}
