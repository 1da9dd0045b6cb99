#include "report/captured_timeline.h"

#include "analysis/agreement.h"
#include "base/memory.h"
#include "stats/engine_csv.h"

static bool fill(Timeline *timeline, const Agreement *agreements, const FrameTable *capture, const Timeline *run,
                 Error *error) {
    for (size_t i = 0; i < arrlenu(agreements); i++)
        timeline->table.set.has[agreements[i].counter] = true;
    timeline->selection = (Selection){.first = INT64_MIN, .last = INT64_MAX};
    for (size_t row = 0; row < arrlenu(run->table.frames); row++) {
        FrameStats frame;
        if (!agreements_captured_frame(agreements, capture, run->table.frames[row], &frame))
            continue;
        timeline->selection.warmup += row < run->warmup_rows;
        if (!timeline_add(timeline, &frame, error))
            return false;
    }
    if (!timeline->table.frames)
        return fail_input(error, "%s has values for none of the frames of %s", timeline->name, run->name);
    bool ok = timeline_finish(timeline, error);
    timeline->summary.complete = true;
    return ok;
}

bool captured_timeline_read(Timeline *timeline, const char *path, const Timeline *run, Error *error) {
    timeline->name = copy_text(path);
    timeline->header = cJSON_CreateObject();
    cJSON_AddStringToObject(timeline->header, "trace", "Unreal's capture");
    FrameTable capture = {0};
    bool ok = engine_csv_read_table(path, &(EngineCsvOptions){0}, &capture, error);
    capture.set.has[COUNTER_LRU_FREE] = false; // the engine's includes lru.retained
    Agreement *agreements = ok ? agreements_find(&run->table, &capture) : NULL;
    ok = ok && (agreements ||
                fail_input(error, "%s has no counter that %s has; its time needs --cost-model", path, run->name));
    ok = ok && fill(timeline, agreements, &capture, run, error);
    char *lag = agreements_describe_lag(agreements);
    timeline->capture_note =
        format_text("%s holds %zu of the counters, and says nothing of the others. It is lined up with the first "
                    "run: %s.",
                    path, arrlenu(agreements), lag);
    free(lag);
    arrfree(agreements);
    frame_table_free(&capture);
    return ok;
}
