// Sums the device's time by stage, and can write every span as Chrome trace JSON.
#pragma once

#include "base/json_writer.h"
#include "gpu/batch.h"

typedef struct {
    const char *name;
    double seconds;
} StageTime;

// Zeroed, it only sums.
typedef struct {
    StageTime *stages; // stb_ds array, in order of appearance
    JsonWriter trace;
} Profile;

void profile_start_trace(Profile *profile, FILE *stream);
// The spans stand for `frames` frames in the sums.
void profile_add(Profile *profile, int64_t frame, const GpuSpan *spans, size_t count, uint32_t frames);
void profile_end_trace(Profile *profile);
// An object from stage to seconds.
void profile_write_stages(const Profile *profile, JsonWriter *json, const char *key);
void profile_free(Profile *profile);
