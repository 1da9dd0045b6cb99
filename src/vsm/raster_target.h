// The buffers that culling and rasterizing work in, for the cameras or for a page pool. A queue starts small; when it
// fills, the device halts, and the host grows it and resumes at the start of that phase.
#pragma once

#include "common/uniforms.h"
#include "gpu/graphics.h"

#define NEVER_TILED (PAGE_TEXELS + 1)

// Each can be run again from its start, once its queues and counters are reset.
typedef enum {
    PHASE_BEGIN,
    PHASE_CAMERA,
    PHASE_CAMERA_LATE,
    PHASE_ALLOCATE,
    PHASE_SHADOWS,
    PHASE_SHADOWS_LATE,
    PHASE_VERIFY,
    PHASE_VERIFY_LATE,
    PHASE_DONE,
} Phase;

typedef struct {
    Gpu *gpu;
    Phase main_phase; // the one that culls into it; the late phase follows
    bool for_cameras;
    uint32_t slot_count;
    GpuBuffer layers[2], hzb, bin_counts, bins;
    GpuBuffer queues[QUEUE_COUNT];
    uint32_t capacities[QUEUE_COUNT];
    uint32_t small_samples, tiled_samples; // as in Target
    GpuGraphics
        *graphics[2][GPU_MAX_HEAPS + 1]; // made on first use, by whether there are alpha masks, and by the heaps read
} RasterTarget;

RasterTarget canvas_create(Gpu *gpu, Phase main_phase);
void canvas_free(RasterTarget *canvas);

// Its depths are undefined afterwards. No frame may be in flight.
void canvas_resize(RasterTarget *canvas, uint32_t slot_count);
void canvas_reserve(RasterTarget *canvas, uint32_t queue, uint64_t items);
// Makes room for the work that such a scene is likely to give, since a halt costs more than the memory.
void canvas_expect(RasterTarget *canvas, uint64_t instances, uint64_t triangles);
// Device memory for a pool of this many pages, without the queues that follow the scene.
uint64_t canvas_pool_bytes(uint32_t slot_count);

// Fills in the canvas's own part of `target`.
void canvas_describe(const RasterTarget *canvas, Target *target);
void canvas_start_frame(const RasterTarget *canvas, Control *control);
// The phase in which one of the queues filled, or PHASE_DONE.
Phase canvas_halted_phase(const RasterTarget *canvas, const Control *control, const Target *as_recorded);
// Grows the queues that filled, and takes `control` back to the start of `phase`.
void canvas_rewind(RasterTarget *canvas, Control *control, Phase phase);
