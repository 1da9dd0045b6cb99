#include "analysis/explain/totals.h"

#include "base/maths.h"

bool totals_add(Totals *totals, const Selection *selection, uint64_t *frames_seen, const FrameStats *frame) {
    if (++*frames_seen <= selection->warmup || !selection_covers(selection, frame))
        return false;
    if (!totals->frames++)
        totals->first_frame = totals->peak_frame = frame->frame;
    totals->last_frame = frame->frame;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        totals->counters[id] += frame->counters[id];
    uint64_t requested = frame->counters[COUNTER_PAGES_REQUESTED];
    double bias = counter_value(frame, COUNTER_RESOLUTION_GLOBAL_BIAS);
    if (requested > totals->peak_requested) {
        totals->peak_requested = requested;
        totals->peak_frame = frame->frame;
    }
    totals->largest_pool = MAX(totals->largest_pool, frame->counters[COUNTER_PAGES_POOL]);
    totals->overflow_frames += frame->counters[COUNTER_PAGES_OVERFLOW] > 0;
    totals->overflow_demand += frame->counters[COUNTER_PAGES_OVERFLOW] ? requested : 0;
    totals->biased_frames += bias > 0;
    totals->peak_bias = MAX(totals->peak_bias, bias);
    totals->full_demand = MAX(totals->full_demand, (double)requested * exact_exp2(2 * bias));
    return true;
}

uint64_t totals_redrawn(const Totals *totals) {
    return totals->counters[COUNTER_PAGES_NEW] + totals->counters[COUNTER_PAGES_DYNAMIC_INVALIDATED];
}

uint64_t totals_triangles(const Totals *totals) {
    return totals->counters[COUNTER_WORK_STATIC_TRIANGLES] + totals->counters[COUNTER_WORK_DYNAMIC_TRIANGLES];
}

double totals_ms_per_frame(const Totals *totals) {
    double stored = (double)totals->counters[COUNTER_TIME_SHADOW_MS];
    return stored / counter_table[COUNTER_TIME_SHADOW_MS].scale / (double)MAX(totals->frames, 1);
}

double totals_error_percent(const Totals *totals) {
    return 100 * (double)totals->counters[COUNTER_ERROR_WRONG] / (double)MAX(totals->counters[COUNTER_ERROR_PAIRS], 1);
}
