#include "stats/frame_table.h"

#include "base/memory.h"

#include <math.h>

void frame_table_add(FrameTable *table, const FrameStats *frame) {
    arrput(table->frames, frame->frame);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (table->set.has[id])
            arrput(table->columns[id], frame->counters[id]);
}

void frame_table_free(FrameTable *table) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        arrfree(table->columns[id]);
    arrfree(table->frames);
}

static int compare_frames(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

uint64_t frame_table_stored(const FrameTable *table, CounterId id, int64_t frame) {
    if (!table->columns[id])
        return NO_VALUE;
    size_t count = arrlenu(table->frames), row = (size_t)(frame - table->frames[0]);
    if (row < count && table->frames[row] == frame) // as it is unless frames are skipped
        return table->columns[id][row];
    const int64_t *found = bsearch(&frame, table->frames, count, sizeof frame, compare_frames);
    return found ? table->columns[id][found - table->frames] : NO_VALUE;
}

double frame_table_value(const FrameTable *table, CounterId id, int64_t frame) {
    uint64_t stored = frame_table_stored(table, id, frame);
    return stored == NO_VALUE ? NAN : (double)stored / counter_table[id].scale;
}
