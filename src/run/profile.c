#include "run/profile.h"

#include "base/memory.h"

#include <math.h>

void profile_start_trace(Profile *profile, FILE *stream) {
    profile->trace = (JsonWriter){.stream = stream};
    json_begin_object(&profile->trace, NULL);
    json_begin_array(&profile->trace, "traceEvents");
}

void profile_end_trace(Profile *profile) {
    if (!profile->trace.stream)
        return;
    json_end_array(&profile->trace);
    json_end_object(&profile->trace);
}

static StageTime *find_stage(Profile *profile, const char *name) {
    for (size_t i = 0; i < arrlenu(profile->stages); i++)
        if (strcmp(profile->stages[i].name, name) == 0)
            return &profile->stages[i];
    arrput(profile->stages, (StageTime){.name = name});
    return &arrlast(profile->stages);
}

// Stages are on one track and their passes on another. Times are in microseconds.
static void write_event(JsonWriter *json, int64_t frame, GpuSpan span) {
    json_begin_object(json, NULL);
    json_write_text(json, "name", span.pass ? span.pass : span.stage);
    json_write_text(json, "cat", span.stage);
    json_write_text(json, "ph", "X");
    json_write_number(json, "ts", round(span.start * 1e9) / 1e3);
    json_write_number(json, "dur", round((span.end - span.start) * 1e9) / 1e3);
    json_write_integer(json, "pid", 1);
    json_write_integer(json, "tid", span.pass ? 2 : 1);
    json_begin_object(json, "args");
    json_write_integer(json, "frame", frame);
    json_end_object(json);
    json_end_object(json);
}

void profile_add(Profile *profile, int64_t frame, const GpuSpan *spans, size_t count, uint32_t frames) {
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (profile->trace.stream && spans[i].pass)
            write_event(&profile->trace, frame, spans[i]);
        if (i + 1 < count && strcmp(spans[i + 1].stage, spans[i].stage) == 0)
            continue;
        GpuSpan stage = {.stage = spans[i].stage, .start = spans[first].start, .end = spans[i].end};
        find_stage(profile, stage.stage)->seconds += (stage.end - stage.start) * frames;
        if (profile->trace.stream)
            write_event(&profile->trace, frame, stage);
        first = i + 1;
    }
}

void profile_write_stages(const Profile *profile, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    for (size_t i = 0; i < arrlenu(profile->stages); i++)
        json_write_number(json, profile->stages[i].name, profile->stages[i].seconds);
    json_end_object(json);
}

void profile_free(Profile *profile) {
    arrfree(profile->stages);
}
