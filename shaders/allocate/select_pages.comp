#version 460
// Queues the layers to clear or seed (4.8), and the pages to finish once they are drawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_REQUESTS) || drawing_leader() != configuration)
        return;
    uint flags = REQUESTS[thread_index()].flags;
    uint slot = REQUESTS[thread_index()].slot;
    uint seed = uint(!has(flags, REQUEST_REDRAW_STATIC));
    queue_push_word(QUEUE_CLEARS, has(flags, REQUEST_CLEAR_STATIC), (slot * 2u + LAYER_STATIC) << 1);
    queue_push_word(QUEUE_CLEARS, has(flags, REQUEST_FILL_DYNAMIC), (slot * 2u + LAYER_DYNAMIC) << 1 | seed);
    queue_push_word(QUEUE_FINISHED_PAGES, has(flags, REQUEST_FINISH), slot);
}
