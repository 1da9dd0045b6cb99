// What culling and rasterizing draw into. A *target* is the cameras' samples, or one configuration's page pool. A
// *target set* has a target for each configuration, and every pass serves a whole set at once.
#pragma once

#include "gpu/graph.h"
#include "gpu/graphics.h"
#include "stats/counters.h"
#include "vsm/queues.h"
#include "vsm/stream.h"

#define NEVER_TILED (PAGE_TEXELS + 1)

// In a pass's uses these mean the resources of its own set. target_resource() gives those of another.
enum {
    R_NONE,
#define RESOURCE(id, name, persistent) R_##id,
#include "vsm/resources.def"
#undef RESOURCE
    R_FIRST_QUEUE,
    R_END = R_FIRST_QUEUE + QUEUE_COUNT,
    R_LAST_OF_SCENE = R_GEOMETRY,
};
#define R_QUEUE(queue) ((Resource)(R_FIRST_QUEUE + (queue)))

typedef struct {
    uint32_t slot_count;
    bool has_depths;                            // without them it has none of the buffers
    GpuBuffer layers[2], hzb, bin_counts, bins; // those that no live pass uses stay empty
} RasterTarget;

// Where some passes count, within Control.counters: a range of counters, in one copy or in COUNTER_COPIES.
typedef struct {
    uint32_t first_sum, first_counter, counter_count;
    uint32_t stride; // between copies; 0 if there is one
    bool by_leader;  // see Pass
    bool exclusive;  // it is one pass's, which may run again or may overwrite it
} CounterBank;

static inline uint32_t counter_bank_sums(const CounterBank *bank) {
    return bank->stride ? COUNTER_COPIES * bank->stride : bank->counter_count;
}

typedef struct {
    Gpu *gpu;
    const Graph *graph;
    uint32_t index; // in Frame.targets
    bool for_cameras;
    Stream stream;
    Resource first_resource;
    Resource first_scene_resource; // the first_resource of the set whose copy of the scene it uses
    RasterTarget *targets;         // stb_ds array, by configuration
    Queues queues;
    CounterBank *banks;                    // stb_ds array
    uint32_t small_samples, tiled_samples; // as in FrameUniforms
    // Made on first use: by whether there are alpha masks, and by the heaps read.
    GpuGraphics *graphics[2][GPU_MAX_HEAPS + 1];
} TargetSet;

// The uniforms at binding 0. Only the set's own configurations are sent.
typedef struct {
    FrameUniforms frame;
    Uniforms configurations[MAX_CONFIGURATIONS];
} UniformBlock;

// A set's part in one frame in flight.
typedef struct {
    TargetSet *set;
    GpuBatch *batch; // its stream's
    // The frame's own part is filled in when it is planned. The addresses of buffers that outlive it are filled in
    // whenever it is recorded, since those may have grown.
    UniformBlock block;
    uint32_t handle;        // of `block` in the batch
    GpuPlace controls;      // a Control for each configuration
    GpuUpload dispatches;   // FrameUniforms.queue_dispatches
    const Control *results; // once the batch has run
} TargetFrame;

// Adds its resources to the graph. The first set of a graph is the cameras'. It is in the main stream, with a scene of
// its own.
TargetSet *target_set_create(Gpu *gpu, Graph *graph, const char *name, uint32_t index, uint32_t configurations);
void target_set_free(TargetSet *set);

static inline uint32_t configuration_count(const TargetSet *set) {
    return set->queues.configurations;
}

// Takes one of the R_ values. Any other resource is returned as it is.
Resource target_resource(const TargetSet *set, Resource resource);
// By a live pass. Ask only after the graph is pruned.
bool target_uses(const TargetSet *set, Resource resource);

// Of the dynamic layer that a frame draws into. The camera stream runs ahead, so it has one for each frame in flight.
GpuPlace target_dynamic_layer(const TargetSet *set, uint32_t configuration, uint32_t ring_index);

// Its depths are undefined afterwards. No frame may be in flight.
void target_resize(TargetSet *set, uint32_t configuration, uint32_t slot_count, bool has_depths);
// Device memory for a pool of this many pages, without the queues.
uint64_t target_pool_bytes(const GpuInfo *device, uint32_t slot_count);

// Starts a frame's plan, in which every configuration has no maps until it is given some.
void target_frame_start(TargetFrame *frame, TargetSet *set, GpuBatch *batch, const World *world);
// `maps` is their address.
void target_frame_set_maps(TargetFrame *frame, uint32_t configuration, uint64_t maps, size_t count);
// Fills in the set's buffers, and its queues as they are when empty.
void target_frame_bind(TargetFrame *frame, uint32_t ring_index);
