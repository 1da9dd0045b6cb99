// Runs frames of a scene through the shadow pipeline, under one or more configurations, several frames in flight.
#pragma once

#include "vsm/frame.h"

#define FRAMES_IN_FLIGHT 3

// Frames arrive in order, each once for every configuration. Returning false stops the pipeline.
typedef struct {
    void *context;
    bool (*on_frame)(void *context, size_t configuration, const FrameResult *result, Error *error);
    void (*on_spans)(void *context, int64_t frame, const GpuSpan *spans, size_t count); // optional
} Observer;

typedef struct {
    Gpu *gpu;
    FrameOptions options;
    Observer observer;
    GpuScene gpu_scene;
    Cameras cameras;
    Cache **caches; // stb_ds array
    Inspector inspector;
    GpuBuffer halt;
    Frame frames[FRAMES_IN_FLIGHT];
    uint64_t submitted, delivered;
} Pipeline;

// All configurations must have equal CameraRules in every frame.
Pipeline *pipeline_create(Gpu *gpu, const Settings *configurations, size_t count, FrameOptions options,
                          Observer observer);
void pipeline_free(Pipeline *pipeline);

// Takes every frame of the scene in turn, and may deliver earlier ones. After a failure only pipeline_free() is safe.
bool pipeline_submit(Pipeline *pipeline, const Scene *scene, Error *error);
// Delivers all frames in flight. The device then holds the last one's state.
bool pipeline_drain(Pipeline *pipeline, Error *error);
// The frame submitted last.
Frame *pipeline_last_frame(Pipeline *pipeline);
