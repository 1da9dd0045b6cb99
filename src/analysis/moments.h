// Welford's running moments of pairs.
#pragma once

#include <math.h>

typedef struct {
    double count, mean_x, mean_y, xx, yy, xy;
} Moments;

// Passes over a pair with a NaN.
static inline void moments_add(Moments *m, double x, double y) {
    if (isnan(x) || isnan(y))
        return;
    double dx = x - m->mean_x, dy = y - m->mean_y;
    m->count++;
    m->mean_x += dx / m->count;
    m->mean_y += dy / m->count;
    m->xx += dx * (x - m->mean_x);
    m->yy += dy * (y - m->mean_y);
    m->xy += dx * (y - m->mean_y);
}

// Pearson's. NaN if either side is constant.
static inline double moments_correlation(const Moments *m) {
    return m->xx > 0 && m->yy > 0 ? fmax(-1, fmin(1, m->xy / sqrt(m->xx * m->yy))) : NAN;
}
