#include "analysis/lag.h"

#include <stdbool.h>

// Four standard deviations, squared: chance gets a try for each lag and each counter.
static const double LEAST_EVIDENCE = 16;
// What the best of a dozen unrelated counters would add to it.
static const double EVIDENCE_PER_WEIGHT = 4;
// A spike is two steps. One or two spikes on each side meet under some lag too easily.
static const double LEAST_AGREEING_STEPS = 4.5;
// Lags that leave less unexplained are equal, as with a periodic counter.
static const double ROUNDING = 1e-9;

// The root keeps a single spike, such as a hitch or the run's cold start, from deciding.
static double damped(double step) {
    return copysign(sqrt(fabs(step)), step);
}

void lag_trial_add(LagTrial *trial, double run_step, double capture_step) {
    double x = damped(run_step), y = damped(capture_step);
    if (isnan(x * y))
        return;
    moments_add(&trial->steps, x, y);
    trial->products += x * y;
    trial->squared_products += x * y * x * y;
}

// By Kish's effective sample size: n equal products give n, and one that dwarfs the others gives 1.
static bool rests_on_enough_steps(const LagTrial *trial) {
    return trial->products * trial->products > LEAST_AGREEING_STEPS * trial->squared_products;
}

// The steps beyond those that a correlation and the fitted weights use up.
static double freedom(const LagTrial *trial) {
    return trial->steps.count - 3 - trial->fitted;
}

// Twice the log of the likelihood ratio against unrelated steps, for each step.
static double strength(const LagTrial *trial) {
    double r = moments_correlation(&trial->steps);
    return r > 0 && freedom(trial) > 0 ? -log(fmax(ROUNDING, 1 - r * r)) : 0;
}

int lag_choose(const LagTrial trials[MAX_LAG + 1]) {
    int best = 0;
    for (int lag = 1; lag <= MAX_LAG; lag++)
        if (strength(&trials[lag]) > strength(&trials[best]) + ROUNDING)
            best = lag;
    double lead = strength(&trials[best]) - (best ? strength(&trials[0]) : 0);
    double evidence = lead * freedom(&trials[best]) - EVIDENCE_PER_WEIGHT * trials[best].fitted;
    return evidence >= LEAST_EVIDENCE && rests_on_enough_steps(&trials[best]) ? best : NO_LAG;
}
