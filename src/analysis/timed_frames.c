#include "analysis/timed_frames.h"

#include "analysis/lag.h"
#include "base/memory.h"

#include <math.h>

enum { HITCH_ROUNDS = 3 };
// A hitch takes the first so many times its predicted time, and misses that by the second so many mean misses.
static const double HITCH_TIME = 2, HITCH_MISS = 10;

// An stb_ds array, without the frames for which the capture has no time, or 0.
static TimedFrame *frames_at_lag(const FrameTable *run, const FrameTable *capture, int lag) {
    TimedFrame *frames = NULL;
    for (size_t row = 0; row < arrlenu(run->frames); row++) {
        int64_t number = run->frames[row];
        TimedFrame frame = {.x = {1}, .time = frame_table_value(capture, COUNTER_TIME_SHADOW_MS, number + lag)};
        bool whole = frame.time > 0;
        double *x = frame.x;
        for (CounterId id = 0; id < COUNTER_COUNT; id++) {
            if (run->set.has[id]) {
                *++x = frame_table_value(run, id, number);
                whole &= !isnan(*x);
            }
        }
        if (whole)
            arrput(frames, frame);
    }
    return frames;
}

// A game stalls now and then, as when it compiles a shader, and one such frame would outweigh all others in a sum of
// squares. Gives the weights of a fit that leaves the hitches out.
static void mark_hitches(TimedFrame *frames, size_t terms, double weights[MAX_TERMS]) {
    size_t count = arrlenu(frames);
    for (int round = 0, found = 1; found; round++) {
        NormalEquations equations = {.terms = terms};
        for (size_t i = 0; i < count; i++)
            if (!frames[i].is_hitch)
                equations_add_sample(&equations, frames[i].x, frames[i].time, 1);
        equations_solve(&equations, weights);
        double usual_miss = 0;
        for (size_t i = 0; i < count; i++)
            if (!frames[i].is_hitch)
                usual_miss += fabs(frames[i].time - weighted_sum(weights, frames[i].x, terms)) / equations.samples;
        found = 0;
        for (size_t i = 0; round < HITCH_ROUNDS && i < count; i++) {
            double time = weighted_sum(weights, frames[i].x, terms);
            if (!frames[i].is_hitch && frames[i].time > fmax(HITCH_TIME * time, time + HITCH_MISS * usual_miss))
                found = frames[i].is_hitch = true;
        }
    }
}

// Sets the steps of the time beside those of its best prediction.
static LagTrial try_lag(const FrameTable *run, const FrameTable *capture, size_t terms, int lag) {
    TimedFrame *frames = frames_at_lag(run, capture, lag);
    double weights[MAX_TERMS];
    mark_hitches(frames, terms, weights);
    LagTrial trial = {0};
    for (size_t term = 1; term < terms; term++)
        trial.fitted += weights[term] > 0;
    for (size_t i = 1; i < arrlenu(frames); i++)
        if (!frames[i].is_hitch && !frames[i - 1].is_hitch)
            lag_trial_add(&trial,
                          weighted_sum(weights, frames[i].x, terms) - weighted_sum(weights, frames[i - 1].x, terms),
                          frames[i].time - frames[i - 1].time);
    arrfree(frames);
    return trial;
}

TimedFrames timed_frames_line_up(const FrameTable *run, const FrameTable *capture, size_t terms) {
    LagTrial trials[MAX_LAG + 1];
    for (int lag = 0; lag <= MAX_LAG; lag++)
        trials[lag] = try_lag(run, capture, terms, lag);
    int lag = lag_choose(trials);
    TimedFrames timed = {.lag = lag == NO_LAG ? 0 : lag, .lag_found = lag != NO_LAG};
    TimedFrame *all = frames_at_lag(run, capture, timed.lag);
    double weights[MAX_TERMS];
    mark_hitches(all, terms, weights);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (!all[i].is_hitch)
            arrput(timed.frames, all[i]);
    timed.hitches = arrlenu(all) - arrlenu(timed.frames);
    arrfree(all);
    return timed;
}
