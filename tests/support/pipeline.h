// Replays traces in this process, with the validation layers on. Every frame must meet the counters' identities.
// A replay's History lives until the program ends; its device state lives until the next replay starts.
#pragma once

#include "run/replay.h"
#include "support/stage.h"

// The program's one device, opened on first use.
Gpu *test_gpu(void);

// From "NAME=VALUE NAME=VALUE", or NULL. The caller frees the result.
SettingLayers layers_from(const char *pairs);

// What a test wants besides the usual counters.
typedef struct {
    bool hash_depth, log_pages, explain, project, verify, error, hardware_raster;
    bool requests_alone;    // and no counter
    const CounterSet *only; // these counters, and nothing else
} TestOptions;

Outputs outputs_of(TestOptions options);

typedef struct {
    const char *path;
    const char *settings; // "NAME=VALUE NAME=VALUE", or NULL
    uint32_t resolution[2];
    uint64_t frame_limit; // 0 for all
    TestOptions options;
    bool (*is_wanted)(void *context, int64_t frame); // as in Observer
} ReplaySpec;

typedef struct {
    FrameStats stats;
    PageRecord *pages; // stb_ds array, if pages are logged
} SeenFrame;

typedef struct {
    SeenFrame *frames; // stb_ds array
} History;

// These replay to the end, with frames in flight. The first logs pages and hashes depths.
const History *replay_file(const char *path, const char *settings);
const History *replay_with(ReplaySpec spec);
// For looking at the device between frames. replay_next() waits for one more frame, and is NULL at the end.
const History *replay_start(ReplaySpec spec);
const SeenFrame *replay_next(void);

// Submits one more frame without waiting, and is false at the end.
bool replay_submit(void);

Replay *replaying(void);
// Of the current replay: CAMERA_SET or POOL_SET.
TargetSet *target_set(uint32_t index);
// Shortens a queue, with no frame in flight, so that it will fill.
void shorten_queue(TargetSet *set, uint32_t queue, uint32_t capacity);
const Scene *replayed_scene(void);

// Frames count from the first, whatever its number. A name is "group.name".
uint64_t counter_at(const History *history, size_t frame, const char *name);
// Over the frames from `first` on.
uint64_t counter_total(const History *history, size_t first, const char *name);
uint64_t counter_max(const History *history, size_t first, const char *name);

#define assert_same_frames(a, b) check_same_frames(a, b, true, __FILE__, __LINE__)
#define assert_same_depths(a, b) check_same_frames(a, b, false, __FILE__, __LINE__)
void check_same_frames(const History *a, const History *b, bool counters_too, const char *file, int line);

// One layer of a physical page after the latest frame, row by row. LAYER_DYNAMIC is the merged one.
void read_page(uint32_t slot, uint32_t layer, float depths[PAGE_TEXELS]);
// The map that a page of the latest frame is on.
const Map *map_of_page(const PageRecord *page);

typedef struct {
    float depth; // 0 where nothing was drawn
    Surface surface;
} CameraSample;

// Grid `index` of the latest frame's camera pass, row by row. Free the result.
CameraSample *read_camera_samples(size_t index, uvec2 *size);
