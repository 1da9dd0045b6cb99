// Writes FRAMES frames of stats to FILE, for scripts/bench-stats. Every counter varies, as in no real run.
#include "stats/writer.h"

#include <stdlib.h>

static void fill(FrameStats *frame, uint64_t *random) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        frame->counters[id] = *random >> (id >= COUNTER_WORK_STATIC_TRIANGLES ? 40 : 55);
    }
}

int main(int argc, char **argv) {
    Error error = {STATUS_BAD_INPUT, "usage: bench-stats FILE FRAMES"};
    Settings settings = settings_defaults();
    StatsOptions options = {.path = argv[1], .trace_path = "random", .device = "none", .settings = &settings};
    StatsWriter *writer = argc == 3 ? stats_writer_open(&options, &error) : NULL;
    int64_t frames = writer ? strtoll(argv[2], NULL, 10) : 0;
    uint64_t random = 1;
    bool ok = true;
    for (FrameStats frame = {.mark = "street"}; ok && frame.frame < frames; frame.frame++) {
        fill(&frame, &random);
        ok = stats_writer_add(writer, &frame, &error);
    }
    Summary summary;
    if (!writer || !stats_writer_close(writer, (RunEnd){.outcome = ok ? RUN_COMPLETE : RUN_FAILED}, &summary, &error)) {
        error_print(&error);
        return error.status;
    }
    return 0;
}
