// The queues of one target set. Each is one buffer, with an equal slice for every configuration. A queue starts small.
// When it fills, the device halts, and the host makes it longer and runs its fillers again.
#pragma once

#include "common/uniforms.h"
#include "gpu/buffer.h"

typedef struct {
    uint32_t item_bytes;  // 0 for a queue that does not exist
    uint32_t group_items; // that one of the consumer's groups takes
} QueueKind;

typedef struct {
    Gpu *gpu;
    uint32_t configurations;
    QueueKind kinds[QUEUE_COUNT];
    GpuBuffer buffers[QUEUE_COUNT];
    uint32_t capacities[QUEUE_COUNT];  // of a slice, in items
    uint32_t wanted[QUEUE_COUNT];      // 0 unless some live pass uses the queue
    uint32_t last_counts[QUEUE_COUNT]; // of the latest frame that has come back
    GpuBuffer rows;                    // FrameUniforms.queue_rows
} Queues;

// With the core's queues, and no memory yet.
Queues queues_create(Gpu *gpu, uint32_t configurations);
void queues_free(Queues *queues);
// A feature's queue. Returns its number.
uint32_t queues_add(Queues *queues, QueueKind kind);

// These three only note the wish. The last two pass over a queue that is not in use.
void queues_use(Queues *queues, uint32_t queue);
void queues_want(Queues *queues, uint32_t queue, uint64_t items);
// Room for the work that such a scene is likely to give, since on a GPU a halt costs more than the memory.
// `rules` has RULE_ALPHA_MASKS and RULE_NON_NANITE_ROUND if the scene calls for them.
void queues_expect(Queues *queues, uint64_t instances, uint64_t triangles, bool for_cameras, uint32_t rules);
bool queues_are_short(const Queues *queues);
// These lose the contents, so no frame that needs those may be in flight.
void queues_grow(Queues *queues);
void queues_grow_after_halt(Queues *queues, uint32_t queue, uint64_t needed);

// Whether the device sizes the consumers' dispatches. Otherwise the host guesses, which spares a GPU half of each
// barrier.
bool queues_are_indirect(const Queues *queues);
uint32_t queues_guess_groups(const Queues *queues, uint32_t queue);

GpuPlace queues_slice(const Queues *queues, uint32_t queue, uint32_t configuration);
// log2 of the items in one row of the consumer's groups.
uint32_t queues_row_shift(const Queues *queues, uint32_t queue);
// The consumer's indirect dispatch while the queue is empty.
uvec4 queues_empty_dispatch(const Queues *queues, uint32_t queue);
