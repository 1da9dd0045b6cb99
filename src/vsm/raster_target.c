#include "vsm/raster_target.h"

#include "vsm/units.h"

#include <string.h>

#define FIRST_CAPACITY 4096
#define LIKELY_CLUSTERS 65536
#define MAX_GROUPS 65535 // along one axis of a dispatch, on any device
#define MAX_ITEMS ((uint64_t)1 << 28)
// Keeps the allocator's loops short of the point where lavapipe ends them.
#define MAX_REQUESTS ((uint64_t)1 << 20)

// When a queue is filled. The host sizes the SIZED ones, whose items are queued once and must survive a rewind.
typedef enum { SIZED, INVALIDATION, ALLOCATION, MAIN_PASS, LATE_PASS } Filled;

typedef struct {
    uint32_t item_bytes;
    uint32_t group_items; // that one of the consumer's groups takes
    Filled filled;
} QueueKind;

static const QueueKind kinds[QUEUE_COUNT] = {
    [QUEUE_INVALIDATIONS] = {sizeof(InvalidationJob), ITEM_THREADS, INVALIDATION},
    [QUEUE_WIDE_INVALIDATIONS] = {sizeof(InvalidationJob), 1, INVALIDATION},
    [QUEUE_REQUESTED_VIEWS] = {sizeof(uint), 1, ALLOCATION},
    [QUEUE_REQUESTS] = {sizeof(Request), ITEM_THREADS, ALLOCATION},
    [QUEUE_CLEARS] = {sizeof(uint), 1, SIZED},
    [QUEUE_FINISHED_PAGES] = {sizeof(uint), 1, SIZED},
    [QUEUE_GROUPS] = {sizeof(GroupJob), 1, MAIN_PASS},
    [QUEUE_DRAWS] = {sizeof(Draw), ITEM_THREADS, MAIN_PASS},
    [QUEUE_NODES] = {sizeof(uvec2), ITEM_THREADS, MAIN_PASS},
    [QUEUE_VISIBLE] = {sizeof(VisibleCluster), ITEM_THREADS, MAIN_PASS},
    [QUEUE_WIDE_CLUSTERS] = {sizeof(Candidate), 1, MAIN_PASS},
    [QUEUE_CANDIDATES] = {sizeof(Candidate), ITEM_THREADS, MAIN_PASS},
    [QUEUE_OCCLUDER_PAGES] = {sizeof(uint), 1, SIZED},
    [QUEUE_CHANGE_NOTES] = {sizeof(Note), ITEM_THREADS, INVALIDATION},
    [QUEUE_DRAW_NOTES] = {sizeof(Note), ITEM_THREADS, MAIN_PASS},
    [QUEUE_DRAW_NOTES + 1] = {sizeof(Note), ITEM_THREADS, LATE_PASS},
    [QUEUE_RASTER_JOBS] = {sizeof(RasterJob), 1, MAIN_PASS},
    [QUEUE_LARGE] = {sizeof(LargeTriangle), ITEM_THREADS, MAIN_PASS},
    [QUEUE_MASKED] = {sizeof(uvec2), 1, MAIN_PASS},
    [QUEUE_TILES] = {sizeof(uint), 1, MAIN_PASS},
    [QUEUE_SPANS] = {sizeof(uvec2), 1, MAIN_PASS},
    [QUEUE_RASTER_JOBS + QUEUES_PER_PASS] = {sizeof(RasterJob), 1, LATE_PASS},
    [QUEUE_LARGE + QUEUES_PER_PASS] = {sizeof(LargeTriangle), ITEM_THREADS, LATE_PASS},
    [QUEUE_MASKED + QUEUES_PER_PASS] = {sizeof(uvec2), 1, LATE_PASS},
    [QUEUE_TILES + QUEUES_PER_PASS] = {sizeof(uint), 1, LATE_PASS},
    [QUEUE_SPANS + QUEUES_PER_PASS] = {sizeof(uvec2), 1, LATE_PASS},
};

static Phase phase_of(const RasterTarget *canvas, uint32_t queue) {
    const Phase phases[] = {[SIZED] = PHASE_DONE,
                            [INVALIDATION] = PHASE_CAMERA,
                            [ALLOCATION] = PHASE_ALLOCATE,
                            [MAIN_PASS] = canvas->main_phase,
                            [LATE_PASS] = canvas->main_phase + 1};
    return phases[kinds[queue].filled];
}

// A power of two, so that the rows of groups stay within the limit.
static uint32_t row_items(uint32_t queue, uint64_t capacity) {
    uint32_t items = kinds[queue].group_items;
    while (groups_for(capacity, items) > MAX_GROUPS)
        items *= 2;
    return items;
}

void canvas_reserve(RasterTarget *canvas, uint32_t queue, uint64_t items) {
    if (items <= canvas->capacities[queue])
        return;
    uint32_t row = row_items(queue, items);
    canvas->capacities[queue] = groups_for(items, row) * row;
    gpu_buffer_reserve(canvas->gpu, &canvas->queues[queue],
                       (uint64_t)canvas->capacities[queue] * kinds[queue].item_bytes, "a frame's work");
}

void canvas_expect(RasterTarget *canvas, uint64_t instances, uint64_t triangles) {
    uint64_t clusters = MIN(instances + triangles / 64, LIKELY_CLUSTERS);
    for (uint32_t queue = QUEUE_GROUPS; queue < QUEUE_COUNT; queue++) {
        uint32_t kind =
            queue < QUEUE_RASTER_JOBS ? queue : QUEUE_RASTER_JOBS + (queue - QUEUE_RASTER_JOBS) % QUEUES_PER_PASS;
        uint64_t items = kind == QUEUE_DRAWS || kind == QUEUE_GROUPS ? MIN(2 * instances, LIKELY_CLUSTERS / 4)
                         : kind == QUEUE_LARGE || kind == QUEUE_SPANS
                             ? MIN(triangles, (uint64_t)LIKELY_CLUSTERS * (canvas->for_cameras ? 1 : 3))
                             : clusters;
        // In powers of two, so that a growing scene seldom waits for the device.
        canvas_reserve(canvas, queue, items ? (uint64_t)1 << (63 - __builtin_clzll(2 * items - 1)) : 0);
    }
}

RasterTarget canvas_create(Gpu *gpu, Phase main_phase) {
    RasterTarget canvas = {.gpu = gpu, .main_phase = main_phase, .for_cameras = main_phase == PHASE_CAMERA};
    canvas.small_samples = gpu->tuned_for_cpu ? 64 : 48;
    // A GPU's atomics are quicker than its tiles. A tile also cannot leave a sample's payload to a second drawing.
    bool tiled = gpu->tuned_for_cpu && (!canvas.for_cameras || gpu->info.has_int64_atomics);
    canvas.tiled_samples = tiled ? 64 : NEVER_TILED;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        if (!canvas.for_cameras || queue >= QUEUE_GROUPS)
            canvas_reserve(&canvas, queue, FIRST_CAPACITY);
    return canvas;
}

static void free_surfaces(RasterTarget *canvas) {
    GpuBuffer *buffers[] = {&canvas->layers[0], &canvas->layers[1], &canvas->hzb, &canvas->bin_counts, &canvas->bins};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        gpu_buffer_free(canvas->gpu, buffers[i]);
}

void canvas_free(RasterTarget *canvas) {
    free_surfaces(canvas);
    for (int heaps = 0; heaps <= GPU_MAX_HEAPS; heaps++) {
        gpu_graphics_free(canvas->graphics[0][heaps]);
        gpu_graphics_free(canvas->graphics[1][heaps]);
    }
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        gpu_buffer_free(canvas->gpu, &canvas->queues[queue]);
}

#define LAYER_BYTES ((uint64_t)PAGE_TEXELS * sizeof(uint))
#define HZB_BYTES ((uint64_t)2 * HZB_WORDS * sizeof(uint))
#define SLOT_BINS ((uint64_t)2 * PAGE_TILES)

uint64_t canvas_pool_bytes(uint32_t slot_count) {
    return slot_count * (2 * LAYER_BYTES + HZB_BYTES + SLOT_BINS * (BIN_TRIANGLES + 3) * sizeof(uint));
}

void canvas_resize(RasterTarget *canvas, uint32_t slot_count) {
    Gpu *gpu = canvas->gpu;
    const char *purpose = canvas->for_cameras ? "the cameras' samples" : "the page pool";
    uint64_t slots = canvas->slot_count = slot_count;
    free_surfaces(canvas);
    canvas->layers[LAYER_DYNAMIC] =
        gpu_buffer_create(gpu, slots * LAYER_BYTES * (canvas->for_cameras ? 2 : 1), GPU_DEVICE_MEMORY, purpose);
    if (!canvas->for_cameras)
        canvas->layers[LAYER_STATIC] = gpu_buffer_create(gpu, slots * LAYER_BYTES, GPU_DEVICE_MEMORY, purpose);
    uint64_t tiled_slots = canvas->tiled_samples == NEVER_TILED ? 0 : slots;
    canvas->bins =
        gpu_buffer_create(gpu, tiled_slots * SLOT_BINS * BIN_TRIANGLES * sizeof(uint), GPU_DEVICE_MEMORY, purpose);
    gpu_buffer_grow(gpu, &canvas->bin_counts, slots * SLOT_BINS * sizeof(uint), purpose);
    gpu_buffer_reserve(gpu, &canvas->hzb, slots * HZB_BYTES, purpose);
    canvas_reserve(canvas, QUEUE_TILES, slots * SLOT_BINS);
    canvas_reserve(canvas, QUEUE_TILES + QUEUES_PER_PASS, slots * SLOT_BINS);
    if (canvas->for_cameras)
        return;
    canvas_reserve(canvas, QUEUE_CLEARS, 2 * slots);
    canvas_reserve(canvas, QUEUE_FINISHED_PAGES, slots);
    canvas_reserve(canvas, QUEUE_OCCLUDER_PAGES, slots);
}

void canvas_describe(const RasterTarget *canvas, Target *target) {
    target->dynamic_layer = canvas->layers[LAYER_DYNAMIC].address;
    target->static_layer = canvas->layers[LAYER_STATIC].address;
    target->hzb = canvas->hzb.address;
    target->bin_counts = canvas->bin_counts.address;
    target->bins = canvas->bins.address;
    target->slot_count = canvas->slot_count;
    target->small_samples = canvas->small_samples;
    target->tiled_samples = canvas->tiled_samples;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        target->queue_items[queue] = canvas->queues[queue].address;
        target->queue_capacity[queue] = canvas->capacities[queue];
        target->queue_row_shift[queue] = (uint32_t)__builtin_ctz(row_items(queue, canvas->capacities[queue]));
    }
}

static Queue empty_queue(const RasterTarget *canvas, uint32_t queue) {
    return (Queue){.groups = {row_items(queue, canvas->capacities[queue]) / kinds[queue].group_items, 0, 1}};
}

void canvas_start_frame(const RasterTarget *canvas, Control *control) {
    memset(control, 0, sizeof *control);
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        control->queues[queue] = empty_queue(canvas, queue);
}

Phase canvas_halted_phase(const RasterTarget *canvas, const Control *control, const Target *as_recorded) {
    Phase phase = PHASE_DONE;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        if (control->queues[queue].count > as_recorded->queue_capacity[queue])
            phase = MIN(phase, phase_of(canvas, queue));
    return phase;
}

// A whole number of rows that fits in one buffer.
static uint64_t most_items(const RasterTarget *canvas, uint32_t queue) {
    uint64_t items = MIN(canvas->gpu->info.max_buffer_bytes / kinds[queue].item_bytes,
                         queue == QUEUE_REQUESTS ? MAX_REQUESTS : MAX_ITEMS);
    return items - items % row_items(queue, items);
}

static void grow(RasterTarget *canvas, uint32_t queue, uint64_t needed) {
    uint64_t limit = most_items(canvas, queue);
    if (needed > limit && !gpu_failed(canvas->gpu))
        error_set(&canvas->gpu->failure, STATUS_BAD_INPUT, "a frame needs more than %llu %s", (unsigned long long)limit,
                  queue == QUEUE_REQUESTS ? "pages; raise the resolution bias"
                                          : "items of work; raise the resolution bias or sim.LodErrorTexels");
    canvas_reserve(canvas, queue, MIN(2 * needed, limit));
}

void canvas_rewind(RasterTarget *canvas, Control *control, Phase phase) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        if (phase_of(canvas, queue) != phase)
            continue;
        if (control->queues[queue].count > canvas->capacities[queue])
            grow(canvas, queue, control->queues[queue].count);
        control->queues[queue] = empty_queue(canvas, queue);
    }
    if (phase != canvas->main_phase && phase != canvas->main_phase + 1)
        return;
    memset(control->counters[1 + (phase - canvas->main_phase) * BANKS_PER_PASS], 0,
           BANKS_PER_PASS * sizeof control->counters[0]);
    // The tiles did not get to empty their lists.
    gpu_zero(canvas->gpu, &canvas->bin_counts);
}
