#include "vsm/queues.h"

#include "vsm/units.h"

#include <assert.h>

#define FIRST_CAPACITY 4096
#define LIKELY_CLUSTERS 65536
#define LEAST_GUESSED_GROUPS 1024 // so that a queue which was short still keeps a GPU busy
#define MOST_TURNS_ON_CPU 32
#define MAX_ITEMS ((uint64_t)1 << 28)
// Keeps the allocator's loops short of the point where lavapipe ends them.
#define MAX_REQUESTS ((uint64_t)1 << 20)

static const QueueKind core_kinds[QUEUE_RASTER_JOBS + QUEUES_PER_ROUND] = {
    [QUEUE_INVALIDATIONS] = {sizeof(InvalidationJob), ITEM_THREADS},
    [QUEUE_WIDE_INVALIDATIONS] = {sizeof(InvalidationJob), 1},
    [QUEUE_REQUESTED_VIEWS] = {sizeof(uint), 1},
    [QUEUE_REQUESTS] = {sizeof(RequestedPage), ITEM_THREADS},
    [QUEUE_CLEARS] = {sizeof(uint), 1},
    [QUEUE_FINISHED_PAGES] = {sizeof(uint), 1},
    [QUEUE_OCCLUDER_PAGES] = {sizeof(uint), 1},
    [QUEUE_CHUNKS] = {sizeof(ChunkJob), 1},
    [QUEUE_DRAWS] = {sizeof(Draw), ITEM_THREADS},
    [QUEUE_NODES] = {sizeof(uvec2), ITEM_THREADS},
    [QUEUE_VISIBLE] = {sizeof(VisibleCluster), ITEM_THREADS},
    [QUEUE_WIDE_CLUSTERS] = {sizeof(Candidate), 1},
    [QUEUE_CANDIDATES] = {sizeof(Candidate), ITEM_THREADS},
    [QUEUE_RASTER_JOBS] = {sizeof(RasterJob), 1},
    [QUEUE_LARGE] = {sizeof(LargeTriangle), ITEM_THREADS},
    [QUEUE_MASKED] = {sizeof(MaskedJob), 1},
    [QUEUE_TILES] = {sizeof(uint), 1},
    [QUEUE_SPANS] = {sizeof(SpanJob), 1},
    [QUEUE_ONE_SIDED_DRAWS] = {sizeof(HardwareDraw), ITEM_THREADS},
    [QUEUE_TWO_SIDED_DRAWS] = {sizeof(HardwareDraw), ITEM_THREADS},
};

// The main round's queue for one of a later round's; any other is itself.
static uint32_t in_main_round(uint32_t queue) {
    return queue < QUEUE_RASTER_JOBS ? queue : QUEUE_RASTER_JOBS + (queue - QUEUE_RASTER_JOBS) % QUEUES_PER_ROUND;
}

Queues queues_create(Gpu *gpu, uint32_t configurations) {
    Queues queues = {.gpu = gpu, .configurations = configurations};
    for (uint32_t queue = 0; queue < CORE_QUEUES; queue++)
        queues.kinds[queue] = core_kinds[in_main_round(queue)];
    if (configurations > 1)
        queues.rows = gpu_buffer_create(gpu, (uint64_t)QUEUE_COUNT * MAX_GROUPS * sizeof(uint), GPU_DEVICE_MEMORY,
                                        "a frame's work");
    return queues;
}

void queues_free(Queues *queues) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        gpu_buffer_free(queues->gpu, &queues->buffers[queue]);
    gpu_buffer_free(queues->gpu, &queues->rows);
}

uint32_t queues_add(Queues *queues, QueueKind kind) {
    uint32_t queue = CORE_QUEUES;
    while (queue < QUEUE_COUNT && queues->kinds[queue].item_bytes)
        queue++;
    assert(queue < QUEUE_COUNT);
    queues->kinds[queue] = kind;
    return queue;
}

static uint64_t most_items(const Queues *queues, uint32_t queue) {
    uint64_t fitting = queues->gpu->info.max_buffer_bytes / queues->kinds[queue].item_bytes / queues->configurations;
    return MIN(fitting - fitting % ITEM_THREADS, queue == QUEUE_REQUESTS ? MAX_REQUESTS : MAX_ITEMS);
}

void queues_use(Queues *queues, uint32_t queue) {
    queues->wanted[queue] = MAX(queues->wanted[queue], FIRST_CAPACITY);
}

void queues_want(Queues *queues, uint32_t queue, uint64_t items) {
    // Whole groups keep each slice aligned.
    if (queues->wanted[queue] && items > queues->wanted[queue])
        queues->wanted[queue] =
            (uint32_t)MIN((uint64_t)groups_for(items, ITEM_THREADS) * ITEM_THREADS, most_items(queues, queue));
}

void queues_expect(Queues *queues, uint64_t instances, uint64_t triangles, bool for_cameras, uint32_t rules) {
    uint64_t clusters = MIN(instances + triangles / 64, LIKELY_CLUSTERS);
    for (uint32_t queue = QUEUE_CHUNKS; queue < CORE_QUEUES; queue++) {
        uint32_t kind = in_main_round(queue);
        bool last_round = queue >= QUEUE_RASTER_JOBS + ROUND_NON_NANITE * QUEUES_PER_ROUND;
        if ((kind == QUEUE_MASKED && !(rules & RULE_ALPHA_MASKS)) || (last_round && !(rules & RULE_NON_NANITE_ROUND)))
            continue;
        uint64_t items = kind == QUEUE_DRAWS || kind == QUEUE_CHUNKS ? MIN(2 * instances, LIKELY_CLUSTERS / 4)
                         : kind == QUEUE_SPANS ? MIN(triangles, (uint64_t)LIKELY_CLUSTERS * (for_cameras ? 1 : 3))
                                               : clusters;
        // In powers of two, so that a growing scene seldom waits for the device.
        queues_want(queues, queue, items ? (uint64_t)1 << (63 - __builtin_clzll(2 * items - 1)) : 0);
    }
}

bool queues_are_short(const Queues *queues) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        if (queues->capacities[queue] < queues->wanted[queue])
            return true;
    return false;
}

static void grow(Queues *queues, uint32_t queue) {
    if (queues->capacities[queue] >= queues->wanted[queue])
        return;
    queues->capacities[queue] = queues->wanted[queue];
    gpu_buffer_free(queues->gpu, &queues->buffers[queue]);
    uint64_t bytes = (uint64_t)queues->capacities[queue] * queues->kinds[queue].item_bytes * queues->configurations;
    queues->buffers[queue] = gpu_buffer_create(queues->gpu, bytes, GPU_DEVICE_MEMORY, "a frame's work");
}

void queues_grow(Queues *queues) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        grow(queues, queue);
}

void queues_grow_after_halt(Queues *queues, uint32_t queue, uint64_t needed) {
    uint64_t limit = most_items(queues, queue);
    if (needed > limit && !gpu_failed(queues->gpu))
        error_set(&queues->gpu->failure, STATUS_BAD_INPUT, "a frame needs more than %llu %s", (unsigned long long)limit,
                  queue == QUEUE_REQUESTS ? "pages; raise the resolution bias"
                                          : "items of work; raise the resolution bias or sim.LodErrorTexels");
    queues_want(queues, queue, 2 * needed);
    grow(queues, queue);
}

bool queues_are_indirect(const Queues *queues) {
    return queues->gpu->tuned_for_cpu || queues->configurations > 1;
}

uint32_t queues_guess_groups(const Queues *queues, uint32_t queue) {
    uint32_t group_items = queues->kinds[queue].group_items, last = queues->last_counts[queue];
    uint32_t most = groups_for(queues->capacities[queue], group_items);
    // lavapipe ends a thread's loops if it takes too many turns.
    uint32_t least = queues->gpu->info.is_cpu ? groups_for(most, MOST_TURNS_ON_CPU) : LEAST_GUESSED_GROUPS;
    return MIN(MAX(groups_for(last + last / 4, group_items), least), MIN(most, MAX_GROUPS));
}

GpuPlace queues_slice(const Queues *queues, uint32_t queue, uint32_t configuration) {
    return gpu_place(&queues->buffers[queue],
                     (uint64_t)configuration * queues->capacities[queue] * queues->kinds[queue].item_bytes);
}

// Rows are as short as they can be while those of all configurations fit in one dispatch.
uint32_t queues_row_shift(const Queues *queues, uint32_t queue) {
    uint32_t items = MAX(queues->kinds[queue].group_items, 1);
    while (queues_are_indirect(queues) &&
           groups_for(queues->capacities[queue], items) > MAX_GROUPS / queues->configurations)
        items *= 2;
    return (uint32_t)__builtin_ctz(items);
}

uvec4 queues_empty_dispatch(const Queues *queues, uint32_t queue) {
    return (uvec4){(1U << queues_row_shift(queues, queue)) / MAX(queues->kinds[queue].group_items, 1), 0, 1, 0};
}
