#include "run/sweep/writers.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { MOST_HELD_FRAMES = 64 };

typedef struct {
    Writers *writers;
    const StatsOptions *options;
} Opening;

static bool open_one(void *context, size_t index, Error *error) {
    const Opening *opening = context;
    opening->writers->each[index] = stats_writer_open(&opening->options[index], error);
    return opening->writers->each[index];
}

bool writers_open(Writers *writers, const StatsOptions *options, size_t count, Error *error) {
    *writers =
        (Writers){NEW_ARRAY(StatsWriter *, count), count, .held = NEW_ARRAY(FrameStats, count * MOST_HELD_FRAMES)};
    return parallel_try(count, open_one, &(Opening){writers, options}, error);
}

bool writers_add(Writers *writers, size_t index, const FrameStats *frame, Error *error) {
    if (index == 0)
        arrput(writers->marks, frame->mark ? copy_text(frame->mark) : NULL);
    size_t held_count = arrlenu(writers->marks);
    FrameStats *held = &writers->held[index * MOST_HELD_FRAMES + held_count - 1];
    *held = *frame;
    held->mark = arrlast(writers->marks);
    return held_count < MOST_HELD_FRAMES || index + 1 < writers->count || writers_flush(writers, error);
}

static bool flush_one(void *context, size_t index, Error *error) {
    const Writers *writers = context;
    for (size_t i = 0; i < arrlenu(writers->marks); i++)
        if (!stats_writer_add(writers->each[index], &writers->held[index * MOST_HELD_FRAMES + i], error))
            return false;
    return true;
}

bool writers_flush(Writers *writers, Error *error) {
    bool ok = parallel_try(writers->count, flush_one, writers, error);
    texts_free(writers->marks);
    writers->marks = NULL;
    return ok;
}

void writers_discard(Writers *writers) {
    for (size_t i = 0; i < writers->count; i++)
        if (writers->each[i])
            stats_writer_discard(writers->each[i]);
}

void writers_free(Writers *writers) {
    free(writers->each);
    free(writers->held);
    texts_free(writers->marks);
}
