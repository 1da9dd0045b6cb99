#include "run/device_check.h"

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/text.h"
#include "run/replay.h"
#include "stats/reader.h"

#include <inttypes.h>
#include <string.h>

// As the trace names it.
#define MODEL_PATH "device-check/leaf.gltf"

static const char trace_text[] = {
#include "device_check_trace.inc"
    0};
static const uint8_t model_bytes[] = {
#include "device_check_model.inc"
};
static const uint8_t golden_bytes[] = {
#include "device_check_golden.inc"
};

static bool compare_frame(void *golden, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration;
    const FrameStats *got = &result->stats;
    FrameStats expected;
    if (stats_reader_next(golden, &expected, error) != READ_FRAME)
        return fail_system(error, "the built-in results end before frame %" PRId64, got->frame);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (got->counters[id] != expected.counters[id])
            return fail_check(error, "%s is %" PRIu64 " in frame %" PRId64 ", and should be %" PRIu64,
                              counter_table[id].full_name, got->counters[id], got->frame, expected.counters[id]);
    return got->depth_hash == expected.depth_hash ||
           fail_check(error, "the depths differ in frame %" PRId64, got->frame);
}

static bool create_trace(MemoryFile *trace, const char *model_path, Error *error) {
    const char *name = strstr(trace_text, MODEL_PATH);
    char *text = format_text("%.*s%s%s", (int)(name - trace_text), trace_text, model_path, name + strlen(MODEL_PATH));
    bool ok = memory_file_create(trace, text, strlen(text), error);
    free(text);
    return ok;
}

static bool replay_against(const char *trace, StatsReader *golden, const char *device, Error *error) {
    SettingLayers defaults = {0};
    Replay *replay = replay_open(&(ReplayPlan){.playback = {.path = trace},
                                               .device = device,
                                               .frame_limit = UINT64_MAX,
                                               .configurations = &defaults,
                                               .configuration_count = 1,
                                               .outputs.counters = counter_set_of((StatsParts){.depth_hash = true}),
                                               .observer = {golden, .on_frame = compare_frame}},
                                 error);
    bool ok = replay && replay_play(replay, ALL_FRAMES, (ReplayWatcher){0}, error);
    replay_close(replay);
    return ok;
}

static bool check_one(const char *device, Error *error) {
    MemoryFile model = {0}, trace = {0}, stats = {0};
    bool ok = memory_file_create(&model, model_bytes, sizeof model_bytes, error) &&
              create_trace(&trace, model.path, error) &&
              memory_file_create(&stats, golden_bytes, sizeof golden_bytes, error);
    StatsReader *golden = ok ? stats_reader_open(stats.path, error) : NULL;
    ok = golden && replay_against(trace.path, golden, device, error);
    if (golden)
        stats_reader_close(golden);
    memory_file_close(&stats);
    memory_file_close(&trace);
    memory_file_close(&model);
    return ok;
}

bool device_check_each(const GpuInfo *devices, const char *choice, DeviceCheck *checks, Error *error) {
    bool found = false, ok = true;
    for (size_t i = 0; i < arrlenu(devices); i++) {
        checks[i].ran = !devices[i].missing && (!choice || gpu_is_meant(&devices[i], i, choice));
        found |= checks[i].ran;
        if (checks[i].ran && !check_one(number_text((double)i).text, &checks[i].failure)) {
            *error = checks[i].failure;
            ok = fail_within(error, "%s", devices[i].name);
        }
    }
    return found ? ok : fail_system(error, "no usable device%s%s", choice ? " matches " : "", choice ? choice : "");
}
