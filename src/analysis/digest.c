#include "analysis/digest.h"

#include <string.h>

bool digest_read(Digest *digest, StatsReader *reader, const Selection *selection, DigestWatcher watcher, Error *error) {
    const CounterSet *counters = stats_reader_counters(reader);
    if (!budgets_require(&digest->budgets, counters, error))
        return false;
    digest->budgets.warmup = 0; // they see only the frames after it
    SummaryBuilder builder = {0};
    FrameStats frame;
    ReadStatus status = READ_FRAME;
    for (uint64_t index = 0; (status = stats_reader_next(reader, &frame, error)) == READ_FRAME; index++) {
        if (!selection_covers(selection, &frame))
            continue;
        builder.warmup += index < selection->warmup;
        if (!summary_add(&builder, &frame))
            continue;
        budgets_add(&digest->budgets, &frame);
        trend_add(&digest->trend, &frame);
        stretches_add(&digest->stretches, &frame);
        if (watcher.on_frame)
            watcher.on_frame(watcher.context, counters, &frame);
    }
    digest->summary = summary_finish(&builder, counters);
    stats_reader_ending(reader, &digest->summary);
    return status == READ_END;
}

void digest_write_members(const Digest *digest, JsonWriter *json) {
    summary_write_members(&digest->summary, json);
    if (stretches_have_marks(&digest->stretches))
        stretches_write_json(&digest->stretches, &digest->summary.set, json, "marks");
    budgets_write_member(&digest->budgets, &digest->summary, json);
}

void digest_free(Digest *digest) {
    budgets_free(&digest->budgets);
    stretches_free(&digest->stretches);
    memset(digest, 0, sizeof *digest);
}
