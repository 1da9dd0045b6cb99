#include "analysis/agreement.h"

#include "base/memory.h"

static double step_into(const FrameTable *table, CounterId id, int64_t frame) {
    return frame_table_value(table, id, frame) - frame_table_value(table, id, frame - 1);
}

static void find_lag(Agreement *agreement, const FrameTable *run, const FrameTable *capture) {
    LagTrial trials[MAX_LAG + 1] = {0};
    for (int lag = 0; lag <= MAX_LAG; lag++)
        for (size_t row = 0; row < arrlenu(run->frames); row++)
            lag_trial_add(&trials[lag], step_into(run, agreement->counter, run->frames[row]),
                          step_into(capture, agreement->counter, run->frames[row] + lag));
    int lag = lag_choose(trials);
    agreement->lag_found = lag != NO_LAG;
    agreement->lag = agreement->lag_found ? lag : 0;
}

static void measure(Agreement *agreement, const FrameTable *run, const FrameTable *capture) {
    Moments values = {0};
    for (size_t row = 0; row < arrlenu(run->frames); row++)
        moments_add(&values, frame_table_value(run, agreement->counter, run->frames[row]),
                    frame_table_value(capture, agreement->counter, run->frames[row] + agreement->lag));
    agreement->frames = (uint64_t)values.count;
    agreement->run_mean = values.mean_x;
    agreement->capture_mean = values.mean_y;
    agreement->correlation = moments_correlation(&values);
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
