#include "analysis/agreement.h"

#include "base/memory.h"

#include <math.h>

// A lag counts once Student's t for its correlation reaches this. Chance gets nine tries.
static const double LEAST_T = 4;
static const double LEAST_STEPS = 5;

// Welford's running moments of pairs.
typedef struct {
    double count, mean_x, mean_y, xx, yy, xy;
} Moments;

static void moments_add(Moments *m, double x, double y) {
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

static double correlation(const Moments *m) {
    return m->xx > 0 && m->yy > 0 ? fmax(-1, fmin(1, m->xy / sqrt(m->xx * m->yy))) : NAN;
}

// Counters drift slowly, so only their steps tell one lag from the next. The root keeps a single spike, such as the
// run's cold start, from deciding.
static double step_into(const FrameTable *table, CounterId id, int64_t frame) {
    double step = frame_table_value(table, id, frame) - frame_table_value(table, id, frame - 1);
    return copysign(sqrt(fabs(step)), step);
}

static void find_lag(Agreement *agreement, const FrameTable *run, const FrameTable *capture) {
    double best = 0;
    for (int lag = 0; lag <= MAX_LAG; lag++) {
        Moments steps = {0};
        for (size_t row = 0; row < arrlenu(run->frames); row++)
            moments_add(&steps, step_into(run, agreement->counter, run->frames[row]),
                        step_into(capture, agreement->counter, run->frames[row] + lag));
        double r = correlation(&steps);
        bool significant = steps.count >= LEAST_STEPS && r * r * (steps.count - 2) >= LEAST_T * LEAST_T * (1 - r * r);
        // Of lags that are equal but for rounding, as with a periodic counter, the shortest wins.
        if (significant && r > best + 1e-9) {
            best = r;
            agreement->lag = lag;
            agreement->lag_found = true;
        }
    }
}

static void measure(Agreement *agreement, const FrameTable *run, const FrameTable *capture) {
    Moments values = {0};
    for (size_t row = 0; row < arrlenu(run->frames); row++)
        moments_add(&values, frame_table_value(run, agreement->counter, run->frames[row]),
                    frame_table_value(capture, agreement->counter, run->frames[row] + agreement->lag));
    agreement->frames = (uint64_t)values.count;
    agreement->run_mean = values.mean_x;
    agreement->capture_mean = values.mean_y;
    agreement->correlation = correlation(&values);
}

Agreement *agreements_find(const FrameTable *run, const FrameTable *capture) {
    Agreement *agreements = NULL;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (!run->set.has[id] || !capture->set.has[id])
            continue;
        Agreement agreement = {.counter = id};
        find_lag(&agreement, run, capture);
        arrput(agreements, agreement);
    }
    int usual = agreements_usual_lag(agreements);
    for (size_t i = 0; i < arrlenu(agreements); i++) {
        if (!agreements[i].lag_found && usual != NO_LAG)
            agreements[i].lag = usual;
        measure(&agreements[i], run, capture);
    }
    return agreements;
}

int agreements_usual_lag(const Agreement *agreements) {
    size_t votes[MAX_LAG + 1] = {0}, most = 0;
    for (size_t i = 0; i < arrlenu(agreements); i++)
        votes[agreements[i].lag] += agreements[i].lag_found;
    int usual = NO_LAG;
    for (int lag = 0; lag <= MAX_LAG; lag++) {
        if (votes[lag] > most) {
            most = votes[lag];
            usual = lag;
        }
    }
    return usual;
}

char *agreements_describe_lag(const Agreement *agreements) {
    int usual = agreements_usual_lag(agreements), least = usual, most = usual;
    if (usual == NO_LAG)
        return copy_text("no lag could be found");
    for (size_t i = 0; i < arrlenu(agreements); i++) {
        least = agreements[i].lag < least ? agreements[i].lag : least;
        most = agreements[i].lag > most ? agreements[i].lag : most;
    }
    return least == most ? format_text("the capture has a lag of %d frame%s", usual, usual == 1 ? "" : "s")
                         : format_text("the capture has a lag of %d to %d frames", least, most);
}

bool agreements_captured_frame(const Agreement *agreements, const FrameTable *capture, int64_t number,
                               FrameStats *frame) {
    *frame = (FrameStats){.frame = number};
    for (size_t i = 0; i < arrlenu(agreements); i++) {
        CounterId id = agreements[i].counter;
        frame->counters[id] = frame_table_stored(capture, id, number + agreements[i].lag);
        if (frame->counters[id] == NO_VALUE)
            return false;
    }
    return true;
}
