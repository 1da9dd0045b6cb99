// One frame in flight. Once planned it no longer needs the scene, and can be recorded any number of times.
#pragma once

#include "vsm/cache.h"
#include "vsm/dispatch.h"
#include "vsm/marking.h"

typedef struct Pipeline Pipeline;

// A stream's part in a frame.
typedef struct {
    GpuBatch *batch;
    // The latest recording.
    Schedule schedule;
    bool done[GRAPH_MAX_PASSES]; // ran to its end in an earlier submission
} StreamFrame;

// The arrays are stb_ds's.
struct Frame {
    Pipeline *pipeline;
    uint32_t ring_index; // below FRAMES_IN_FLIGHT, and different for each frame in flight
    StreamFrame streams[MAX_STREAMS];
    GpuBatch *batch; // the main stream's, in which all features are

    // The plan.
    int64_t number;
    char *mark;
    uint32_t timed_for; // how many frames its timings stand for; 0 if it is not timed
    TargetFrame targets[MAX_TARGET_SETS];
    Grid *grids;
    CacheFrame *caches; // by configuration
    MarkingPlan marking;
    Active active_marking, active_drawing;

    // The latest recording.
    uint64_t all_configurations; // the address of the list 0, 1, 2 and so on
    Dispatch *dispatches;        // in the order of their passes
};

static inline Uniforms *pool_uniforms(Frame *frame, size_t configuration) {
    return &frame->targets[POOL_SET].block.configurations[configuration];
}

static inline const World *frame_world(const Frame *frame) {
    return &frame->targets[CAMERA_SET].block.frame.world;
}

// For Receivers.samples, while the frame is recorded.
static inline uint64_t camera_samples(const Frame *frame) {
    return frame->targets[CAMERA_SET].block.configurations->target.dynamic_layer;
}

// Records a stream's passes: all, or after frame_rewind() those that are not done, and the copies that bring the
// results back.
void frame_record(Frame *frame, Stream stream, bool from_start);

// These are for after the batch has run.
bool frame_halted(Frame *frame, Stream stream);
// Keeps the lengths of a finished frame's queues, to guess those of later frames.
void frame_note_counts(Frame *frame, Stream stream);
// Grows the queues that filled, and undoes the passes that filled them. No frame may be running.
void frame_rewind(Frame *frame, Stream stream);
