// Runs frames of a scene through the shadow pipeline, under one or more configurations, several frames in flight.
#pragma once

#include "vsm/feature.h"

#define MAX_FEATURES 9

// Frames arrive in order, each once for every configuration. Returning false stops the pipeline.
typedef struct {
    void *context;
    bool (*on_frame)(void *context, size_t configuration, const FrameResult *result, Error *error);
    // Optional. The spans stand for `frames` frames.
    void (*on_spans)(void *context, int64_t frame, const GpuSpan *spans, size_t count, uint32_t frames);
    // Optional. A frame that is not wanted is still delivered, but its counters and evidence of drawing may be wrong.
    bool (*is_wanted)(void *context, int64_t frame);
} Observer;

// Passes that neither these outputs nor a feature's depend on are left out.
typedef struct {
    CounterSet counters; // any other may be wrong
    PageLogging log;
    GpuTiming timing;
    bool hardware_raster;
    bool needs_depths;  // a feature's results do
    bool draws_in_full; // even the dynamic layers that nothing reads, as the engine would
} PipelineOptions;

struct Pipeline {
    Gpu *gpu;
    PipelineOptions options;
    Observer observer;
    Feature *features[MAX_FEATURES + 1]; // up to a NULL
    PassList passes;
    bool reads_dynamic_layers; // some live pass does, besides those that draw them
    GpuScene gpu_scene;
    Cameras cameras;
    Cache **caches; // stb_ds array, by configuration
    GpuBuffer halt; // a halt word for each stream, and a 0
    Frame frames[FRAMES_IN_FLIGHT];
    uint64_t submitted, delivered;
};

// How many configurations one pipeline can have there. A query counts the hardware rasterizer's fragments, and cannot
// tell whose they are.
uint32_t pipeline_most_configurations(const GpuInfo *device, bool hardware_raster);

// All configurations must have equal CameraRules in every frame. It takes over the features, which end at a NULL.
Pipeline *pipeline_create(Gpu *gpu, const Settings *configurations, size_t count, PipelineOptions options,
                          Feature *const *features, Observer observer);
void pipeline_free(Pipeline *pipeline);

// Takes every frame of the scene in turn, and may deliver earlier ones. After a failure only pipeline_free() is safe.
bool pipeline_submit(Pipeline *pipeline, const Scene *scene, Error *error);
// Delivers all frames in flight. The device then holds the last one's state.
bool pipeline_drain(Pipeline *pipeline, Error *error);
